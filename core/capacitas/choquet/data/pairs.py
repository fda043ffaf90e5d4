"""Counting pairs of differently graded rows without listing them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from capacitas._util.arrays import Floats, Ints

# Up to so many grades, or cells, a table of running counts is quicker than going bit by bit.
_FEW_GRADES, _FEW_CELLS = 12, 30_000


def dense_grades(values: Floats | Ints) -> Ints:
    """Values renumbered 0, 1, 2, … in rising order."""
    return np.unique(values, return_inverse=True)[1]


def coarse_grades(grades: Ints, most: int, weights: Floats | None = None) -> Ints:
    """Neighbouring grades merged into at most so many classes, of about equal weight."""
    if len(sizes := np.bincount(grades, weights)) <= most:
        return grades
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    return dense_grades((middles * most).astype(int))[grades]


def count_pairs(grades: Ints, weights: Floats | None = None) -> float:
    """The number of pairs of rows whose grades differ. A pair counts as its weights' product."""
    sizes = np.bincount(grades, weights)
    return float(sizes.sum() ** 2 - sizes @ sizes) / 2


def higher_in_prefix(grades: Ints, ends: Ints, weights: Floats | None = None) -> NDArray[Any]:
    """For each i, how many of ``grades[:ends[i]]`` exceed ``grades[i]``, or their total weight.

    Grades are integers from 0. Takes O(N log G) for N rows and G grades.
    """
    top = int(grades.max())
    if top >= _FEW_GRADES and top * len(grades) > _FEW_CELLS:
        return _higher_in_prefix_by_bits(grades, ends, top.bit_length(), weights)
    running = np.zeros((top + 1, len(grades) + 1), dtype=np.int32 if weights is None else float)
    higher = grades > np.arange(top)[:, None]
    counted = higher if weights is None else higher * weights
    counted.cumsum(axis=1, dtype=running.dtype, out=running[:top, 1:])
    return np.asarray(running[grades, ends])


def _higher_in_prefix_by_bits(
    grades: Ints, ends: Ints, bits: int, weights: Floats | None
) -> NDArray[Any]:
    """All queries descend one wavelet matrix together, from the highest bit.

    ``[start, end)`` holds the rows of a query's prefix that agree with its grade so far.
    """
    start, end = np.zeros_like(ends), ends
    counts = np.zeros(len(grades), dtype=np.int64 if weights is None else float)
    ones_before = np.zeros(len(grades) + 1, dtype=ends.dtype)
    layer = grades
    for bit in reversed(range(bits)):
        is_one = (layer >> bit & 1).astype(bool)
        np.cumsum(is_one, out=ones_before[1:])
        zeros = len(grades) - ones_before[-1]
        has_bit = (grades >> bit & 1).astype(bool)
        at_start, at_end = ones_before[start], ones_before[end]
        if weights is None:
            counts += np.where(has_bit, 0, at_end - at_start)
        else:
            weight_before = np.append(0, np.cumsum(weights * is_one))
            counts += np.where(has_bit, 0, weight_before[end] - weight_before[start])
            weights = np.concatenate([weights[~is_one], weights[is_one]])
        start = np.where(has_bit, zeros + at_start, start - at_start)
        end = np.where(has_bit, zeros + at_end, end - at_end)
        layer = np.concatenate([layer[~is_one], layer[is_one]])
    return counts


def pairs_with_higher(grades: Ints, ends: Ints, weights: Floats | None) -> NDArray[Any]:
    """`higher_in_prefix`, times each row's own weight."""
    counts = higher_in_prefix(grades, ends, weights)
    return counts if weights is None else counts * weights


def pairs_beyond(
    grades: Ints, scores: Floats, gap: float, weights: Floats | None = None
) -> tuple[float, float]:
    """How many pairs with scores more than ``gap`` apart are in the right and the wrong order."""
    order = np.argsort(scores, kind="stable")
    grades, scores = grades[order], scores[order]
    ends = np.searchsorted(scores, scores - gap, side="left")
    weights = None if weights is None else weights[order]
    right = pairs_with_higher(grades.max() - grades, ends, weights)
    wrong = pairs_with_higher(grades, ends, weights)
    return float(right.sum(dtype=float)), float(wrong.sum(dtype=float))
