"""Importance and interaction: what the capacity says."""

import streamlit as st

from capacitas.study.options import reasons
from capacitas.study.options.explanations import entanglement_warnings
from capacitas.study.options.findings import chance_caveat, effect_findings, pairs_finding
from capacitas.study.pairs import pairs_of, verdicts_of
from pages.components import capacity_view, status, text, widgets
from pages.components.state import workspace
from pages.options import uncertainty
from pages.options.groups import group_editor
from pages.options.shapes_view import shape_plots, surprises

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
    grouping = st.popover(
        "Groups of criteria", icon=":material/select:", key="grouping", on_change="rerun"
    )
    if grouping.open:
        with grouping:
            group_editor(study, capacity.criteria)
    for_print = st.toggle("Greyscale, for print", key="for_print", persist_state="session")
    uncertainty.offer(fit, "intervals to the Shapley values")
with st.container():
    if (description := fit.description) is not None and not fit.model.is_given:
        options = description.problem.options
        text.warnings(
            space.cached(
                "entangled", (fit.model,), lambda: entanglement_warnings(fit.model, options)
            )
        )
    elif fit.model.is_given:
        text.warnings(fit.warnings)
    if caveat := chance_caveat(fit.model, fit.evaluation):
        text.warnings([caveat])
    effects = effect_findings(fit.model)
    text.warnings([found for found in effects if found.code == "against_direction"])
    surprises(fit)


def show_capacity() -> None:
    weights = None
    if description is not None:
        rows = description.problem.rows
        weights = space.cached(
            "importance", (fit.model,), lambda: reasons.importance_table(fit.model, rows)
        )

    if other in earlier:
        fits = {f"This fit, {fit.title}": capacity, other: earlier[other]}
        capacity_view.side_by_side(fits, study.groups, for_print=for_print)
    else:
        capacity_view.both(
            capacity,
            study.groups,
            refits=fit.refits,
            on_rows=None if weights is None else weights[reasons.ON_ROWS],
            difference=reasons.difference_finding(fit.model, weights),
            ticks=lambda name: fit.model.scales[capacity.criteria.index(name)].invert(),
            pairs=space.cached("pairs", (fit,), lambda: pairs_of(fit.model, fit.refits)),
            on_pairs=space.cached(
                "on_pairs", (fit,), lambda: pairs_finding(fit.model, fit.evaluation, fit.refits)
            ),
            verdicts=verdicts_of(fit.model),
            on_effects=[found for found in effects if found.code != "against_direction"],
            for_print=for_print,
        )

    if study.groups.keys() & set(capacity.criteria):
        st.subheader("Groups of criteria")
        alone = capacity.shapley().to_frame(reasons.SHAPLEY)
        by_group = reasons.group_texts(alone if weights is None else weights, study.groups)
        st.dataframe(by_group, width="content")
        st.caption("The Ranking page gives each option's sub-score on each group.")

    if capacity.k > 2:
        st.subheader("Interactions of three or more criteria")
        capacity_view.higher_order(capacity)


views = {
    "What matters and goes together": show_capacity,
    "How each criterion counts": lambda: shape_plots(fit, for_print=for_print),
    "Banzhaf, veto, favour, orness": lambda: capacity_view.other_indices(capacity),
}
widgets.tabs(views, "importance")
