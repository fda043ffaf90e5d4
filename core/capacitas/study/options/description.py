"""A table of options, and what the user has said about it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import pandas as pd

from capacitas._util.errors import Finding, InputError, blame
from capacitas._util.wording import counted, listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.data.contradictions import contradictions
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.data.outcome import Outcome
from capacitas.choquet.data.statements import Statements
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.by_hand import hand_curves
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.fitting.schema import with_schema
from capacitas.choquet.outcomes.choices import Choices
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.outcomes.judgements import Judgements
from capacitas.choquet.settings.params import Params
from capacitas.roles.afterwards import FROM_GRADE
from capacitas.roles.guess import Roles
from capacitas.study.contract import ColumnView
from capacitas.study.corrections import kept_rows, without_gone_levels
from capacitas.study.names import option_labels
from capacitas.study.options.audit.audited import Audited
from capacitas.study.options.columns import CRITERIA, Choice, Column, describe_columns
from capacitas.study.options.guesses import best_end, guesses
from capacitas.study.options.in_words import first_sets
from capacitas.study.options.measures import measure_of
from capacitas.study.options.problem import Problem, build_problem
from capacitas.study.options.roles import column_roles, name_column
from capacitas.tables.reader import Table
from capacitas.values.corrections import Correction
from capacitas.values.frames import holds_numbers
from capacitas.values.judgements import Judgement
from capacitas.values.names import find_column

_OF_ONE_COLUMN = "grade", "name", "set", "group", "person", "time", "weight"
_ROLES = (*CRITERIA, *_OF_ONE_COLUMN, "trait", "ignored")
_NEED_GRADES = "category", "grade", "set", "trait", "time", "weight"


@dataclass(frozen=True, eq=False)
class OptionDescription:
    """A table with the user's choices. It never changes: an edit makes a new one.

    A table that is not ``graded`` has only its ``judgements`` to learn from. ``settled`` columns
    come from a saved analysis, and stand in for the guesses. An ``automatic`` one is for a fit that
    learns the shapes of the criteria. Among rows that are said to be ``independent``, no unit is
    looked for.
    """

    table: Table
    choices: Mapping[str, Choice] = field(default_factory=dict)
    graded: bool = True
    judgements: tuple[Judgement, ...] = ()
    settled: tuple[Column, ...] | None = None
    automatic: bool = False
    independent: bool = False

    def edited(self, **changes: Any) -> "OptionDescription":
        """The same table with other choices, or taken as graded or not."""
        return replace(self, **changes, settled=None)

    def for_fit(self, *, automatic: bool) -> "OptionDescription":
        """For that kind of fit. A classic one keeps the criteria that an automatic one had."""
        if automatic == self.automatic:
            return self
        choices = dict(self.choices)
        if not automatic and self.outcome.has_merit:
            before, after = (self._roles(automatic=way).guesses for way in (True, False))
            for name in before:
                if (before[name].role, after[name].role) == ("criterion", "ignored"):
                    choices[name] = replace(choices.get(name, Choice()), role="criterion")
        return self.edited(choices=choices, automatic=automatic)

    def judged(self, judgements: Iterable[Judgement]) -> "OptionDescription":
        """The same table and columns, with other judgements."""
        return replace(self, judgements=tuple(judgements), settled=tuple(self.columns))

    @cached_property
    def columns(self) -> list[Column]:
        """The choices, completed by guesses."""
        if self.settled:
            return list(self.settled)
        roles = self._roles(automatic=self.automatic)
        return describe_columns(self.table, self.choices, roles, automatic=self.automatic)

    def _roles(self, *, automatic: bool) -> Roles:
        kinds = {"graded": self.graded, "automatic": automatic, "independent": self.independent}
        return column_roles(self.table, self.choices, **kinds)

    @cached_property
    def best_end(self) -> Finding | None:
        """Which end of the grade is the best, once the table can be fitted."""
        return best_end(self.problem) if self.outcome.has_merit else None

    @cached_property
    def guesses(self) -> list[Finding]:
        """See `guesses`."""
        return list(guesses(self.table, self.columns, self.choices))

    @cached_property
    def first_sets(self) -> list[Finding]:
        """Any first choice sets in words, once the table can be fitted."""
        with suppress(InputError):
            return list(first_sets(self.problem))
        return []

    def otherwise(self) -> "OptionDescription | None":
        """With the columns left out as made from the grade, or without any that are in."""
        problem, role = self.problem, "criterion"
        names = [column.name for column in self.columns if column.reason == FROM_GRADE]
        if not names:
            names, role = problem.giveaways, "ignored"
        if not names or (role == "ignored" and len(names) == len(problem.criteria)):
            return None
        return reduce(lambda described, name: described.with_column(name, role=role), names, self)

    @cached_property
    def problem(self) -> Problem:
        """What a ranker is fitted on. Raises `InputError` while the description will not do."""
        return build_problem(self.table, self.columns, graded=self.graded)

    def completed(self, model: ChoquetModel, data: Rows | None) -> ChoquetModel:
        """A model that was fitted on this ``data``, with what it keeps of the table."""
        table, problem = self.table, self.problem
        named: dict[str, Any] = {c.role: c.name for c in self.with_role("time", "weight", "person")}
        named["entry"] = next((c.name for c in self.with_role("group") if problem.is_panel), None)
        named["others"] = [name for name in table.frame.columns if name not in model.inputs]
        named["ticks"] = problem.ticks
        model = with_schema(model, problem.options, table.written, data, problem.grades, **named)
        corrections = tuple(one for one in table.corrections if one.column in model.inputs)
        return model.changed(name_column=self.name_column, corrections=corrections)

    @cached_property
    def outcome(self) -> Outcome:
        """The kind that a fit would learn from."""
        if not self.graded:
            return Judgements()
        return Choices() if any(view.role == "set" for view in self.column_views()) else Grades()

    @property
    def has_evidence(self) -> bool:
        """Whether there is anything to learn from."""
        return self.outcome.has_merit or bool(self.judgements)

    @property
    def is_panel(self) -> bool:
        """Whether the rows are judges' sheets, and can be fitted as described."""
        with suppress(InputError):
            return self.problem.is_panel
        return False

    @property
    def weights(self) -> dict[str, float]:
        """Of each mark, for a panel that gives no overall grade."""
        said = {
            c.name: self.choices.get(c.name, Choice()).weight for c in self.with_role(*CRITERIA)
        }
        return {name: 1.0 if weight is None else weight for name, weight in said.items()}

    @property
    def guessed_orders(self) -> dict[str, str]:
        """The level orders that neither the user nor a known scale has given."""
        return {
            column.name: " < ".join(column.worst_to_best)
            for column in self.with_role(*CRITERIA)
            if column.order_suggested and column.levels and not column.is_unordered
        }

    @property
    def guessed_roles(self) -> str | None:
        """The grade, set and name columns, where the user has not chosen them."""
        guessed = [
            f"that {quoted(view.name)} {does}"
            for role, does in (
                ("grade", "is the grade"),
                ("set", "tells which options were on offer together"),
                ("name", "names the rows"),
            )
            for view in self.column_views()
            if view.role == role and self.choices.get(view.name, Choice()).role is None
        ]
        return f"It is a guess {listed(guessed, quote=False)}." if guessed else None

    @property
    def name_column(self) -> str | None:
        """The column that names the rows, or else their units."""
        return name_column(self.column_views(), graded=self.graded)

    @cached_property
    def labels(self) -> pd.Index:
        """What to call each option."""
        names = None if (name := self.name_column) is None else self.table.as_typed(name)
        return option_labels(self.table.frame.index, names)

    @cached_property
    def statements(self) -> Statements:
        """The judgements, as a fit takes them."""
        stated = Statements.of(self.judgements)
        return stated.named(self.labels) if len(stated) and self.name_column else stated

    @cached_property
    def contradictions(self) -> list[str]:
        """Sentences that name the cycles among the judgements."""
        names = self.labels if self.name_column else self.table.frame.index
        return contradictions(self.statements, names)

    @property
    def assumed_directions(self) -> str | None:
        """A warning about the directions that neither the user nor any grades have given."""
        if self.outcome.has_merit:
            return None
        assumed = [column for column in self.with_role("criterion") if column.direction_suggested]
        ways = [
            f"{word} is better for {listed(names, most=12)}"
            for word, way in (("more", "benefit"), ("less", "cost"))
            if (names := [column.name for column in assumed if column.direction == way])
        ]
        return (
            f"With no grades to go by, it is assumed that {'; and '.join(ways)}." if ways else None
        )

    def for_capacity(self, capacity: Capacity) -> "OptionDescription":
        """The table without grades, and with just this capacity's criteria."""
        names = list(self.table.frame.columns)
        with blame("The capacity's criteria do not match the table"):
            wanted = {names[find_column(name, names)] for name in capacity.criteria}
        ungraded = self.edited(graded=False, automatic=False)
        roles = {c.name: "ignored" if c.role in CRITERIA else c.role for c in ungraded.columns}
        roles |= dict.fromkeys(wanted, "criterion")
        choices = {n: replace(self.choices.get(n, Choice()), role=r) for n, r in roles.items()}
        return ungraded.edited(choices=choices)

    def check(self) -> None:
        """Raise `InputError` unless the table can be fitted as described."""
        _ = self.problem

    def findings(self, settings: Params) -> list[Finding]:
        """What in the table deserves a look before fitting."""
        view = Audited(self.problem, self.table.frame, settings)
        return [finding for check in measure_of(self.outcome).checks for finding in check(view)]

    def with_role(self, *roles: str) -> list[Column]:
        """The columns that have one of these roles."""
        return [column for column in self.columns if column.role in roles]

    @property
    def roles_on_offer(self) -> Sequence[str]:
        """What a column can be."""
        return [role for role in _ROLES if self.outcome.has_merit or role not in _NEED_GRADES]

    def column_views(self) -> list[ColumnView]:
        """All columns. While a choice is at fault there are no guesses, but it can be mended."""
        try:
            return list(map(_view, self.columns))
        except InputError:
            roles = self._roles(automatic=self.automatic).guesses
            said = {name: self.choices.get(name, Choice()) for name in roles}
            return [
                ColumnView(name, role, None, said[name].levels or (), reason)
                if role in ("criterion", "grade") and not holds_numbers(self.table.frame[name])
                else ColumnView(name, role, None, None, reason)
                for name, (role, reason) in roles.items()
            ]

    def corrected(self, correction: Correction) -> "OptionDescription":
        """With some of a column's values replaced."""
        choices, choice = dict(self.choices), self.choices.get(correction.column, Choice())
        if choice.levels:
            kept = tuple(level for level in choice.levels if level not in correction.old)
            choices[correction.column] = replace(choice, levels=kept)
        return self.edited(table=self.table.corrected(correction), choices=choices)

    @property
    def is_untouched(self) -> bool:
        """See `Description`."""
        return not (self.choices or self.judgements or self.table.corrections or self.independent)

    def placed(self, name: str, level: str, place: int) -> "OptionDescription":
        """With an unplaced level at this place from the worst, among those that have one."""
        levels = list(self.levels_of(name))
        return self.with_column(name, levels=(*levels[:place], level, *levels[place:]))

    def levels_of(self, name: str) -> tuple[str, ...]:
        """A column's levels from worst to best, without any that are unplaced."""
        (column,) = (column for column in self.columns if column.name == name)
        return tuple(level for level in column.worst_to_best if level not in column.unplaced)

    def with_column(self, name: str, **changes: Any) -> "OptionDescription":
        """See `Description`. A role that only one column can have moves from any other.

        Its "levels" run from worst to best, and so settle the direction too.
        """
        choices = dict(self.choices)
        if "levels" in changes:
            changes.setdefault("direction", "benefit" if changes["levels"] else None)
        if (role := changes.get("role")) in _OF_ONE_COLUMN:
            choices |= {n: replace(c, role=None) for n, c in choices.items() if c.role == role}
        return self.edited(
            choices=choices | {name: replace(choices.get(name, Choice()), **changes)}
        )

    def moved_to(self, table: Table, renamed: Mapping[str, str]) -> tuple["OptionDescription", str]:
        """See `Description`. Statements follow their options' names, or else their values."""
        again = (c for c in self.table.corrections if c.column in renamed)
        table = table.corrected(*(replace(c, column=renamed[c.column]) for c in again))
        old, new, choices = self.table.frame, table.frame, {}
        for name in self.choices.keys() & renamed.keys():
            choice, now = self.choices[name], renamed[name]
            levels = choice.levels and without_gone_levels(choice.levels, old[name], new[now])
            choices[now] = replace(choice, levels=levels or None)
        moved = OptionDescription(
            table, choices, self.graded, automatic=self.automatic, independent=self.independent
        )
        if not self.judgements:
            return moved, ""
        if self.name_column is not None and moved.name_column == renamed.get(self.name_column, ""):
            place_of = dict(zip(moved.labels, range(len(new)), strict=True))
            places = [place_of.get(label, -1) for label in self.labels]
        else:
            places = kept_rows(old[list(renamed)], new[list(renamed.values())])
        followed = (Judgement(places[a], places[b], tied) for a, b, tied in self.judgements)
        kept = tuple(judgement for judgement in followed if min(judgement[:2]) >= 0)
        count = f"{len(kept):,} of {counted(len(self.judgements), 'statement')}"
        note = f" Kept {count}: those whose options are still there."
        return replace(moved, judgements=kept), note

    def change_since(self, earlier: "OptionDescription") -> str | None:
        """See `Description`. Confirming a guess is no change."""
        if self.automatic != earlier.automatic:
            return "the settings have changed"
        if _reading(self) != _reading(earlier):
            return "the column table has changed"
        return None if self.judgements == earlier.judgements else "the judgements have changed"

    @property
    def can_cut_grade(self) -> bool:
        """Whether the grade is a number with enough values to be cut into classes, or absent."""
        grades = [self.table.frame[v.name] for v in self.column_views() if v.role == "grade"]
        return all(holds_numbers(cells) and cells.nunique() > 2 for cells in grades)

    def params(self, settings: Params) -> Params:
        """The settings, with what the columns fix of them."""
        directions = {
            column.name: column.shape or column.direction for column in self.problem.criteria
        }
        is_lowest = any(column.direction == "cost" for column in self.with_role("grade"))
        return settings.changed(
            directions=directions,
            curves=hand_curves(settings, list(directions)),
            codes={c.name: c.codes for c in self.problem.criteria if c.codes},
            best_grade="lowest" if is_lowest else "highest",
        )

    def dataset(self, params: Params, options: pd.DataFrame | None = None) -> Rows:
        """What a model is fitted on; with other ``options`` in place of the criteria's columns."""
        problem = self.problem
        options = problem.options if options is None else options
        facts = problem.grades, problem.groups, self.statements, problem.weights, problem.sets
        return read_dataset(params, options, *facts, problem.times, problem.people, problem.traits)

    def unguessed(self, params: Params) -> tuple[Params, Rows]:
        """Settings and data in which all that the grades suggested is left to be learned anew.

        Held-out figures need this: a suggestion has seen the held-out grades.
        """
        options, directions = self.problem.options.copy(deep=False), dict(params.directions)
        curves = hand_curves(params, list(options.columns))
        for column in self.problem.criteria if self.outcome.has_merit else ():
            cells = options[column.name]
            if column.role == "category":  # Or its codes would be read as numbers.
                names = [f"{level} ({i})" for i, level in enumerate(cells.cat.categories)]
                if column.name in curves and column.order_suggested:
                    renamed = dict(zip(cells.cat.categories, names, strict=True))
                    curves[column.name] = curves[column.name].with_levels_renamed(renamed)
                cells = cells.cat.rename_categories(names)
            if column.order_suggested:
                options[column.name] = cells.cat.as_unordered()
            if (column.direction_suggested or column.order_suggested) and not column.shape:
                directions[column.name] = "auto"
        return params.changed(directions=directions, curves=curves), self.dataset(params, options)


def _reading(described: OptionDescription) -> list[object]:
    """All that is said of the columns and bears on a fit."""
    views: list[object] = [view[:4] for view in described.column_views()]
    with suppress(InputError):
        views += [(column.codes, column.marks_unit) for column in described.columns]
        views += [] if described.graded else list(described.weights.values())
    return views


def _view(column: Column) -> ColumnView:
    """Levels have one order, from worst to best, and no direction that could cancel it."""
    name, role = column.name, column.role
    if role not in ("criterion", "grade"):
        return ColumnView(name, role, None, None, column.reason)
    if column.levels is None:
        return ColumnView(name, role, column.shape or column.direction, None, column.reason)
    levels = [level for level in column.worst_to_best if level not in column.unplaced]
    return ColumnView(name, role, None, () if column.shape else tuple(levels), column.reason)
