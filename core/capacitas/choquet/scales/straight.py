"""Learning each criterion's straight scale from the training rows."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import InputError
from capacitas._util.validation import check
from capacitas._util.wording import listed, quoted
from capacitas.choquet.data.dataset import Evidence, Rows
from capacitas.choquet.scales.kinds import (
    AnyScale,
    Code,
    ConstantScale,
    LevelScale,
    NumberScale,
    UtilityScale,
    utilities_of,
)
from capacitas.choquet.settings.arguments import DIRECTIONS
from capacitas.choquet.settings.params import Params
from capacitas.roles.codes import without_codes
from capacitas.values.frames import (
    as_levels,
    as_numbers,
    distinct_levels,
    evident_order,
    holds_numbers,
    level_codes,
)
from capacitas.values.names import find_column
from capacitas.values.suggestions import centred, suggest_together

#: No order is suggested for more levels than this.
MOST_ORDERED = 1_000
# A code in this many rows is placed halfway from the mean to where its rows alone would put it.
_RARE = 4


def learn_scales(params: Params, data: Rows) -> tuple[list[AnyScale], Evidence]:
    """A scale a column, and the data on those scales."""
    options, directions = resolved_directions(params, data)
    scales = [
        _learn_scale(column, data, direction, params)
        for (_, column), direction in zip(options.items(), directions, strict=True)
    ]
    return scales, data.with_utilities(utilities_of(scales, data.options))


def resolved_directions(params: Params, data: Rows) -> tuple[pd.DataFrame, list[str]]:
    """The columns and their directions, with the grades' suggestions in place of "auto"."""
    options, names = data.options, list(data.options.columns)
    wanted = wanted_directions(params, names, graded=data.outcome.has_merit)
    if "auto" not in wanted:
        return options, wanted
    if not data.outcome.has_merit:
        raise InputError(
            "Directions can only be suggested from grades. Give them: directions={'price': 'cost'}."
        )
    ordered, texts = {}, {}
    for name in names:
        if _lacks_order(column := options[name]):
            if len(distinct_levels(column)) <= min(max(2, len(column) // 2), MOST_ORDERED):
                texts[name] = column
        else:
            cells, levels = ordered_positions(column)
            ordered[name] = cells if levels else without_codes(cells, data.codes.get(name, ()))
    ways, orders = suggest_together(ordered, texts, data.merit, data.weights, sets=data.blocks)
    options = options.copy(deep=False)
    for i, name in enumerate(names):
        if wanted[i] == "auto":
            wanted[i] = ways.get(name, "benefit")
            if name in orders:
                options[name] = as_levels(options[name], orders[name])
    return options, wanted


def wanted_directions(params: Params, names: Sequence[str], *, graded: bool = True) -> list[str]:
    """One of `DIRECTIONS` for each column, from the ranker's setting."""
    directions, usual = params.directions, params.usual_direction(graded=graded)
    if directions is None or isinstance(directions, str):
        wanted = [usual if directions is None else directions] * len(names)
    elif hasattr(directions, "items"):
        wanted = [usual] * len(names)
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
        check(f"The direction of {quoted(name)}", direction, Literal[DIRECTIONS])
    return wanted


def _learn_scale(column: pd.Series, data: Rows, way: str, params: Params) -> AnyScale:
    cells, levels = ordered_positions(column)
    codes = data.codes.get(str(column.name), ())
    values = without_codes(cells, codes)
    known = values[~np.isnan(values)]
    kind: type[AnyScale] = NumberScale
    knots: tuple[float, ...] = known.min(), known.max()
    utilities = np.array([0.0, 1.0])
    if levels is not None:
        kind, knots = LevelScale, (0, len(levels) - 1)
    elif params.scaling == "none":
        kind, knots = UtilityScale, (0, 1)
    # Without grades, a capacity is given or stated, so a scale that is known beforehand counts.
    if knots[0] == knots[1] or (np.ptp(known) == 0 and data.outcome.has_merit):
        kind, knots, utilities = ConstantScale, (known[0],), utilities[:1]
    if way == "cost":
        utilities = 1 - utilities
    line: dict[str, object] = {"knots": knots, "utilities": tuple(utilities)}
    if params.missing != "drop":
        seen = np.interp(known, knots, utilities)
        weights = None if data.weights is None else data.weights[~np.isnan(values)]
        line["fill"] = _median(seen, weights) if params.missing == "median" else seen.min()
    if codes and kind is not ConstantScale:
        line["codes"] = _placed_codes(codes, cells, np.interp(values, knots, utilities), data)
    return kind.model_validate(
        {"name": str(column.name), "direction": way, "levels": levels} | line
    )


def _placed_codes(
    codes: Sequence[float], cells: Floats, utilities: Floats, data: Rows
) -> list[Code]:
    """Each at the utility whose rows are graded as its own are. Few rows stay near the mean."""
    merit = centred(pd.Series(data.merit).rank().to_numpy(), data.blocks)
    on_line, middle = ~np.isnan(utilities + merit), float(np.nanmean(utilities))
    apart, placed = utilities[on_line] - middle, []
    slope = apart @ (merit[on_line] - merit[on_line].mean()) / (apart @ apart) if apart.any() else 0
    for code in codes:
        coded = merit[(cells == code) & ~np.isnan(merit)]
        shift = (
            (coded - merit[on_line].mean()).sum() / (len(coded) + _RARE) / slope if slope > 0 else 0
        )
        placed.append(Code(value=code, utility=float(np.clip(middle + shift, 0, 1))))
    return placed


def _median(values: Floats, weights: Floats | None) -> float:
    if weights is None:
        return float(np.median(values))
    ends = [np.quantile(s * values, 0.5, weights=weights, method="inverted_cdf") for s in (1, -1)]
    return float(ends[0] - ends[1]) / 2


def _lacks_order(column: pd.Series) -> bool:
    if holds_numbers(column) or evident_order(column) is not None:
        return False
    # Reading mostly numbers as numbers will name the stray cell.
    return bool(are_numbers(column).mean() <= 0.5)


def are_numbers(column: pd.Series) -> Bools:
    """For each of a column's `distinct_levels`."""
    texts = np.array(distinct_levels(column), dtype=object)
    return np.asarray(pd.notna(pd.to_numeric(texts, errors="coerce")))


def ordered_positions(column: pd.Series) -> tuple[Floats, list[str] | None]:
    """A column's numbers, even as text; or each cell's place among its levels, and those."""
    if holds_numbers(column):
        return as_numbers(column), None
    if (levels := evident_order(column)) is None and _lacks_order(column):
        raise InputError(
            f"Column {quoted(column.name)} holds text with no known order: "
            f"{listed(distinct_levels(column))}. If it names the rows, leave it out. Otherwise "
            "give the order, as in pd.Categorical(values, categories=[least, ..., most], "
            "ordered=True); or let each level have its own utility, with the direction 'free'."
        )
    declared = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    if levels is None or (not declared and are_numbers(column).all()):
        return as_numbers(column), None
    return level_codes(column, levels), levels
