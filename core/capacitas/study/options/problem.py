"""A table and its column description, as the input of a ranker."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.errors import Ambiguity, InputError, collect_warnings
from capacitas._util.wording import listed, quoted
from capacitas.choquet.data.sets import none_in
from capacitas.choquet.data.statements import NO_STATEMENTS
from capacitas.choquet.fitting.reading import read_dataset, read_weights, with_blanks_unchosen
from capacitas.choquet.settings.params import Params
from capacitas.roles.guess import giveaways
from capacitas.roles.panel import is_panel
from capacitas.roles.sets import numbers_of
from capacitas.roles.time import as_times
from capacitas.roles.units import unit_numbers
from capacitas.study.options.columns import (
    CRITERIA,
    Column,
    set_columns,
    ticks_in,
    typed_categories,
    with_items,
)
from capacitas.tables.reader import Table
from capacitas.values.frames import as_levels, filled_down, key_numbers, people_numbers
from capacitas.values.ticks import Ticks


@dataclass(frozen=True, eq=False)
class Problem:
    """A table's columns by role, with text in categoricals. It may have no ``grade``."""

    options: pd.DataFrame
    criteria: tuple[Column, ...]
    names: pd.Series | None
    groups: pd.Series | None
    grade: Column | None
    grades: pd.Series | None
    weights: pd.Series | None
    sets: pd.DataFrame | None = None
    times: pd.Series | None = None
    ticks: Ticks = field(default_factory=Ticks)
    people: pd.Series | None = None
    traits: pd.DataFrame | None = None

    @cached_property
    def is_panel(self) -> bool:
        """Whether the rows are sheets: of ``people`` on the entries in ``groups``."""
        if self.sets is not None or self.people is None or self.groups is None:
            return False
        return is_panel(key_numbers(self.groups), key_numbers(self.people))

    @cached_property
    def is_none(self) -> Bools:
        """Which rows of choice sets stand for taking none."""
        if self.sets is None:
            return np.zeros(len(self.options), dtype=bool)
        return none_in(self.options, numbers_of(self.sets))[0]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The options, with any columns that tell their sets."""
        return self.options if self.sets is None else pd.concat([self.options, self.sets], axis=1)

    @cached_property
    def merit(self) -> pd.Series:
        """The grade as a number that rises with it."""
        assert self.grade is not None and self.grades is not None
        return pd.Series(self.grade.merit(self.grades.to_frame()), self.options.index)

    @cached_property
    def giveaways(self) -> list[str]:
        """The criteria that are the grade in another form."""
        return [] if self.grade is None else giveaways(self.options, self.merit.to_numpy())

    @property
    def is_lowest_said_best(self) -> bool:
        """Whether the user has said so of the grade."""
        grade = self.grade
        return grade is not None and grade.direction == "cost" and not grade.direction_suggested


def build_problem(table: Table, columns: Sequence[Column], *, graded: bool) -> Problem:
    """Check the description, and put the columns in the form it gives them."""
    frame = table.as_categories(typed_categories(table, columns))
    with collect_warnings():
        frame = (ticks := ticks_in(table, columns)).applied(frame)
    criteria, grades, names, groups, weights = (
        [column for column in columns if column.role in roles]
        for roles in (CRITERIA, ["grade"], ["name"], ["group"], ["weight"])
    )
    if graded and len(grades) != 1:
        which = f"{listed([c.name for c in grades])} are all" if grades else "No column is"
        raise InputError(f"{which} marked as the grade. Mark the one that says how good a row is.")
    if (sets := set_columns(frame, columns)) is not None and grades:
        frame = frame.assign(**{grades[0].name: with_blanks_unchosen(frame[grades[0].name])})
    if not criteria:
        cure = "Mark at least one, with numbers or levels."
        if any(column.role == "person" for column in columns):
            cure += " Where judges give one mark only, take it as a criterion, with no grade."
        raise InputError(f"No column is a criterion. {cure}")
    if grades and (distinct := frame[grades[0].name].nunique()) < 2:
        raise InputError(
            f"{'Every row has the same' if distinct else 'No row has a'} grade in "
            f"{quoted(grades[0].name)}. A ranking is learned from rows of different grades: add "
            "some, or choose another column."
        )
    for column in columns:
        if column.unplaced:
            order = " < ".join(column.levels or ())
            cause = (
                f"{quoted(column.name)} has the new level {listed(column.unplaced)}, which is "
                "waiting for its place in the order."
            )
            raise Ambiguity(cause, "levels", {f"{column.name}={order}": order})
    if weights:
        given = frame[grades[0].name] if grades else None
        frame[weights[0].name] = read_weights(frame[weights[0].name], frame.index, given)
    if unordered := [c for c in grades or criteria if c.order_suggested and c.levels]:
        name, order = unordered[0].name, " < ".join(unordered[0].levels or ())
        cause = (
            f"The order of the grades in {quoted(name)} is not known; list them from worst to best."
            if grades
            else f"The order of the levels in {quoted(name)} is not known, and there are no grades "
            "to suggest it; list them from least to most, or ignore the column."
        )
        raise Ambiguity(cause, "levels", {f"{name}={order}": order})
    if graded and len(groups) > 1:
        raise InputError(
            f"{listed([g.name for g in groups])} are all marked as the group. Keep one."
        )
    people = next(
        (filled_down(table.as_typed(c.name)) for c in columns if c.role == "person"), None
    )
    units = table.as_typed(groups[0].name) if groups and (graded or people is not None) else None
    if units is not None:
        units = units if sets is None and people is None else filled_down(units)
        names = names or (groups if sets is None else [])
    elif marks := [column.name for column in columns if column.marks_unit]:
        units = pd.Series(unit_numbers(frame[marks]), frame.index)
    time = next((frame[column.name] for column in columns if column.role == "time"), None)
    criteria = with_items(criteria, ticks, frame, grades[0] if grades else None)
    problem = Problem(
        pd.DataFrame({column.name: _typed(column, frame) for column in criteria}, copy=False),
        tuple(criteria),
        table.as_typed(names[0].name) if names else None,
        units,
        grades[0] if grades else None,
        _typed(grades[0], frame) if grades else None,
        frame[weights[0].name] if weights else None,
        sets,
        None if time is None else pd.Series(as_times(time), frame.index, name=time.name),
        ticks,
        people,
        _traits(frame, columns, sets, units if people is None else people),
    )
    if sets is not None:
        with collect_warnings():  # The audit and the fit tell of these.
            known = problem.options, problem.grades, problem.groups, NO_STATEMENTS
            read_dataset(Params(codes={}), *known, problem.weights, sets, None, people)
    return problem


def _traits(
    frame: pd.DataFrame,
    columns: Sequence[Column],
    sets: pd.DataFrame | None,
    people: pd.Series | None,
) -> pd.DataFrame | None:
    if not (names := [column.name for column in columns if column.role == "trait"]):
        return None
    if sets is None:
        raise InputError(f"Traits need choice sets. Give {listed(names)} another role.")
    whose = numbers_of(sets) if people is None else people_numbers(people, len(frame))
    if varying := [name for name in names if frame[name].groupby(whose).nunique().max() > 1]:
        raise InputError(
            f"{listed(varying)} changes among one person's rows, so it is no trait. Ignore it."
        )
    return frame[names]


def _typed(column: Column, frame: pd.DataFrame) -> pd.Series:
    cells = frame[column.name]
    if column.levels is None:
        return cells
    typed = as_levels(cells, column.levels)
    return typed.cat.as_unordered() if column.is_unordered else typed
