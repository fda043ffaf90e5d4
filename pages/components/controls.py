"""Widgets that edit the study, so that what is on the screen is what the study holds.

Only plain widgets will do. The browser sends a data editor's edit late, and a click overtakes it.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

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

    An entry that ``apply`` refuses stays, with its fault below it or in the container ``faults``.
    """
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
        control.entry = st.session_state.to_dict()[key]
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
        look["default" if widget == st.pills else "value"] = control.entry
    widget(label, *options, key=key, on_change=action(take), **look)
    if control.refusal:
        st.session_state["refused"] = True
        with faults or st.container():
            text.error(control.refusal)


def begin_page() -> None:
    """Call this before a page is drawn."""
    st.session_state["refused"] = False


def clicked(label: str, **look: Any) -> bool:
    """A button that acts on the study, once no entry drawn before it stands refused."""
    is_clicked = st.button(label, **look)
    if is_clicked and st.session_state["refused"]:
        st.toast("First correct or clear the entry that is marked in red.", icon=":material/error:")
    return is_clicked and not st.session_state["refused"]
