"""The mean hinge loss over all pairs and its most violated cut, in O(N log N)."""

from abc import ABC, abstractmethod
from typing import NamedTuple, TypeAlias

import numpy as np

from capacitas._util.arrays import Floats, Ints
from capacitas.capacity.subsets import StreamedFeatures
from capacitas.choquet.data.pairs import count_pairs, pairs_with_higher
from capacitas.choquet.data.sets import apart, pairs_within
from capacitas.choquet.data.statements import Statements

Features: TypeAlias = Floats | StreamedFeatures


class Cut(NamedTuple):
    """The plane ``offset − slope · w``, which lies below the loss everywhere."""

    slope: Floats
    offset: float

    def at(self, w: Floats) -> float:
        """The plane's height, which is the loss itself at the point where it was cut."""
        return max(0.0, self.offset - float(self.slope @ w))


class Oracle(ABC):
    """A convex loss of the rows' scores: the mean of ``count`` terms.

    ``features`` is (coefficients, rows).
    """

    features: Features
    count: float

    def __call__(self, w: Floats) -> Cut:
        """The cut that touches the loss at w: the sum over the pairs with a margin below 1."""
        slope, offset = self.cut_in_scores(w @ self.features)
        return Cut(self.features @ slope, offset)

    def cut_in_scores(self, scores: Floats) -> Cut:
        """The same cut in terms of the scores. Its slope is their negative subgradient."""
        slope, offset = self.sums(scores)
        return Cut(slope / self.count, offset / self.count)

    @abstractmethod
    def sums(self, scores: Floats) -> tuple[Floats, float]:
        """`cut_in_scores` of the terms' sum, and not their mean."""


class PairOracle(Oracle):
    """For the loss: mean over pairs i ≻ j of max(0, 1 − w · (φ_i − φ_j)).

    ``grades`` are integers from 0, higher being better. A pair counts as its weights' product.
    """

    def __init__(self, features: Features, grades: Ints, weights: Floats | None = None) -> None:
        self.features = features
        self.grades = grades.astype(np.min_scalar_type(grades.max()))
        self.count, self._weights = count_pairs(grades, weights), weights

    def sums(self, scores: Floats) -> tuple[Floats, float]:
        order = np.argsort(scores)
        scores, grades, rows = scores[order], self.grades[order], len(scores)
        weights = None if self._weights is None else self._weights[order]

        # In sorted order, a row is within the margin of the better rows before reach[row].
        reach = np.searchsorted(scores, scores + 1, side="left")
        as_worse = pairs_with_higher(grades, reach, weights)
        # The same pairs seen from the better row, counted from the other end.
        out_of_reach = np.cumsum(np.bincount(reach, minlength=rows + 1))[:rows]
        as_better = pairs_with_higher(
            (grades.max() - grades)[::-1],
            rows - out_of_reach[::-1],
            None if weights is None else weights[::-1],
        )

        surplus = np.empty(rows)
        surplus[order] = as_better[::-1] - as_worse
        return surplus, float(as_worse.sum(dtype=float))


class SetOracle(Oracle):
    """For the same loss over the pairs within each set.

    With the sets lifted far apart, what pairs from two sets add is constant, and is taken off.
    """

    def __init__(
        self, features: Features, grades: Ints, sets: Ints, weights: Floats | None
    ) -> None:
        self.features, self._sets = features, sets
        self.count = pairs_within(grades, sets, weights)
        self._all = PairOracle(features, grades, weights)
        self._across = self._all.sums(apart(2.0 * grades, sets))

    def sums(self, scores: Floats) -> tuple[Floats, float]:
        surplus, violated = self._all.sums(apart(scores, self._sets))
        return surplus - self._across[0], violated - self._across[1]


class StatementOracle(Oracle):
    """The hinge loss for "better", and the scores' absolute difference for "as good as"."""

    def __init__(self, features: Features, stated: Statements) -> None:
        self.features, self.count, self._stated = features, len(stated), stated

    def sums(self, scores: Floats) -> tuple[Floats, float]:
        gaps, tied = self._stated.gaps(scores), self._stated.tied
        short = (gaps < 1) & ~tied
        slopes = np.where(tied, -np.sign(gaps), short)
        return self._stated.at_rows(slopes, len(scores)), float(short.sum())


class MixedOracle(StatementOracle):
    """For statements beside the ``graded`` rows, of this total weight. One weighs as one row."""

    def __init__(self, stated: Statements, by_grade: Oracle, graded: Ints, weight: float) -> None:
        super().__init__(by_grade.features, stated)
        self._by_grade, self._graded, self._weight = by_grade, graded, weight
        self.count += weight

    def sums(self, scores: Floats) -> tuple[Floats, float]:
        slope, offset = super().sums(scores)
        cut = self._by_grade.cut_in_scores(scores[self._graded])
        slope[self._graded] += self._weight * cut.slope
        return slope, offset + self._weight * cut.offset
