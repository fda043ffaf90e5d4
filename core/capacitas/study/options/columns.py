"""The description of a table's columns: the user's choices, completed by shown guesses."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, cast

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.choquet.fitting.reading import with_blanks_unchosen
from capacitas.roles.codes import special_codes, without_codes
from capacitas.roles.columns import MOST_LEVELS, is_ordered
from capacitas.roles.grade import is_best_when_lowest, order_of_outcomes
from capacitas.roles.guess import Roles
from capacitas.roles.names import sounds_like_a_cost
from capacitas.roles.sets import numbers_of, set_keys
from capacitas.roles.time import as_times, periods_of
from capacitas.tables.reader import Table
from capacitas.values.frames import (
    as_categories,
    as_levels,
    as_numbers,
    distinct_levels,
    find_level,
    holds_numbers,
    level_codes,
)
from capacitas.values.known_scales import are_letters
from capacitas.values.suggestions import Direction, suggest_together
from capacitas.values.ticks import LIST, TICK_BOX, Ticks, as_answers, item_name

Role: TypeAlias = Literal[
    "name",
    "criterion",
    "category",
    "grade",
    "set",
    "group",
    "person",
    "trait",
    "time",
    "weight",
    "ignored",
]
Shape: TypeAlias = Literal["learned", "peak", "free"]
#: The roles of the columns that a capacity is on.
CRITERIA = ("criterion", "category")


@dataclass(frozen=True)
class Choice:
    """What the user has said about a column. None leaves it to a guess."""

    role: Role | None = None
    direction: Direction | Shape | None = None
    levels: tuple[str, ...] | None = None
    codes: tuple[float, ...] | None = None
    #: That of a mark, where a panel gives no overall grade.
    weight: float | None = None


@dataclass(frozen=True)
class Column:
    """A column's part in the problem. ``levels`` run from least to most; None for numbers.

    A grade whose direction is "cost" is best when lowest. ``reason`` says why a column is ignored,
    or that it is a tick box or a list.
    In an automatic fit, a ``shape`` takes the place of the direction. The ``unplaced`` levels,
    which come last, are in the table but not in the order that the user gave. ``codes`` are numbers
    that stand for no amount. Rows are one unit's if they agree on each column that ``marks_unit``.
    """

    name: str
    role: Role
    direction: Direction = "benefit"
    levels: tuple[str, ...] | None = None
    reason: str = ""
    direction_suggested: bool = False
    order_suggested: bool = False
    shape: Shape | None = None
    unplaced: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    marks_unit: bool = False

    @property
    def is_unordered(self) -> bool:
        """Whether the fit gives each level a utility of its own."""
        return self.order_suggested and self.shape in ("learned", "free")

    @property
    def worst_to_best(self) -> tuple[str, ...]:
        """The levels, if any, as the direction turns them."""
        return (self.levels or ())[:: -1 if self.direction == "cost" else 1]

    def values(self, frame: pd.DataFrame) -> Floats:
        """The column as numbers that rise along its levels, NaN where missing or a code."""
        cells = frame[self.name]
        if self.levels is None:
            return without_codes(cells.to_numpy(dtype=float, na_value=np.nan), self.codes)
        return level_codes(cells, self.levels)

    def merit(self, frame: pd.DataFrame) -> Floats:
        """`values`, turned so that more is better."""
        return self.values(frame) * (1 if self.direction == "benefit" else -1)


def describe_columns(
    table: Table, choices: Mapping[str, Choice], roles: Roles, *, automatic: bool = False
) -> list[Column]:
    """One description a column. A choice beats the file's direction row, which beats a guess.

    If no column is the grade, directions are guessed from names.
    """
    frame = table.as_categories(roles.having("category"))
    for name in (name for name, guess in roles.guesses.items() if guess.reason in (TICK_BOX, LIST)):
        frame[name] = as_answers(frame[name])
    columns = [
        Column(name, cast(Role, role), reason=reason, marks_unit=name in roles.marks)
        for name, (role, reason) in roles.guesses.items()
    ]
    columns = [
        _as_chosen(column, frame[column.name], table, choices.get(column.name, Choice()), automatic)
        if column.role in (*CRITERIA, "grade")
        else column
        for column in columns
    ]
    grade = next((column for column in columns if column.role == "grade"), None)
    if grade is None:
        # A high mark for "risk" is a good one.
        return columns if roles.having("person") else list(map(_by_name, columns))
    criteria = [column for column in columns if column.role in CRITERIA]
    keys, sets = set_columns(frame, columns), None
    if keys is not None:
        frame = frame.assign(**{grade.name: with_blanks_unchosen(frame[grade.name])})
        sets = numbers_of(keys)
        if holds_numbers(frame[grade.name]):
            grade = replace(grade, levels=None, order_suggested=False)
    elif time := next((column for column in columns if column.role == "time"), None):
        with suppress(InputError):  # A fault in it is named when the problem is built.
            sets = periods_of(as_times(frame[time.name]))
    if grade.order_suggested:
        (grade,) = _suggested([grade], frame, _overall_merit(criteria, frame), None, sets)
    weights = next((as_numbers(frame[c.name]) for c in columns if c.role == "weight"), None)
    done = {
        c.name: c for c in (grade, *_suggested(criteria, frame, grade.merit(frame), weights, sets))
    }
    return [done.get(column.name, column) for column in columns]


def typed_categories(table: Table, columns: Sequence[Column]) -> list[str]:
    """The categories whose levels are their cells' texts. In older analyses they are numbers."""
    return [
        column.name
        for column in columns
        if column.role == "category"
        and column.name in table.texts
        and table.texts[column.name].isin(column.levels or ()).any()
    ]


