"""A table of options, and what the user has said about it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, blame, collect_warnings
from capacitas._util.progress import Progress
from capacitas._util.wording import listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.conflicts import possible_ks
from capacitas.capacity.knowledge import read_knowledge
from capacitas.choquet.evidence import Statements
from capacitas.choquet.fitting import ks_to_try
from capacitas.choquet.grades import learn_grades
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.robust import RobustAnalysis, robust_analysis
from capacitas.study.names import option_labels
from capacitas.study.options.audit import audit
from capacitas.study.options.columns import Choice, Column, Role, describe_columns
from capacitas.study.options.held_out import Evaluation, evaluate, evaluate_statements
from capacitas.study.options.judgements import Judgement
from capacitas.study.options.problem import Options, Problem, build_options, build_problem
from capacitas.study.options.settings import Settings
from capacitas.tables.reader import Table
from capacitas.values.names import find_column


@dataclass(frozen=True, eq=False)
class Description:
    """A table with the user's choices. It never changes: an edit makes a new one.

    A table that is not ``graded`` has only its ``judgements`` to learn from. ``settled`` columns
    come from a saved analysis, and stand in for the guesses.
    """

    table: Table
    choices: Mapping[str, Choice] = field(default_factory=dict)
    graded: bool = True
    judgements: tuple[Judgement, ...] = ()
    settled: tuple[Column, ...] | None = None

    def edited(self, **changes: Any) -> "Description":
        """The same table with other choices, or taken as graded or not."""
        return replace(self, **changes, settled=None)

    def judged(self, judgements: Iterable[Judgement]) -> "Description":
        """The same table and columns, with other judgements."""
        return replace(self, judgements=tuple(judgements), settled=tuple(self.columns))

    @cached_property
    def columns(self) -> list[Column]:
        """The choices, completed by guesses."""
        return list(self.settled or describe_columns(self.table, self.choices, graded=self.graded))

    @cached_property
    def problem(self) -> Problem:
        """What a ranker is fitted on. Raises `InputError` while the description will not do."""
        return build_problem(self.table.frame, self.columns)

    @cached_property
    def options(self) -> Options:
        """As `problem`, which it is for a graded table."""
        return self.problem if self.graded else build_options(self.table.frame, self.columns)

    @cached_property
    def statements(self) -> Statements:
        """The judgements as a ranker takes them."""
        table = np.array(self.judgements, dtype=int).reshape(-1, 3)
        return Statements(table[:, :2], table[:, 2] == 1)

    @property
    def guessed_orders(self) -> list[str]:
        """The level orders that neither the user nor a known scale has given."""
        return [
            f"{quoted(column.name)}: {' < '.join(column.levels)}"
            for column in self.with_role("criterion")
            if column.order_suggested and column.levels
        ]

    @cached_property
    def labels(self) -> pd.Index:
        """What to call each option."""
        names = next((self.table.frame[column.name] for column in self.with_role("name")), None)
        return option_labels(self.table.frame.index, names)

    @property
    def assumed_directions(self) -> str | None:
        """A warning about the directions that neither the user nor any grades have given."""
        assumed = [
            c for c in self.with_role("criterion") if c.direction_suggested and not self.graded
        ]
        ways = [
            f"{word} is better for {listed(names, most=12)}"
            for word, way in (("more", "benefit"), ("less", "cost"))
            if (names := [column.name for column in assumed if column.direction == way])
        ]
        return (
            f"With no grades to go by, it is assumed that {'; and '.join(ways)}." if ways else None
        )

    def for_capacity(self, capacity: Capacity) -> "Description":
        """The table without grades, and with just this capacity's criteria."""
        names = list(self.table.frame.columns)
        with blame("The capacity's criteria do not match the table"):
            wanted = {names[find_column(name, names)] for name in capacity.criteria}
        plain = self.edited(graded=False)
        roles: dict[str, Role] = {
            c.name: "ignored" if c.role == "criterion" else c.role for c in plain.columns
        }
        roles |= dict.fromkeys(wanted, "criterion")
        choices = {n: replace(self.choices.get(n, Choice()), role=r) for n, r in roles.items()}
        return plain.edited(choices=choices)

    def check(self) -> None:
        """Raise `InputError` unless the table can be fitted as described."""
        _ = self.options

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
        options = self.options.options
        if self.judgements:  # Warnings about them should call the options by name.
            options = options.set_axis(self.labels)
        y, groups = (self.problem.grades, self.problem.groups) if self.graded else (None, None)
        return ranker._fit(options, y, groups, self.statements, progress)

    def evaluate(self, ranker: ChoquetRanker, progress: Progress) -> Evaluation:
        """Held-out accuracy: on grades, or if there are none, on judgements."""
        if self.graded:
            return evaluate(ranker, self.problem, progress, self.statements)
        return evaluate_statements(ranker, self.options.options, self.statements, progress)

    def check_knowledge(self, settings: Settings) -> None:
        """Raise `InputError` unless the knowledge can hold at the k that is set."""
        names = list(self.options.options.columns)
        if knowledge := read_knowledge(settings.knowledge, names):
            ks = ks_to_try(
                1, len(names), None if settings.k == "auto" else min(settings.k, len(names))
            )
            possible_ks(knowledge, len(names), ks)

    def robust(self, settings: Settings) -> RobustAnalysis:
        """What the judgements and the knowledge settle. Any grades are left out."""
        options = self.options.options.set_axis(self.labels)
        return robust_analysis(self.ranker(settings), options, **self.statements.as_arguments())

    def ranker(self, settings: Settings, n_jobs: int | None = None) -> ChoquetRanker:
        """An unfitted ranker for these options."""
        chosen: dict[str, Any] = vars(settings) | {"knowledge": list(settings.knowledge) or None}
        return ChoquetRanker(**chosen, **self.options.settings, n_jobs=n_jobs)
