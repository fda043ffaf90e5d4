"""Fit: choose k, fit, and see held-out accuracy and convergence."""

import streamlit as st

from capacitas.study.options import findings
from capacitas.study.options.figures.curves import convergence_plot
from capacitas.study.options.held_out import FOLDS
from capacitas.study.options.tables import accuracy_table, candidates_table, convergence_table
from pages.components import controls, fit_settings, routes, status, text, widgets
from pages.components.state import workspace

space = workspace()
study = space.options
st.title("Fit")
description = status.need_data(study)
problem = description.problem
if not (description.has_evidence or study.given):
    text.info(
        "This table has no grades, so there is nothing to learn from yet. Say which options are "
        "better, or mark a grade column on the Data page."
    )
    status.stop_with_link(routes.JUDGEMENTS, "Judgements")

with st.container(horizontal=True, vertical_alignment="bottom"):
    fit_settings.choose_k(len(problem.criteria))
    fit_settings.choose_scaling()
    button = st.container(width="content")
fit_settings.expert_settings()
with st.container():
    fit_settings.flag_too_large()
with button:  # After the settings, which it must see.
    status.start_button("Fit", study.fitting)
fit = status.work(study)
if fit is None or (space.is_fitting and fit is study.fit):
    st.stop()

st.subheader("Accuracy")
status.provenance(study, fit, offer_refit=False)
text.warnings(fit.warnings)
if (evaluation := fit.evaluation) is not None:
    text.finding(
        f"{findings.accuracy_finding(evaluation)} {findings.knowledge_finding(evaluation) or ''}"
    )
    about = (
        "The share of pairs that are put in the right order: 0.5 is chance and "
        f"1 is perfect. Mean and standard deviation over up to {FOLDS} folds, each fitted anew."
    )
    with st.container(horizontal=True):
        for name, value in accuracy_table(fit.model, evaluation).to_numpy().tolist():
            st.metric(f"{name}: held-out C-index", value, help=about, border=True, width=268)
    if cost := findings.rival_finding(fit.model, evaluation):
        text.finding(cost)
elif fit.model.is_given:
    st.markdown("The capacity was given, so there is no accuracy to measure.")
elif not space.busy and description.graded:
    st.markdown("Held-out accuracy has not been measured for this model. A full fit measures it.")
with st.container(horizontal=True, vertical_alignment="center"):
    st.page_link(
        routes.IMPORTANCE, label="See what the model has learned", icon=":material/arrow_forward:"
    )
    was_automatic = fit.model.training.scaling == "shapes"
    other = f"Fit the {'classic' if was_automatic else 'automatic'} model instead"
    if study.can_be_automatic and controls.clicked(other, disabled=space.busy):
        study.set_automatic(not was_automatic)
        space.start(study.fitting())
        st.rerun()

if (candidates := candidates_table(fit.model)).size > 1:
    st.subheader("How it was chosen")
    text.finding(findings.selection_finding(fit.model))
    st.dataframe(candidates.round(4), width="content", placeholder="")
    st.caption(
        "These figures made the choice, so they flatter. The accuracy above comes from other folds."
    )

st.subheader("Convergence", help="Whether the solver has found the best model for these settings.")
text.finding(findings.convergence_finding(fit.model))
if len(history := convergence_table(fit.model)) > 1:
    widgets.figure(convergence_plot(history), "convergence", history)
