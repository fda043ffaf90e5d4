"""The sections on a capacity, for both jobs."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from capacitas.capacity.capacity import Capacity
from capacitas.capacity.contrast import pair_surface
from capacitas.choquet.shapes.certainty import CANNOT_TELL
from capacitas.study.capacities import importance_finding, interaction_finding, surface_finding
from capacitas.study.figures.capacity import interaction_heatmap, shapley_bars, surface_contours
from capacitas.study.pairs import KEY
from capacitas.study.section import Section

_SHAPLEY = (
    "A Shapley value is what a criterion adds, on average, in going from its worst value to its "
    "best."
)
_ON_ROWS = "Its importance on the rows is its share of what moves their scores."
_INTERACTION = (
    "Positive: need both (complementary), so being good at one makes the other count for more. "
    "Negative: either will do (redundant)."
)


def importance(
    capacity: Capacity,
    *,
    intervals: pd.DataFrame | None = None,
    on_rows: pd.Series | None = None,
    verdicts: Mapping[str, str] | None = None,
    most: float = 0,
    for_print: bool = False,
) -> Section:
    """Shapley values as bars. The arguments are those of `shapley_bars`."""
    table = (
        capacity.shapley().rename_axis("criterion").to_frame() if intervals is None else intervals
    )
    table = table if on_rows is None else table.assign(importance_on_rows=on_rows)
    look: dict[str, Any] = {"intervals": intervals, "on_rows": on_rows, "verdicts": verdicts}
    return Section(
        "importance",
        "What matters",
        importance_finding(capacity),
        note=_SHAPLEY if on_rows is None else f"{_SHAPLEY} {_ON_ROWS}",
        table=table.assign(verdict=pd.Series(verdicts)) if verdicts else table,
        draw=partial(shapley_bars, capacity, **look, most=most, for_print=for_print),
        style=".0%",
    )


def interactions(
    capacity: Capacity,
    groups: Mapping[str, str] | None = None,
    *,
    pairs: pd.DataFrame | None = None,
    doubted: Collection[str] = (),
    reach: float | None = None,
    for_print: bool = False,
) -> Section:
    """The heatmap. It needs two criteria that are not ``doubted``."""
    told = "interactions", "What goes together", interaction_finding(capacity, pairs, doubted)
    if len(capacity.criteria) - len(doubted) < 2 or (capacity.k == 1 and pairs is None):
        return Section(*told)
    table = capacity.interactions().rename_axis("(criterion)")
    if pairs is not None:
        names = {"own": "in_the_model", "needed": "rows_needed"}
        needed = pairs["needed"].where(pairs["verdict"] == CANNOT_TELL).astype("Int64")
        table = pairs.assign(needed=needed).rename(columns=names).set_index("first")
    look: dict[str, Any] = {"pairs": pairs, "reach": reach}
    return Section(
        *told,
        note=_INTERACTION if pairs is None else f"{_INTERACTION} {KEY}",
        table=table,
        draw=partial(interaction_heatmap, capacity, groups, **look, for_print=for_print),
        style="z.2f",
        styles={"rows_needed": ",.0f"},
    )


def surface(
    capacity: Capacity, axes: Mapping[str, Mapping[float, str]], *, for_print: bool = False
) -> Section:
    """The mean score over two criteria, of which the first runs across. See `surface_contours`."""
    (first, second), grid = axes, np.arange(41) / 40
    table = pd.DataFrame(pair_surface(capacity, first, second, grid), grid, grid)
    return Section(
        "score_surface",
        "How the pair works together",
        surface_finding(capacity, first, second),
        note="Each line joins equal scores, averaged over all values of the other criteria.",
        table=table.rename_axis("utility"),
        draw=partial(surface_contours, table, axes, for_print=for_print),
    )
