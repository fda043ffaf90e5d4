"""Uploading a table for a model, and asking what its columns, units and levels are in the model."""

from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.wording import quoted
from capacitas.study.matching import ReadsColumns
from capacitas.study.questions import Matching, Question, match
from capacitas.study.uploads import Upload
from capacitas.tables.reader import Table
from pages.components import controls, text
from pages.components.state import workspace
from pages.components.uploads import reading_form, reading_report, table_uploader


def table_for(model: ReadsColumns, slot: str, label: str) -> Table | None:
    """The uploaded table with all answers so far; None while one is awaited.

    Scoring it tells of whatever is still amiss.
    """
    table_uploader(slot, text.literal(label))
    report = st.container()
    reading_form(slot)
    if (matching := matching_of(model, slot)) is None:
        return None
    for questions in matching.rounds:
        if questions[0].doubt is not None and questions[0].answer is None:
            st.warning(text.literal(questions[0].doubt), icon=":material/help:")
        else:
            st.empty()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for question in questions:
                _ask(question, workspace().uploads[slot])
    if matching.fault is not None:
        text.error(matching.fault)
    if matching.table is not None:
        with report:
            reading_report(matching.table)
    return matching.table


def matching_of(model: ReadsColumns, slot: str) -> Matching | None:
    """What the answers so far make of an upload, if there is one that could be read."""
    space = workspace()
    if (upload := space.uploads.get(slot)) is None or upload.table is None:
        return None
    inputs = model, upload.table, upload.answers
    matching = space.cached(f"{slot}_matching", inputs, partial(match, *inputs))
    upload.matched = matching.table
    return matching


def _ask(question: Question, upload: Upload) -> None:
    name = text.literal(quoted(question.column))
    edit: dict[str, Any] = {
        "apply": partial(upload.answer, question.key),
        "name": f"{id(upload)}_{question.key}",
    }
    if question.kind == "unit":
        label = f"Or multiply {name} by"
        controls.edit(st.number_input, label, value=question.answer, format="%g", width=440, **edit)
    elif question.kind == "blank":
        label = f"Score without {name} all the same"
        controls.edit(st.checkbox, label, value=bool(question.answer), **edit)
    else:
        label, options = text.literal(question.text), question.options
        controls.edit(st.selectbox, label, options, value=question.answer, width=440, **edit)
