"""Curves that bend a criterion's straight scale."""

from typing import NamedTuple

import numpy as np

from capacitas._util.arrays import Floats

_PIECES = 32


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


def quantile_curve(values: Floats, weights: Floats | None) -> Curve:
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
