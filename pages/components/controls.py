"""Widgets that edit the study, so that what is on the screen is what the study holds.

Only plain widgets will do. The browser sends a data editor's edit late, and a click overtakes it.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from capacitas._util.errors import InputError
from pages.components import text
from pages.components.state import action, workspace


@dataclass
class _Control:
    """``value`` is what the study took, and ``entry`` what the widget holds."""

    value: Any
    entry: Any
    version: int = 0
    refusal: str | None = None


def edit(
    widget: Callable[..., Any],
    label: str,
    *options: Any,
    value: Any,
    apply: Callable[[Any], None],
    name: str | None = None,
    faults: Any = None,
    **look: Any,
) -> None:
    """Draw a widget that shows ``value``, and calls ``apply`` with any other.

    Choices may come as a mapping to their wording. An entry that ``apply`` refuses stays, with its
    fault below it or in the container ``faults``.
    """
    if options and isinstance(options[0], Mapping):
        look["format_func"], options = options[0].get, (list(options[0]),)
    space, controls = workspace(), st.session_state.setdefault("controls", {})
    name = space.key(name or label)
    control = controls.setdefault(name, _Control(value, value))
    if control.value != value:  # Changed from elsewhere, so it takes a new widget.
        control = controls[name] = _Control(value, value, control.version + 1)
    # The browser sends a choice by its wording, so other wording takes a new widget too.
    is_choice = widget in (st.selectbox, st.radio)
    wording = tuple(map(look.get("format_func", str), options[0])) if is_choice else ()
    # After a lost connection, the browser sends what its old widgets held, which may be stale.
    salt = st.session_state.setdefault("salt", secrets.token_hex(4))
    key = f"{name}_{control.version}_{hash(wording)}_{salt}"

    def take() -> None:
        # Reading one key would end this callback if a newer message has come, and lose the edit.
        entry = st.session_state.to_dict()[key]
        if entry == control.entry:  # A late message from a page that was left repeats its widgets.
            return
        control.entry = entry
        try:
            apply(control.entry)
            control.value, control.refusal = control.entry, None
            space.forget_outcome()
        except InputError as fault:
            control.refusal = str(fault)

    # A widget that was hidden comes back with its default, so the entry must be the default.
    if is_choice:
        look["index"] = options[0].index(control.entry) if control.entry in options[0] else None
    else:
        look["default" if widget in (st.pills, st.multiselect) else "value"] = control.entry
    widget(label, *options, key=key, on_change=action(take), **look)
    st.session_state["drawn"].append(control)
    if control.refusal:
        with faults or st.container():
            text.error(control.refusal)


def new_file(key: str) -> UploadedFile | None:
    """In an uploader's callback, its file; but only once, since a late message repeats it."""
    state = st.session_state.to_dict()
    file: UploadedFile | None = state[key]
    if file is None or file.file_id == state.get(f"{key}_taken"):
        return None
    st.session_state[f"{key}_taken"] = file.file_id
    return file


def button(
    label: str, act: Callable[[], object] = lambda: None, page: str | None = None, **look: Any
) -> None:
    """It acts and may go to a ``page``, once no entry drawn before it stands refused.

    A reload ends a page's script, so the click is left with the visit for `begin_page`.
    """
    space, drawn = workspace(), list(st.session_state["drawn"])

    def request() -> None:
        if any(control.refusal for control in drawn):
            advice = "First correct or clear the entry that is marked in red."
            st.toast(advice, icon=":material/error:")
            return
        act()
        st.session_state["next_page"] = page

    st.button(label, on_click=action(setattr, space, "request", request), **look)


def quiet_button(
    label: str, icon: str | None, act: Callable[..., object], *arguments: Any, **look: Any
) -> None:
    """One with no frame, which edits the study. Its label may hold a user's words."""
    icon = icon and f":material/{icon}:"
    on_click = action(act, *arguments)
    st.button(text.literal(label), icon=icon, type="tertiary", on_click=on_click, **look)


def begin_page() -> None:
    """Do what a `button` asked for, now that the edits that came with its click are made."""
    st.session_state["drawn"] = []
    space = workspace()
    request, space.request = space.request, None
    try:
        if request is not None:
            request()
    except InputError as fault:
        space.notice = str(fault)
