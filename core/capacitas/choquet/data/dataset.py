"""What a capacity is learned from: options with grades, statements about them, or both."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.folds import Fold, stratified_folds
from capacitas.choquet.data.grades import GradeScale
from capacitas.choquet.data.metrics import concordance, row_concordance
from capacitas.choquet.data.pairs import dense_grades
from capacitas.choquet.data.sets import credit_within, pairs_within
from capacitas.choquet.data.statements import NO_STATEMENTS, Statements
from capacitas.choquet.links.choice import ChoiceLink
from capacitas.choquet.solvers.pair_oracle import (
    Features,
    Oracle,
    PairOracle,
    SetOracle,
    StatementOracle,
)
from capacitas.roles.tally import Grades
from capacitas.roles.time import periods_of
from capacitas.roles.units import design_effect

Options = TypeVar("Options", pd.DataFrame, Floats)
MOST_COPIES = 50_000


@dataclass(frozen=True, eq=False)
class Dataset(Generic[Options]):
    """Checked once, by `read_dataset`. ``options`` are a table's columns, or later their utilities.

    ``merit`` rises with the grade, or is NaN. Rows that share a group are never split. Where there
    are grades, they are what is held out and measured; else the statements are. A graded row counts
    as many times as its weight says.

    With ``sets``, numbered from 0, only rows of one set are compared. All are then graded, a set's
    rows share their group and weight, and ``choice`` is the link that is yet to get its slope.

    With ``times``, which rise as time goes on, only rows of one period are compared, and later rows
    are held out. ``codes`` are each column's numbers that stand for no amount.
    """

    options: Options
    merit: Floats
    groups: Ints | None = None
    statements: Statements = NO_STATEMENTS
    grade_scale: GradeScale | None = None
    weights: Floats | None = None
    sets: Ints | None = None
    choice: ChoiceLink | None = None
    times: Floats | None = None
    codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    #: What the groups are called, in the plural, if rows were given any.
    units: str | None = None

    @property
    def unlinked(self) -> Self:
        """For a fit that only has to score."""
        return replace(self, grade_scale=None, choice=None)

    @cached_property
    def graded(self) -> Ints:
        """The rows that have a grade."""
        return np.flatnonzero(~np.isnan(self.merit))

    @cached_property
    def grades(self) -> Ints:
        """Those rows' grades, as integers from 0."""
        return dense_grades(self.merit[self.graded])

    @property
    def row_weights(self) -> Floats:
        """``weights``, or else 1 for each row."""
        return np.ones(len(self.merit)) if self.weights is None else self.weights

    @property
    def graded_weights(self) -> Floats:
        """The graded rows' `row_weights`."""
        return self.row_weights[self.graded]

    @property
    def pair_weights(self) -> Floats | None:
        """The same, or None if there are none, which makes counting pairs quicker."""
        return None if self.weights is None else self.graded_weights

    @property
    def size(self) -> float:
        """The amount of evidence: a statement counts as much as a graded row."""
        return float(self.graded_weights.sum()) + len(self.statements)

    @cached_property
    def periods(self) -> Ints | None:
        """Each row's, from 0; None unless there are several, and one has two grades."""
        if self.times is None or self.sets is not None or not len(self.graded):
            return None
        periods = periods_of(self.times)
        has_pairs = pairs_within(self.grades, periods[self.graded], None) > 0
        return periods if periods.any() and has_pairs else None

    @property
    def blocks(self) -> Ints | None:
        """Each row's set or period, if only rows of one are compared."""
        return self.periods if self.sets is None else self.sets

    @property
    def _block_weights(self) -> Floats | None:
        """Such that a pair counts as the product of its rows'. A set's weight counts once."""
        if self.weights is None or self.sets is None:
            return self.pair_weights
        return np.sqrt(self.weights)

    def oracle(self, features: Features) -> Oracle:
        """The loss of weights on these (coefficients, rows) features."""
        if len(self.graded) == len(self.merit) and not len(self.statements):
            if self.blocks is not None:
                return SetOracle(features, self.grades, self.blocks, self._block_weights)
            return PairOracle(features, self.grades, self.weights)
        stated = self.statements
        return StatementOracle(
            features, self.graded, self.grades, stated.pairs, stated.tied, self.pair_weights
        )

    def concordance(self, scores: Floats) -> float:
        """The share of pairs that the rows' scores put in the right order."""
        if self.blocks is not None:
            return 0.5 + float(self.row_credit(scores).sum())
        if len(self.graded):
            return concordance(self.grades, scores[self.graded], weights=self.pair_weights)
        return float(self.statements.credit(scores).mean())

    def credit(self, scores: Floats) -> Floats:
        """Independent pieces whose spread is that of `concordance` (the jackknife's)."""
        if self.sets is not None:
            return np.asarray(np.bincount(self.sets, self.row_credit(scores)), dtype=float)
        if len(self.graded):  # Each pair counts in two rows.
            return 2 * self.row_credit(scores)
        credit = self.statements.credit(scores)
        return (credit - 0.5) / len(credit)

    def row_credit(self, scores: Floats) -> Floats:
        """Each graded row's share of `concordance` − ½."""
        if self.blocks is None:
            return row_concordance(self.grades, scores[self.graded], self.pair_weights)
        blocks = self.blocks[self.graded]
        return credit_within(self.grades, scores[self.graded], blocks, self._block_weights)

    @cached_property
    def design_effect(self) -> float:
        """How many graded rows tell as much as one independent row, since groups share grades."""
        grades = Grades.of(self.merit) if self.groups is not None and self.sets is None else None
        return 1.0 if grades is None or self.groups is None else design_effect(grades, self.groups)

    def with_utilities(self, utilities: Floats) -> "Evidence":
        """The same evidence on these (rows, criteria) utilities."""
        evidence: Evidence = replace(cast(Any, self), options=utilities)
        return evidence

    def take(self, rows: Ints) -> Self:
        """These rows, and the statements among them."""
        return replace(
            self,
            options=self.options.iloc[rows]
            if isinstance(self.options, pd.DataFrame)
            else self.options[rows],
            merit=self.merit[rows],
            groups=None if self.groups is None else self.groups[rows],
            statements=self.statements.among(rows),
            weights=None if self.weights is None else self.weights[rows],
            sets=None if self.sets is None else dense_grades(self.sets[rows]),
            times=None if self.times is None else self.times[rows],
        )

    def as_copies(self) -> Self:
        """With copies in place of whole weights, if few, so that folds deal them as rows."""
        counts = np.where(np.isnan(self.merit), 1, self.row_weights)
        if self.weights is None or (counts % 1).any() or counts.sum() > MOST_COPIES:
            return self
        return replace(
            self.take(np.repeat(np.arange(len(counts)), counts.astype(int))), weights=None
        )

    def thinned(self, most: int) -> Self:
        """At most this many graded rows, evenly over the grades, and those that statements name."""
        if len(self.merit) <= most:
            return self
        if self.sets is not None:
            order = np.random.default_rng(0).permutation(self.sets.max() + 1)
            count = np.searchsorted(np.cumsum(np.bincount(self.sets)[order]), most, side="right")
            return self.take(np.flatnonzero(np.isin(self.sets, order[: max(count, 1)])))
        by_grade = self.graded[np.argsort(self.grades, kind="stable")]
        rows = by_grade[np.linspace(0, len(by_grade) - 1, min(most, len(by_grade))).astype(int)]
        return self.take(np.append(rows, np.setdiff1d(self.statements.pairs, rows)))

    @property
    def graded_groups(self) -> Ints | None:
        """The graded rows' groups."""
        return None if self.groups is None else self.groups[self.graded]

    def split(self, fold: Fold) -> tuple[Self, Self]:
        """The parts to learn from and to test on, for a fold of the graded rows or the statements.

        A statement about a test row is in neither, as it would give that row's grade away.
        """
        if len(self.graded):
            known = np.append(self.graded[fold.train], np.flatnonzero(np.isnan(self.merit)))
            return self.take(known), self.take(self.graded[fold.test])
        return (
            replace(self, statements=self.statements[fold.train]),
            replace(self, statements=self.statements[fold.test]),
        )

    def folds(self, seed: int, count: int | None = None) -> list[Fold]:
        """Folds for `split`; by default, more where rows are few and fits are cheap."""
        if not len(self.graded):
            return self.statements.folds(count or 5, seed)
        count = count or (5 if len(self.graded) < 300 else 3)
        return stratified_folds(self.grades, count, seed, self.graded_groups)

    def resampled(self, random: np.random.Generator) -> Self:
        """Graded rows, or whole groups, and statements, drawn with replacement."""
        groups = self.graded_groups
        units = np.arange(len(self.graded)) if groups is None else dense_grades(groups)
        count = units.max() + 1
        drawn = np.bincount(random.integers(count, size=count), minlength=count)
        rows = np.repeat(self.graded, drawn[units])
        if self.sets is not None:  # Each copy of a set is a set of its own.
            copy = np.arange(len(rows)) - np.searchsorted(rows, rows)
            return replace(self.take(rows), sets=dense_grades(self.sets[rows] * count + copy))
        stated = self.statements[random.integers(len(self.statements), size=len(self.statements))]
        named = stated.pairs.ravel()
        return replace(
            self.take(np.append(rows, named)),
            merit=np.append(self.merit[rows], np.full(len(named), np.nan)),
            statements=Statements(len(rows) + np.arange(len(named)).reshape(-1, 2), stated.tied),
        )


Evidence: TypeAlias = Dataset[Floats]
Rows: TypeAlias = Dataset[pd.DataFrame]
