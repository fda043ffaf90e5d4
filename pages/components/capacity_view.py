"""How a capacity is shown: importances, pair interactions and the rest."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from capacitas import Capacity
from capacitas.export import findings
from capacitas.export.tables import higher_order_table, indices_table, shape_table
from capacitas.plots.capacity import interaction_heatmap, shapley_bars
from pages.components import text, widgets
from pages.components.state import workspace


def importance(capacity: Capacity, name: str, *, most: float = 0, for_print: bool = False) -> None:
    """Shapley bars under their finding."""
    text.finding(findings.importance_finding(capacity))
    data = capacity.shapley().rename_axis("criterion").to_frame()
    drawing = shapley_bars(capacity, most=most, for_print=for_print)
    widgets.figure(drawing, f"{name}importance", data, for_print=for_print)


def interaction(
    capacity: Capacity,
    name: str,
    groups: Mapping[str, str] | None = None,
    *,
    reach: float | None = None,
    for_print: bool = False,
) -> None:
    """The heatmap under its finding."""
    if capacity.k == 1:
        st.markdown("This is a weighted mean: no criteria interact. That takes k = 2 or more.")
        return
    text.finding(findings.interaction_finding(capacity))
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
