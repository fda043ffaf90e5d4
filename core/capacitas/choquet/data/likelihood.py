"""What the learning of shapes asks of an outcome's likelihood."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from capacitas._util.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Expansion:
    """A log-likelihood to second order in the scores, with the thresholds at their best.

    Its curvature is diag(``diagonal``) − ``low_rank`` ``low_rank``ᵀ on the graded rows, which come
    first, and ``pair_curvature`` on the differences of the stated ``pairs``.
    """

    gradient: Floats
    diagonal: Floats
    low_rank: Floats | csc_array
    pairs: Ints
    pair_curvature: Floats

    def factors(self, columns: Floats) -> tuple[Floats, Floats]:
        """A and B, such that the curvature along these (rows, count) columns is AᵀA − BᵀB.

        The columns are overwritten.
        """
        added, gaps = columns[: len(self.diagonal)], np.subtract(*columns[self.pairs.T])
        subtracted = self.low_rank.astype(added.dtype, copy=False).T @ added
        added *= np.sqrt(self.diagonal, dtype=added.dtype)[:, None]
        if len(self.pairs):
            added = np.concatenate([added, gaps * np.sqrt(self.pair_curvature)[:, None]])
        return added, subtracted


class Likelihood(ABC):
    """Of the data, given each row's score on the logit scale."""

    @abstractmethod
    def value(self, scores: Floats) -> float:
        """Its logarithm."""

    @abstractmethod
    def expand(self, scores: Floats) -> Expansion:
        """Around these scores, whose `value` was the last one asked for."""

    def tune(self) -> bool:
        """Set any prior of its own at the last `value`. Whether it did."""
        return False
