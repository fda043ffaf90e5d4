"""What a capacity is learned from: options with grades, statements about them, or both."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.folds import Fold
from capacitas.choquet.data.metrics import row_concordance
from capacitas.choquet.data.oracles import Features, Oracle
from capacitas.choquet.data.outcome import Outcome
from capacitas.choquet.data.pairs import dense_grades
from capacitas.choquet.data.sets import credit_within, pairs_within
from capacitas.choquet.data.statements import NO_STATEMENTS, Statements
from capacitas.roles.tally import Grades
from capacitas.roles.time import periods_of
from capacitas.roles.units import design_effect

Options = TypeVar("Options", pd.DataFrame, Floats)
MOST_COPIES = 50_000


@dataclass(frozen=True, eq=False)
class Dataset(Generic[Options]):
    """Checked once, by `read_dataset`. ``options`` are a table's columns, or later their utilities.

    ``merit`` rises with the grade or the choice, or is NaN. Rows that share a group are never
    split. A graded row counts as many times as its weight says. Any ``sets`` are numbered from 0.

    With ``times``, which rise as time goes on, only rows of one period are compared, and later rows
    are held out. ``codes`` are each column's numbers that stand for no amount.
    """

    options: Options
    merit: Floats
    outcome: Outcome
    groups: Ints | None = None
    statements: Statements = NO_STATEMENTS
    weights: Floats | None = None
    sets: Ints | None = None
    times: Floats | None = None
    codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    #: What the groups are called, in the plural, if rows were given any.
    units: str | None = None
    #: Who graded, or who chose.
    people: Ints | None = None
    #: What is known of those who chose.
    traits: pd.DataFrame | None = None

    @property
    def unlinked(self) -> Self:
        """For a fit that only has to score."""
        return replace(self, outcome=self.outcome.unlinked)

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
        if self.times is None:
            return None
        periods = periods_of(self.times)
        has_pairs = pairs_within(self.grades, periods[self.graded], None) > 0
        return periods if periods.any() and has_pairs else None

    @property
    def blocks(self) -> Ints | None:
        """Each row's set or period, if only rows of one are compared."""
        return self.outcome.blocks(self)

    def oracle(self, features: Features) -> Oracle:
        """See `Outcome.oracle`."""
        return self.outcome.oracle(self, features)

    def concordance(self, scores: Floats) -> float:
        """See `Outcome.concordance`."""
        return self.outcome.concordance(self, scores)

    def credit(self, scores: Floats) -> Floats:
        """See `Outcome.credit`."""
        return self.outcome.credit(self, scores)

    def row_credit(self, scores: Floats) -> Floats:
        """Each graded row's share of `concordance` − ½."""
        if self.blocks is None:
            return row_concordance(self.grades, scores[self.graded], self.pair_weights)
        blocks = self.blocks[self.graded]
        return credit_within(
            self.grades, scores[self.graded], blocks, self.outcome.pair_weights(self)
        )

    @cached_property
    def design_effect(self) -> float:
        """How many graded rows tell as much as one independent row, since groups share grades."""
        grades = Grades.of(self.merit) if self.groups is not None else None
        return 1.0 if grades is None or self.groups is None else design_effect(grades, self.groups)

    def with_utilities(self, utilities: Floats) -> "Evidence":
        """The same evidence on these (rows, criteria) utilities."""
        evidence: Evidence = replace(cast(Any, self), options=utilities)
        return evidence

    def take(self, rows: Ints) -> Self:
        """These rows, and the statements among them."""
        options = self.options
        return replace(
            self,
            options=options.iloc[rows] if isinstance(options, pd.DataFrame) else options[rows],
            merit=self.merit[rows],
            groups=None if self.groups is None else self.groups[rows],
            statements=self.statements.among(rows),
            weights=None if self.weights is None else self.weights[rows],
            sets=None if self.sets is None else dense_grades(self.sets[rows]),
            times=None if self.times is None else self.times[rows],
            people=None if self.people is None else self.people[rows],
            traits=None if self.traits is None else self.traits.iloc[rows],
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
        """About this many rows, if it has more."""
        return self if len(self.merit) <= most else self.outcome.thinned(self, most)

    @property
    def graded_groups(self) -> Ints | None:
        """The graded rows' groups."""
        return None if self.groups is None else self.groups[self.graded]

    def split(self, fold: Fold) -> tuple[Self, Self]:
        """See `Outcome.split`."""
        return self.outcome.split(self, fold)

    def folds(self, seed: int, count: int | None = None) -> list[Fold]:
        """See `Outcome.folds`."""
        return self.outcome.folds(self, seed, count)

    def resampled(self, random: np.random.Generator) -> Self:
        """Graded rows, or whole groups, drawn with replacement."""
        groups = self.graded_groups
        units = np.arange(len(self.graded)) if groups is None else dense_grades(groups)
        count = units.max() + 1
        drawn = np.bincount(random.integers(count, size=count), minlength=count)
        return self.outcome.resampled(self, np.repeat(self.graded, drawn[units]), random)


Evidence: TypeAlias = Dataset[Floats]
Rows: TypeAlias = Dataset[pd.DataFrame]
