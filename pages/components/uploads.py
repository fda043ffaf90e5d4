"""Uploading a table, and answering what the file leaves open."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.errors import Ambiguity
from capacitas._util.wording import capitalised
from capacitas.study.uploads import Upload
from capacitas.tables.reader import Table
from pages.components import text
from pages.components.state import workspace

OnRead = Callable[[Table], None]


def table_uploader(slot: str, label: str, on_read: OnRead = lambda table: None) -> Table | None:
    """An uploader whose file outlives the page, with any question about it. Returns its table."""
    uploads = workspace().uploads

    def take() -> None:
        # A browser may send the same file again, with a late message from a page it has left.
        file, taken = st.session_state[f"{slot}_file"], st.session_state.get(f"{slot}_taken")
        if file is not None and file.file_id != taken:
            st.session_state[f"{slot}_taken"] = file.file_id
            uploads[slot] = Upload(file.name, file.getvalue())
            _read(uploads[slot], on_read)

    st.file_uploader(label, key=f"{slot}_file", on_change=take)
    if (upload := uploads.get(slot)) is None:
        return None
    if isinstance(question := upload.fault, Ambiguity):
        ask(question, slot, partial(_read, upload, on_read))
    elif upload.fault is not None:
        text.error(upload.fault)
    return upload.table


def ask(question: Ambiguity, key: str, take: Callable[..., None]) -> None:
    """Ask what a file cannot tell; a click calls ``take(option=answer)``."""
    st.warning(f"{text.literal(question.cause)} Which is meant?", icon=":material/help:")
    with st.container(horizontal=True):
        for value, meaning in question.choices.items():
            answer = {question.option: int(value) if question.option == "header_row" else value}
            label = text.literal(capitalised(meaning))
            st.button(label, f"{key}_{value}", on_click=take, kwargs=answer)


def reading_report(slot: str, on_read: OnRead = lambda table: None) -> None:
    """What the reader decided about an uploaded file, and a form to overrule it."""
    if (upload := workspace().uploads.get(slot)) is None:
        return
    table, options = upload.table, upload.options
    text.warnings(table.warnings if table else [])
    if table and table.notes:
        st.caption(text.bullets(table.notes[:12]))
    with st.expander("Read the file differently"):
        if table and table.notes[12:]:
            st.caption(text.bullets(table.notes[12:]))
        with st.form(f"{slot}_form_{id(upload)}_{options}", border=False):
            row = st.container(horizontal=True)
            auto: dict[str, Any] = {"placeholder": "automatic"}
            answers = {
                "header_row": row.number_input(
                    "Header row (0: none)", 0, value=options.header_row, **auto
                ),
                "separator": row.text_input("Separator, or 'tab'", options.separator, **auto)
                or None,
                "decimal": row.text_input("Decimal mark", options.decimal, 1, **auto) or None,
                "encoding": row.text_input("Encoding", options.encoding, **auto) or None,
                "sheet": row.text_input("Sheet", options.sheet, **auto) or None,
            }
            if st.form_submit_button("Read again"):
                _read(upload, on_read, **answers)
                st.rerun()


def _read(upload: Upload, on_read: OnRead, **answers: Any) -> None:
    if table := upload.read(**answers):
        on_read(table)
