"""Uploading a table, and answering what the file leaves open."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.errors import Ambiguity, Finding, InputError
from capacitas._util.wording import capitalised, counted
from capacitas.formats.saved import is_saved, open_saved
from capacitas.serving.visit import Visit
from capacitas.study.options.study import OptionStudy
from capacitas.study.uploads import DATA, WAITING, Upload
from capacitas.tables.layouts.stacking import LAYOUT
from capacitas.tables.reader import Table
from capacitas.tables.workbook import ALL_SHEETS
from capacitas.values.corrections import Correction
from pages.components import controls, departures, routes, text
from pages.components.state import action, visitors, workspace

_MOST_NOTES = 5
_STACKS = {None: "automatic", "judges": "judges' sheets", "choices": "choices", "no": "as it is"}


def table_uploader(slot: str, label: str) -> Table | None:
    """An uploader whose file outlives the page, with any question about it. Returns its table.

    That for `DATA` takes a saved file too, and keeps its table when its file is removed.
    """
    space = workspace()
    key = space.key(f"{slot}_file")

    def take() -> None:
        state = st.session_state.to_dict()
        if state[key] is None:
            upload = space.uploads.get(slot)
            if state.get(f"{key}_taken") and upload and not (slot == DATA and upload.table):
                del space.uploads[slot]
        elif (file := controls.new_file(key)) is not None:
            _take(space, slot, Upload(file.name, file.getvalue(), is_later=slot != DATA))
            if space.key(f"{slot}_file") != key:
                departures.release(file)

    # A new table replaces no study, so any tab may bring one.
    on_change = action(take, in_any_study=slot == DATA)
    file = st.container(key=f"{slot}_file").file_uploader(label, key=key, on_change=on_change)
    if (upload := space.uploads.get(slot)) is None:
        return None
    if file is None and slot != DATA:  # After a reload or a visit to another page.
        remove = partial(space.uploads.pop, slot, None)
        controls.quiet_button(f"Remove {upload.name}", "close", remove, key=f"remove_{slot}")
    if isinstance(question := upload.fault, Ambiguity):
        ask(question, slot, partial(_read_again, upload))
    elif upload.fault is not None:
        text.error(upload.fault)
    return upload.table


def _take(space: Visit, slot: str, upload: Upload) -> None:
    try:
        visitors().make_room(len(upload.content), space)
        if slot == DATA and is_saved(upload.content):
            open_file(upload.content, upload.name)
            return
    except InputError as fault:
        upload.fault, upload.content = fault.with_traceback(None), b""
    if slot == DATA:
        earlier = [space.table, space.previous.table if space.previous else None]
    else:
        earlier = [space.uploads[slot].table] if slot in space.uploads else []
    space.uploads[slot] = upload
    if upload.fault is None and upload.read_like(filter(None, earlier)) and slot == DATA:
        _offer(space, upload)


def _offer(space: Visit, upload: Upload) -> None:
    """A table that seems meant for scoring waits for the user's word."""
    assert upload.table is not None
    if space.is_for_scoring(upload.table):
        space.uploads[WAITING] = space.uploads.pop(DATA)
    else:
        space.use_upload(upload)


def open_file(content: bytes, name: str) -> None:
    """Go on with a saved file, on the page that shows it best."""
    workspace().open(saved := open_saved(content, name))
    if saved.fit is None:
        return
    page = routes.LABEL_PREDICTIONS
    if isinstance(saved, OptionStudy):
        page = routes.IMPORTANCE if saved.description or saved.model.is_given else routes.RANKING
    st.session_state["next_page"] = page


def ask(question: Ambiguity, key: str, take: Callable[..., None]) -> None:
    """Ask what a file cannot tell; a click calls ``take(option=answer)``."""
    st.warning(f"{text.literal(question.cause)} Which is meant?", icon=":material/help:")
    with st.container(horizontal=True):
        for value, meaning in question.choices.items():
            answer = {question.option: int(value) if question.option == "header_row" else value}
            label = text.literal(capitalised(meaning))
            st.button(label, f"{key}_{value}", on_click=action(take), kwargs=answer)


def reading_report(table: Table, take_back: Callable[[Correction], None] | None = None) -> None:
    """What the reader decided about a file, and what the user has corrected since."""
    text.warnings(table.warnings)
    for i, correction in enumerate(table.corrections):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(text.literal(correction), width="content")
            if take_back is not None:
                key = f"take_back_{i}_{hash(correction)}"
                controls.quiet_button("Take back", None, take_back, correction, key=key)
    notes = [note for note in table.notes if Finding.of(note).code != LAYOUT]
    _layout_report(table, [note for note in table.notes if note not in notes])
    if notes:
        st.caption(text.bullets(notes[:_MOST_NOTES]))
    if more := notes[_MOST_NOTES:]:
        st.expander(f"{counted(len(more), 'more note')} on the file").caption(text.bullets(more))


def _layout_report(table: Table, notes: list[str]) -> None:
    """How the rows shown came from the file's, with the way there and back while it is at hand."""
    uploads = (one for one in workspace().uploads.values() if one.content)
    upload = next((one for one in uploads if one.name == table.source), None)
    if not notes and table.options.stack != "no":
        return
    with st.container(border=True):
        words, offer = st.columns([8.1, 3.2], vertical_alignment="center")
    words.markdown(text.bullets(notes or ["The file is read as it is, as you said."]))
    if upload is not None:
        sheet = None if upload.options.sheet == ALL_SHEETS else upload.options.sheet
        offer.button(
            "Keep the file's layout" if notes else "Look for a layout",
            f"layout_{id(upload)}_{bool(notes)}",
            on_click=action(
                partial(_read_again, upload, stack="no" if notes else None, sheet=sheet)
            ),
            icon=":material/swap_horiz:",
            width="stretch",
        )


def reading_form(slot: str) -> None:
    """A form to overrule the reader, while the file is at hand."""
    if (upload := workspace().uploads.get(slot)) is None or not upload.content:
        return
    options = upload.options
    stack = list(_STACKS).index(options.stack)
    form = f"{slot}_form_{id(upload)}_{options}"
    with st.expander("Read the file differently"), st.form(form, border=False):
        row, below = st.container(horizontal=True), st.container(horizontal=True)
        auto: dict[str, Any] = {"placeholder": "automatic"}
        header = row.number_input("Header row (0: none)", 0, value=options.header_row, **auto)
        answers = {
            "header_row": header,
            "separator": row.text_input("Separator, or 'tab'", options.separator, **auto) or None,
            "decimal": row.text_input("Decimal mark", options.decimal, 1, **auto) or None,
            "encoding": row.text_input("Encoding", options.encoding, **auto) or None,
            "sheet": below.text_input("Sheet, or 'all'", options.sheet, **auto) or None,
            "stack": below.selectbox("Layout", _STACKS, stack, _STACKS.__getitem__),
            "option_order": below.text_input(
                "What choices 1, 2, … stand for", options.option_order, **auto
            )
            or None,
        }
        if st.form_submit_button("Read again"):
            _read_again(upload, **answers)
            st.rerun()


def _read_again(upload: Upload, **answers: Any) -> None:
    space = workspace()
    if upload.read(**answers) is None or upload.is_later:
        return
    if upload.is_in_use:
        space.use_upload(upload)
    else:
        _offer(space, upload)
