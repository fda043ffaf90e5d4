"""A capacity read against a background of independent criteria.

A minimum is the integral, over levels, of "all are above the level". With a row's own utilities
on T and the background's on A, its mean is ∫ Π_{j∈A} P(B_j > t) dt from 0 to the least on T.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations
from math import comb
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from capacitas._util.arrays import Floats
from capacitas._util.validation import Record
from capacitas.capacity.capacity import Capacity, terms_of

_POINTS = 64
Members = tuple[int, ...]


class Spread(Record):
    """How one criterion's utility is distributed: a few ``utilities``, each with its share."""

    utilities: tuple[Annotated[float, Field(ge=0, le=1)], ...]
    shares: tuple[Annotated[float, Field(ge=0)], ...]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.utilities) != len(self.shares) or abs(sum(self.shares) - 1) > 1e-6:
            raise ValueError("each utility needs a share, and the shares must sum to 1")
        return self

    @classmethod
    def from_rows(cls, utilities: Floats, weights: Floats | None = None) -> Self:
        """Each distinct utility if there are few; else the means between their quantiles."""
        if weights is None:
            values, masses = np.unique(utilities, return_counts=True)
        else:
            values, which = np.unique(utilities, return_inverse=True)
            masses = np.bincount(which, weights)
        shares = masses / masses.sum()
        if len(values) > _POINTS:
            places = ((np.cumsum(shares) - shares / 2) * _POINTS).astype(int)
            bins = np.flatnonzero(np.diff(places, prepend=-1))
            sums, shares = np.add.reduceat(values * shares, bins), np.add.reduceat(shares, bins)
            values = sums / shares
        return cls(utilities=values.clip(0, 1).tolist(), shares=shares.tolist())


#: Every utility is as likely as any other.
EVEN = Spread.from_rows((np.arange(_POINTS) + 0.5) / _POINTS)


class Background:
    """The mean integral where some criteria are a row's, and the rest are drawn by ``spreads``."""

    def __init__(self, capacity: Capacity, spreads: Sequence[Spread]) -> None:
        subsets, mobius = terms_of(capacity)
        terms = zip(subsets.sets, mobius.tolist(), strict=True)
        self._terms = {members: m for members, m in terms if m}
        self._levels = np.unique([0, 1, *(u for spread in spreads for u in spread.utilities)])
        self._above = np.array(
            [(self._levels[:, None] < spread.utilities) @ spread.shares for spread in spreads]
        )

    @property
    def mean(self) -> float:
        """The mean integral of the background."""
        return float(self.expected(np.zeros((1, len(self._above))), ())[0])

    def expected(self, rows: Floats, known: Collection[int]) -> Floats:
        """(rows, n) → (rows,): the mean integral, given only the ``known`` criteria."""
        slopes: dict[Members, Floats] = defaultdict(lambda: np.zeros(len(self._levels)))
        for members, m in self._terms.items():
            drawn = [i for i in members if i not in known]
            slopes[tuple(i for i in members if i in known)] += m * self._above[drawn].prod(axis=0)
        parts = (self._integrals(slope[:, None], rows, given) for given, slope in slopes.items())
        return np.asarray(sum(parts))[:, 0]

    def shapley(self, rows: Floats) -> Floats:
        """(rows, n) → (rows, n): the Shapley values of S ↦ `expected`. They sum to a row's lead."""
        rests: dict[Members, list[Members]] = defaultdict(list)
        mobius: dict[Members, list[float]] = defaultdict(list)
        for members, m in self._terms.items():
            parts = [p for size in range(len(members) + 1) for p in combinations(members, size)]
            for given, rest in zip(parts, reversed(parts), strict=True):
                rests[given].append(rest)
                mobius[given].append(m)
        place = {members: i for i, members in enumerate(rests)}
        holds = np.array([[i in members for i in range(len(self._above))] for members in rests])
        values = np.zeros(rows.shape, order="F")
        for given, drawn in rests.items():
            others, t = holds[[place[rest] for rest in drawn]], len(given)
            sizes = t + others.sum(axis=1)
            each = np.array(mobius[given]) / [comb(size, t) for size in sizes]
            weights = np.outer(each / max(t, 1), holds[place[given]])
            weights -= others * (each / np.maximum(sizes - t, 1))[:, None]
            touched = np.flatnonzero(weights.any(axis=0))
            slopes = np.zeros((len(self._levels), len(touched)))
            for start in range(0, len(drawn), 256):
                some = slice(start, start + 256)
                slopes += self._all_above(others[some]).T @ weights[some, touched]
            values[:, touched] += self._integrals(slopes, rows, given)
        return values

    def _all_above(self, sets: np.ndarray) -> Floats:
        """(sets, n) → (sets, levels): the chance that each of a set's criteria is above a level."""
        return np.asarray(np.exp(sets @ np.log(np.maximum(self._above, 1e-300))))

    def _integrals(self, slopes: Floats, rows: Floats, given: Members) -> Floats:
        """Of (levels, columns) step functions, from 0 to each row's least utility on ``given``."""
        areas = np.cumsum(slopes[:-1] * np.diff(self._levels)[:, None], axis=0)
        areas = np.pad(areas, ((1, 0), (0, 0)))
        ends = rows[:, list(given)].min(axis=1, initial=1)
        at = np.searchsorted(self._levels, ends, side="right") - 1
        return np.asarray(areas[at] + slopes[at] * (ends - self._levels[at])[:, None])
