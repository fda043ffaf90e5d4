"""A learned scale, changed as little as it takes to keep what was set by hand."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.choquet.scales.kinds import AnyScale
from capacitas.choquet.settings.hand_curves import HandCurve, Value
from capacitas.values.frames import find_level


class Stretch(NamedTuple):
    """From ``low`` to ``high``, every position counts as the ``anchor`` does."""

    low: float
    high: float
    anchor: float


def position_of(value: Value, levels: tuple[str, ...] | None) -> float:
    """A number as it is, or a level's place; NaN for None."""
    if value is None:
        return np.nan
    if levels is not None:
        if (place := find_level(value, levels)) is None:
            raise InputError(f"There is no level {quoted(value)}. Use {listed(levels, most=12)}.")
        return place
    if not np.isfinite(number := pd.to_numeric(value, errors="coerce")):
        raise InputError(f"{quoted(value)} is not a number. Give one, such as 750 or 0.5.")
    return float(number)


def stretches_of(
    curve: HandCurve, levels: tuple[str, ...] | None, least: float, most: float
) -> list[Stretch]:
    """The flat ones within this range. Those that meet are one."""
    spans: list[list[float]] = []
    for ends in curve.flat:
        low, high = (position_of(end, levels) for end in ends)
        if low >= high:
            first = f", in the order {' < '.join(levels)}" if levels else ""
            raise InputError(f"A flat stretch needs two different ends, the lower first{first}.")
        spans.append([float(np.fmax(low, least)), float(np.fmin(high, most))])
    joined: list[list[float]] = []
    for low, high in sorted(span for span in spans if span[0] < span[1]):
        if joined and low <= joined[-1][1]:
            low, high = joined[-1][0], max(joined.pop()[1], high)
        joined.append([low, high])
    return [Stretch(a, b, a if b == most else b if a == least else (a + b) / 2) for a, b in joined]


def set_by_hand(scale: AnyScale, curve: HandCurve, cells: pd.Series, missing: str) -> AnyScale:
    """``cells`` are those that the scale was learned from, with this way with ``missing`` ones.

    A gap or a code that is not set keeps its place among the rows.
    """
    if curve.flat and scale.kind == "categories":
        raise InputError("Its levels have no order. Give those that count alike the same utility.")
    points = {position_of(v, scale.levels): u for v, u in curve.points if v is not None}
    gap = dict(curve.points).get(None)
    if gap is not None and missing != "learned":
        raise InputError("A gap has a utility of its own only if missing values are 'learned'.")
    if not scale.varies:
        raise InputError("It would tell no rows apart. Leave the criterion out, or set less.")
    rows = scale.positions(cells)
    rows = rows[~np.isnan(rows) & ~scale.are_codes(rows)]
    knots, heights = _curve_through(scale, curve, rows)
    if not np.ptp(heights) and (np.ptp(scale.utilities) or curve.flat):
        raise InputError("It would be flat throughout. Leave the criterion out, or set less.")
    before, after = np.sort(scale.at(rows)), np.sort(np.interp(rows, knots, heights))

    def moved(utility: float) -> float:
        below, above = min(utility, after[0]), max(utility, after[-1])
        return float(np.interp(utility, before, after, left=below, right=above))

    average = float(after.mean().clip(0, 1))
    fill = average if missing == "learned" and not scale.knows_gaps else None
    if fill is None and scale.fill is not None:
        fill = moved(scale.fill)
    return scale.changed(
        knots=knots.tolist(),
        utilities=heights.tolist(),
        direction=_direction(scale, heights),
        fill=fill if gap is None else gap,
        unseen=None if scale.unseen is None else average,
        errors=_errors(scale, knots, curve, has_gap=gap is not None),
        codes=[
            code.changed(utility=points[code.value], error=0)
            if code.value in points
            else code.changed(utility=moved(code.utility))
            for code in scale.codes
        ],
    )


def _points_on(scale: AnyScale, curve: HandCurve) -> dict[float, float]:
    """The utilities that are set, by rising position; without those of a gap or a code."""
    points = sorted((position_of(v, scale.levels), u) for v, u in curve.points if v is not None)
    return {at: utility for at, utility in points if not scale.are_codes(np.array(at))}


def is_drawn(scale: AnyScale, curve: HandCurve) -> bool:
    """Two or more points of a number are its whole curve."""
    return scale.levels is None and len(_points_on(scale, curve)) > 1


def _curve_through(scale: AnyScale, curve: HandCurve, rows: Floats) -> tuple[Floats, Floats]:
    points, is_whole = _points_on(scale, curve), is_drawn(scale, curve)
    line = (list(points), list(points.values())) if is_whole else (scale.knots, scale.utilities)
    knots = np.unique([*line[0], *points, rows.min(), rows.max(), *range(len(scale.levels or ()))])
    stretches = stretches_of(curve, scale.levels, knots[0], knots[-1])
    knots = np.union1d(knots, [end for stretch in stretches for end in stretch[:2]])
    heights, fixed = np.interp(knots, *line), np.array([points.get(at, np.nan) for at in knots])
    span = heights.min(), heights.max()
    for low, high, anchor in stretches:
        inside = (low <= knots) & (knots <= high)
        if len(given := {u for at, u in points.items() if low <= at <= high}) > 1:
            raise InputError("Points of different utilities lie on a flat stretch. Drop one.")
        heights[inside], fixed[inside] = np.interp(anchor, *line), next(iter(given), np.nan)
    if not is_whole and np.ptp(heights):
        heights = np.interp(heights, [heights.min(), heights.max()], span)
    if scale.levels is None and len(points) == 1:  # The curve bends to pass through it.
        ((at, utility),) = points.items()
        heights = np.interp(heights, [0, np.interp(at, knots, heights), 1], [0, utility, 1])
    heights = heights.round(12)  # Or rounding errors would break its form.
    if scale.is_monotone and not is_whole:  # What is not set keeps the order.
        first, known = float(scale.direction == "cost"), pd.Series(fixed)
        bounds = np.sort([known.ffill().fillna(first), known.bfill().fillna(1 - first)], axis=0)
        heights = heights.clip(*bounds)
    return knots, np.where(np.isnan(fixed), heights, fixed)


def _direction(scale: AnyScale, heights: Floats) -> str:
    rises, top = np.diff(heights), heights.argmax()
    forms = {
        "benefit": (rises >= 0).all(),
        "cost": (rises <= 0).all(),
        "peak": (rises[:top] >= 0).all() and (rises[top:] <= 0).all(),
    }
    return "free" if scale.kind == "categories" else next(filter(forms.get, forms), "free")


def _errors(
    scale: AnyScale, knots: Floats, curve: HandCurve, *, has_gap: bool
) -> list[float] | None:
    """What is set has none."""
    if scale.errors is None and not has_gap:
        return None
    count = len(scale.knots)
    learned = scale.errors or (0.0,) * count
    is_set = np.isin(knots, list(_points_on(scale, curve))) | is_drawn(scale, curve)
    errors = np.where(is_set, 0, np.interp(knots, scale.knots, learned[:count]))
    return [*errors.tolist(), *([0.0] if has_gap else learned[count:])]
