"""What the learning of shapes asks of an outcome's likelihood."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csc_array

from capacitas._util.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Expansion:
    """A log-likelihood to second order in the scores, with the thresholds at their best.

    Its curvature is diag(``stiffness``) − ``slack`` ``slack``ᵀ on the graded rows, which come
    first, and ``tension`` on the differences of the stated ``pairs``.
    """

    gradient: Floats
    stiffness: Floats
    slack: Floats | csc_array
    pairs: Ints
    tension: Floats

    def factors(self, columns: Floats) -> tuple[Floats, Floats]:
        """A and B, such that the curvature along these (rows, count) columns is AᵀA − BᵀB.

        The columns are overwritten.
        """
        own, gaps = columns[: len(self.stiffness)], np.subtract(*columns[self.pairs.T])
        slack = self.slack.astype(own.dtype, copy=False).T @ own
        own *= np.sqrt(self.stiffness, dtype=own.dtype)[:, None]
        if len(self.pairs):
            own = np.concatenate([own, gaps * np.sqrt(self.tension)[:, None]])
        return own, slack


class Likelihood(Protocol):
    """Of the data, given each row's score on the logit scale."""

    def value(self, scores: Floats) -> float:
        """Its logarithm."""

    def expand(self, scores: Floats) -> Expansion:
        """Around these scores, whose `value` was the last one asked for."""

    def tune(self) -> bool:
        """Set any prior of its own at the last `value`. Whether it did."""
