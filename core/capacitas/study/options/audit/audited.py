"""A table of graded options, in the forms that the checks share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.wording import in_rows, listed
from capacitas.choquet.data.sets import Sets
from capacitas.roles.guess import giveaways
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
    """``frame`` is the whole table, and ``classes`` are the grades after any cutting."""

    problem: Problem
    frame: pd.DataFrame
    grade: Column
    grades: pd.Series
    classes: pd.Series

    @cached_property
    def values(self) -> pd.DataFrame:
        """The criteria as numbers."""
        options = self.problem.options
        return pd.DataFrame(
            {c.name: c.values(options) for c in self.problem.criteria}, options.index
        )

    @cached_property
    def merit(self) -> pd.Series:
        """The grade as a number that rises with it."""
        return pd.Series(self.grade.merit(self.grades.to_frame()), self.values.index)

    def sample(self, most: int) -> pd.Index:
        """Graded rows, all or evenly spread."""
        rows: pd.Index = self.merit.index[np.isfinite(self.merit)]
        return rows[:: max(1, -(-len(rows) // most))]

    @cached_property
    def samples(self) -> list[tuple[Column, Floats, Floats]]:
        """Each criterion that varies, with its finite values and their rows' merit."""
        rows = self.sample(_MOST_ROWS)
        merit, found = self.merit[rows].to_numpy(), []
        columns = self.values.loc[rows].to_numpy().T
        for column, values in zip(self.problem.criteria, columns, strict=True):
            if (known := np.isfinite(values)).any() and np.ptp(values[known]) * np.ptp(
                merit[known]
            ):
                found.append((column, values[known], merit[known]))
        return found

    @cached_property
    def giveaways(self) -> list[str]:
        """The criteria that are the grade in another form."""
        return giveaways(self.problem.options, self.merit.to_numpy())

    def trend(self, name: str) -> float:
        """A criterion's rank correlation with the grade, within any sets or periods."""
        rows = self.sample(_MOST_ROWS) if self.sets is None else self.merit.index
        sets = None if self.sets is None else self.sets.numbers
        if sets is None and (times := self.problem.times) is not None:
            sets = periods_of(times[rows].to_numpy())
        values = self.values[name][rows].replace([np.inf, -np.inf], np.nan)
        return rank_correlation(values.to_numpy(), self.merit[rows].to_numpy(), sets)

    @cached_property
    def sets(self) -> Sets | None:
        """Any choice sets."""
        return None if self.problem.sets is None else Sets(self.problem.sets, self.merit.index)

    def called(self, rows: pd.Index) -> str:
        """Rows by number, and by name if they have one."""
        if (names := self.problem.names) is None or names[rows[:5]].isna().all():
            return in_rows(rows)
        called = names[rows].astype(object).fillna("no name").map(as_text)
        return f"{in_rows(rows)} ({listed(called, quote=False, most=5)})"
