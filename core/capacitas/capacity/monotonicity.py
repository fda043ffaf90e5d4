"""Monotonicity: no criterion may lower the weight of a set that it joins.

In Möbius form, criterion i gains Σ_{T⊆S} m(T ∪ {i}) on joining S, and that must be at least 0:
the paper's eq. (2), and its constraints (14) and (15) in the compact form of its Section 5.1.
The value m({i}) is in all of i's gains and in no other's, so raising it mends i alone.
"""

import numpy as np

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError
from capacitas.capacity.subsets import Subsets, zeta_transform

#: Up to this many criteria, fitting checks all n·2^(n−1) gains when k > 2.
MOST_ENUMERATED = 16
_MOST_PARTNERS = 22


def gain_floors(subsets: Subsets, mobius: Floats) -> Floats:
    """m_i + Σ_{T∋i, |T|>1} min(0, m_T): each criterion's least gain if k ≤ 2, else a bound."""
    n = subsets.n
    return np.asarray(mobius[:n] + np.minimum(mobius[n:], 0) @ subsets.members[n:])


def gains_among_partners(
    subsets: Subsets, mobius: Floats, criterion: int, partners: Ints
) -> Floats:
    """What a criterion gains on joining each subset of ``partners``, indexed by bit mask."""
    if len(partners) > _MOST_PARTNERS:
        raise InputError(
            f"This takes a pass over all sets of the {len(partners)} criteria that one criterion "
            f"interacts with, and the limit is {_MOST_PARTNERS}. Use fewer interacting criteria."
        )
    among = subsets.members[:, partners]
    terms = subsets.members[:, criterion] & (among.sum(axis=1) == subsets.sizes - 1)
    dense = np.zeros(1 << len(partners))
    dense[among[terms] @ (1 << np.arange(len(partners)))] = mobius[terms]
    return zeta_transform(dense)


def partners_of(subsets: Subsets, mobius: Floats, criterion: int) -> Ints:
    """The other criteria that share a non-zero Möbius value with this one."""
    shared = subsets.members[subsets.members[:, criterion] & (mobius != 0)].any(axis=0)
    shared[criterion] = False
    return np.flatnonzero(shared)


def count_rows(subsets: Subsets) -> int:
    """The number of rows that `every_row` gives."""
    everywhere = np.ones(len(subsets))
    return sum(1 << len(partners_of(subsets, everywhere, i)) for i in range(subsets.n))


def every_row(subsets: Subsets) -> Floats:
    """All monotonicity constraints ``row · m ≥ 0`` at once, for a few criteria."""
    units, rows = np.eye(len(subsets)), []
    for i in range(subsets.n):
        partners = partners_of(subsets, units.sum(axis=0), i)
        rows.append(
            np.array([gains_among_partners(subsets, unit, i, partners) for unit in units]).T
        )
    return np.concatenate(rows)


def find_violation(
    subsets: Subsets, mobius: Floats, tolerance: float
) -> tuple[int, list[int], float] | None:
    """A criterion, a set whose weight it lowers, and its gain; None if there is no such case."""
    floors = gain_floors(subsets, mobius)
    for criterion in np.flatnonzero(floors < -tolerance).tolist():
        # Only criteria in a negative term can be in the set with the least gain.
        partners = partners_of(subsets, np.minimum(mobius, 0), criterion)
        if subsets.k <= 2:
            return criterion, partners.tolist(), float(floors[criterion])
        gains = gains_among_partners(subsets, mobius, criterion, partners)
        worst = int(gains.argmin())
        if gains[worst] < -tolerance:
            joined = [int(j) for bit, j in enumerate(partners) if worst >> bit & 1]
            return criterion, joined, float(gains[worst])
    return None


class MonotoneCone:
    """The monotonicity constraints ``row · w ≥ 0`` of a solver, produced as they are violated.

    For k > 2 on more than `MOST_ENUMERATED` criteria they are those of `gain_floors`, which are
    sufficient though not necessary; ``exact`` is then false. ``known`` holds any further rows.
    """

    def __init__(self, subsets: Subsets) -> None:
        self.subsets = subsets
        self.known: Floats = np.zeros((0, len(subsets)))
        self.enumerated = subsets.k > 2 and subsets.n <= MOST_ENUMERATED
        self.exact = subsets.k <= 2 or self.enumerated
        if self.enumerated:
            sets = np.arange(1 << subsets.n)
            self._without = np.array([sets[sets >> i & 1 == 0] for i in range(subsets.n)])
            self._with = self._without | (1 << np.arange(subsets.n))[:, None]

    def separate(self, w: Floats, most: int = 3) -> tuple[Floats, Floats]:
        """w made monotone by raising single criteria, and each one's ``most`` violated rows."""
        subsets, n = self.subsets, self.subsets.n
        noise = -1e-10 * np.abs(w).max()
        if self.enumerated:
            weights = subsets.set_function(w)
            gains = weights[self._with] - weights[self._without]
            least = gains.min(axis=1)
            worst = np.argpartition(gains, min(most, gains.shape[1]) - 1, axis=1)[:, :most]
            criteria, nth = np.nonzero(np.take_along_axis(gains, worst, axis=1) < noise)
            joined = self._with[criteria, worst[criteria, nth]]
            counted = subsets.masks & ~joined[:, None] == 0
        else:
            least = gain_floors(subsets, w)
            criteria = np.flatnonzero(least < noise)
            counted = (w < 0) | (subsets.sizes == 1)
        monotone = w.copy()
        monotone[:n] -= np.minimum(least, 0)
        return monotone, (subsets.members.T[criteria] & counted).astype(float)
