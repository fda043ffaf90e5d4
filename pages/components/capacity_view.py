"""How a capacity is shown: importances, pair interactions and the rest."""

from collections.abc import Callable, Collection, Mapping, Sequence

import pandas as pd
import streamlit as st

from capacitas import Bootstrap, Capacity
from capacitas.choquet.shapes.certainty import CANNOT_TELL
from capacitas.study.capacities import (
    higher_order_table,
    importance_finding,
    indices_table,
    interaction_finding,
    intervals_finding,
    shape_table,
    surface_finding,
)
from capacitas.study.figures.capacity import (
    interaction_heatmap,
    shapley_bars,
    strongest_interaction,
)
from capacitas.study.figures.surface import surface_contours, surface_table
from capacitas.study.pairs import KEY
from pages.components import text, widgets
from pages.components.state import workspace

_IMPORTANCE = (
    "What matters",
    "A Shapley value is what a criterion adds, on average, in going from its worst value to its "
    "best. Its importance on the rows is its share of what moves their scores.",
)
_INTERACTION = (
    "What goes together",
    "Positive: need both (complementary), so being good at one makes the other count for more. "
    "Negative: either will do (redundant).",
)


def both(
    capacity: Capacity,
    groups: Mapping[str, str] | None = None,
    *,
    refits: Bootstrap | None = None,
    pairs: pd.DataFrame | None = None,
    on_pairs: str | None = None,
    verdicts: Mapping[str, str] | None = None,
    on_effects: Sequence[str] = (),
    on_rows: pd.Series | None = None,
    difference: str | None = None,
    ticks: Callable[[str], Mapping[float, str]] = lambda name: {0: "worst", 1: "best"},
    for_print: bool = False,
    doubted: Collection[str] = (),
) -> None:
    """Shapley bars and the heatmap, side by side if they fit, and a pair's score surface.

    ``ticks`` gives a criterion's own values at some utilities. ``on_pairs`` tells of the ``pairs``,
    and ``on_effects`` of the ``verdicts``. ``difference`` says why ``on_rows`` is another.
    The heatmap needs two criteria that are not ``doubted``.
    """
    shapley = workspace().cached("intervals", (refits,), refits.shapley) if refits else None
    shortfall = refits.shortfall if refits else None
    few = len(capacity.criteria) <= 7 and max(map(len, capacity.criteria)) <= 18
    left, right = st.columns([2, 3], gap="large") if few else (st.container(), st.container())
    with left:
        st.subheader(_IMPORTANCE[0], help=_IMPORTANCE[1])
        sureness = "" if shapley is None else intervals_finding(shapley, shortfall)
        text.finding(f"{importance_finding(capacity, difference, verdicts)} {sureness}")
        if difference:
            text.finding(difference)
        _bars(capacity, "", 0, for_print, shapley, on_rows, verdicts)
        if on_effects:
            st.caption(text.literal(" ".join(on_effects)))
    with right:
        st.subheader(_INTERACTION[0], help=_INTERACTION[1])
        text.finding(on_pairs or interaction_finding(capacity, None, doubted))
        if doubted and len(capacity.criteria) - len(doubted) < 2:
            return
        clicked: list[list[int]] = st.session_state.setdefault("clicked_cell", [])
        if capacity.k > 1 or (pairs is not None and len(pairs)):
            _heatmap(capacity, "", groups, None, for_print, pairs, clicked.append)
            key = "" if pairs is None else KEY
            st.caption(f"{key} Click a cell to see how that pair works together in the model.")
    if clicked:
        pair = clicked.pop()
        _surface(capacity, capacity.criteria[pair[0]], capacity.criteria[pair[1]], ticks, for_print)


@st.dialog("How the pair works together", width="medium")
def _surface(
    capacity: Capacity,
    first: str,
    second: str,
    ticks: Callable[[str], Mapping[float, str]],
    for_print: bool,
) -> None:
    text.finding(surface_finding(capacity, first, second))
    surface = surface_table(capacity, first, second)
    drawing = surface_contours(
        surface, {first: ticks(first), second: ticks(second)}, for_print=for_print
    )
    widgets.figure(drawing, "score_surface", surface.rename_axis("utility"), for_print=for_print)
    st.caption("Each line joins equal scores, averaged over all values of the other criteria.")


