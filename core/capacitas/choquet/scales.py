"""From a column's own units to a utility in [0, 1], where more is better."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from capacitas._util.arrays import Data, Floats
from capacitas._util.errors import InputError, warn
from capacitas._util.model_file import Record
from capacitas._util.validation import check_choice
from capacitas._util.wording import in_rows, listed, quoted
from capacitas.choquet.curves import Curve
from capacitas.values.frames import (
    as_numbers,
    distinct_levels,
    evident_order,
    holds_numbers,
    level_codes,
)
from capacitas.values.names import find_column
from capacitas.values.suggestions import Direction, suggest_direction, suggest_order


class Criterion(Record):
    """One column's frozen scale: straight lines through ``(knots, utilities)``, flat beyond.

    With ``levels``, a cell's value is its level's position, from 0. A missing cell has the
    utility ``fill``, if there is one. A column that was constant in training has a single knot.
    """

    name: str
    direction: Direction
    levels: list[str] | None
    knots: list[float]
    utilities: list[float]
    fill: float | None

    @model_validator(mode="after")
    def _is_monotone_scale(self) -> Self:
        if not self.knots or len(self.knots) != len(self.utilities):
            raise ValueError("each knot needs one utility")
        rises = np.diff(self.utilities) * (1 if self.direction == "benefit" else -1)
        if (np.diff(self.knots) <= 0).any() or (rises < 0).any():
            raise ValueError("the knots must rise, and the utilities follow the direction")
        if not all(0 <= utility <= 1 for utility in [*self.utilities, self.fill or 0]):
            raise ValueError("utilities must lie between 0 and 1")
        if self.levels is not None and len(set(self.levels)) < len(self.levels):
            raise ValueError("a level is listed twice")
        return self

    @property
    def varies(self) -> bool:
        """Whether the criterion told any training rows apart."""
        return len(self.knots) > 1

    def values(self, column: pd.Series) -> Floats:
        """The cells as numbers on the knots' axis, NaN where missing."""
        return as_numbers(column) if self.levels is None else level_codes(column, self.levels)

    def bent(self, curve: Curve) -> Self:
        """A straight scale with a curve applied to its utilities."""
        (low, high), step = self.knots, 1 if self.direction == "benefit" else -1
        along = curve.knots if step == 1 else 1 - curve.knots[::-1]
        knots, first = np.unique(np.interp(along, [0, 1], [low, high]), return_index=True)
        fill = None if self.fill is None else float(np.interp(self.fill, *curve))
        update = {
            "knots": knots.tolist(),
            "utilities": curve.heights[::step][first].tolist(),
            "fill": fill,
        }
        return self.model_copy(update=update)

    def utility(self, values: Floats) -> Floats:
        """The utility of each value; NaN where it is missing and there is no ``fill``."""
        if len(self.knots) == 2:  # Several times quicker than interpolating.
            (low, high), (first, last) = self.knots, self.utilities
            utilities = first + (last - first) * np.clip((values - low) / (high - low), 0, 1)
        else:
            utilities = np.interp(values, self.knots, self.utilities)
        return np.where(np.isnan(values), np.nan if self.fill is None else self.fill, utilities)


def wanted_directions(directions: Data, names: Sequence[str]) -> list[str]:
    """``benefit``, ``cost`` or ``auto`` for each column, from the ranker's setting."""
    if directions is None or isinstance(directions, str):
        wanted = ["benefit" if directions is None else directions] * len(names)
    elif hasattr(directions, "items"):
        wanted = ["benefit"] * len(names)
        for key, direction in directions.items():
            is_position = isinstance(key, int | np.integer) and str(key) not in names
            known = is_position and 0 <= key < len(names)
            wanted[key if known else find_column(key, names)] = direction
    elif np.ndim(directions) != 1 or len(wanted := list(directions)) != len(names):
        raise InputError(
            f"directions must hold one entry for each of the {len(names)} criteria, or map names "
            "to directions: {'price': 'cost'}."
        )
    for name, direction in zip(names, wanted, strict=True):
        check_choice(f"The direction of {quoted(name)}", direction, ("benefit", "cost", "auto"))
    return wanted


