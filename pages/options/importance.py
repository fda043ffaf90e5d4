"""Importance and interaction: what the capacity says."""

import streamlit as st

from capacitas.plots.capacity import strongest_interaction
from pages.components import capacity_view, status, text
from pages.components.state import workspace

space = workspace()
st.title("Importance and interaction")
capacity = status.need_fit().model.capacity_
current, *earlier = space.capacities

with st.container(horizontal=True, vertical_alignment="center"):
    other = st.selectbox(
        "Compare with an earlier fit",
        earlier,
        None,
        placeholder="Compare with an earlier fit" if earlier else "Fit again to compare two fits",
        disabled=not earlier,
        label_visibility="collapsed",
        key="compared_fit",
        persist_state="session",
        width=520,
    )
    with st.popover("Groups of criteria", icon=":material/select:"):
        capacity_view.group_editor(capacity.criteria)
    for_print = st.toggle("Greyscale, for print", key="for_print", persist_state="session")

IMPORTANCE = "How much each criterion counts on average: its Shapley value."
INTERACTION = (
    "Positive: need both (complementary), so being good at one makes the other count for more. "
    "Negative: either will do (redundant)."
)
if other not in space.capacities:
    side_by_side = len(capacity.criteria) <= 9
    left, right = (
        st.columns([2, 3], gap="large") if side_by_side else (st.container(), st.container())
    )
    with left:
        st.subheader("What matters", help=IMPORTANCE)
        capacity_view.importance(capacity, "", for_print=for_print)
    with right:
        st.subheader("What goes together", help=INTERACTION)
        capacity_view.interaction(capacity, "", space.groups, for_print=for_print)
else:
    fits = {"": (current, capacity), "earlier_": (other, space.capacities[other])}
    most = max(fitted.shapley().max() for _, fitted in fits.values())
    reach = strongest_interaction(*(fitted for _, fitted in fits.values()))
    st.subheader("What goes together", help=INTERACTION)
    for column, (name, (title, fitted)) in zip(
        st.columns(2, gap="large"), fits.items(), strict=True
    ):
        with column:
            st.caption(text.literal(f"Fit {title}"))
            capacity_view.interaction(fitted, name, space.groups, reach=reach, for_print=for_print)
    st.subheader("What matters", help=IMPORTANCE)
    for column, (name, (_, fitted)) in zip(st.columns(2, gap="large"), fits.items(), strict=True):
        with column:
            capacity_view.importance(fitted, name, most=most, for_print=for_print)

st.subheader("Interactions of three or more criteria")
capacity_view.higher_order(capacity)
with st.expander("Other indices: Banzhaf, veto, favour, orness"):
    capacity_view.other_indices(capacity)
