"""Uploading a table for a model, and matching its columns and levels to the model's."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from capacitas._util.wording import in_rows, quoted
from capacitas.study import matching
from capacitas.study.scoring import ReadsColumns
from capacitas.tables.reader import Table
from capacitas.values.corrections import Correction
from pages.components import text
from pages.components.state import workspace
from pages.components.uploads import reading_form, reading_report, table_uploader

_MOST_QUESTIONS = 12
_MISSING = "(treat as missing)"


def table_for(
    model: ReadsColumns, slot: str, label: str, corrections: Sequence[Correction] = ()
) -> Table | None:
    """The uploaded table with all answers so far. Scoring it tells of whatever is still amiss."""
    space, table = workspace(), table_uploader(slot, text.literal(label))
    if table is not None:
        table = space.cached(
            f"{slot}_corrected", (table, corrections), partial(table.corrected, *corrections)
        )
        reading_report(table)
    reading_form(slot)
    if table is None:
        return None
    upload, key = space.uploads[slot], f"{slot}_{id(table)}_{id(model)}"
    absent, spare = matching.absent_columns(model, table)
    asked: list[tuple[str, Sequence[str]]] = [
        (f"Which column is {quoted(name)}?", spare) for name in absent
    ]
    columns = {absent[i]: source for i, source in _ask(asked, f"column_{key}").items()}
    named = space.cached(
        f"{slot}_named", (table, columns), lambda: matching.with_columns(table, columns)
    )
    unknown = space.cached(
        f"{slot}_unknown", (named, model), lambda: matching.unknown_levels(model, named)
    )
    asked = [
        (f"{quoted(u.value)} in {quoted(u.column)} ({in_rows(u.rows)}) counts as", u.known)
        for u in unknown
    ]
    levels = {unknown[i][:2]: level for i, level in _ask(asked, f"level_{key}").items()}
    upload.matched = space.cached(
        f"{slot}_matched", (named, levels), lambda: matching.with_levels(named, levels)
    )
    return upload.matched


def _ask(questions: Sequence[tuple[str, Sequence[str]]], key: str) -> dict[int, str | None]:
    """By position, the answers that have been given."""
    answers = {}
    if 0 < len(questions) <= _MOST_QUESTIONS:
        row = st.container(horizontal=True, vertical_alignment="bottom")
        for i, (question, options) in enumerate(questions):
            if answer := row.selectbox(
                text.literal(question),
                [*options, _MISSING],
                None,
                key=f"{key}_{question}",
                persist_state="session",
                width=440,
            ):
                answers[i] = None if answer == _MISSING else answer
    return answers
