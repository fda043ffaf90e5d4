"""Finding this visitor's workspace. Nothing in it is shared between browsers."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import streamlit as st

from capacitas.serving.browsers import COOKIE, browser_of, is_local, new_token
from capacitas.serving.visit import Visit
from capacitas.serving.visitors import Limits, Visitors
from pages.components import departures


@cache
def visitors() -> Visitors:
    """Those of this process."""
    return Visitors(Limits.from_environment())


def arrive() -> Visit:
    """Call this before a page is drawn. Without a cookie, the work belongs to the tab alone."""
    browser = browser_of(st.context.cookies.get(COOKIE))
    tab = st.session_state.setdefault("tab", new_token())
    visit = st.session_state["workspace"] = visitors().visit(
        browser or tab,
        is_local=is_local(st.context.headers, st.context.ip_address),
        has_cookie=browser is not None,
    )
    departures.note(tab, visit)
    return visit


def workspace() -> Visit:
    """This visitor's."""
    return cast(Visit, st.session_state["workspace"])


def action(
    edit: Callable[..., object], *arguments: Any, in_any_study: bool = False
) -> Callable[..., None]:
    """A widget's callback that edits the study, unless another tab has loaded another since."""
    space = workspace()
    edition = space.edition

    def act(*more: Any, **named: Any) -> None:
        with space.lock:
            if in_any_study or space.edition == edition:
                edit(*arguments, *more, **named)
            else:
                space.notice = (
                    "Another tab has closed or replaced that study, so that was not applied."
                )

    return act
