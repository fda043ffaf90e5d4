"""Plackett-Luce in which each label's log-skill is a Choquet integral of its own.

A 2-additive capacity is a non-negative mix of x_i, min(x_i, x_j) and max(x_i, x_j), so the
likelihood is concave in the mix, under simple bounds. A label takes each feature as x or as 1 − x.

With z = x − ½ and signs s, minimum and maximum are (s_i z_i + s_j z_j ∓ |z_i − s_i s_j z_j|) / 2.
All labels therefore share one table of z_i, |z_i − z_j| and |z_i + z_j|, whatever their directions.
Only a label with a learned curve needs a table of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats, chunks
from capacitas._util.bounds import Auto, Positive
from capacitas._util.errors import InputError, warn
from capacitas._util.progress import Progress, part
from capacitas.capacity.capacity import Capacity
from capacitas.label_ranking.calibration import Calibration
from capacitas.label_ranking.features import Feature, encoded_columns
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.curves import Curves, learn_curves, packed, unpacked
from capacitas.label_ranking.learners.linear import (
    INTERCEPT_PENALTY,
    descend,
    fit_utilities,
    luce_forecast,
    to_shares,
)
from capacitas.label_ranking.learners.pooling import without_rare_values
from capacitas.label_ranking.luce_likelihood import LuceLoss

MOST_FEATURES = 100
MOST_CELLS = 100_000_000
_ALPHAS = (100.0, 10.0, 1.0, 0.1, 0.01)
_MOST_SELECTION_ROWS = 3_000
# From this many people on, a penalty chosen by held-out likelihood is calibration enough.
_AMPLE_PEOPLE = 1_000


@dataclass(kw_only=True, eq=False, repr=False)
class ChoquetPlackettLuce(LabelRanker):
    """log-skill = intercept + strength · Choquet integral of the scaled features.

    Each label has its own 2-additive capacity and directions; the directions are the signs of the
    linear model. Unordered features enter additively. Only differences between labels can be
    identified, so the penalty settles what they share: read a capacity as what lifts its label
    above the others. For sets of labels, the cut-off does not depend on the features, so a capacity
    is what makes its label apply.

    Parameters
    ----------
    alpha : float or "auto"
        The L2 penalty; "auto" cross-validates.
    scaling : "auto" or "minmax"
        "auto" learns a curve where a feature's effect on a label is clearly no straight line.
    unranked : "unseen" or "lower"

    Attributes
    ----------
    capacities_ : dict from label to Capacity, or to None if the label's strength is zero
    directions_ : DataFrame of "benefit" and "cost", (labels, ordered features)
        A curve that turns is "peak" or "free".
    strengths_ : Series, (labels,)
        How far the features can move each label's log-skill.
    category_effects_ : DataFrame, (labels, categories)
        What each adds to the log-skill.
    alpha_ : float
    """

    alpha: Positive | Auto = "auto"
    scaling: Literal["auto", "minmax"] = "auto"
    unranked: str = "unseen"

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        n = int(_is_ordered(examples.features).sum())
        if n > MOST_FEATURES or len(examples.rows) * n * n > MOST_CELLS:
            raise InputError(
                f"{n} ordered features and {len(examples.rows):,} rows are too many for this "
                f"learner: the limit is {MOST_FEATURES} features, and {MOST_CELLS:,} for rows × "
                "features². Use fewer, or another."
            )
        examples = without_rare_values(examples)
        curves: Curves = {}
        if self.scaling == "auto" and n:
            curves = _curves(examples, part(progress, 0, 0.3))
        alpha = self.alpha
        if alpha == "auto":
            alpha = _choose_alpha(examples, curves, part(progress, 0.3, 0.8))
        arrays = _Problem(examples, curves).solve(alpha, 1e-9, part(progress, 0.8, 1))
        log_skills = _log_skills(arrays, curves, _is_ordered(examples.features), examples.rows)
        arrays["additive"][0] += to_shares(log_skills, examples.preferences)
        return arrays | packed(curves)

    def _trial_settings(self) -> dict[str, Any]:
        return {"alpha": self.alpha_, "scaling": "minmax"}

    def _calibrate(self, examples: Examples, progress: Progress) -> Calibration:
        if self.alpha == "auto" and examples.preferences.respondents.effective >= _AMPLE_PEOPLE:
            return Calibration()
        return super()._calibrate(examples, progress)

    def _tables(self) -> list[pd.DataFrame]:
        shapley = {label: c.shapley() for label, c in self.capacities_.items() if c is not None}
        return [pd.DataFrame(shapley).rename_axis("Shapley value of")] if shapley else []

    def _completed(self, learned: Learned) -> Learned:
        arrays, columns, labels = learned.arrays, encoded_columns(learned.features), learned.labels
        names = [feature.name for feature, category in columns if category is None]
        categories = [f"{f.name}: {category}" for f, category in columns if category is not None]
        mix = arrays["mix"]
        self.alpha_ = float(arrays["alpha"])
        curves = unpacked(arrays)
        ways = np.where(arrays["signs"].T > 0, "benefit", "cost")
        for at, curve in curves.items():
            ways[at] = curve.direction
        self.directions_ = pd.DataFrame(ways, labels, names)
        self.strengths_ = pd.Series(mix.sum(axis=0), labels, name="strength")
        self.category_effects_ = pd.DataFrame(arrays["additive"][1:].T, labels, categories)
        self.capacities_ = {label: _capacity(mix[:, i], names) for i, label in enumerate(labels)}
        forecast = partial(_forecast, arrays, curves, _is_ordered(learned.features))
        return replace(learned, forecast=forecast)


def _forecast(arrays: Arrays, curves: Curves, ordered: Bools, rows: Floats) -> Forecast:
    return luce_forecast(_log_skills(arrays, curves, ordered, rows))


class _Mix:
    """The linear map from each label's mix, (n², labels), to its weights on the shared table.

    A mix holds the n single features, then each pair's minimum, then each pair's maximum.
    """

    def __init__(self, signs: Floats) -> None:
        self._signs, self._n = signs, len(signs)
        first, second = np.triu_indices(self._n, 1)
        self._alike = signs[first] == signs[second]
        self._halves = (np.eye(self._n)[first] + np.eye(self._n)[second]) / 2

    def weights(self, mix: Floats) -> Floats:
        least, most = np.split(mix[self._n :], 2)
        slopes, kinks = mix[: self._n] + self._halves.T @ (least + most), (most - least) / 2
        return np.concatenate([self._signs * slopes, kinks * self._alike, kinks * ~self._alike])

    def gradient(self, by_weights: Floats) -> Floats:
        slopes = self._signs * by_weights[: self._n]
        kinks = np.where(self._alike, *np.split(by_weights[self._n :], 2)) / 2
        return np.concatenate(
            [slopes, self._halves @ slopes - kinks, self._halves @ slopes + kinks]
        )


class _Problem:
    """The likelihood of some examples. Each `solve` starts from the last."""

    def __init__(self, examples: Examples, curves: Curves) -> None:
        rows, ordered = examples.rows, _is_ordered(examples.features)
        n_labels, self._loss = len(examples.preferences.labels), LuceLoss(examples.preferences)
        slopes = fit_utilities(rows, self._loss, n_labels, 1.0)[1:]
        self._has_split = has_split(examples.preferences.labels)
        if self._has_split:
            slopes = slopes - slopes[:, -1:]
        self._frozen: Arrays = {
            "low": rows[:, ordered].min(axis=0),
            "high": rows[:, ordered].max(axis=0),
            "signs": np.where(slopes[ordered] >= 0, 1.0, -1.0),
        }
        for label, feature in curves:
            self._frozen["signs"][feature, label] = 1
        self._tables = list(_tables(self._frozen, curves, rows[:, ordered]))
        # Centring the tables keeps the intercepts out of the mix's way, which speeds the descent.
        self._centres = np.zeros((ordered.sum() ** 2, n_labels))
        for labels, table in self._tables:
            self._centres[:, labels] = (centre := table.mean(axis=0))[:, None]
            table -= centre
        self._additive = np.column_stack([np.ones(len(rows)), rows[:, ~ordered]])
        self._point = np.zeros((len(self._centres) + self._additive.shape[1], n_labels))

    def solve(self, alpha: float, ftol: float, progress: Progress) -> Arrays:
        mixer, size = _Mix(self._frozen["signs"]), len(self._centres)
        penalty = np.full((len(self._point), 1), alpha)
        penalty[size] = INTERCEPT_PENALTY
        lower = np.where(np.arange(len(penalty)) < size, 0, -np.inf)[:, None]

        def penalised(point: Floats) -> tuple[float, Floats]:
            weights, log_skills = mixer.weights(point[:size]), self._additive @ point[size:]
            for labels, table in self._tables:
                log_skills[:, labels] += table @ weights[:, labels]
            value, slope = self._loss(log_skills)
            by_weights = np.empty_like(self._centres)
            for labels, table in self._tables:
                by_weights[:, labels] = table.T @ slope[:, labels]
            gradient = np.concatenate([mixer.gradient(by_weights), self._additive.T @ slope])
            if self._has_split:  # Of the cut-off, only the intercept is learned.
                gradient[np.arange(len(gradient)) != size, -1] = 0
            return value + float((penalty * point**2).sum()) / 2, gradient + penalty * point

        self._point = descend(penalised, self._point, progress, lower, ftol)
        mix, additive = self._point[:size], self._point[size:].copy()
        additive[0] -= (self._centres * mixer.weights(mix)).sum(axis=0)
        return self._frozen | {"mix": mix, "additive": additive, "alpha": np.array(float(alpha))}


def _curves(examples: Examples, progress: Progress) -> Curves:
    """From what a rough fit with straight scales leaves over."""
    known, ordered = examples.preferences, _is_ordered(examples.features)
    straight = _Problem(examples, {}).solve(1.0, 1e-5, part(progress, 0, 0.3))
    slopes = LuceLoss(known)(_log_skills(straight, {}, ordered, examples.rows))[1]
    residuals = -slopes / known.weights[:, None]
    curves = learn_curves(examples, ordered, residuals, part(progress, 0.3, 1))
    if len({label for label, _ in curves}) * len(known) * ordered.sum() ** 2 > MOST_CELLS:
        warn(
            "Some effects are curved, but with so many rows and features they are kept straight.",
            "kept_straight",
        )
        return {}
    return curves


def _choose_alpha(examples: Examples, curves: Curves, progress: Progress) -> float:
    """The penalty with the best held-out likelihood, along a warm path from strong to weak."""
    count = min(len(examples.rows), _MOST_SELECTION_ROWS)
    examples = examples.take(np.linspace(0, len(examples.rows) - 1, count).astype(int))
    folds, ordered = examples.preferences.folds(3, 0), _is_ordered(examples.features)
    trials = [
        (_Problem(examples.take(fold.train), curves), examples.take(fold.test)) for fold in folds
    ]
    best, best_loss = 1.0, np.inf
    for i, alpha in enumerate(_ALPHAS if trials else ()):
        done, loss = i / len(_ALPHAS), 0.0
        report = part(progress, done, done, f"Trying a penalty of {alpha:g}")
        for problem, test in trials:
            arrays = problem.solve(alpha, 1e-6, report)
            loss += LuceLoss(test.preferences)(_log_skills(arrays, curves, ordered, test.rows))[0]
        if loss >= best_loss:
            break
        best, best_loss = alpha, loss
    return best


def _is_ordered(features: list[Feature]) -> Bools:
    return np.array([category is None for _, category in encoded_columns(features)], dtype=bool)


def _tables(arrays: Arrays, curves: Curves, values: Floats) -> Iterator[tuple[list[int], Floats]]:
    """Groups of labels, each with the table that they share."""
    low, high, curved = arrays["low"], arrays["high"], sorted({label for label, _ in curves})
    straight = (np.clip(values, low, high) - low) / np.where(high > low, high - low, 1) - 0.5
    plain = [label for label in range(arrays["signs"].shape[1]) if label not in curved]
    first, second = np.triu_indices(len(low), 1)
    for labels in filter(None, [plain, *([label] for label in curved)]):
        z = straight.copy()
        for (label, feature), curve in curves.items():
            if label in labels:
                z[:, feature] = np.interp(values[:, feature], curve.knots, curve.utilities) - 0.5
        apart, opposed = np.abs(z[:, first] - z[:, second]), np.abs(z[:, first] + z[:, second])
        yield labels, np.concatenate([z, apart, opposed], axis=1)


def _log_skills(arrays: Arrays, curves: Curves, ordered: Bools, rows: Floats) -> Floats:
    weights, additive = _Mix(arrays["signs"]).weights(arrays["mix"]), arrays["additive"]
    log_skills = additive[0] + rows[:, ~ordered] @ additive[1:]
    for piece in chunks(len(rows), len(weights)):
        for labels, table in _tables(arrays, curves, rows[piece][:, ordered]):
            log_skills[piece, labels] += table @ weights[:, labels]
    return np.asarray(log_skills)


def _capacity(mix: Floats, names: list[str]) -> Capacity | None:
    """By max(x_i, x_j) = x_i + x_j − min(x_i, x_j)."""
    if mix.sum() < 1e-6:
        return None
    shares, n = mix / mix.sum(), len(names)
    (least, most), (first, second) = np.split(shares[n:], 2), np.triu_indices(n, 1)
    singles = shares[:n] + np.bincount(first, most, n) + np.bincount(second, most, n)
    mobius: dict[tuple[str, ...], float] = {(names[i],): m for i, m in enumerate(singles)}
    mobius |= {(names[i], names[j]): m for i, j, m in zip(first, second, least - most, strict=True)}
    return Capacity.from_mobius(mobius, names)
