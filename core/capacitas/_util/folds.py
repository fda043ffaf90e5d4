"""Splitting rows for cross-validation."""

from typing import NamedTuple

import numpy as np

from capacitas._util.arrays import Ints


class Fold(NamedTuple):
    """Row positions."""

    train: Ints
    test: Ints


def graded_folds(
    grades: Ints, count: int, seed: int | None, groups: Ints | None = None
) -> list[Fold]:
    """Stratified folds in which both sides hold at least two grades, and no group is split.

    Tiny data gets fewer folds than asked for, and none if no split works. Rows, or groups, are
    dealt out in order of grade. Unlike StratifiedKFold, that also serves a grade per row.
    """
    unit = np.arange(len(grades)) if groups is None else np.unique(groups, return_inverse=True)[1]
    means = np.bincount(unit, grades) / np.bincount(unit)
    shuffled = np.random.default_rng(seed).permutation(len(means))
    turn = np.argsort(shuffled[np.argsort(means[shuffled], kind="stable")])[unit]
    for size in range(min(count, len(grades) // 2, len(means)), 1, -1):
        folds = [
            Fold(np.flatnonzero(turn % size != i), np.flatnonzero(turn % size == i))
            for i in range(size)
        ]
        if all(np.ptp(grades[side]) > 0 for fold in folds for side in fold):
            return folds
    return []


def inner_folds(grades: Ints, seed: int, groups: Ints | None) -> list[Fold]:
    """The folds that choose a model's settings: more where rows are few and fits are cheap."""
    return graded_folds(grades, 5 if len(grades) < 300 else 3, seed, groups)


def random_halves(grades: Ints, count: int, seed: int, groups: Ints | None = None) -> list[Fold]:
    """Repeated half/half splits, as in the paper. Both sides hold two grades; no group is split."""
    unit = np.arange(len(grades)) if groups is None else np.unique(groups, return_inverse=True)[1]
    random, splits = np.random.default_rng(seed), list[Fold]()
    for _ in range(20 * count):
        trains = (random.permutation(unit.max() + 1) <= unit.max() // 2)[unit]
        if all(len(np.unique(grades[side])) > 1 for side in (trains, ~trains)):
            splits.append(Fold(np.flatnonzero(trains), np.flatnonzero(~trains)))
        if len(splits) == count:
            return splits
    return []


def plain_folds(rows: int, count: int, seed: int | None) -> list[Fold]:
    """Shuffled folds; fewer than asked for if there are fewer rows, and none for a single row."""
    if rows < 2:
        return []
    hand = np.random.default_rng(seed).permutation(rows) % min(count, rows)
    return [
        Fold(np.flatnonzero(hand != i), np.flatnonzero(hand == i)) for i in range(hand.max() + 1)
    ]
