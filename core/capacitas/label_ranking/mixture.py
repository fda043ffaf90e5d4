"""Latent classes of people, each with Plackett-Luce worths of its own (Gormley and Murphy 2008)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.bounds import Auto, Count
from capacitas._util.display import Shown
from capacitas._util.errors import InputError, warn
from capacitas._util.parallel import one_blas_thread
from capacitas._util.validation import check_arguments, seed_of
from capacitas.label_ranking.luce_choices import Choices
from capacitas.label_ranking.luce_likelihood import WEAK_PRIOR
from capacitas.label_ranking.preferences import Preferences, in_label_order

MOST_CLASSES = 8
# The classes are sought among at most this many different people, and then fitted to all.
_MOST_PEOPLE = 5_000
_STARTS, _FIRST_STEPS, _MOST_STEPS = 6, 12, 500


@dataclass(eq=False, repr=False)
class PlackettLuceMixture(Shown, BaseEstimator):  # type: ignore[misc]
    """Segments found in the rankings themselves: classes of people who rank alike.

    Parameters
    ----------
    n_classes : int or "auto"
        "auto" adds classes, up to 8, for as long as the BIC falls.
    unranked : "unseen" or "lower"
    random_state : int, generator or None

    Attributes
    ----------
    n_classes_ : int
    shares_ : array, (classes,)
        Of the people, the largest first.
    worths_ : array, (classes, labels)
        Each class's sum to 1.
    labels_ : list of str
    bic_ : Series
        For each number of classes that was tried. Lower is better.

    Examples
    --------
    >>> from capacitas.label_ranking import PlackettLuceMixture
    >>> Y = [[1, 2, 3, 4]] * 60 + [[4, 3, 2, 1]] * 40
    >>> PlackettLuceMixture().fit(Y).shares_.round(2).tolist()
    [0.6, 0.4]
    """

    n_classes: Count | Auto = "auto"
    _: KW_ONLY
    unranked: str = "unseen"
    random_state: Any = 0

    def fit(
        self, Y: Data, *, sample_weight: Data = None, groups: Data = None, weighting: str = "auto"
    ) -> Self:
        """Find the classes.

        Parameters
        ----------
        Y : DataFrame or array of positions, (rows, labels)
        sample_weight, groups, weighting : as in `PlackettLuce.fit`
            All of a person's rows are in one class.

        Returns
        -------
        self
        """
        stated = Preferences.from_positions(Y, self.unranked, sample_weight)
        check_arguments(self)
        stated = stated.answered_by(groups, weighting)
        mixture = fit_mixture(stated, self.n_classes, self.random_state)
        self.shares_, self.worths_, self.bic_ = mixture
        self.labels_, self.n_classes_ = list(stated.labels), len(self.shares_)
        return self

    def predict_proba(self, Y: Data, *, groups: Data = None) -> Floats:
        """Each row's chance of being in each class. A row that orders nothing gets the shares.

        Parameters
        ----------
        Y : DataFrame or array of positions, (rows, labels)
        groups : array, (rows,), or None
            Who gave each row. A person's rows are judged together.

        Returns
        -------
        array, (rows, classes)
        """
        check_is_fitted(self)
        stated = Preferences.from_positions(in_label_order(Y, self.labels_), self.unranked)
        if len(stated.labels) != len(self.labels_):
            raise InputError(f"Y must have a column for each of the {len(self.labels_)} labels.")
        mixture = Mixture(self.shares_, self.worths_, self.bic_)
        return mixture.memberships(stated.answered_by(groups))

    def predict(self, Y: Data, *, groups: Data = None) -> Ints:
        """Each row's likeliest class, from 0.

        Parameters
        ----------
        Y, groups : as in `predict_proba`

        Returns
        -------
        array of int, (rows,)
        """
        return np.asarray(self.predict_proba(Y, groups=groups).argmax(axis=1))

    def _display(self) -> tuple[str, list[pd.DataFrame]] | None:
        if not hasattr(self, "worths_"):
            return None
        names = [f"Class {i} ({share:.0%})" for i, share in enumerate(self.shares_, 1)]
        return "The worths of each class.", [pd.DataFrame(self.worths_.T, self.labels_, names)]


class Mixture(NamedTuple):
    """The classes' shares and worths, and the BIC of each number of classes that was tried."""

    shares: Floats
    worths: Floats
    bic: pd.Series

    def memberships(self, preferences: Preferences) -> Floats:
        """(rows, classes): each row's chance of being in each."""
        people = preferences.respondents
        values, _ = Choices(preferences, people.membership).log_likelihoods(np.log(self.worths.T))
        return np.asarray(softmax(values + np.log(self.shares), axis=1)[people.person])


