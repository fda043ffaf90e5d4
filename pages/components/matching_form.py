"""Uploading a table for a model, and asking what its columns, units and levels are in the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from capacitas._util.errors import InputError
from capacitas._util.wording import in_rows, quoted
from capacitas.study import matching
from capacitas.study.matching import Answers, ReadsColumns
from capacitas.tables.reader import Table
from capacitas.values.fields import Mismatch
from pages.components import text
from pages.components.state import workspace
from pages.components.uploads import reading_form, reading_report, table_uploader

_MOST_QUESTIONS = 12
_MISSING, _NO_SETS = "(treat as missing)", "(do without it)"


def table_for(model: ReadsColumns, slot: str, label: str) -> Table | None:
    """The uploaded table with all answers so far; None while one is awaited.

    Scoring it tells of whatever is still amiss.
    """
    table, report = table_uploader(slot, text.literal(label)), st.container()
    reading_form(slot)
    if table is None:
        return None
    upload = workspace().uploads[slot]
    key, upload.matched = f"{slot}_{id(table)}_{hash(str(model.table_schema))}", None
    absent, spare = matching.absent_columns(model, table)
    asked = [(f"Which column is {quoted(name)}?", spare) for name in absent]
    answers = Answers({absent[i]: source for i, source in _ask(asked, f"column_{key}").items()})
    read = partial(_matched, model, table)
    while isinstance(
        found := read(answers, f"{slot}_{len(answers.columns)}_{len(answers.factors)}"), Mismatch
    ):
        if (settled := _settle(found, answers, spare, key)) is None:
            return None
        answers = settled
    if isinstance(found, InputError):
        text.error(found)
        return None
    unknown = workspace().cached(
        f"{slot}_unknown", (found, model), partial(matching.unknown_levels, model, found)
    )
    questions = [
        (f"{quoted(u.value)} in {quoted(u.column)} ({in_rows(u.rows)}) counts as", u.known)
        for u in unknown
    ]
    if levels := {unknown[i][:2]: level for i, level in _ask(questions, f"level_{key}").items()}:
        found = read(replace(answers, levels=levels), f"{slot}_levels")
    if isinstance(found, InputError):
        text.error(found)
        return None
    with report:
        reading_report(found)
    upload.matched = found
    return found


def _matched(model: ReadsColumns, table: Table, answers: Answers, name: str) -> Table | InputError:
    def attempt() -> Table | InputError:
        try:
            return matching.matched(model, table, answers)
        except InputError as fault:
            return fault.with_traceback(None)

    return workspace().cached(name, (model, table, answers), attempt)


def _settle(doubt: Mismatch, answers: Answers, spare: Sequence[str], key: str) -> Answers | None:
    """With the answer to this doubt, once it is given. Its control stays, to be changed."""
    name, said = doubt.column, st.empty()
    label, key = text.literal(quoted(name)), f"{doubt.kind}_{key}_{name}"
    if doubt.kind == "unit":
        factor = st.number_input(
            f"Or multiply {label} by",
            value=None,
            format="%g",
            key=key,
            persist_state="session",
            width=440,
        )
        if factor is not None:
            return replace(answers, factors={**answers.factors, name: factor})
    elif doubt.kind == "set":
        if found := _ask([(f"Which column is {quoted(name)}?", spare)], key, _NO_SETS):
            return replace(answers, columns={**answers.columns, name: found[0]})
    elif st.checkbox(f"Score without {label} all the same", key=key, persist_state="session"):
        return replace(answers, columns={**answers.columns, name: answers.columns.get(name)})
    said.warning(text.literal(doubt), icon=":material/help:")
    return None


def _ask(
    questions: Sequence[tuple[str, Sequence[str]]], key: str, neither: str = _MISSING
) -> dict[int, str | None]:
    """By position, the answers that have been given."""
    answers = {}
    if 0 < len(questions) <= _MOST_QUESTIONS:
        row = st.container(horizontal=True, vertical_alignment="bottom")
        for i, (question, options) in enumerate(questions):
            if answer := row.selectbox(
                text.literal(question),
                [*options, neither],
                None,
                key=f"{key}_{question}",
                persist_state="session",
                width=440,
            ):
                answers[i] = None if answer == neither else answer
    return answers
