"""What a capacity is learned from: options with grades, statements about pairs of them, or both."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.folds import inner_folds, plain_folds
from capacitas.choquet.metrics import concordance, rounding_noise, row_concordance
from capacitas.choquet.pairs import dense_grades
from capacitas.choquet.solvers.pair_oracle import Features, Oracle, PairOracle, StatementOracle


@dataclass(frozen=True, eq=False)
class Statements:
    """(statements, 2) row positions: the first is better, or where ``tied``, as good."""

    pairs: Ints
    tied: Bools

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, which: Ints | Bools) -> "Statements":
        return Statements(self.pairs[which], self.tied[which])

    def as_arguments(self) -> dict[str, Any]:
        """As the public functions take them."""
        return {"preferences": self.pairs[~self.tied], "indifferences": self.pairs[self.tied]}

    def among(self, rows: Ints) -> "Statements":
        """Those about two of these rows, renumbered to their places among them."""
        if not len(self):
            return self
        place = np.full(max(rows.max(initial=0), self.pairs.max()) + 1, -1)
        place[rows] = np.arange(len(rows))
        return Statements(place[self.pairs], self.tied)[place[self.pairs].min(axis=1) >= 0]

    def gaps(self, values: Floats) -> Floats:
        """First less second: of scores, or of (features, rows) as (statements, features)."""
        return (values[..., self.pairs[:, 0]] - values[..., self.pairs[:, 1]]).T

    def credit(self, scores: Floats) -> Floats:
        """For each "better": 1 if the scores agree, ½ if they tie, else 0."""
        gaps = self[~self.tied].gaps(scores)
        return np.asarray((1 + np.sign(gaps) * (np.abs(gaps) > rounding_noise(scores))) / 2)

    def folds(self, count: int, seed: int) -> list[tuple["Statements", "Statements"]]:
        """Parts to learn from and to test on. Only "better" is tested."""
        strict, ties = np.flatnonzero(~self.tied), np.flatnonzero(self.tied)
        return [
            (self[np.append(strict[fold.train], ties)], self[strict[fold.test]])
            for fold in plain_folds(len(strict), count, seed)
        ]


NO_STATEMENTS = Statements(np.zeros((0, 2), dtype=int), np.zeros(0, dtype=bool))


@dataclass(frozen=True, eq=False)
class Evidence:
    """(rows, criteria) utilities on straight scales. ``merit`` rises with the grade, or is NaN.

    Where there are grades, they are what is held out and measured; else the statements are.
    """

    utilities: Floats
    merit: Floats
    groups: Ints | None = None
    statements: Statements = NO_STATEMENTS

    @cached_property
    def graded(self) -> Ints:
        """The rows that have a grade."""
        return np.flatnonzero(~np.isnan(self.merit))

    @cached_property
    def grades(self) -> Ints:
        """Those rows' grades, as integers from 0."""
        return dense_grades(self.merit[self.graded])

    @property
    def size(self) -> int:
        """The amount of evidence: a statement counts as much as a graded row."""
        return len(self.graded) + len(self.statements)

    def oracle(self, features: Features) -> Oracle:
        """The loss of weights on these (coefficients, rows) features."""
        if len(self.graded) == len(self.merit) and not len(self.statements):
            return PairOracle(features, self.grades)
        stated = self.statements
        return StatementOracle(features, self.graded, self.grades, stated.pairs, stated.tied)

    def concordance(self, scores: Floats) -> float:
        """The share of pairs that the rows' scores put in the right order."""
        if len(self.graded):
            return concordance(self.grades, scores[self.graded])
        return float(self.statements.credit(scores).mean())

    def credit(self, scores: Floats) -> Floats:
        """Independent pieces whose spread is that of `concordance` (the jackknife's)."""
        if len(self.graded):  # Each pair counts in two rows.
            return 2 * row_concordance(self.grades, scores[self.graded])
        credit = self.statements.credit(scores)
        return (credit - 0.5) / len(credit)

    def take(self, rows: Ints) -> "Evidence":
        """These rows, and the statements among them."""
        groups = None if self.groups is None else self.groups[rows]
        return Evidence(self.utilities[rows], self.merit[rows], groups, self.statements.among(rows))

    def thinned(self, most: int) -> "Evidence":
        """At most this many graded rows, evenly over the grades, and those that statements name."""
        if len(self.merit) <= most:
            return self
        by_grade = self.graded[np.argsort(self.grades, kind="stable")]
        rows = by_grade[np.linspace(0, len(by_grade) - 1, min(most, len(by_grade))).astype(int)]
        return self.take(np.append(rows, np.setdiff1d(self.statements.pairs, rows)))

    def folds(self, seed: int) -> list[tuple["Evidence", "Evidence"]]:
        """Parts to learn from and to test on. A statement about a test row is in neither."""
        if not len(self.graded):
            parts = self.statements.folds(5, seed)
            return [(self.saying(known), self.saying(unseen)) for known, unseen in parts]
        groups = None if self.groups is None else self.groups[self.graded]
        ungraded = np.flatnonzero(np.isnan(self.merit))
        return [
            (self.take(np.append(self.graded[train], ungraded)), self.take(self.graded[test]))
            for train, test in inner_folds(self.grades, seed, groups)
        ]

    def saying(self, statements: Statements) -> Self:
        """The same rows with other statements."""
        return replace(self, statements=statements)

    def resampled(self, random: np.random.Generator) -> "Evidence":
        """Graded rows, or whole groups, and statements, drawn with replacement."""
        units: Ints = np.arange(len(self.graded))
        if self.groups is not None:
            units = dense_grades(self.groups[self.graded])
        count = units.max() + 1
        drawn = np.bincount(random.integers(count, size=count), minlength=count)
        rows = np.repeat(self.graded, drawn[units])
        stated = self.statements[random.integers(len(self.statements), size=len(self.statements))]
        named = stated.pairs.ravel()
        return Evidence(
            self.utilities[np.append(rows, named)],
            np.append(self.merit[rows], np.full(len(named), np.nan)),
            statements=Statements(len(rows) + np.arange(len(named)).reshape(-1, 2), stated.tied),
        )
