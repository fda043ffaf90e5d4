"""Fit: what was learned and how good it is; then the settings, and the solver's workings."""

import streamlit as st

from capacitas._util.folds import FOLDS
from capacitas.study.figures.capacity import capacity_overview
from capacitas.study.options import findings
from capacitas.study.options.figures.curves import convergence_plot
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.held_out import LEAST_STATEMENTS, Evaluation
from capacitas.study.options.tables import accuracy_table, candidates_table, convergence_table
from capacitas.study.pairs import pairs_of, verdicts_of
from pages.components import controls, fit_settings, routes, status, text, widgets
from pages.components.state import workspace
from pages.options import choice_view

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


def show_answer(fit: OptionFit) -> None:
    assert fit.description is not None
    model, rows = fit.model, fit.description.problem.rows
    lines = space.cached(
        "headlines", (fit,), lambda: findings.headlines(model, fit.evaluation, rows)
    )
    unmeasured = "Held-out accuracy has not been measured for this model. A full fit measures it."
    stated = sum(not judgement.tied for judgement in fit.description.judgements)
    if model.is_given:
        unmeasured = "The capacity was given, so there is no accuracy to measure."
    elif space.busy:
        unmeasured = "It is being measured on rows that the model has not seen."
    elif not fit.description.graded and stated < LEAST_STATEMENTS:
        unmeasured = "There are too few statements to measure that."
    if best := fit.description.best_end:
        st.markdown(text.literal(best))
    leads = "What matters", "What goes together", "How good it is"
    st.markdown(
        "\n".join(
            f"- **{lead}.** {text.literal(line or unmeasured)}"
            for lead, line in zip(leads, lines, strict=True)
        )
    )
    if fit.evaluation is None and (caveat := findings.chance_caveat(model, None)):
        text.warnings([caveat])
    widgets.figure(
        capacity_overview(model.capacity, pairs_of(model, fit.refits), verdicts_of(model)),
        "overview",
    )


def show_accuracy(fit: OptionFit, evaluation: Evaluation) -> None:
    about = (
        "The share of pairs that are put in the right order: 0.5 is chance and "
        f"1 is perfect. Mean and standard deviation over up to {FOLDS} folds, each fitted anew."
    )
    if evaluation.logit is not None:
        choice_view.accuracy(evaluation)
    else:
        with st.container(horizontal=True):
            for name, value in accuracy_table(fit.model, evaluation).to_numpy().tolist():
                st.metric(f"{name}: held-out C-index", value, help=about, border=True, width=268)
    for cost in findings.costs(fit.model, evaluation).values():
        text.finding(cost)


def show_workings(fit: OptionFit) -> None:
    if (candidates := candidates_table(fit.model)).size > 1:
        with st.expander("How it was chosen"):
            text.finding(findings.selection_finding(fit.model))
            st.dataframe(candidates.round(4), width="content", placeholder="")
            st.caption(
                "These figures made the choice, so they flatter. The accuracy is from other folds."
            )
    title = "Convergence: what the solver certifies"
    with (convergence := st.expander(title, key="convergence", on_change="rerun")):
        text.finding(findings.convergence_finding(fit.model))
        if convergence.open and len(history := convergence_table(fit.model)) > 1:
            widgets.figure(convergence_plot(history), "convergence", history)


answer, heading = st.container(), st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    fit_settings.choose_k(len(problem.criteria))
    fit_settings.choose_scaling()
    buttons = st.container(horizontal=True, width="content")
fit_settings.expert_settings()
with st.container():
    fit_settings.flag_too_large()
with buttons:  # After the settings, which it must see.
    status.start_button("Fit", study.fitting)
with answer:
    fit = status.work(study)
    if fit is None or (space.is_fitting and fit is study.fit):
        st.stop()
    status.provenance(study, fit, offer_refit=False)
    if fit.description is not None:
        show_answer(fit)
    text.warnings(fit.warnings)
    st.page_link(
        routes.IMPORTANCE,
        label="Look closer at what it has learned",
        icon=":material/arrow_forward:",
    )
    if fit.evaluation is not None:
        st.subheader("Accuracy")
        show_accuracy(fit, fit.evaluation)
heading.subheader("Fit another model")
was_automatic = fit.model.training.is_automatic
other = f"Fit the {'classic' if was_automatic else 'automatic'} model instead"


def fit_other() -> None:
    study.set_automatic(not was_automatic)
    space.start(study.fitting())


if study.can_be_automatic:
    with buttons:
        controls.button(other, fit_other, disabled=space.busy)
show_workings(fit)
