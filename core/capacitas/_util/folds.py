"""Splitting rows for cross-validation.

scikit-learn's `PredefinedSplit` cuts the folds. Its shuffling splitters cannot deal the rows: they
refuse a stratum of one row, and would change the model that a given seed leads to.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import PredefinedSplit

from capacitas._util.arrays import Ints

#: Held-out figures come from this many folds, in both jobs.
FOLDS = 5


class Fold(NamedTuple):
    """Row positions."""

    train: Ints
    test: Ints


def shuffled_folds(
    rows: int, count: int, seed: int | None, groups: Ints | None = None
) -> list[Fold]:
    """No group is split. Fewer folds than asked for if there are fewer groups, and none for one."""
    unit = _units(rows, groups)
    turns = np.random.default_rng(seed).permutation(unit.max(initial=0) + 1)
    return _cut(turns[unit] % count) if len(turns) > 1 else []


def stratified_folds(
    strata: Ints, count: int, seed: int | None, groups: Ints | None = None
) -> list[Fold]:
    """Folds dealt in order of stratum. Both sides hold two strata, and no group is split.

    Tiny data gets fewer folds than asked for, and none if no split works.
    """
    unit = _units(len(strata), groups)
    means = np.bincount(unit, strata) / np.bincount(unit)
    shuffled = np.random.default_rng(seed).permutation(len(means))
    turn = np.argsort(shuffled[np.argsort(means[shuffled], kind="stable")])[unit]
    tries = (_cut(turn % size) for size in range(min(count, len(unit) // 2, len(means)), 1, -1))
    return next((folds for folds in tries if all(_is_mixed(f, strata) for f in folds)), [])


def random_halves(strata: Ints, count: int, seed: int, groups: Ints | None = None) -> list[Fold]:
    """Repeated half/half splits. Both sides hold two strata, and no group is split."""
    unit, random = _units(len(strata), groups), np.random.default_rng(seed)
    tests = (random.permutation(unit.max() + 1)[unit] > unit.max() // 2 for _ in range(20 * count))
    mixed = (fold for test in tests for fold in _cut(test - 1) if _is_mixed(fold, strata))
    return halves if len(halves := list(islice(mixed, count))) == count else []


def _units(rows: int, groups: Ints | None) -> Ints:
    return np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]


def _cut(test_fold: Ints) -> list[Fold]:
    return [Fold(*sides) for sides in PredefinedSplit(test_fold).split()]


def _is_mixed(fold: Fold, strata: Ints) -> bool:
    return all(np.ptp(strata[side]) > 0 for side in fold)
