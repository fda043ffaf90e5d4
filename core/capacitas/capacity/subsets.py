"""The sets of criteria that carry Möbius values, and the features they give a row."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Self

import numpy as np

from capacitas.base.arrays import Bools, Floats, Ints, chunks

_CHUNK_CELLS = 2_000_000


def count_coefficients(n: int, k: int) -> int:
    """The number of Möbius values of a k-additive capacity on n criteria."""
    return sum(comb(n, size) for size in range(1, min(k, n) + 1))


class Subsets:
    """Non-empty sets of the criteria 0 … n − 1, by size and then lexicographically.

    Every single criterion is among them, so the first n sets are the criteria themselves.
    """

    def __init__(self, n: int, sets: Iterable[tuple[int, ...]]) -> None:
        self.n = n
        distinct = {tuple(sorted(members)) for members in sets} | {(i,) for i in range(n)}
        self.sets = sorted(distinct, key=lambda members: (len(members), members))
        self.position = {members: t for t, members in enumerate(self.sets)}
        self.sizes: Ints = np.array([len(members) for members in self.sets])
        self.k = len(self.sets[-1])

    @classmethod
    def up_to(cls, n: int, k: int) -> Self:
        """All sets of at most k criteria."""
        return cls(n, (s for size in range(2, k + 1) for s in combinations(range(n), size)))

    def __len__(self) -> int:
        return len(self.sets)

    @cached_property
    def members(self) -> Bools:
        """(sets, n): whether a criterion is in a set."""
        members = np.zeros((len(self), self.n), dtype=bool)
        members[np.repeat(np.arange(len(self)), self.sizes), np.concatenate(self.sets)] = True
        return members

    @cached_property
    def masks(self) -> Ints:
        """Each set as an integer with bit i for criterion i. For fewer than 63 criteria."""
        masks: Ints = self.members @ (1 << np.arange(self.n))
        return masks

    def features(self, rows: Floats) -> Floats:
        """φ: the minimum of each row over each set, (rows, n) → (sets, rows)."""
        features = np.empty((len(self), len(rows)))
        features[: self.n] = rows.T
        for t, members in enumerate(self.sets[self.n :], start=self.n):
            if (parent := self.position.get(members[:-1])) is not None:
                np.minimum(features[parent], features[members[-1]], out=features[t])
            else:
                features[t] = features[list(members)].min(axis=0)
        return features

    def feature_chunks(self, rows: Floats) -> Iterator[Floats]:
        """`features` for a few rows at a time, so that memory stays flat."""
        return (self.features(rows[chunk]) for chunk in chunks(len(rows), len(self), _CHUNK_CELLS))


def zeta_transform(values: Floats, *, inverse: bool = False) -> Floats:
    """Sums over subsets, μ(B) = Σ_{A⊆B} m(A), or their inverse. Indexed by bit mask."""
    result = values.astype(float)
    combine = np.subtract if inverse else np.add
    for bit in range(len(values).bit_length() - 1):
        halves = result.reshape(-1, 2, 1 << bit)
        combine(halves[:, 1], halves[:, 0], out=halves[:, 1])
    return result
