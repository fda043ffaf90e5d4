"""Bending each criterion's min–max scale: by quantiles, or as learned together with a capacity."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import softmax

from capacitas._util.arrays import Floats
from capacitas._util.progress import Progress
from capacitas.choquet.data.dataset import Evidence

_PIECES = 32
_MOST_STEPS = 150
# The loss is taken per training row, so both of these penalties fade as the rows grow.
_C_A_ROW, _STIFFNESS = 30.0, 0.1
# The mix is held in this unit, which makes it about as sensitive as the curves.
_MIX_UNIT = 3.0
_MOST_ROWS, _MOST_PAIRED_CRITERIA = 5_000, 40


class Curve(NamedTuple):
    """Straight lines through ``(knots, heights)``, rising from (0, 0) to (1, 1)."""

    knots: Floats
    heights: Floats


STRAIGHT = Curve(np.array([0.0, 1.0]), np.array([0.0, 1.0]))


def through_curves(curves: list[Curve], utilities: Floats) -> Floats:
    """(rows, criteria) utilities, each column through its curve."""
    if all(curve is STRAIGHT for curve in curves):
        return utilities
    return np.array(
        [np.interp(column, *curve) for curve, column in zip(curves, utilities.T, strict=True)]
    ).T


def fit_curves(scaling: str, evidence: Evidence, k: int, progress: Progress) -> list[Curve]:
    """A curve for each column of the evidence's min–max utilities."""
    if scaling == "quantile":
        return [_quantile_curve(column, evidence.weights) for column in evidence.options.T]
    if scaling == "learned":
        return CurveFit(evidence.thinned(_MOST_ROWS), k).solve(progress)
    return [STRAIGHT] * evidence.options.shape[1]


def _quantile_curve(values: Floats, weights: Floats | None) -> Curve:
    """Each value's mid-rank, exact if there are few distinct values."""
    order = np.argsort(values)
    ordered, knots = values[order], np.unique(values)
    before = np.append(0, np.cumsum(np.ones(len(values)) if weights is None else weights[order]))
    if len(knots) > _PIECES + 1:
        places = np.round(np.linspace(0, 1, _PIECES + 1) * (before[-1] - 1))
        knots = ordered[np.searchsorted(before[1:-1], places, side="right")]
    knots = np.unique([0, *knots, 1])
    ranks = (
        before[np.searchsorted(ordered, knots)] + before[np.searchsorted(ordered, knots, "right")]
    )
    return Curve(knots, (ranks - ranks[0]) / (ranks[-1] - ranks[0]))


class CurveFit:
    """Minimises the ranker's hinge loss over the curves and a capacity at once, by L-BFGS-B.

    A curve's rises over its pieces are a softmax, which keeps it monotone from 0 to 1. They start
    halfway between min–max and quantile scaling, and are held near there. The capacity is a
    non-negative mix of criteria and their pairs' minima and maxima, which bounds alone keep
    monotone. It only serves to shape the curves: cutting planes then fit the capacity proper.
    """

    def __init__(self, evidence: Evidence, k: int) -> None:
        utilities, self._size = evidence.options, evidence.size
        rows, n = utilities.shape
        self._oracle = evidence.oracle(utilities.T)
        paired = n if k > 1 and n <= _MOST_PAIRED_CRITERIA else 0
        self._first, self._second = np.triu_indices(paired, 1)
        self._curves = [_quantile_curve(column, evidence.weights) for column in utilities.T]
        # ramps[i, row, piece]: how much of that piece's rise the row has climbed.
        widest = max(len(curve.knots) for curve in self._curves) - 1
        self._ramps, self.start = np.zeros((n, rows, widest)), np.full((n, widest), -1e3)
        for i, (knots, heights) in enumerate(self._curves):
            widths = np.diff(knots)
            self._ramps[i, :, : len(widths)] = np.clip(
                (utilities[:, i, None] - knots[:-1]) / widths, 0, 1
            )
            self.start[i, : len(widths)] = np.log((widths + np.diff(heights)) / 2)

    def solve(self, progress: Progress) -> list[Curve]:
        n, shapes = len(self._curves), self.start.size
        mix = np.append(np.full(n, 1 / n), np.zeros(2 * len(self._first)))
        lower = np.append(np.full(shapes, -np.inf), np.zeros(len(mix)))
        found = minimize(
            self.loss,
            np.append(np.zeros(shapes), mix),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(lower, np.inf),
            callback=lambda _: progress(0, "Learning each criterion's scale"),
            options={"maxfun": _MOST_STEPS, "ftol": 1e-5},
        )
        heights = np.cumsum(self._rises(found.x), axis=1)
        return [
            Curve(knots, np.append(0, own[: len(knots) - 1] / own[len(knots) - 2]))
            for (knots, _), own in zip(self._curves, heights, strict=True)
        ]

    def _rises(self, point: Floats) -> Floats:
        shifts = point[: self.start.size].reshape(self.start.shape)
        return np.asarray(softmax(self.start + shifts, axis=1))

    def loss(self, point: Floats) -> tuple[float, Floats]:
        """The objective and its gradient. A point is the shifts from ``start``, then the mix."""
        n, rows = len(self._ramps), self._size
        shifts, mix = point[: self.start.size], _MIX_UNIT * point[self.start.size :]
        rises = self._rises(point)
        utilities = (self._ramps @ rises[:, :, None])[:, :, 0]
        first, second = utilities[self._first], utilities[self._second]
        table = np.concatenate([utilities, np.minimum(first, second), np.maximum(first, second)])
        # A pair's minimum moves with the lower of the two, and its maximum with the higher.
        least, most = np.split(mix[n:, None], 2)
        middle, tilt = (least + most) / 2, (most - least) / 2 * np.sign(first - second)
        alone = np.eye(n)
        slopes = (
            mix[:n, None]
            + alone[:, self._first] @ (middle + tilt)
            + alone[:, self._second] @ (middle - tilt)
        )
        scores = mix @ table
        pull, offset = self._oracle.pull(scores)
        by_rises = -((slopes * pull)[:, None, :] @ self._ramps)[:, 0]
        by_shifts = rises * (by_rises - (rises * by_rises).sum(axis=1, keepdims=True))
        value = (
            rows * (offset - pull @ scores)
            + (mix @ mix / _C_A_ROW + _STIFFNESS * shifts @ shifts) / 2
        )
        gradient = (
            rows * by_shifts.ravel() + _STIFFNESS * shifts,
            _MIX_UNIT * (mix / _C_A_ROW - rows * table @ pull),
        )
        return float(value), np.concatenate(gradient)
