"""The mean hinge loss over all pairs and its most violated cut, in O(N log N)."""

from typing import NamedTuple

import numpy as np

from capacitas.base.arrays import Floats, Ints
from capacitas.base.pairs import count_pairs, higher_in_prefix


class Cut(NamedTuple):
    """The plane ``offset − slope · w``, which lies below the loss everywhere."""

    slope: Floats
    offset: float

    def at(self, w: Floats) -> float:
        """The plane's height, which is the loss itself at the point where it was cut."""
        return max(0.0, self.offset - float(self.slope @ w))


class PairOracle:
    """For the loss: mean over pairs i ≻ j of max(0, 1 − w · (φ_i − φ_j)).

    ``features`` is (coefficients, rows); ``grades`` are integers from 0, higher being better.
    """

    def __init__(self, features: Floats, grades: Ints) -> None:
        self.features = features
        self._grades = grades.astype(np.min_scalar_type(grades.max()))
        self._pairs = count_pairs(grades)

    def __call__(self, w: Floats) -> Cut:
        """The cut that touches the loss at w: the sum over the pairs with a margin below 1."""
        pull, offset = self.pull(w @ self.features)
        return Cut(self.features @ pull, offset)

    def pull(self, scores: Floats) -> tuple[Floats, float]:
        """The same cut in terms of the scores: the loss is ``offset − pull · scores``."""
        order = np.argsort(scores)
        scores, grades, rows = scores[order], self._grades[order], len(scores)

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
