"""A table and its column description, as the input of a ranker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from capacitas.base.errors import Ambiguity, InputError
from capacitas.base.frames import as_levels
from capacitas.base.wording import listed, quoted
from capacitas.data.columns import Column


@dataclass(frozen=True, eq=False)
class Problem:
    """Graded options. Text is in ordered categoricals. Rows that share a group are never split."""

    options: pd.DataFrame
    grades: pd.Series
    names: pd.Series | None
    groups: pd.Series | None
    criteria: tuple[Column, ...]
    grade: Column

    @property
    def settings(self) -> dict[str, Any]:
        """What the description fixes of a ranker's settings."""
        return {
            "directions": {column.name: column.direction for column in self.criteria},
            "best_grade": "highest" if self.grade.direction == "benefit" else "lowest",
        }

    def without_suggestions(self) -> tuple[pd.DataFrame, dict[str, str]]:
        """The options and directions, with all that the grades suggested left to be learned anew.

        Held-out figures need this: a suggestion has seen the held-out grades.
        """
        options = self.options.copy(deep=False)
        directions: dict[str, str] = {}
        for column in self.criteria:
            if column.order_suggested:
                options[column.name] = options[column.name].cat.as_unordered()
            suggested = column.direction_suggested or column.order_suggested
            directions[column.name] = "auto" if suggested else column.direction
        return options, directions


def build_problem(frame: pd.DataFrame, columns: Sequence[Column]) -> Problem:
    """Check the description, and put the columns in the form it gives them."""
    grades = [column for column in columns if column.role == "grade"]
    criteria = tuple(column for column in columns if column.role == "criterion")
    if len(grades) != 1:
        found = f"{listed([c.name for c in grades])} are all" if grades else "No column is"
        raise InputError(f"{found} marked as the grade. Mark the one that says how good a row is.")
    if not criteria:
        raise InputError("No column is a criterion. Mark at least one, with numbers or levels.")
    grade = grades[0]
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
    names, groups = (
        [frame[c.name] for c in columns if c.role == role] for role in ("name", "group")
    )
    if len(groups) > 1:
        raise InputError(
            f"{listed([g.name for g in groups])} are all marked as the group. Keep one."
        )
    return Problem(
        options=pd.DataFrame({c.name: _typed(c, frame) for c in criteria}, copy=False),
        grades=_typed(grade, frame),
        names=next(iter(names), None),
        groups=next(iter(groups), None),
        criteria=criteria,
        grade=grade,
    )


def _typed(column: Column, frame: pd.DataFrame) -> pd.Series:
    cells = frame[column.name]
    return cells if column.levels is None else as_levels(cells, column.levels)
