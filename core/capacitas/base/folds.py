"""Splitting rows for cross-validation."""

from typing import NamedTuple

import numpy as np

from capacitas.base.arrays import Ints


class Fold(NamedTuple):
    """Row positions."""

    train: Ints
    test: Ints


def graded_folds(grades: Ints, count: int, seed: int | None) -> list[Fold]:
    """Stratified folds in which both sides hold at least two grades.

    Tiny data gets fewer folds than asked for, and none if no split works. Rows are dealt out in
    order of grade, which also serves rare grades and a grade per row, as StratifiedKFold does not.
    """
    shuffled = np.random.default_rng(seed).permutation(len(grades))
    dealt = shuffled[np.argsort(grades[shuffled], kind="stable")]
    for size in range(min(count, len(grades) // 2), 1, -1):
        hand = np.empty(len(grades), dtype=np.intp)
        hand[dealt] = np.arange(len(grades)) % size
        folds = [Fold(np.flatnonzero(hand != i), np.flatnonzero(hand == i)) for i in range(size)]
        if all(np.ptp(grades[side]) > 0 for fold in folds for side in fold):
            return folds
    return []


def plain_folds(rows: int, count: int, seed: int | None) -> list[Fold]:
    """Shuffled folds; fewer than asked for if there are fewer rows, and none for a single row."""
    if rows < 2:
        return []
    hand = np.random.default_rng(seed).permutation(rows) % min(count, rows)
    return [
        Fold(np.flatnonzero(hand != i), np.flatnonzero(hand == i)) for i in range(hand.max() + 1)
    ]