def side_by_side(
    fits: Mapping[str, Capacity], groups: Mapping[str, str], *, for_print: bool
) -> None:
    """Two titled capacities on the same scales. Words get rows of their own, so figures align."""
    most = max(capacity.shapley().max() for capacity in fits.values())
    reach = strongest_interaction(*fits.values())
    st.subheader(_INTERACTION[0], help=_INTERACTION[1])
    words, heatmaps = st.columns(2, gap="large"), st.columns(2, gap="large")
    st.subheader(_IMPORTANCE[0], help=_IMPORTANCE[1])
    more_words, bars = st.columns(2, gap="large"), st.columns(2, gap="large")
    for i, (title, capacity) in enumerate(fits.items()):
        with words[i]:
            st.caption(text.literal(title))
            text.finding(interaction_finding(capacity))
        with heatmaps[i]:
            if capacity.k > 1:
                _heatmap(capacity, "earlier_" * i, groups, reach, for_print)
        with more_words[i]:
            text.finding(importance_finding(capacity))
        with bars[i]:
            _bars(capacity, "earlier_" * i, most, for_print)


def _bars(
    capacity: Capacity,
    name: str,
    most: float,
    for_print: bool,
    intervals: pd.DataFrame | None = None,
    on_rows: pd.Series | None = None,
    verdicts: Mapping[str, str] | None = None,
) -> None:
    data = (
        capacity.shapley().rename_axis("criterion").to_frame() if intervals is None else intervals
    )
    data = data if on_rows is None else data.assign(importance_on_rows=on_rows)
    data = data.assign(verdict=pd.Series(verdicts)) if verdicts else data
    drawing = shapley_bars(
        capacity,
        intervals=intervals,
        on_rows=on_rows,
        verdicts=verdicts,
        most=most,
        for_print=for_print,
    )
    widgets.figure(drawing, f"{name}importance", data, for_print=for_print)


def _heatmap(
    capacity: Capacity,
    name: str,
    groups: Mapping[str, str] | None,
    reach: float | None,
    for_print: bool,
    pairs: pd.DataFrame | None = None,
    on_click: Callable[[list[int]], None] | None = None,
) -> None:
    drawing = interaction_heatmap(capacity, groups, pairs=pairs, reach=reach, for_print=for_print)
    data = capacity.interactions().rename_axis("(criterion)")
    if pairs is not None:
        names = {"own": "in_the_model", "needed": "rows_needed"}
        needed = pairs["needed"].where(pairs["verdict"] == CANNOT_TELL).astype("Int64")
        data = pairs.assign(needed=needed).rename(columns=names).set_index(["first", "second"])
    widgets.figure(drawing, f"{name}interactions", data, for_print=for_print, on_click=on_click)


def higher_order(capacity: Capacity) -> None:
    """The table of interactions among three or more criteria."""
    table = workspace().cached("higher_order", (capacity,), lambda: higher_order_table(capacity))
    if table.empty:
        st.markdown("This model has none.")
        return
    st.markdown(
        "Strongest first. A positive index means that the whole set adds more than its smaller "
        "parts explain; a negative one, less."
    )
    index = st.column_config.NumberColumn(format="%+.3f")
    st.dataframe(
        table,
        hide_index=True,
        height=widgets.table_height(len(table), 7),
        column_config={"interaction": index},
    )


def other_indices(capacity: Capacity) -> None:
    """Banzhaf values, veto and favour, and the indices of the whole capacity."""
    by_criterion, whole = workspace().cached(
        "indices", (capacity,), lambda: (indices_table(capacity).iloc[:, :5], shape_table(capacity))
    )
    st.markdown(
        "**Veto** is how far a low value forces a low score, and **favour** how far a high value "
        "forces a high one. Both are 0.5 under a plain mean."
    )
    for table in (by_criterion, whole):
        st.dataframe(table.round(3), hide_index=True, placeholder="")
