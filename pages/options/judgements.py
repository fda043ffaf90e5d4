"""Judgements: state preferences and knowledge, and see what they settle."""

import streamlit as st

from pages.components import controls, fit_settings, routes, status, text
from pages.components.state import workspace
from pages.options import preference_form, robust_view
from pages.options.knowledge_form import knowledge_form

space = workspace()
study = space.options
st.title("Judgements")
description = status.need_data(study)
criteria = list(description.problem.options.columns)
st.markdown(
    "Say which options are better, and what you know about the criteria."
    + " The model learns from this together with the grades." * description.graded
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    fit_settings.choose_k(len(criteria))
    fit_button, reason = st.container(width="content"), st.container(width="content")
    status.undo_button(study)
with st.container():
    outcome = robust_view.settlement(study)
    if assumed := description.assumed_directions:
        st.caption(text.literal(f"{assumed} Change that on the Data page."))
    text.warnings([*description.contradictions, *outcome.warnings])
    if outcome.conflict:
        text.error(outcome.conflict)


def take_statements() -> None:
    *asked, typed, uploaded = st.tabs(
        ["Answer questions"] * (outcome.refusal is None) + ["Type", "Upload"]
    )
    for tab in asked:
        with tab:
            if outcome.analysis is None:
                st.markdown("First resolve the conflict in the knowledge.")
            else:
                preference_form.question(study, outcome.analysis)
    with typed:
        preference_form.typing(study)
    with uploaded:
        preference_form.uploading(study)


preferences, knowledge = st.columns(2, gap="large")
with preferences:
    st.subheader("Preferences", help="Data to learn from; a few may be wrong.")
    if description.outcome.takes_statements:
        take_statements()
    else:
        st.markdown("Choice sets take no statements. Add a set to the table for each.")
    preference_form.listing(study)
with knowledge:
    st.subheader("Knowledge", help="It holds exactly. 'More' means by at least 0.01.")
    knowledge_form(study, criteria)
preference_form.broken_by_fit(study)
with fit_button:  # After the statements, which it must see.
    can_fit = description.has_evidence and not outcome.conflict
    look = {"type": "primary", "icon": ":material/play_arrow:", "disabled": not can_fit}
    controls.button("Fit a model", lambda: space.start(study.fitting()), routes.FIT, **look)
if not can_fit:
    first = "resolve the conflict" if outcome.conflict else "say that one option is better"
    reason.caption(f"To fit, first {first}.")

if not outcome.conflict:
    st.subheader("What this settles")
    if outcome.analysis is None:
        st.markdown(text.literal(outcome.refusal))
    else:
        if description.graded:
            st.caption(
                "The grades only set each criterion's shape here."
                if description.automatic
                else "This leaves out the grades, but for any directions that they suggested."
            )
        robust_view.show(outcome.analysis)
