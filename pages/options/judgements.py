"""Judgements: state preferences and knowledge, and see what they settle."""

from functools import partial

import streamlit as st

from capacitas.study.options import robust
from pages.components import fit_settings, section_view, status, text, widgets
from pages.components.state import workspace
from pages.options import preference_form
from pages.options.knowledge_form import knowledge_form

space = workspace()
study = space.options
st.title("Judgements")
description = status.need_data(study)
criteria = list(description.problem.options.columns)
has_merit = description.outcome.has_merit
takes_statements = description.outcome.takes_statements
if takes_statements:
    together = " The model learns from this together with the grades." if has_merit else ""
    st.markdown(f"Say which options are better, and what you know about the criteria.{together}")
else:
    st.markdown(
        "Say what you know about the criteria. To say which option is better, add a set to the "
        "table: choice sets take no statements."
    )
with st.container(horizontal=True, vertical_alignment="bottom"):
    fit_settings.choose_k(len(criteria))
    fit_button, reason = st.container(width="content"), st.container(width="content")
    status.undo_button(study)
with st.container():
    with st.spinner("Working out what is settled"):
        inputs = description, study.effective
        settlement = space.cached("robust", inputs, lambda: robust.Settlement.of(*inputs))
    if assumed := description.assumed_directions:
        st.caption(text.literal(f"{assumed} Change that on the Data page."))
    text.warnings([*description.contradictions, *settlement.warnings])
    if settlement.conflict:
        text.error(settlement.conflict)


def take_statements() -> None:
    questions = [] if settlement.refusal else ["Answer questions"]
    *asked, typed, uploaded = st.tabs([*questions, "Type", "Upload"])
    for tab in asked:
        with tab:
            if settlement.analysis is None:
                st.markdown("First resolve the conflict in the knowledge.")
            else:
                preference_form.question(study, settlement.analysis)
    with typed:
        preference_form.typing(study)
    with uploaded:
        preference_form.uploading(study)


if takes_statements or description.judgements:  # Any from before the sets can still be removed.
    preferences, knowledge = st.columns(2, gap="large")
    with preferences:
        st.subheader("Preferences", help="Data to learn from; a few may be wrong.")
        if takes_statements:
            take_statements()
        preference_form.listing(study)
else:
    knowledge = st.container(width=520)
with knowledge:
    st.subheader("Knowledge", help="It holds exactly. 'More' means by at least 0.01.")
    knowledge_form(study, list(dict.fromkeys([*criteria, *(study.settings.themes or ())])))
preference_form.broken_by_fit(study)
with fit_button:  # After the statements, which it must see.
    can_fit = description.has_evidence and not settlement.conflict
    status.fit_button(study, disabled=not can_fit)
if not can_fit:
    first = "resolve the conflict" if settlement.conflict else "say that one option is better"
    reason.caption(f"To fit, first {first}.")

if settlement.conflict or not takes_statements:
    st.stop()
st.subheader("What this settles")
if (analysis := settlement.analysis) is None:
    st.markdown(text.literal(settlement.refusal))
    st.stop()
if has_merit:
    st.caption(
        "The grades only set each criterion's shape here."
        if description.automatic
        else "This leaves out the grades, but for any directions that they suggested."
    )
settled, diagram = robust.necessary_order(analysis)
section_view.words(settled)
if diagram:
    st.graphviz_chart(diagram)
if settled.footnote:
    st.caption(settled.footnote)
relations = partial(robust.relation_table, analysis)
widgets.csv_download("All pairs", "relations.csv", relations, type="tertiary")
sections = robust.importance_ranges(analysis), robust.acceptability(analysis)
section_view.show_all(sections, paired=[section.name for section in sections])
