"""Who gave the answers: which rows are one person's, and how many people a row stands for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from capacitas._util.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Respondents:
    """Each row has a weight, stands for ``copies`` people who share it, and has a person's number.

    People are independent of each other. One person's rows are not.
    """

    weights: Floats
    copies: Floats
    people: Ints

    @cached_property
    def person(self) -> Ints:
        """Each row's, numbered from 0."""
        return np.unique(self.people, return_inverse=True)[1]

    @cached_property
    def membership(self) -> csr_array:
        """(people, rows): 1 where the row is the person's."""
        rows = len(self.people)
        shape = self.person.max(initial=-1) + 1, rows
        return csr_array((np.ones(rows), (self.person, np.arange(rows))), shape)

    @cached_property
    def heads(self) -> Floats:
        """How many people each person's rows stand for."""
        return self.mean_by_person(self.copies)

    @property
    def count(self) -> float:
        """The number of people."""
        return float(self.heads.sum())

    @property
    def effective(self) -> float:
        """Kish's count: so many people of equal weight would tell as much."""
        weights = self.mean_by_person(self.weights)
        return float(weights.sum() ** 2 / (weights**2 @ self.each)) if weights.any() else 0.0

    @cached_property
    def each(self) -> Floats:
        """What turns the square of a total of several people into the sum of their squares."""
        return np.divide(1, self.heads, np.zeros(len(self.heads)), where=self.heads > 0)

    @property
    def is_simple(self) -> bool:
        """Whether each person gave one answer, and all weigh the same."""
        return len(self.heads) == len(self.people) and np.allclose(self.weights, self.copies)

    def mean_by_person(self, values: Floats) -> Floats:
        """(rows,) → (people,)."""
        return np.asarray(np.bincount(self.person, values) / np.bincount(self.person))

    def totals(self, values: Floats) -> Floats:
        """Each person's weighted sum: (rows, columns) → (people, columns)."""
        return np.asarray(self.membership @ (self.weights[:, None] * values))

    def covariance(self, totals: Floats) -> Floats:
        """That of the sum of people's `totals`, each of which is 0 on average."""
        return np.asarray(totals.T @ (totals * self.each[:, None]))