def fit_mixture(preferences: Preferences, n_classes: int | Auto, random_state: Any) -> Mixture:
    """The arguments are as for `PlackettLuceMixture`."""
    rows, random = preferences.usable(), np.random.default_rng(seed_of(random_state))
    rows.warn_of_gaps()
    if n_classes != "auto" and n_classes > max(rows.respondents.count, 1):
        raise InputError(f"{n_classes} classes are more than there are people. Use fewer.")
    # Survey weights must not pass for more people than they are worth.
    people = rows.respondents
    efficiency = people.effective / people.mean_by_person(rows.weights).sum()
    if len(people.heads) == len(rows):
        rows = rows.merged()
    everyone = sample = _Likelihood(rows, efficiency)
    if (count := len(rows.respondents.heads)) > _MOST_PEOPLE:
        drawn = random.permutation(count)[rows.respondents.person] < _MOST_PEOPLE
        sample = _Likelihood(rows.take(drawn), efficiency)
    with one_blas_thread():
        point, bic = _search(sample, len(rows.labels), n_classes, random)
        point = everyone.climb(point, _MOST_STEPS)[1]
    point = point[:, np.argsort(-point[0], kind="stable")]
    return Mixture(softmax(point[0]), softmax(point[1:].T, axis=1), bic)


def _search(
    likelihood: "_Likelihood", n: int, n_classes: int | Auto, random: np.random.Generator
) -> tuple[Floats, pd.Series]:
    """A further class starts as half of an earlier one, or anywhere."""
    point, bics = likelihood.climb(np.zeros((1 + n, 1)), _MOST_STEPS)[1], {}
    bics[1] = likelihood.bic(point)
    for classes in range(2, 1 + (MOST_CLASSES if n_classes == "auto" else n_classes)):
        trials = []
        for i in range(_STARTS + classes):
            start = np.column_stack([point, point[:, (parent := i % (classes - 1))]])
            if i % 3 == 2:
                start[0], start[1:] = 0, random.normal(size=(n, classes))
            else:
                start[0, [parent, -1]] -= np.log(2)
                start[1:, [parent, -1]] += random.normal(0, 0.7, (n, 1)) * [1, -1]
            trials.append(likelihood.climb(start, _FIRST_STEPS))
        best = sorted(trials, key=lambda trial: trial[0])[:2]
        wider = min((likelihood.climb(p, _MOST_STEPS) for _, p in best), key=lambda t: t[0])[1]
        bics[classes] = likelihood.bic(wider)
        if n_classes == "auto" and bics[classes] >= bics[classes - 1]:
            break
        point = wider
    if n_classes == "auto" and point.shape[1] == MOST_CLASSES:
        warn(
            f"The search stops at {MOST_CLASSES} classes, and the answers may hold more.",
            "search_stopped",
        )
    return point, pd.Series(bics, name="BIC").rename_axis("classes")


class _Likelihood:
    """A point is (1 + labels, classes): each class's log-share, and then its log-worths."""

    def __init__(self, rows: Preferences, efficiency: float) -> None:
        people = rows.respondents
        self._choices = Choices(rows, people.membership)
        self._weights = efficiency * people.mean_by_person(rows.weights)

    def bic(self, point: Floats) -> float:
        degrees_of_freedom = point.size - point.shape[1] - 1
        return float(
            -2 * self._at(point)[0] + degrees_of_freedom * np.log(max(self._weights.sum(), 2))
        )

    def climb(self, start: Floats, steps: int) -> tuple[float, Floats]:
        """The loss and the point that L-BFGS reaches. A prior keeps every worth finite."""
        scale = self._weights.sum()

        def loss(flat: Floats) -> tuple[float, Floats]:
            value, gradient = self._at(flat.reshape(start.shape))
            penalty = WEAK_PRIOR * flat
            return (penalty @ flat / 2 - value) / scale, (penalty - gradient.ravel()) / scale

        options = {"maxiter": steps, "ftol": 1e-9, "gtol": 1e-6}
        result = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options)
        return float(result.fun), result.x.reshape(start.shape)

    def _at(self, point: Floats) -> tuple[float, Floats]:
        values, gradient = self._choices.log_likelihoods(point[1:])
        values += log_softmax(point[0])
        chances = np.exp(values - (top := values.max(axis=1, keepdims=True)))
        totals = chances.sum(axis=1, keepdims=True)
        weights = chances * self._weights[:, None] / totals
        by_share = weights.sum(axis=0) - self._weights.sum() * softmax(point[0])
        value = self._weights @ (top + np.log(totals))[:, 0]
        return float(value), np.vstack([by_share, gradient(weights)])
