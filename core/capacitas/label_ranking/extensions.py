"""Linear extensions: the complete rankings that agree with an incomplete one."""

from collections.abc import Callable

import numpy as np

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import as_floats, positions_by

_MOST_STEPS = 250_000


def rankings_of(positions: Data, n_labels: int, unranked: str) -> Preferences:
    """One ranking or several, which must be of ``n_labels`` labels."""
    preferences = Preferences.from_positions(np.atleast_2d(as_floats(positions)), unranked)
    if len(preferences.labels) != n_labels:
        raise InputError(f"Give a position, or NaN, for each of the {n_labels} labels.")
    return preferences


def extension_probability(wins: Bools, next_chance: Callable[[Bools], Floats]) -> float:
    """The total probability of the extensions of one (n, n) partial order.

    The model picks labels one by one: ``next_chance`` maps (sets, n) remaining labels to the
    chance that each is next. Sums run over the sets that can remain, not over rankings.
    """
    n = len(wins)
    remaining, chances = np.ones((1, n), dtype=bool), np.ones(1)
    for _ in range(n):
        state, label = np.nonzero(remaining & ~(remaining @ wins))
        if len(state) > _MOST_STEPS:
            raise InputError(
                "This ranking leaves too many labels open to sum over its extensions; about 16 "
                "is the limit. Estimate its probability from samples."
            )
        reached = chances[state] * next_chance(remaining)[state, label]
        remaining = remaining[state] & (np.arange(n) != label[:, None])
        packed = np.packbits(remaining, axis=1)
        _, first, merged = np.unique(packed, axis=0, return_index=True, return_inverse=True)
        remaining, chances = remaining[first], np.bincount(merged, reached).astype(float)
    return float(chances.sum())


def nearest_extensions(wins: Bools, centres: Ints) -> Ints:
    """Complete each (rows, n, n) partial order as close to its centre as Kendall's distance allows.

    This is exact for rankings with ties, unseen labels or a top-k, and greedy for loose statements.
    """
    rows, n = centres.shape
    row = np.arange(rows)
    unseen = ~(wins.any(axis=1) | wins.any(axis=2))
    # The labels that the row mentions: at each step, the centre's favourite of those free to go.
    waiting = wins.sum(axis=1) + np.where(unseen, 2 * n, 0)
    order = np.empty((rows, n), dtype=np.intp)
    for place in range(n):
        order[:, place] = label = (waiting * (n + 1) + centres).argmin(axis=1)
        waiting -= wins[row, label]
        waiting[row, label] = 9 * n
    # Each unseen label goes in the gap where it contradicts the centre least (Cheng et al. 2009).
    in_centre = np.take_along_axis(centres, order, axis=1)
    seen = ~np.take_along_axis(unseen, order, axis=1)
    passing = np.sign(in_centre[:, None, :] - centres[:, :, None]) * seen[:, None, :]
    gap = np.pad(np.cumsum(passing, axis=2), ((0, 0), (0, 0), (1, 0))).argmin(axis=2)
    return positions_by(-np.where(unseen, gap - 1 + centres / (n + 1), np.argsort(order, axis=1)))
