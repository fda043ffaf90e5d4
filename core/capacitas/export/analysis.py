"""An analysis: a table, what the user has said about it, and the settings of a fit."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Literal

from capacitas.base.errors import InputError, collect_warnings
from capacitas.base.progress import Progress
from capacitas.choquet.grades import learn_grades
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.data.audit import audit
from capacitas.data.columns import Choice, Column, describe_columns
from capacitas.data.problem import Problem, build_problem
from capacitas.data.reader import Table


@dataclass(frozen=True)
class Settings:
    """The settings of `ChoquetRanker` that the columns' description does not fix."""

    k: int | Literal["auto"] = 2
    C: float | Literal["auto"] = "auto"
    gamma: float | Literal["auto"] = "auto"
    solver: str = "cutting_plane"
    scaling: str = "minmax"
    max_interactions: int | None = None
    missing: str = "drop"
    bins: int | None = None
    binning: str = "width"
    tol: float = 1e-3
    max_iter: int = 2000
    random_state: int = 0


@dataclass(frozen=True, eq=False)
class Description:
    """A table with the user's choices. It never changes: an edit makes a new one."""

    table: Table
    choices: Mapping[str, Choice] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[Column]:
        """The choices, completed by guesses."""
        return describe_columns(self.table, self.choices)

    @cached_property
    def problem(self) -> Problem:
        """What a ranker is fitted on. Raises `InputError` while the description will not do."""
        return build_problem(self.table.frame, self.columns)

    def check(self) -> None:
        """Raise `InputError` unless the table can be fitted as described."""
        _ = self.problem

    def audit(self, settings: Settings) -> list[str]:
        """What deserves a look before fitting."""
        grades, classes = self.problem.grades.dropna(), None
        if settings.bins is not None:
            with suppress(InputError), collect_warnings():  # The fit itself will tell of these.
                scale = learn_grades(
                    grades, bins=settings.bins, binning=settings.binning, best="highest"
                )
                classes = scale.label(grades)
        return audit(self.problem, classes)

    def with_role(self, role: str) -> list[Column]:
        """The columns that have one role."""
        return [column for column in self.columns if column.role == role]

    def fit(self, ranker: ChoquetRanker, progress: Progress) -> ChoquetRanker:
        """Fit a ranker to all rows."""
        problem = self.problem
        return ranker.fit(problem.options, problem.grades, groups=problem.groups, progress=progress)

    def ranker(self, settings: Settings) -> ChoquetRanker:
        """An unfitted ranker for `problem`."""
        return ChoquetRanker(**asdict(settings), **self.problem.settings)
