"""Learning each criterion's straight scale from the training rows."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from capacitas._util.arrays import Data, Floats
from capacitas._util.errors import InputError
from capacitas._util.validation import check
from capacitas._util.wording import listed, quoted
from capacitas.choquet.dataset import Evidence, Rows
from capacitas.choquet.params import Params
from capacitas.choquet.scales import (
    AnyScale,
    ConstantScale,
    LevelScale,
    NumberScale,
    UtilityScale,
    utilities_of,
)
from capacitas.values.frames import (
    as_numbers,
    distinct_levels,
    evident_order,
    holds_numbers,
    level_codes,
)
from capacitas.values.names import find_column
from capacitas.values.suggestions import suggest_direction, suggest_order


def learn_scales(params: Params, data: Rows) -> tuple[list[AnyScale], Evidence]:
    """A scale a column, and the data on those scales."""
    directions = wanted_directions(params.directions, list(data.options.columns))
    if "auto" in directions and not len(data.graded):
        raise InputError(
            "Directions can only be suggested from grades. Give them: directions={'price': 'cost'}."
        )
    scales = [
        _learn_scale(column, data.merit, direction, params)
        for (_, column), direction in zip(data.options.items(), directions, strict=True)
    ]
    return scales, data.with_utilities(utilities_of(scales, data.options))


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
        check(f"The direction of {quoted(name)}", direction, Literal["benefit", "cost", "auto"])
    return wanted


def _learn_scale(column: pd.Series, merit: Floats, direction: str, params: Params) -> AnyScale:
    levels = None if holds_numbers(column) else _level_order(column, merit, direction)
    values = as_numbers(column) if levels is None else level_codes(column, levels)
    known = values[~np.isnan(values)]
    kind: type[AnyScale] = NumberScale
    knots: tuple[float, ...] = known.min(), known.max()
    utilities = np.array([0.0, 1.0])
    if levels is not None:
        kind, knots = LevelScale, (0, len(levels) - 1)
    elif params.scaling == "none":
        kind, knots = UtilityScale, (0, 1)
    # Without grades, a capacity is given or stated, so a scale that is known beforehand counts.
    if knots[0] == knots[1] or (np.ptp(known) == 0 and not np.isnan(merit).all()):
        kind, knots, utilities = ConstantScale, (known[0],), utilities[:1]
    if (way := suggest_direction(values, merit) if direction == "auto" else direction) == "cost":
        utilities = 1 - utilities
    fill = None
    if params.missing != "drop":
        seen = np.interp(known, knots, utilities)
        fill = np.median(seen) if params.missing == "median" else seen.min()
    line = {"knots": knots, "utilities": tuple(utilities), "fill": fill}
    return kind.model_validate(
        {"name": str(column.name), "direction": way, "levels": levels} | line
    )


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
