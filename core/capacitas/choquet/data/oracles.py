"""The mean hinge loss over all pairs and its most violated cut, in O(N log N)."""

from abc import ABC, abstractmethod
from typing import NamedTuple, TypeAlias

import numpy as np

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.capacity.subsets import StreamedFeatures
from capacitas.choquet.data.pairs import count_pairs, pairs_with_higher
from capacitas.choquet.data.sets import apart, pairs_within

Features: TypeAlias = Floats | StreamedFeatures


class Cut(NamedTuple):
    """The plane ``offset − slope · w``, which lies below the loss everywhere."""

    slope: Floats
    offset: float

    def at(self, w: Floats) -> float:
        """The plane's height, which is the loss itself at the point where it was cut."""
        return max(0.0, self.offset - float(self.slope @ w))


class Oracle(ABC):
    """A convex loss of the rows' scores. ``features`` is (coefficients, rows)."""

    features: Features

    def __call__(self, w: Floats) -> Cut:
        """The cut that touches the loss at w: the sum over the pairs with a margin below 1."""
        pull, offset = self.pull(w @ self.features)
        return Cut(self.features @ pull, offset)

    @abstractmethod
    def pull(self, scores: Floats) -> tuple[Floats, float]:
        """The same cut in terms of the scores: the loss is ``offset − pull · scores``."""


class PairOracle(Oracle):
    """For the loss: mean over pairs i ≻ j of max(0, 1 − w · (φ_i − φ_j)).

    ``grades`` are integers from 0, higher being better. A pair counts as its weights' product.
    """

    def __init__(self, features: Features, grades: Ints, weights: Floats | None = None) -> None:
        self.features = features
        self.grades = grades.astype(np.min_scalar_type(grades.max()))
        self._pairs, self._weights = count_pairs(grades, weights), weights

    def pull(self, scores: Floats) -> tuple[Floats, float]:
        surplus, violated = self.counts(scores)
        return surplus / self._pairs, violated / self._pairs

    def counts(self, scores: Floats) -> tuple[Floats, float]:
        """`pull` as sums over the pairs, and not means."""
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
        self._all, self._pairs = (
            PairOracle(features, grades, weights),
            pairs_within(grades, sets, weights),
        )
        self._across = self._all.counts(apart(2.0 * grades, sets))

    def pull(self, scores: Floats) -> tuple[Floats, float]:
        surplus, violated = self._all.counts(apart(scores, self._sets))
        return (surplus - self._across[0]) / self._pairs, (violated - self._across[1]) / self._pairs


class StatementOracle(Oracle):
    """For stated ``pairs`` of rows, beside the ``grades`` of any ``graded`` rows.

    "Better" has the hinge loss, and "as good as" the absolute difference of the scores. In the
    mean, one statement weighs as much as one graded row.
    """

    def __init__(
        self,
        features: Features,
        graded: Ints,
        grades: Ints,
        pairs: Ints,
        tied: Bools,
        weights: Floats | None = None,
    ) -> None:
        self.features = features
        self._graded, self._pairs, self._tied = graded, pairs, tied
        self._by_grade = PairOracle(features, grades, weights) if len(graded) else None
        self._rows = len(graded) if weights is None else float(weights.sum())

    def pull(self, scores: Floats) -> tuple[Floats, float]:
        (first, second), rows = self._pairs.T, len(scores)
        gaps = scores[first] - scores[second]
        short = (gaps < 1) & ~self._tied
        force = np.where(self._tied, -np.sign(gaps), short)
        pull: Floats = np.bincount(first, force, rows) * 1.0 - np.bincount(second, force, rows)
        offset = float(short.sum())
        if self._by_grade is not None:
            own_pull, own_offset = self._by_grade.pull(scores[self._graded])
            pull[self._graded] += self._rows * own_pull
            offset += self._rows * own_offset
        size = self._rows + len(gaps)
        return pull / size, offset / size
