"""The sets of criteria that carry Möbius values, and the features they give a row."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, groupby
from math import comb
from typing import Self

import numpy as np

from capacitas._util.arrays import Bools, Floats, Ints, chunks

_CHUNK_CELLS, _LEAST_CHUNK_ROWS = 100_000, 1_000
# NumPy copies a broadcast row that is shorter than its buffer, which costs a quarter more time.
_SHORT_BUFFER = 512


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

    @cached_property
    def _runs(self) -> list[tuple[slice, list[int], slice]]:
        """Neighbouring sets that add neighbouring criteria to one stem, so one call serves them.

        Each is the sets' positions, those of the features that make the stem, and the criteria.
        """
        runs = []
        later = enumerate(self.sets[self.n :], start=self.n)
        for (stem, _), run in groupby(
            later, lambda entry: (entry[1][:-1], entry[1][-1] - entry[0])
        ):
            (start, first), *rest = run
            parts = [self.position[stem]] if stem in self.position else list(stem)
            count = 1 + len(rest)
            runs.append((slice(start, start + count), parts, slice(first[-1], first[-1] + count)))
        return runs

    def set_function(self, mobius: Floats) -> Floats:
        """μ of all 2^n sets by bit mask, from these sets' Möbius values."""
        dense = np.zeros(1 << self.n)
        dense[self.masks] = mobius
        return zeta_transform(dense)

    def features(self, rows: Floats, out: Floats | None = None) -> Floats:
        """φ of eq. (7): the minimum of each row over each set, (rows, n) → (sets, rows)."""
        features = np.empty((len(self), len(rows))) if out is None else out
        features[: self.n] = rows.T
        with np.errstate():  # Leaving it restores the buffer's size.
            np.setbufsize(_SHORT_BUFFER)
            for sets, parts, criteria in self._runs:
                stem = features[parts[0]] if len(parts) == 1 else features[parts].min(axis=0)
                np.minimum(stem, features[criteria], out=features[sets])
        return features

    def feature_chunks(self, rows: Floats) -> Iterator[tuple[slice, Floats]]:
        """`features` for a few rows at a time, in one buffer that stays in the cache."""
        step = max(_CHUNK_CELLS // len(self), _LEAST_CHUNK_ROWS)
        buffer = np.empty((len(self), min(step, len(rows))))
        for chunk in chunks(len(rows), 1, step):
            yield chunk, self.features(rows[chunk], buffer[:, : len(rows[chunk])])


class StreamedFeatures:
    """Stands for `Subsets.features` in products with a vector, without ever holding them all."""

    __array_ufunc__ = None  # So that NumPy leaves ``w @ features`` to us.

    def __init__(self, subsets: Subsets, rows: Floats) -> None:
        self._subsets, self._rows = subsets, np.asfortranarray(rows)

    def __len__(self) -> int:
        return len(self._subsets)

    def __getitem__(self, sets_and_rows: tuple[slice, slice]) -> Floats:
        return self._subsets.features(self._rows[sets_and_rows[1]])[sets_and_rows[0]]

    def __rmatmul__(self, w: Floats) -> Floats:
        return np.concatenate([w @ block for _, block in self._subsets.feature_chunks(self._rows)])

    def __matmul__(self, by_row: Floats) -> Floats:
        blocks = self._subsets.feature_chunks(self._rows)
        return np.asarray(sum(block @ by_row[chunk] for chunk, block in blocks))


def zeta_transform(values: Floats, *, inverse: bool = False) -> Floats:
    """Eq. (3), μ(B) = Σ_{A⊆B} m(A), or its inverse, eq. (4). Indexed by bit mask."""
    result = values.astype(float)
    combine = np.subtract if inverse else np.add
    for bit in range(len(values).bit_length() - 1):
        halves = result.reshape(-1, 2, 1 << bit)
        combine(halves[:, 1], halves[:, 0], out=halves[:, 1])
    return result
