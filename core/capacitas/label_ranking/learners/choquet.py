"""Plackett-Luce in which each label's log-skill is a Choquet integral of its own.

A 2-additive capacity is a non-negative mix of x_i, min(x_i, x_j) and max(x_i, x_j), so the
likelihood is concave in the mix, under simple bounds. A label takes each feature as x or as 1 − x.

With z = x − ½ and signs s, minimum and maximum are (s_i z_i + s_j z_j ∓ |z_i − s_i s_j z_j|) / 2.
All labels therefore share one table of z_i, |z_i − z_j| and |z_i + z_j|, whatever their directions.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats, chunks
from capacitas._util.bounds import Auto, Positive
from capacitas._util.errors import InputError
from capacitas._util.folds import shuffled_folds
from capacitas._util.progress import Progress, part
from capacitas.capacity.capacity import Capacity
from capacitas.label_ranking.features import Feature, encoded_columns
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learners.base import Arrays, Examples, Forecast, LabelRanker
from capacitas.label_ranking.learners.linear import (
    INTERCEPT_PENALTY,
    descend,
    fit_utilities,
    luce_forecast,
)
from capacitas.label_ranking.luce_likelihood import LuceLoss

MOST_FEATURES = 100
MOST_CELLS = 100_000_000
_ALPHAS = (100.0, 10.0, 1.0, 0.1, 0.01)
_MOST_SELECTION_ROWS = 3_000


@dataclass(kw_only=True, eq=False, repr=False)
class ChoquetPlackettLuce(LabelRanker):
    """log-skill = intercept + strength · Choquet integral of the min–max scaled features.

    Each label has its own 2-additive capacity and directions; the directions are the signs of the
    linear model. Unordered features enter additively. Only differences between labels can be
    identified, so the penalty settles what they share: read a capacity as what lifts its label
    above the others. For sets of labels, the cut-off does not depend on the features, so a capacity
    is what makes its label apply.

    Parameters
    ----------
    alpha : float or "auto"
        The L2 penalty; "auto" cross-validates.
    unranked : "unseen" or "lower"

    Attributes
    ----------
    capacities_ : dict from label to Capacity, or to None if the label's strength is zero
    directions_ : DataFrame of "benefit" and "cost", (labels, ordered features)
    strengths_ : Series, (labels,)
        How far the features can move each label's log-skill.
    category_effects_ : DataFrame, (labels, categories)
        What each adds to the log-skill.
    alpha_ : float
    """

    alpha: Positive | Auto = "auto"
    unranked: str = "unseen"

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        n = int(_is_ordered(examples.features).sum())
        if not is_feasible(examples):
            raise InputError(
                f"{n} ordered features and {len(examples.rows):,} rows are too many for this "
                f"learner: the limit is {MOST_FEATURES} features, and {MOST_CELLS:,} for rows × "
                "features². Use fewer, or another."
            )
        alpha = self.alpha
        if alpha == "auto":
            alpha = _choose_alpha(examples, part(progress, 0, 0.7))
            progress = part(progress, 0.7, 1)
        return _Problem(examples).solve(alpha, 1e-9, progress)

    def forecast(self, rows: Floats) -> Forecast:
        return luce_forecast(_log_skills(self._arrays, _is_ordered(self._features), rows))

    def _derive(self, arrays: Arrays) -> None:
        columns, labels = encoded_columns(self._features), self.labels_
        names = [feature.name for feature, category in columns if category is None]
        categories = [f"{f.name}: {category}" for f, category in columns if category is not None]
        mix = arrays["mix"]
        self.alpha_ = float(arrays["alpha"])
        self.directions_ = pd.DataFrame(
            np.where(arrays["signs"].T > 0, "benefit", "cost"), labels, names
        )
        self.strengths_ = pd.Series(mix.sum(axis=0), labels, name="strength")
        self.category_effects_ = pd.DataFrame(arrays["additive"][1:].T, labels, categories)
        self.capacities_ = {label: _capacity(mix[:, i], names) for i, label in enumerate(labels)}


def is_feasible(examples: Examples) -> bool:
    """Whether the problem is within the limits."""
    n = int(_is_ordered(examples.features).sum())
    return n <= MOST_FEATURES and len(examples.rows) * n * n <= MOST_CELLS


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

    def __init__(self, examples: Examples) -> None:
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
        self._table = _shared_table(self._frozen, rows[:, ordered])
        # Centring the table keeps the intercepts out of the mix's way, which speeds the descent.
        self._centre = self._table.mean(axis=0)
        self._table -= self._centre
        self._additive = np.column_stack([np.ones(len(rows)), rows[:, ~ordered]])
        self._point = np.zeros((self._table.shape[1] + self._additive.shape[1], n_labels))

    def solve(self, alpha: float, ftol: float, progress: Progress) -> Arrays:
        mixer, size = _Mix(self._frozen["signs"]), self._table.shape[1]
        penalty = np.full((len(self._point), 1), alpha)
        penalty[size] = INTERCEPT_PENALTY
        lower = np.where(np.arange(len(penalty)) < size, 0, -np.inf)[:, None]

        def penalised(point: Floats) -> tuple[float, Floats]:
            log_skills = self._table @ mixer.weights(point[:size]) + self._additive @ point[size:]
            value, slope = self._loss(log_skills)
            gradient = np.concatenate(
                [mixer.gradient(self._table.T @ slope), self._additive.T @ slope]
            )
            if self._has_split:  # Of the cut-off, only the intercept is learned.
                gradient[np.arange(len(gradient)) != size, -1] = 0
            return value + float((penalty * point**2).sum()) / 2, gradient + penalty * point

        self._point = descend(penalised, self._point, progress, lower, ftol)
        mix, additive = self._point[:size], self._point[size:].copy()
        additive[0] -= self._centre @ mixer.weights(mix)
        return self._frozen | {"mix": mix, "additive": additive, "alpha": np.array(float(alpha))}


def _choose_alpha(examples: Examples, progress: Progress) -> float:
    """The penalty with the best held-out likelihood, along a warm path from strong to weak."""
    count = min(len(examples.rows), _MOST_SELECTION_ROWS)
    examples = examples.take(np.linspace(0, len(examples.rows) - 1, count).astype(int))
    folds, ordered = shuffled_folds(count, 3, 0), _is_ordered(examples.features)
    trials = [(_Problem(examples.take(fold.train)), examples.take(fold.test)) for fold in folds]
    best, best_loss = 1.0, np.inf
    for i, alpha in enumerate(_ALPHAS if trials else ()):
        report = part(
            progress, i / len(_ALPHAS), i / len(_ALPHAS), f"Trying a penalty of {alpha:g}"
        )
        loss = sum(
            LuceLoss(test.preferences)(
                _log_skills(problem.solve(alpha, 1e-6, report), ordered, test.rows)
            )[0]
            for problem, test in trials
        )
        if loss >= best_loss:
            break
        best, best_loss = alpha, loss
    return best


def _is_ordered(features: list[Feature]) -> Bools:
    return np.array([category is None for _, category in encoded_columns(features)], dtype=bool)


def _shared_table(arrays: Arrays, values: Floats) -> Floats:
    low, high = arrays["low"], arrays["high"]
    z = (np.clip(values, low, high) - low) / np.where(high > low, high - low, 1) - 0.5
    first, second = np.triu_indices(len(low), 1)
    return np.concatenate(
        [z, np.abs(z[:, first] - z[:, second]), np.abs(z[:, first] + z[:, second])], axis=1
    )


def _log_skills(arrays: Arrays, ordered: Bools, rows: Floats) -> Floats:
    weights, additive = _Mix(arrays["signs"]).weights(arrays["mix"]), arrays["additive"]
    pieces = chunks(len(rows), len(weights))
    integrals = np.concatenate(
        [_shared_table(arrays, rows[p][:, ordered]) @ weights for p in pieces]
    )
    return np.asarray(integrals + additive[0] + rows[:, ~ordered] @ additive[1:])


def _capacity(mix: Floats, names: list[str]) -> Capacity | None:
    """By max(x_i, x_j) = x_i + x_j − min(x_i, x_j)."""
    if mix.sum() < 1e-6:
        return None
    shares, n = mix / mix.sum(), len(names)
    (least, most), (first, second) = np.split(shares[n:], 2), np.triu_indices(n, 1)
    singles = shares[:n] + np.bincount(first, most, n) + np.bincount(second, most, n)
    pairs = {(names[i], names[j]): m for i, j, m in zip(first, second, least - most, strict=True)}
    return Capacity.from_mobius(
        {**{(name,): m for name, m in zip(names, singles, strict=True)}, **pairs}, names
    )
