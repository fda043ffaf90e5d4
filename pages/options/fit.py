"""Fit: what was learned and how good it is; then the settings, and the solver's workings."""

import streamlit as st

from capacitas.study.options.results import OptionResults
from capacitas.study.section import ACCURACY, BRIEF
from pages.components import controls, fit_settings, routes, section_view, status, text
from pages.components.state import workspace
from pages.options.results import results_of, show_overview

space = workspace()
study = space.options
st.title("Fit")
description = status.need_data(study)
problem = description.problem
if not (description.has_evidence or study.given or description.is_panel):
    text.info(
        "This table has no grades, so there is nothing to learn from yet. Say which options are "
        "better, or mark a grade column on the Data page."
    )
    status.stop_with_link(routes.JUDGEMENTS, "Judgements")


def show_brief(results: OptionResults) -> None:
    """A report's first page, with the heatmap."""
    brief = results.at(BRIEF, is_measuring=space.busy)
    lines = (f"- **{part.title}.** {text.literal(' '.join(part.sentences))}" for part in brief)
    st.markdown("\n".join(lines))
    text.warnings([caution for section in brief for caution in section.cautions])
    show_overview(results)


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
    show_brief(results := results_of(fit))
    status.link(routes.IMPORTANCE, "Look closer at what it has learned")
    section_view.show_all(results.at(ACCURACY))
heading.subheader("Fit another model")
other = fit.model.method.other


def fit_other() -> None:
    study.set_method(other)
    space.start(study.fitting())


if study.can_be_automatic:
    with buttons:
        controls.button(f"Fit the {other.name} model instead", fit_other, disabled=space.busy)
for place, title in (("data", "What it was fitted on"), ("solver", "How it was solved")):
    with (expander := st.expander(title, key=f"about_{place}", on_change="rerun")):
        section_view.show_all(results.at(place) if expander.open else [])
