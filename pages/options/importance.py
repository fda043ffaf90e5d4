"""Importance and interaction: what the capacity says."""

from functools import partial

import streamlit as st

from capacitas.study.options.explanations import entanglement_warnings
from capacitas.study.options.figures.scales import scale_curves
from capacitas.study.options.findings import interaction_caveat, scales_finding
from capacitas.study.options.tables import scale_ticks, scales_table
from pages.components import capacity_view, status, text, uncertainty, widgets
from pages.components.state import workspace

space = workspace()
st.title("Importance and interaction")
fit = status.need_fit()
capacity = fit.model.capacity_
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
        width=300,
    )
    grouping = st.popover(
        "Groups of criteria", icon=":material/select:", key="grouping", on_change="rerun"
    )
    if grouping.open:
        with grouping:
            capacity_view.group_editor(capacity.criteria)
    for_print = st.toggle("Greyscale, for print", key="for_print", persist_state="session")
    uncertainty.offer(fit, "intervals; interactions of unsure sign fade")
with st.container():
    if (description := fit.description) is not None and not fit.is_given:
        options = description.options.options
        text.warnings(
            space.kept("entangled", (fit,), lambda: entanglement_warnings(fit.model, options))
        )
    elif fit.is_given:
        text.warnings(fit.warnings)
    if capacity.k > 1 and fit.evaluation and (caveat := interaction_caveat(fit.evaluation)):
        text.info(caveat)

if other in space.capacities:
    fits = {current: capacity, other: space.capacities[other]}
    capacity_view.side_by_side(fits, space.groups, for_print=for_print)
else:
    capacity_view.both(
        capacity,
        space.groups,
        refits=fit.refits,
        ticks=partial(scale_ticks, fit.model),
        for_print=for_print,
    )

if fit.model.scaling_ in ("quantile", "learned"):
    st.subheader(
        "How each criterion counts", help="Its utility, from 0 to 1, at each of its own values."
    )
    points = scales_table(fit.model)
    text.finding(scales_finding(points))
    widgets.figure(
        scale_curves(points, for_print=for_print),
        "scales",
        points.set_index("criterion"),
        for_print=for_print,
    )

st.subheader("Interactions of three or more criteria")
capacity_view.higher_order(capacity)
others = st.expander(
    "Other indices: Banzhaf, veto, favour, orness", key="others", on_change="rerun"
)
if others.open:
    with others:
        capacity_view.other_indices(capacity)
