"""A table of graded options, in the forms that the checks share."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.wording import in_rows, listed
from capacitas.choquet.data.grades import learn_grades
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.settings.params import Params
from capacitas.roles.time import periods_of
from capacitas.study.options.columns import Column
from capacitas.study.options.problem import Problem
from capacitas.values.names import as_text
from capacitas.values.suggestions import rank_correlation

# Statistics are taken on at most this many rows.
_MOST_ROWS = 20_000
#: On fewer rows, only what is exact is reported.
ENOUGH_ROWS = 30


@dataclass(frozen=True, eq=False)
class Audited:
    """``frame`` is the whole table, and the ``settings`` say whether the grade is cut."""

    problem: Problem
    frame: pd.DataFrame
    settings: Params

    @property
    def grade(self) -> Column:
        """Its description."""
        assert self.problem.grade is not None
        return self.problem.grade

    @property
    def grades(self) -> pd.Series:
        """Its cells."""
        assert self.problem.grades is not None
        return self.problem.grades

    @cached_property
    def classes(self) -> pd.Series:
        """The grades after any cutting."""
        if (bins := self.settings.bins) is not None:
            with suppress(InputError), collect_warnings():  # The fit itself will tell of these.
                grades = self.grades.dropna()
                return learn_grades(grades, bins, self.settings.binning, "highest").label(grades)
        return self.grades

    @cached_property
    def values(self) -> pd.DataFrame:
        """The criteria as numbers."""
        options = self.problem.options
        return pd.DataFrame(
            {c.name: c.values(options) for c in self.problem.criteria}, options.index
        )

    def sample(self, most: int) -> pd.Index:
        """Graded rows, all or evenly spread."""
        rows: pd.Index = self.problem.merit.index[np.isfinite(self.problem.merit)]
        return rows[:: max(1, -(-len(rows) // most))]

    @cached_property
    def samples(self) -> list[tuple[Column, Floats, Floats]]:
        """Each criterion that varies, with its finite values and their rows' merit."""
        rows = self.sample(_MOST_ROWS)
        merit, samples = self.problem.merit[rows].to_numpy(), []
        columns = self.values.loc[rows].to_numpy().T
        for column, values in zip(self.problem.criteria, columns, strict=True):
            known = np.isfinite(values)
            if known.any() and np.ptp(values[known]) * np.ptp(merit[known]):
                samples.append((column, values[known], merit[known]))
        return samples

    def trend(self, name: str) -> float:
        """A criterion's rank correlation with the grade, within any sets or periods."""
        values, merit, sets = self._for_trends
        return rank_correlation(values[name].to_numpy(), merit, sets)

    @cached_property
    def _for_trends(self) -> tuple[pd.DataFrame, Floats, Ints | None]:
        rows = self.sample(_MOST_ROWS) if self.sets is None else self.problem.merit.index
        sets = None if self.sets is None else self.sets.numbers
        if sets is None and (times := self.problem.times) is not None:
            sets = periods_of(times[rows].to_numpy())
        values = self.values.loc[rows].replace([np.inf, -np.inf], np.nan)
        return values, self.problem.merit[rows].to_numpy(), sets

    @cached_property
    def sets(self) -> Sets | None:
        """Any choice sets."""
        keys = self.problem.sets
        return None if keys is None else Sets(keys, keys.index)

    def called(self, rows: pd.Index) -> str:
        """Rows by number, and by name if they have one."""
        if (names := self.problem.names) is None or names[rows[:5]].isna().all():
            return in_rows(rows)
        called = names[rows].astype(object).fillna("no name").map(as_text)
        return f"{in_rows(rows)} ({listed(called, quote=False, most=5)})"
