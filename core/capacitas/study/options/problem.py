"""A table and its column description, as the input of a ranker."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from capacitas._util.errors import Ambiguity, InputError
from capacitas._util.wording import listed, quoted
from capacitas.study.options.columns import Column
from capacitas.values.frames import as_levels


@dataclass(frozen=True, eq=False)
class Options:
    """A table's options. Text is in ordered categoricals."""

    options: pd.DataFrame
    names: pd.Series | None
    criteria: tuple[Column, ...]


@dataclass(frozen=True, eq=False)
class Problem(Options):
    """Graded options. Rows that share a group are never split."""

    grades: pd.Series
    groups: pd.Series | None
    grade: Column


def build_options(frame: pd.DataFrame, columns: Sequence[Column]) -> Options:
    """The criteria in the form that their description gives them."""
    if not (criteria := tuple(column for column in columns if column.role == "criterion")):
        raise InputError("No column is a criterion. Mark at least one, with numbers or levels.")
    unordered = [column for column in criteria if column.order_suggested and column.levels]
    if unordered and not any(column.role == "grade" for column in columns):
        name, order = unordered[0].name, " < ".join(unordered[0].levels or ())
        raise Ambiguity(
            f"The order of the levels in {quoted(name)} is not known, and there are no grades to "
            "suggest it; list them from least to most, or ignore the column.",
            "levels",
            {f"{name}={order}": order},
        )
    return Options(
        pd.DataFrame({c.name: _typed(c, frame) for c in criteria}, copy=False),
        next((frame[column.name] for column in columns if column.role == "name"), None),
        criteria,
    )


def build_problem(frame: pd.DataFrame, columns: Sequence[Column]) -> Problem:
    """Check the description, and put the columns in the form it gives them."""
    grades = [column for column in columns if column.role == "grade"]
    if len(grades) != 1:
        found = f"{listed([c.name for c in grades])} are all" if grades else "No column is"
        raise InputError(f"{found} marked as the grade. Mark the one that says how good a row is.")
    grade, plain = grades[0], build_options(frame, columns)
    if (distinct := frame[grade.name].nunique()) < 2:
        raise InputError(
            f"{'Every row has the same' if distinct else 'No row has a'} grade in "
            f"{quoted(grade.name)}. "
            "A ranking is learned from rows of different grades: add some, or choose another "
            "column."
        )
    if grade.order_suggested and grade.levels is not None:
        order = " < ".join(grade.levels)
        raise Ambiguity(
            f"The order of the grades in {quoted(grade.name)} is not known; list them from worst "
            "to best.",
            "levels",
            {f"{grade.name}={order}": order},
        )
    groups = [frame[column.name] for column in columns if column.role == "group"]
    if len(groups) > 1:
        raise InputError(
            f"{listed([g.name for g in groups])} are all marked as the group. Keep one."
        )
    return Problem(
        plain.options,
        plain.names,
        plain.criteria,
        _typed(grade, frame),
        next(iter(groups), None),
        grade,
    )


def _typed(column: Column, frame: pd.DataFrame) -> pd.Series:
    cells = frame[column.name]
    return cells if column.levels is None else as_levels(cells, column.levels)