def learn_criterion(
    column: pd.Series, grades: Floats, *, direction: str, scaling: str, missing: str
) -> Criterion:
    """The straight scale of one column, from the training rows."""
    levels = None if holds_numbers(column) else _level_order(column, grades, direction)
    values = as_numbers(column) if levels is None else level_codes(column, levels)
    known = values[~np.isnan(values)]
    if levels is None and scaling == "none":
        _require_unit_range(column, values)
    # Without grades, a capacity is given or stated, so a scale that is known beforehand counts.
    has_scale = scaling == "none" if levels is None else len(levels) > 1
    keeps_scale = has_scale and np.isnan(grades).all()
    if known.min() == known.max() and not keeps_scale:
        knots, utilities = [known[0]], [0.0]
    elif levels is not None:
        knots, utilities = [0, len(levels) - 1], [0.0, 1.0]
    else:
        knots, utilities = [0, 1] if scaling == "none" else [known.min(), known.max()], [0.0, 1.0]
    is_cost = (suggest_direction(values, grades) if direction == "auto" else direction) == "cost"
    if is_cost:
        utilities = [1 - utility for utility in utilities]
    fill = None
    if missing != "drop":
        seen = np.interp(known, knots, utilities)
        fill = float(np.median(seen) if missing == "median" else seen.min())
    return Criterion(
        name=str(column.name),
        direction="cost" if is_cost else "benefit",
        levels=levels,
        knots=knots,
        utilities=utilities,
        fill=fill,
    )


def utilities_of(criteria: Sequence[Criterion], frame: pd.DataFrame, *, scaling: str) -> Floats:
    """(rows, criteria) utilities of columns in the criteria's order. Clipping is flagged."""
    utilities = np.zeros((len(criteria), len(frame)))
    for utility, criterion, (_, column) in zip(utilities, criteria, frame.items(), strict=True):
        if not criterion.varies:
            continue
        values = criterion.values(column)
        low, high = criterion.knots[0], criterion.knots[-1]
        if criterion.levels is None and scaling == "none":
            _require_unit_range(column, values)
        elif (beyond := (values < low) | (values > high)).any():
            warn(
                f"{quoted(criterion.name)} lies beyond the range the model was fitted on "
                f"({low:g} to {high:g}) in {in_rows(frame.index[beyond])}, and counts as the "
                "nearer end of that range."
            )
        utility[:] = criterion.utility(values)
    return utilities.T


def _level_order(column: pd.Series, grades: Floats, direction: str) -> list[str] | None:
    """The levels from least to most; None for numbers that were stored as text."""
    declared = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    levels = distinct_levels(column)
    numeric = pd.to_numeric(pd.Series(levels), errors="coerce").notna()
    if not declared and numeric.all():
        return None
    if (order := evident_order(column)) is not None:
        return order
    if numeric.mean() > 0.5:
        return None  # Reading it as numbers will name the stray cell.
    if direction == "auto" and len(levels) <= max(2, len(column) // 2):
        return suggest_order(column, grades)
    raise InputError(
        f"Column {quoted(column.name)} holds text with no known order: {listed(levels)}. If it "
        "names the rows, leave it out. Otherwise give the order, as in "
        "pd.Categorical(values, categories=[least, ..., most], ordered=True)."
    )


def _require_unit_range(column: pd.Series, values: Floats) -> None:
    if (outside := (values < -1e-9) | (values > 1 + 1e-9)).any():
        raise InputError(
            f"Without scaling, values must lie between 0 and 1, but {quoted(column.name)} has "
            f"{values[outside][0]:g} in {in_rows(column.index[outside][:1])}. "
            "Use min–max scaling, or rescale the column."
        )
