"""The mean hinge loss over all pairs and its most violated cut, in O(N log N)."""

from abc import ABC, abstractmethod
from typing import NamedTuple, TypeAlias

import numpy as np

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.capacity.subsets import StreamedFeatures
from capacitas.choquet.pairs import count_pairs, higher_in_prefix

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

    ``grades`` are integers from 0, higher being better.
    """

    def __init__(self, features: Features, grades: Ints) -> None:
        self.features = features
        self.grades = grades.astype(np.min_scalar_type(grades.max()))
        self._pairs = count_pairs(grades)

    def pull(self, scores: Floats) -> tuple[Floats, float]:
        order = np.argsort(scores)
        scores, grades, rows = scores[order], self.grades[order], len(scores)

        # In sorted order, a row is within the margin of the better rows before reach[row].
        reach = np.searchsorted(scores, scores + 1, side="left")
        as_worse = higher_in_prefix(grades, reach)
        # The same pairs seen from the better row, counted from the other end.
        out_of_reach = np.cumsum(np.bincount(reach, minlength=rows + 1))[:rows]
        as_better = higher_in_prefix((grades.max() - grades)[::-1], rows - out_of_reach[::-1])

        surplus = np.empty(rows)
        surplus[order] = as_better[::-1] - as_worse
        violated = int(as_worse.sum(dtype=np.int64))
        return surplus / self._pairs, violated / self._pairs


class StatementOracle(Oracle):
    """For stated ``pairs`` of rows, beside the ``grades`` of any ``graded`` rows.

    "Better" has the hinge loss, and "as good as" the absolute difference of the scores. In the
    mean, one statement weighs as much as one graded row.
    """

    def __init__(
        self, features: Features, graded: Ints, grades: Ints, pairs: Ints, tied: Bools
    ) -> None:
        self.features = features
        self._graded, self._pairs, self._tied = graded, pairs, tied
        self._by_grade = PairOracle(features, grades) if len(graded) else None

    def pull(self, scores: Floats) -> tuple[Floats, float]:
        (first, second), rows = self._pairs.T, len(scores)
        gaps = scores[first] - scores[second]
        short = (gaps < 1) & ~self._tied
        force = np.where(self._tied, -np.sign(gaps), short)
        pull: Floats = np.bincount(first, force, rows) * 1.0 - np.bincount(second, force, rows)
        offset = float(short.sum())
        if self._by_grade is not None:
            own_pull, own_offset = self._by_grade.pull(scores[self._graded])
            pull[self._graded] += len(self._graded) * own_pull
            offset += len(self._graded) * own_offset
        size = len(self._graded) + len(gaps)
        return pull / size, offset / size
