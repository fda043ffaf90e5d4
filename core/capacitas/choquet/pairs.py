"""Counting pairs of differently graded rows without listing them."""

import numpy as np

from capacitas._util.arrays import Floats, Ints

# Up to here a table of running counts per grade is quicker than going bit by bit.
_FEW_GRADES = 12


def dense_grades(values: Floats | Ints) -> Ints:
    """Values renumbered 0, 1, 2, … in rising order."""
    return np.unique(values, return_inverse=True)[1]


def count_pairs(grades: Ints) -> int:
    """The number of pairs of rows whose grades differ."""
    sizes = np.bincount(grades)
    return int(len(grades) ** 2 - sizes @ sizes) // 2


def higher_in_prefix(grades: Ints, ends: Ints) -> Ints:
    """For each i, how many of ``grades[:ends[i]]`` exceed ``grades[i]``.

    Grades are integers from 0. Takes O(N log G) for N rows and G grades.
    """
    top = int(grades.max())
    if top >= _FEW_GRADES:
        return _higher_in_prefix_by_bits(grades, ends, top.bit_length())
    running = np.zeros((top + 1, len(grades) + 1), dtype=np.int32)
    np.cumsum(grades > np.arange(top)[:, None], axis=1, dtype=np.int32, out=running[:top, 1:])
    counts: Ints = running[grades, ends]
    return counts


def _higher_in_prefix_by_bits(grades: Ints, ends: Ints, bits: int) -> Ints:
    """All queries descend one wavelet matrix together, from the highest bit.

    ``[start, end)`` holds the rows of a query's prefix that agree with its grade so far.
    """
    start, end = np.zeros_like(ends), ends
    counts = np.zeros(len(grades), dtype=np.int64)
    ones_before = np.zeros(len(grades) + 1, dtype=ends.dtype)
    layer = grades
    for bit in reversed(range(bits)):
        is_one = (layer >> bit & 1).astype(bool)
        np.cumsum(is_one, out=ones_before[1:])
        zeros = len(grades) - ones_before[-1]
        own = (grades >> bit & 1).astype(bool)
        at_start, at_end = ones_before[start], ones_before[end]
        counts += np.where(own, 0, at_end - at_start)
        start = np.where(own, zeros + at_start, start - at_start)
        end = np.where(own, zeros + at_end, end - at_end)
        layer = np.concatenate([layer[~is_one], layer[is_one]])
    return counts


def pairs_beyond(grades: Ints, scores: Floats, gap: float) -> tuple[int, int]:
    """How many pairs with scores more than ``gap`` apart are in the right and the wrong order."""
    order = np.argsort(scores, kind="stable")
    grades, scores = grades[order], scores[order]
    ends = np.searchsorted(scores, scores - gap, side="left")
    right = higher_in_prefix(grades.max() - grades, ends).sum(dtype=np.int64)
    wrong = higher_in_prefix(grades, ends).sum(dtype=np.int64)
    return int(right), int(wrong)
