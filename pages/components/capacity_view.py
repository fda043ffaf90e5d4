"""How a capacity is shown: importances, pair interactions and the rest."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from capacitas import Capacity
from capacitas.export import findings
from capacitas.export.tables import higher_order_table, indices_table, shape_table
from capacitas.plots.capacity import interaction_heatmap, shapley_bars, strongest_interaction
from pages.components import text, widgets
from pages.components.state import workspace

_IMPORTANCE = "What matters", "How much each criterion counts on average: its Shapley value."
_INTERACTION = (
    "What goes together",
    "Positive: need both (complementary), so being good at one makes the other count for more. "
    "Negative: either will do (redundant).",
)


def both(
    capacity: Capacity, groups: Mapping[str, str] | None = None, *, for_print: bool = False
) -> None:
    """Shapley bars and the heatmap, each under its finding; side by side if they fit."""
    few = len(capacity.criteria) <= 9
    left, right = st.columns([2, 3], gap="large") if few else (st.container(), st.container())
    with left:
        st.subheader(_IMPORTANCE[0], help=_IMPORTANCE[1])
        text.finding(findings.importance_finding(capacity))
        _bars(capacity, "", 0, for_print)
    with right:
        st.subheader(_INTERACTION[0], help=_INTERACTION[1])
        text.finding(findings.interaction_finding(capacity))
        _heatmap(capacity, "", groups, None, for_print)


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
            st.caption(text.literal(f"Fit {title}"))
            text.finding(findings.interaction_finding(capacity))
        with heatmaps[i]:
            _heatmap(capacity, "earlier_" * i, groups, reach, for_print)
        with more_words[i]:
            text.finding(findings.importance_finding(capacity))
        with bars[i]:
            _bars(capacity, "earlier_" * i, most, for_print)


def _bars(capacity: Capacity, name: str, most: float, for_print: bool) -> None:
    data = capacity.shapley().rename_axis("criterion").to_frame()
    drawing = shapley_bars(capacity, most=most, for_print=for_print)
    widgets.figure(drawing, f"{name}importance", data, for_print=for_print)


def _heatmap(
    capacity: Capacity,
    name: str,
    groups: Mapping[str, str] | None,
    reach: float | None,
    for_print: bool,
) -> None:
    if capacity.k > 1:
        drawing = interaction_heatmap(capacity, groups, reach=reach, for_print=for_print)
        data = capacity.interactions().rename_axis("(criterion)")
        widgets.figure(drawing, f"{name}interactions", data, for_print=for_print)


def higher_order(capacity: Capacity) -> None:
    """The table of interactions among three or more criteria."""
    table = workspace().kept("higher_order", (capacity,), lambda: higher_order_table(capacity))
    if table.empty:
        st.markdown("This model has none. Fit with k = 3 or more to look for them.")
        return
    st.markdown(
        "Strongest first. A positive index means that the whole set adds more than its smaller "
        "parts explain; a negative one, less."
    )
    index = st.column_config.NumberColumn(format="%+.3f")
    st.dataframe(
        table,
        hide_index=True,
        height=min(35 * len(table) + 38, 283),
        column_config={"interaction": index},
    )


def other_indices(capacity: Capacity) -> None:
    """Banzhaf values, veto and favour, and the indices of the whole capacity."""
    by_criterion, whole = workspace().kept(
        "indices", (capacity,), lambda: (indices_table(capacity).iloc[:, :5], shape_table(capacity))
    )
    st.markdown(
        "**Veto** is how far a low value forces a low score, and **favour** how far a high value "
        "forces a high one. Both are 0.5 under a plain mean."
    )
    for table in (by_criterion, whole):
        st.dataframe(table.round(3), hide_index=True, placeholder="")


def group_editor(criteria: tuple[str, ...]) -> None:
    """Let the user name a group for each criterion."""
    space, key = workspace(), f"groups_{hash(criteria)}"

    def take() -> None:
        for position, cells in st.session_state[key]["edited_rows"].items():
            space.groups[criteria[int(position)]] = (cells.get("Group") or "").strip()

    st.markdown("Give related criteria the same group name; the heatmap frames them.")
    rows = pd.DataFrame(
        {"Criterion": criteria, "Group": [space.groups.get(c, "") for c in criteria]}
    )
    st.data_editor(
        rows, key=key, on_change=take, hide_index=True, disabled=["Criterion"], width=420
    )
