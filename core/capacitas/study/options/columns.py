"""The description of a table's columns: the user's choices, completed by shown guesses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.tables.reader import Table
from capacitas.tables.roles import (
    guess_grade,
    guess_name,
    is_called_grade,
    is_ordered,
    reason_to_ignore,
    sounds_like_a_cost,
)
from capacitas.values.frames import distinct_levels, holds_numbers, level_codes
from capacitas.values.suggestions import Direction, suggest_direction, suggest_order

Role: TypeAlias = Literal["name", "criterion", "grade", "group", "ignored"]
_MOST_LEVELS = 200


@dataclass(frozen=True)
class Choice:
    """What the user has said about a column. None leaves it to a guess."""

    role: Role | None = None
    direction: Direction | None = None
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Column:
    """A column's part in the problem. ``levels`` run from least to most; None for numbers.

    A grade whose direction is "cost" is best when lowest. ``reason`` says why a column is ignored.
    """

    name: str
    role: Role
    direction: Direction = "benefit"
    levels: tuple[str, ...] | None = None
    reason: str = ""
    direction_suggested: bool = False
    order_suggested: bool = False

    def values(self, frame: pd.DataFrame) -> Floats:
        """The column as numbers that rise along its levels, NaN where missing."""
        cells = frame[self.name]
        if self.levels is None:
            return cells.to_numpy(dtype=float, na_value=np.nan)
        return level_codes(cells, self.levels)

    def merit(self, frame: pd.DataFrame) -> Floats:
        """`values`, turned so that more is better."""
        return self.values(frame) * (1 if self.direction == "benefit" else -1)


def describe_columns(
    table: Table, choices: Mapping[str, Choice], *, graded: bool = True
) -> list[Column]:
    """One description a column. A choice beats the file's direction row, which beats a guess.

    Unless the table is ``graded``, no column is the grade, and directions are guessed from names.
    """
    frame = table.frame
    columns = {}
    for name, (role, reason) in column_roles(frame, choices, graded).items():
        choice = choices.get(name, Choice())
        column = Column(name, role, reason=reason)
        if role in ("criterion", "grade"):
            direction = choice.direction or table.directions.get(name)
            column = replace(
                column,
                direction=direction or "benefit",
                levels=choice.levels or _own_levels(frame[name]),
                direction_suggested=direction is None and role == "criterion",
                order_suggested=choice.levels is None and not is_ordered(frame[name]),
            )
        columns[name] = column
    grade = next((column for column in columns.values() if column.role == "grade"), None)
    if grade is None:
        return [_by_name(column) for column in columns.values()]
    criteria = [column for column in columns.values() if column.role == "criterion"]
    if grade.order_suggested:
        grade = columns[grade.name] = _with_order(grade, frame, _overall_merit(criteria, frame))
    merit = grade.merit(frame)
    for column in criteria:
        if column.order_suggested:
            columns[column.name] = _with_order(column, frame, merit)
        elif column.direction_suggested:
            direction = suggest_direction(column.values(frame), merit)
            columns[column.name] = replace(column, direction=direction)
    return list(columns.values())


def column_roles(
    frame: pd.DataFrame, choices: Mapping[str, Choice], graded: bool
) -> dict[str, tuple[Role, str]]:
    """Each column's role, and the reason if a guess leaves it out."""
    roles: dict[str, Role] = {name: c.role for name, c in choices.items() if c.role is not None}
    if not graded:
        named = [name for name in frame.columns if name not in roles and is_called_grade(name)]
        roles |= dict.fromkeys([*named, *(n for n in roles if roles[n] == "grade")], "ignored")
    unsettled = [name for name in frame.columns if name not in roles]
    if "name" not in roles.values() and (name := guess_name(frame[unsettled])) is not None:
        roles[name] = "name"
        unsettled.remove(name)
    if (
        graded
        and "grade" not in roles.values()
        and (grade := guess_grade(frame, unsettled)) is not None
    ):
        roles[grade] = "grade"
    described: dict[str, tuple[Role, str]] = {}
    for name in frame.columns:
        reason = None if name in roles else reason_to_ignore(frame[name])
        described[name] = roles.get(name, "ignored" if reason else "criterion"), reason or ""
    return described


def _own_levels(cells: pd.Series) -> tuple[str, ...] | None:
    if holds_numbers(cells):
        return None
    if len(levels := distinct_levels(cells)) > _MOST_LEVELS:
        raise InputError(
            f"Column {quoted(cells.name)} holds {len(levels):,} different texts, such as "
            f"{listed(levels[:3])}: too many to put in order. Ignore it, or use it as the name."
        )
    return tuple(levels)


def _by_name(column: Column) -> Column:
    """The column with the direction that its name suggests, unless one was given."""
    is_cost = column.direction_suggested and sounds_like_a_cost(column.name)
    return replace(column, direction="cost") if is_cost else column


def _with_order(column: Column, frame: pd.DataFrame, merit: Floats) -> Column:
    order = suggest_order(frame[column.name], merit)
    return replace(column, levels=tuple(order if column.direction == "benefit" else order[::-1]))


def _overall_merit(criteria: list[Column], frame: pd.DataFrame) -> Floats:
    """Each row's mean percentile on the ordered criteria: a first idea of which grades are good."""
    known = {c.name: _by_name(c).merit(frame) for c in criteria if not c.order_suggested}
    percentiles = pd.DataFrame(known, index=range(len(frame))).rank(pct=True)
    return percentiles.mean(axis=1).fillna(0.5).to_numpy(dtype=float)
