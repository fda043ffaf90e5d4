"""What a capacity is learned from: options with grades, statements about them, or both."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.folds import Fold, stratified_folds
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.choquet.grades import GradeScale, learn_grades
from capacitas.choquet.metrics import concordance, row_concordance
from capacitas.choquet.pairs import dense_grades
from capacitas.choquet.params import Params
from capacitas.choquet.solvers.pair_oracle import Features, Oracle, PairOracle, StatementOracle
from capacitas.choquet.statements import NO_STATEMENTS, Statements
from capacitas.values.frames import as_frame, as_numbers, as_series, group_numbers

Options = TypeVar("Options", pd.DataFrame, Floats)
MOST_COPIES = 50_000


@dataclass(frozen=True, eq=False)
class Dataset(Generic[Options]):
    """Checked once, by `read_dataset`. ``options`` are a table's columns, or later their utilities.

    ``merit`` rises with the grade, or is NaN. Rows that share a group are never split. Where there
    are grades, they are what is held out and measured; else the statements are. A graded row counts
    as many times as its weight says.
    """

    options: Options
    merit: Floats
    groups: Ints | None = None
    statements: Statements = NO_STATEMENTS
    grade_scale: GradeScale | None = None
    weights: Floats | None = None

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

    def oracle(self, features: Features) -> Oracle:
        """The loss of weights on these (coefficients, rows) features."""
        if len(self.graded) == len(self.merit) and not len(self.statements):
            return PairOracle(features, self.grades, self.weights)
        stated = self.statements
        return StatementOracle(
            features, self.graded, self.grades, stated.pairs, stated.tied, self.pair_weights
        )

    def concordance(self, scores: Floats) -> float:
        """The share of pairs that the rows' scores put in the right order."""
        if len(self.graded):
            return concordance(self.grades, scores[self.graded], weights=self.pair_weights)
        return float(self.statements.credit(scores).mean())

    def credit(self, scores: Floats) -> Floats:
        """Independent pieces whose spread is that of `concordance` (the jackknife's)."""
        if len(self.graded):  # Each pair counts in two rows.
            return 2 * row_concordance(self.grades, scores[self.graded], self.pair_weights)
        credit = self.statements.credit(scores)
        return (credit - 0.5) / len(credit)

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
        stated = self.statements[random.integers(len(self.statements), size=len(self.statements))]
        named = stated.pairs.ravel()
        return replace(
            self.take(np.append(rows, named)),
            merit=np.append(self.merit[rows], np.full(len(named), np.nan)),
            statements=Statements(len(rows) + np.arange(len(named)).reshape(-1, 2), stated.tied),
        )


Evidence: TypeAlias = Dataset[Floats]
Rows: TypeAlias = Dataset[pd.DataFrame]


def read_dataset(
    params: Params,
    X: Data,
    y: Data = None,
    groups: Data = None,
    statements: Statements = NO_STATEMENTS,
    sample_weight: Data = None,
) -> Rows:
    """The usable rows of what a user passes. With statements, rows that have no grade stay in."""
    frame, target = as_frame(X), None if y is None else as_series(y)
    weights = None if sample_weight is None else read_weights(sample_weight, frame.index)
    counts = np.ones(len(frame), dtype=bool) if weights is None else weights > 0
    usable = _usable_rows(frame, target, params.missing, counts, keep_ungraded=len(statements) > 0)
    if weights is not None and ((weights := weights[usable]) % 1).any():
        weights = weights / weights.mean()
    group = None if groups is None else group_numbers(groups, len(usable))[usable]
    if not usable.all():
        frame, target = frame[usable], None if target is None else target[usable]
        why = "with missing values" + ("" if counts.all() else " or no weight")
        if lost := len(statements) - len(statements := statements.among(np.flatnonzero(usable))):
            warn(f"Left out {counted(lost, 'statement')} about rows {why}.")
    if target is None:
        return Dataset(frame, np.full(len(frame), np.nan), group, statements)
    own = None if weights is None else weights[target.notna().to_numpy()]
    scale = learn_grades(target.dropna(), params.bins, params.binning, params.best_grade, own)
    return Dataset(frame, scale.merit(target), group, statements, scale, weights)


def read_weights(sample_weight: Data, rows: pd.Index) -> Floats:
    """A weight of 0 or more for each of these rows."""
    if np.isscalar(sample_weight):
        sample_weight = np.full(len(rows), sample_weight)
    if len(column := as_series(sample_weight, name="weight")) != len(rows):
        raise InputError(f"There are {len(rows)} rows but {len(column)} weights; give one a row.")
    if (faulty := ~((weights := as_numbers(column.set_axis(rows))) >= 0)).any():
        raise InputError(
            f"{quoted(column.name)} is empty or negative in {in_rows(rows[faulty])}. Give each row "
            "a weight of 0 or more; 0 leaves it out."
        )
    if not weights.any():
        raise InputError("Every weight is zero, so no row counts. Give some rows a weight above 0.")
    return weights


def _usable_rows(
    frame: pd.DataFrame,
    target: pd.Series | None,
    missing: str,
    counts: Bools,
    *,
    keep_ungraded: bool,
) -> Bools:
    """The rows to fit on, with a warning about any others."""
    if target is not None and len(target) != len(frame):
        raise InputError(f"There are {len(frame)} rows but {len(target)} grades; give one a row.")
    if frame.empty:
        raise InputError("There is nothing to fit. Give some rows, and at least one criterion.")
    if target is not None and not target[counts].count():
        raise InputError("No row has a grade. Fill in the grades, or choose another column.")
    usable = counts
    if (
        target is not None
        and not keep_ungraded
        and (lacks := counts & target.isna().to_numpy()).any()
    ):
        usable = counts & ~lacks
        warn(
            f"Left out {counted(int(lacks.sum()), 'row')} with no grade: "
            f"{in_rows(frame.index[lacks])}."
        )
    gaps = frame.isna()
    if (empty := gaps[usable].all()).any():
        raise InputError(f"{listed(frame.columns[empty])} has no values. Leave it out.")
    if missing == "learned" or not (incomplete := usable & gaps.any(axis=1).to_numpy()).any():
        return usable
    where = f"{listed(frame.columns[gaps[usable].any()])} ({in_rows(frame.index[incomplete])})"
    rows = counted(int(incomplete.sum()), "row")
    if missing != "drop":
        warn(f"Took the {missing} value for missing cells of {rows}, in {where}.")
        return usable
    cure = "Fill in the cells, or have missing values taken as the median or the worst."
    usable = usable & ~incomplete
    if not (usable.any() if target is None else target[usable].count()):
        which = "row" if target is None or not target.hasnans else "graded row"
        raise InputError(f"Every {which} has a missing value, in {where}. {cure}")
    warn(f"Left out {rows} with missing values in {where}. {cure}")
    return usable
