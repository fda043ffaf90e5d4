"""A small neural network with an output for each pair of labels."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from capacitas._util.arrays import Floats, chunks
from capacitas._util.bounds import Count, Positive
from capacitas._util.progress import Progress
from capacitas._util.validation import seed_of
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.pooling import without_rare_values

# Stopping early is part of the regularisation, so running out of steps is no fault.
_STEPS = 150


@dataclass(kw_only=True, eq=False, repr=False)
class NetworkRanker(LabelRanker):
    """One hidden layer of rectified units, fitted to the stated pairs by their logistic loss.

    Parameters
    ----------
    n_units : int
    alpha : float
        The L2 penalty on the weights.
    unranked : "unseen" or "lower"
    random_state : int, generator or None
    """

    n_units: Count = 64
    alpha: Positive = 1.0
    unranked: str = "unseen"
    random_state: Any = 0

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        examples = without_rare_values(examples)
        loss, steps = NetworkLoss(examples, self.n_units, self.alpha), iter(range(1, _STEPS + 2))
        random = np.random.default_rng(seed_of(self.random_state))
        start = [random.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in loss.shapes]
        result = minimize(
            loss,
            np.concatenate(start, axis=None),
            jac=True,
            method="L-BFGS-B",
            callback=lambda _: progress(next(steps) / (_STEPS + 1), "Fitting"),
            options={"maxiter": _STEPS},
        )
        inner, outer = loss.layers(result.x)
        inner[1:][~examples.rows.any(axis=0)] = 0  # Only their random start is left.
        return {"inner": inner, "outer": outer}

    def _completed(self, learned: Learned) -> Learned:
        return replace(learned, forecast=partial(_forecast, learned.arrays, len(learned.labels)))


def _forecast(arrays: Arrays, labels: int, rows: Floats) -> Forecast:
    inner, outer = arrays["inner"], arrays["outer"]
    hidden = np.maximum(inner[0] + rows @ inner[1:], 0)
    return Forecast.from_pairs(expit(outer[0] + hidden @ outer[1:]), labels)


class NetworkLoss:
    """The penalised loss a unit of weight, and its gradient. A layer's first row is its biases."""

    def __init__(self, examples: Examples, units: int, alpha: float) -> None:
        known, n = examples.preferences, len(examples.preferences.labels)
        first, second = np.triu_indices(n, 1)
        self.shapes = (1 + examples.rows.shape[1], units), (1 + units, len(first))
        # Single precision halves the time, and is ample for so few steps.
        self._rows = np.column_stack([np.ones(len(known)), examples.rows]).astype(np.float32)
        self._signs = known.wins[:, first, second].astype(np.int8) - known.wins[:, second, first]
        self._weights = (known.weights / known.weights.sum()).astype(np.float32)[:, None]
        self._alpha = alpha / known.weights.sum()

    def layers(self, point: Floats) -> tuple[Floats, Floats]:
        """The two layers' weights."""
        inner, outer = np.split(point, [np.prod(self.shapes[0])])
        return inner.reshape(self.shapes[0]), outer.reshape(self.shapes[1])

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        value, gradient = self._alpha * point @ point / 2, self._alpha * point
        inner, outer = self.layers(point.astype(np.float32))
        by_inner, by_outer = self.layers(gradient)
        for batch in chunks(len(self._rows), 16 * max(self._signs.shape[1], len(outer))):
            rows, signs, weights = self._rows[batch], self._signs[batch], self._weights[batch]
            hidden = np.maximum(rows @ inner, 0)
            margins = (hidden @ outer[1:] + outer[0]) * signs
            odds = np.exp(-np.clip(margins, -30, 30))
            value += float((weights.T @ (np.log1p(odds) * (signs != 0))).sum(dtype=float))
            slopes = odds / (1 + odds) * signs * -weights
            by_outer[0] += slopes.sum(axis=0)
            by_outer[1:] += hidden.T @ slopes
            by_inner += rows.T @ (slopes @ outer[1:].T * (hidden > 0))
        return float(value), gradient
