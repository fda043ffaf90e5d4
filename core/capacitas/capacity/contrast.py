"""Reading a capacity through two rows, or through two criteria."""

from itertools import combinations

import numpy as np
from scipy.special import beta

from capacitas._util.arrays import Floats
from capacitas.capacity.capacity import Capacity, terms_of


def gap_shares(capacity: Capacity, first: Floats, second: Floats) -> Floats:
    """The Shapley values of S ↦ integral(first on S, second elsewhere). They sum to the gap.

    A minimum is the integral, over levels, of "all are above the level". At one level, a term
    needs the p criteria on which only the first row is above, and must do without the q on which
    only the second is. That game's Shapley values are B(p, q + 1) and −B(p + 1, q).
    """
    subsets, mobius = terms_of(capacity)
    members = subsets.members * 1.0
    shares, levels = np.zeros(len(first)), np.unique([0, *first, *second])
    for level, height in zip(levels, np.diff(levels), strict=False):
        ahead, behind = (first > level) & (second <= level), (second > level) & (first <= level)
        weights = height * mobius * (members @ (np.maximum(first, second) <= level) == 0)
        p, q = members @ ahead, members @ behind
        shares += ahead * (weights * beta(np.maximum(p, 1), q + 1) @ members)
        shares -= behind * (weights * beta(p + 1, np.maximum(q, 1)) @ members)
    return shares


def pair_surface(capacity: Capacity, first: str, second: str, grid: Floats) -> Floats:
    """The mean score at each two utilities, (second, first), the others being uniform on [0, 1].

    Its four corners differ from a plane by exactly the pair's interaction index.
    """
    (subsets, mobius), surface = terms_of(capacity), np.zeros((len(grid), len(grid)))
    has = subsets.members[:, [capacity.criteria.index(first), capacity.criteria.index(second)]]
    kinds = np.column_stack([has, subsets.sizes - has.sum(axis=1)])
    for kind in np.unique(kinds, axis=0):
        cap = np.minimum(grid if kind[0] else 1.0, grid[:, None] if kind[1] else 1.0)
        mean_minimum = (1 - (1 - cap) ** (kind[2] + 1)) / (kind[2] + 1)
        surface += mobius[(kinds == kind).all(axis=1)].sum() * mean_minimum
    return surface


def entangled_pairs(utilities: Floats) -> list[tuple[int, int, float]]:
    """Pairs of columns whose minimum is all but a mix of the two, with their correlation.

    The rows then cannot tell the pair's interaction from the criteria's own weights.
    """
    rows = utilities[~np.isnan(utilities).any(axis=1)]
    rows, entangled = rows[:: 1 + len(rows) // 2_000], []
    if len(rows) < 4:
        return []
    for i, j in combinations(np.flatnonzero(rows.std(axis=0) > 0).tolist(), 2):
        pair = rows[:, [i, j]]
        least, plane = pair.min(axis=1), np.column_stack([pair, np.ones(len(rows))])
        rest = least - plane @ np.linalg.lstsq(plane, least, rcond=1e-9)[0]
        # Independent criteria leave 0.4 of their spread, and a correlation of 0.95 leaves 0.1.
        if rest.std() < 0.1 * pair.std(axis=0).min():
            entangled.append((i, j, float(np.corrcoef(pair[:, 0], pair[:, 1])[0, 1])))
    return entangled