def ticks_in(table: Table, columns: Sequence[Column]) -> Ticks:
    """Those among the criteria."""
    return Ticks.among(table.frame, {c.name: c.reason for c in columns if c.role == "criterion"})


def with_items(
    criteria: Sequence[Column], ticks: Ticks, frame: pd.DataFrame, grade: Column | None
) -> list[Column]:
    """Each list as its items, whose directions are its own or else are suggested."""
    expanded = []
    for column in criteria:
        items = [
            replace(column, name=item_name(column.name, item))
            for item in ticks.lists.get(column.name, ())
        ]
        if items and grade is not None:
            items = _suggested(items, frame, grade.merit(frame), None, None)
        expanded += items or [column]
    return expanded


def set_columns(frame: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame | None:
    """Those that tell each row's choice set, if a column has that role."""
    named = {column.role: column.name for column in columns}
    return (
        set_keys(frame, named["set"], named.get("person") or named.get("group"))
        if "set" in named
        else None
    )


def _as_chosen(
    column: Column, cells: pd.Series, table: Table, choice: Choice, automatic: bool
) -> Column:
    is_grade = column.role == "grade"
    if column.role == "category":
        cells, choice = as_categories(cells), Choice(direction="free")
    said = choice.direction or table.directions.get(column.name)
    direction: Direction | None = said if said == "benefit" or said == "cost" else None
    shape: Shape | None = None
    if automatic and not is_grade and direction is None:
        shape = said if said == "peak" or said == "free" else "learned"
    levels, unplaced = choice.levels or _levels_in(cells), list[str]()
    if choice.levels:
        present = distinct_levels(cells.dropna().drop_duplicates().astype(object))
        unplaced = [value for value in present if find_level(value, choice.levels) is None]
        levels = (*choice.levels, *unplaced)
    # Plans A to D need not be marks.
    is_known = is_ordered(cells) and not (shape == "learned" and levels and are_letters(levels))
    usual: Direction = "benefit"
    if is_grade and not choice.levels:
        usual = "cost" if is_best_when_lowest(cells) else "benefit"
        if not is_known and (outcomes := order_of_outcomes(levels or ())):
            levels, is_known, usual = outcomes, True, "benefit"
    has_amounts = not is_grade and levels is None
    return replace(
        column,
        direction=direction or usual,
        levels=levels,
        codes=(special_codes(cells) if choice.codes is None else choice.codes)
        if has_amounts
        else (),
        direction_suggested=direction is None and not (is_grade and choice.levels),
        order_suggested=choice.levels is None and not is_known,
        shape=shape,
        unplaced=tuple(unplaced),
    )


def _suggested(
    columns: list[Column],
    frame: pd.DataFrame,
    merit: Floats,
    weights: Floats | None,
    sets: Ints | None,
) -> list[Column]:
    """With the directions and orders that are open taken from the merit, all judged together."""
    if not any(column.direction_suggested or column.order_suggested for column in columns):
        return columns
    ordered = {c.name: c.values(frame) for c in columns if not c.order_suggested}
    texts = {c.name: as_levels(frame[c.name], c.levels or ()) for c in columns if c.order_suggested}
    if weights is not None:  # A fault in them is named when the problem is built.
        merit = np.where(np.isfinite(weights) & (weights > 0), merit, np.nan)
    codes = [column.name for column in columns if column.role == "category"]
    ways, orders = suggest_together(ordered, texts, merit, weights, codes, sets)
    return [
        replace(c, levels=tuple(orders[c.name][:: -1 if c.direction == "cost" else 1]))
        if c.order_suggested
        else replace(c, direction=ways[c.name] if c.direction_suggested else c.direction)
        for c in columns
    ]


def _levels_in(cells: pd.Series) -> tuple[str, ...] | None:
    if holds_numbers(cells):
        return None
    if len(levels := distinct_levels(cells)) > MOST_LEVELS:
        raise InputError(
            f"Column {quoted(cells.name)} holds {len(levels):,} different texts, such as "
            f"{listed(levels[:3])}: too many to put in order. Ignore it, or use it as the name."
        )
    return tuple(levels)


def _by_name(column: Column) -> Column:
    """The column with the direction that its name suggests, unless one was given."""
    is_cost = column.direction_suggested and sounds_like_a_cost(column.name)
    return replace(column, direction="cost") if is_cost else column


def _overall_merit(criteria: list[Column], frame: pd.DataFrame) -> Floats:
    """Each row's mean percentile on the ordered criteria: a first idea of which grades are good."""
    known = {c.name: _by_name(c).merit(frame) for c in criteria if not c.order_suggested}
    percentiles = pd.DataFrame(known, index=range(len(frame))).rank(pct=True)
    return percentiles.mean(axis=1).fillna(0.5).to_numpy(dtype=float)
