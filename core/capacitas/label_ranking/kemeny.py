"""The ranking that agrees most with weighted pairwise preferences, for many cases at once."""

import numpy as np

from capacitas._util.arrays import Floats, Ints, chunks
from capacitas.label_ranking.rankings import positions_by


def kemeny_positions(support: Floats, *, exact_up_to: int) -> Ints:
    """Positions that maximise Σ support[a, b] over a before b: (cases, n, n) → (cases, n).

    Exact for at most ``exact_up_to`` labels; otherwise Borda's ranking, improved by local search.
    """
    margins = support - support.swapaxes(1, 2)
    margins = margins / np.maximum(np.abs(margins).max(axis=(1, 2), keepdims=True), 1e-300)
    borda, n = positions_by(np.round(margins.sum(axis=2), 12)), support.shape[1]
    if n > exact_up_to:
        return _local_search(margins, borda)
    # Among equally good rankings, the one nearest to Borda's wins.
    margins += 1e-10 * np.sign(borda[:, None, :] - borda[:, :, None])
    return np.concatenate([_exact(margins[rows]) for rows in chunks(len(margins), n << n)])


def _exact(margins: Floats) -> Ints:
    """Dynamic programming: a set's best order is some label, then the best order of the rest."""
    cases, n, _ = margins.shape
    sets = np.arange(1 << n)
    members = (sets >> np.arange(n)[:, None] & 1).astype(bool)
    lead = margins @ members  # What a label gains by standing before a whole set.
    best, first = np.zeros((cases, 1 << n)), np.zeros((cases, 1 << n), dtype=np.intp)
    for size in range(1, n + 1):
        layer = sets[members.sum(axis=0) == size]
        rest = layer ^ (1 << np.arange(n))[:, None]
        values = np.where(members[:, layer], lead[:, :, layer] + best[:, rest], -np.inf)
        best[:, layer], first[:, layer] = values.max(axis=1), values.argmax(axis=1)
    positions, case = np.empty((cases, n), dtype=np.intp), np.arange(cases)
    left = np.full(cases, sets[-1])
    for place in range(1, n + 1):
        label = first[case, left]
        positions[case, label] = place
        left ^= 1 << label
    return positions


def _local_search(margins: Floats, positions: Ints) -> Ints:
    """Move the one label whose move gains most, until no move gains."""
    n = margins.shape[1]
    orderings, open_cases = np.argsort(positions, axis=1), np.arange(len(margins))
    while len(open_cases):
        order = orderings[open_cases]
        case = np.arange(len(order))
        # ahead[gap, case, label]: the margin over a label of those in the places before a gap.
        ahead = margins[open_cases, np.vstack([order[:, 0], order.T])]
        ahead[0] = 0
        for gap in range(n):  # Several times quicker than cumsum.
            ahead[gap + 1] += ahead[gap]
        now = ahead[np.arange(n), case[:, None], order]
        gains = ahead.max(axis=0)[case[:, None], order] - now
        case = np.flatnonzero(gains.max(axis=1) > 1e-9)
        moved = gains.argmax(axis=1)[case]
        gaps = (ahead[:, case, order[case, moved]] - now[case, moved]).argmax(axis=0)
        open_cases, order = open_cases[case], order[case]
        keys = np.tile(np.arange(n, dtype=float), (len(order), 1))
        keys[np.arange(len(order)), moved] = gaps - 0.5
        orderings[open_cases] = np.take_along_axis(order, np.argsort(keys, axis=1), axis=1)
    return np.argsort(orderings, axis=1) + 1
