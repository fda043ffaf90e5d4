"""Plackett-Luce worths by maximum likelihood, and how sure they are."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, logit, softmax, stdtr, stdtrit

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import InputError
from capacitas.label_ranking.luce_choices import Choices
from capacitas.label_ranking.luce_likelihood import WEAK_PRIOR, warn_unconverged
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.significance import real_pairs

_MOST_STEPS, _LONGEST_STEP = 200, 2.0
# Fewer people than this may agree by luck, which hides their spread.
_FEW_PEOPLE = 20


@dataclass(frozen=True, eq=False)
class Worths:
    """Log-worths with their ``covariance``, and its ``degrees_of_freedom``.

    ``robust`` is the covariance by the people's own spread, which holds if they differ in taste.
    """

    labels: tuple[str, ...]
    log_worths: Floats
    covariance: Floats
    robust: Floats
    degrees_of_freedom: float
    has_prior: bool

    @property
    def shares(self) -> Floats:
        """The worths, summing to 1."""
        return np.asarray(softmax(self.log_worths))

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """By the delta method on each share's log-odds, so that the bounds lie between 0 and 1."""
        if not isinstance(level, Real) or not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, such as 0.95, not {level!r}.")
        alone = np.eye(len(self.labels), dtype=bool)
        slopes = alone - softmax(np.where(alone, -np.inf, self.log_worths), axis=1)
        errors = np.sqrt(np.einsum("ab,bc,ac->a", slopes, self.covariance, slopes))
        centre = logit(self.shares)
        reach = stdtrit(self.degrees_of_freedom, (1 + level) / 2) * errors
        lower, upper = expit([centre - reach, centre + reach])
        table = {"worth": self.shares, "lower": lower, "upper": upper}
        return pd.DataFrame(table, pd.Index(self.labels, name="label"))

    def clearly_ahead(self) -> Bools:
        """(labels, labels): whether the row's worth is above the column's by more than chance."""
        variances = [
            c.diagonal()[:, None] + c.diagonal() - 2 * c for c in (self.covariance, self.robust)
        ]
        gaps = self.log_worths[:, None] - self.log_worths
        errors = np.sqrt(np.maximum(np.maximum(*variances), 1e-300))
        return real_pairs(2 * stdtr(self.degrees_of_freedom, -np.abs(gaps) / errors)) & (gaps > 0)


def fit_worths(preferences: Preferences) -> Worths:
    """The covariance is the inverse information for independent answers, else the sandwich."""
    rows = preferences.usable()
    people, n = rows.respondents, len(rows.labels)
    choices = Choices(rows, people.membership * rows.weights)
    has_prior = connected_components(rows.totals > 0, connection="strong")[0] > 1
    log_worths, scores, information = _maximise(choices, n, WEAK_PRIOR if has_prior else 0.0)
    inverse, effective = np.linalg.inv(information), people.effective
    # A person's leverage on the estimate is their share of all the weight.
    share = people.membership @ rows.weights * people.each / rows.weights.sum()
    adjusted = scores / (1 - np.minimum(share, 0.5))[:, None] ** 0.5
    robust = inverse @ people.covariance(adjusted) @ inverse
    if people.is_simple and (rows.tiered | (rows.beaten_by + rows.beaten < 2).all(axis=1)).all():
        return Worths(rows.labels, log_worths, inverse, robust, np.inf, has_prior)
    by_model = inverse * people.mean_by_person(rows.weights).sum() / effective
    doubt = 1.0 if has_prior else max(0.0, 1 - effective / _FEW_PEOPLE)
    robust = robust + doubt * by_model
    return Worths(rows.labels, log_worths, robust, robust, max(effective - 1, 1), has_prior)


def _maximise(choices: Choices, n: int, prior: float) -> tuple[Floats, Floats, Floats]:
    """Newton's method. Gives the log-worths, and the people's gradients and information there."""

    def value(point: Floats) -> float:
        return float(choices.log_likelihoods(point[:, None])[0].sum() - prior * point @ point / 2)

    point = np.zeros(n)
    for _ in range(_MOST_STEPS):
        scores, information = choices.derivatives(point)
        # Adding a number to every log-worth changes nothing, so that direction is pinned.
        information += prior * np.eye(n) + information.trace() / n**2
        step = np.linalg.solve(information, scores.sum(axis=0) - prior * point)
        if (length := np.abs(step).max()) < 1e-10:
            break
        step *= min(1, _LONGEST_STEP / length)
        while np.abs(step).max() > 1e-3 and value(point + step) < value(point):
            step /= 2
        point = point + step
    else:
        warn_unconverged("The Plackett-Luce worths had not settled when the steps ran out.")
    return point, scores, information
