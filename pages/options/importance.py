"""Importance and interaction: what the capacity says."""

import streamlit as st

from pages.components import capacity_view, routes, section_view, status, text, widgets
from pages.components.state import workspace
from pages.options.results import offer_refits, results_of

space = workspace()
study = space.options
st.title("Importance and interaction")
fit = status.need_fit(study)
capacity = fit.model.capacity
earlier = {f"{i} back, {title}": one for i, (title, one) in enumerate(study.earlier, 1)}

with st.container(horizontal=True, vertical_alignment="center"):
    other = st.selectbox(
        "Compare with an earlier fit",
        list(earlier),
        None,
        placeholder="Compare with an earlier fit" if earlier else "Fit again to compare two fits",
        disabled=not earlier,
        label_visibility="collapsed",
        key=space.key("compared_fit"),
        persist_state="session",
        width=300,
    )
    st.page_link(routes.ADOPT, label="Themes of criteria", icon=":material/account_tree:")
    for_print = st.toggle("Greyscale, for print", key="for_print", persist_state="session")
    offer_refits(fit, "intervals to the Shapley values")
results = results_of(fit)
with st.container():
    text.warnings(results.doubts)


def show_capacity() -> None:
    if other in earlier:
        fits = {f"This fit, {fit.title}": capacity, other: earlier[other]}
        capacity_view.side_by_side(fits, results.groups, for_print=for_print)
        return
    scales = {scale.name: scale for scale in fit.model.scales}
    sections = results.at("importance", for_print=for_print)
    capacity_view.show(capacity, sections, lambda name: scales[name].invert(), for_print=for_print)


def show(place: str) -> None:
    sections = results.at(place, for_print=for_print)
    section_view.show_all(sections, for_print=for_print, is_titled=len(sections) > 1)


views = {
    "What matters and goes together": show_capacity,
    "How each criterion counts": lambda: show("shapes"),
    "Banzhaf, veto, favour, orness": lambda: show("indices"),
}
widgets.tabs(views, "importance")
