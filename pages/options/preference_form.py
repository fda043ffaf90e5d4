"""Stating which options are better: by answering, typing or uploading; and taking that back."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from capacitas import InputError, RobustAnalysis
from capacitas._util.errors import blame
from capacitas._util.wording import counted
from capacitas.study.figures.style import shortened
from capacitas.study.options.broken import broken_statements
from capacitas.study.options.explanations import value_text
from capacitas.study.options.robust import no_question_finding
from capacitas.study.options.study import OptionStudy
from capacitas.values.judgements import Judgement
from pages.components import controls, section_view, text, widgets
from pages.components.state import action, workspace


def question(study: OptionStudy, analysis: RobustAnalysis) -> None:
    """The most telling pair, with a button for each answer."""
    skipped = st.session_state.setdefault(workspace().key("skipped"), [])
    if (pair := analysis.next_question(skipped)) is None:
        if analysis.next_question() is None:
            st.markdown(no_question_finding(analysis))
        else:
            st.markdown("You have skipped all the questions that are left.")
            st.button("Ask the skipped questions again", on_click=skipped.clear)
        return
    options, names = study.described.problem, study.described.labels[list(pair)]
    values = options.options.iloc[list(pair)].astype(object).map(value_text)
    st.markdown("Which is better? So far, either could be.")
    table = values.set_axis(names).T.map(text.literal)
    st.table(table.rename(index=text.literal, columns=text.literal).rename_axis(columns=None))
    short = [shortened(name, 24) for name in names]
    first, second = short if short[0] != short[1] else names
    answers = {
        first: Judgement(*pair),
        second + " ": Judgement(*pair[::-1]),
        "Equally good": Judgement(*pair, tied=True),
    }
    with st.container(horizontal=True):
        for i, (label, answer) in enumerate(answers.items()):
            # With the pair in the key, a second click cannot answer the next question.
            st.button(
                text.literal(label), f"answer_{pair}_{i}", on_click=action(study.state, [answer])
            )
        st.button("Skip", f"skip_{pair}", type="tertiary", on_click=skipped.append, args=(pair,))


def typing(study: OptionStudy) -> None:
    """A box for statements and rankings. They are added on leaving it, by whichever click."""
    label = "One statement or ranking a line, with > for better and = for as good"
    example = " > ".join(study.described.labels[:3])
    controls.edit(st.text_area, label, value="", apply=study.state, placeholder=example)
    st.button("Add")


def uploading(study: OptionStudy) -> None:
    """An uploader for statements."""
    key = workspace().key("judgements_file")
    label = "Upload lines such as A > B; or the columns better and worse; or names and their rank"
    st.file_uploader(text.literal(label), key=key, on_change=action(_state_from_file, study, key))


def listing(study: OptionStudy) -> None:
    """What has been stated, newest first, and buttons to take it back."""
    if fault := st.session_state.pop("judgement_fault", None):
        text.error(fault)
    if not (stated := study.described.judgements):
        return
    labels = study.described.labels
    words = pd.DataFrame({"Statement": [j.in_words(labels) for j in stated[::-1][:2_000]]})
    shown = "newest first" if len(words) == len(stated) else f"of which the newest {len(words):,}"
    st.markdown(f"**{counted(len(stated), 'statement')}**, {shown}")
    ticked = st.dataframe(
        words,
        hide_index=True,
        height=widgets.table_height(len(words), 5),
        on_select="rerun",
        key=f"stated_{hash(stated)}",
    ).selection.rows
    with st.container(horizontal=True):
        st.button(
            f"Take back the {'ticked' if ticked else 'last one'}",
            icon=":material/undo:",
            on_click=action(study.take_back, {stated[-1 - row] for row in ticked or [0]}),
        )
        table = [(labels[j.first], "=" if j.tied else ">", labels[j.second]) for j in stated]
        columns = ["option", "relation", "other option"]
        widgets.csv_download(
            "CSV", "statements.csv", lambda: pd.DataFrame(table, columns=columns), type="tertiary"
        )


def broken_by_fit(study: OptionStudy) -> None:
    """Every statement that the last fit does not keep."""
    fit = study.fit
    if fit is None or (described := fit.description) is None or not described.judgements:
        return
    section = workspace().cached("broken", (fit,), partial(broken_statements, fit.model, described))
    since = [f"Since then, {change}."] if (change := study.stale(fit)) else []
    section_view.show(replace(section, more=since))
    if section.table is not None:
        widgets.csv_download("CSV", "broken_statements.csv", section.table.copy, type="tertiary")


def _state_from_file(study: OptionStudy, key: str) -> None:
    try:
        if (file := controls.new_file(key)) is not None:
            with blame(file.name):
                study.state(file.getvalue())
    except InputError as fault:
        st.session_state["judgement_fault"] = f"{fault} Nothing was added."
