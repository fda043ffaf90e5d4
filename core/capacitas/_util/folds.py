"""Splitting rows for cross-validation.

scikit-learn's splitters refuse a stratum of one row, and would change the model of a given seed.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from capacitas._util.arrays import Floats, Ints

#: Held-out figures come from this many folds, in both jobs.
FOLDS = 5
# Of folds in time: the least share of the rows on either side, and the least rows in a test.
_LEAST_SHARE, _LEAST_LATER_ROWS = 0.15, 10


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


def later_folds(
    strata: Ints, times: Floats, count: int, seed: int | None, groups: Ints | None = None
) -> list[Fold]:
    """Each tests a stretch of the later rows, and learns from those before it, of other groups.

    Where most groups go on through time, each fold tests the later rows of some of them instead.
    There are none unless enough rows come before, and after, some time.
    """
    distinct, sizes = np.unique(times, return_counts=True)
    shares = np.cumsum(sizes) / len(times)
    if not _LEAST_SHARE <= shares[cut := np.abs(shares - 0.5).argmin()] <= 1 - _LEAST_SHARE:
        return []
    unit, is_later = _units(len(times), groups), times > distinct[cut]
    turn = np.random.default_rng(seed).permutation(unit.max() + 1)[unit]
    later = np.flatnonzero(is_later)
    _, place = np.unique(np.column_stack([times, turn])[later], axis=0, return_inverse=True)
    goes_on = np.isin(unit[~is_later], unit[later]).mean() > 0.5
    for size in range(min(count, len(later) // _LEAST_LATER_ROWS), 1, -1):
        dealt = turn[later] % size if goes_on else place.ravel() * size // (place.max() + 1)
        folds = []
        for test in (later[dealt == i] for i in range(size)):
            is_before = ~is_later if goes_on else times < times[test].min(initial=np.inf)
            folds.append(Fold(np.flatnonzero(is_before & ~np.isin(unit, unit[test])), test))
        if all(_is_mixed(fold, strata) for fold in folds):
            return folds
    return []


def random_halves(strata: Ints, count: int, seed: int, groups: Ints | None = None) -> list[Fold]:
    """Repeated half/half splits. Both sides hold two strata, and no group is split."""
    unit, random = _units(len(strata), groups), np.random.default_rng(seed)
    tests = (random.permutation(unit.max() + 1)[unit] > unit.max() // 2 for _ in range(20 * count))
    mixed = (fold for test in tests for fold in _cut(test - 1) if _is_mixed(fold, strata))
    return halves if len(halves := list(islice(mixed, count))) == count else []


def _units(rows: int, groups: Ints | None) -> Ints:
    return np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]


def _cut(test_fold: Ints) -> list[Fold]:
    """Rows of the fold −1 are never tested."""
    tests = (test_fold == fold for fold in np.unique(test_fold[test_fold >= 0]))
    return [Fold(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]


def _is_mixed(fold: Fold, strata: Ints) -> bool:
    return all(len(side) and np.ptp(strata[side]) > 0 for side in fold)
