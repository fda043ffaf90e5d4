"""Where the work is kept, the studies to go back to, and forgetting them."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import streamlit as st

from capacitas._util.wording import counted, plain
from capacitas.formats.store import MOST_STUDIES
from capacitas.serving.visit import Visit
from capacitas.study.figures.style import shortened
from pages.components import routes, text
from pages.components.state import action, visitors, workspace


def where(space: Visit) -> tuple[str, str]:
    """In a few words, and in full."""
    limits, folder = visitors().limits, visitors().store.folder
    by_hand = "To keep it longer, download the whole analysis on the Export page."
    if not space.has_cookie:
        return "Kept in this tab only", f"Cookies are blocked, so a reload loses it. {by_hand}"
    if not space.is_on_disk or space.fault:
        hours = "1 hour" if limits.keep_hours == 1 else f"{plain(limits.keep_hours, 3)} hours"
        return "Kept in memory only", (
            f"Your work stays in the server's memory for up to {hours} after you close its last "
            f"tab, but not through a restart. {by_hand}"
        )
    place = f"on this computer, in {folder}" if space.is_local else "on the server"
    return f"Saved {place.partition(',')[0]}", (
        f"Your work is saved as it changes, {place}. Only this browser can open it. A study is "
        f"deleted {plain(limits.keep_days, 3)} days after it was last used, or once you have "
        f"{MOST_STUDIES} newer ones."
    )


def notices() -> None:
    """What went wrong with keeping the work. Call this before the page is drawn."""
    space = workspace()
    if space.is_quickly_saved:  # Any other is saved within a second or two.
        space.save()
    with st.container(key="notices"):
        if space.fault:
            text.warnings([f"Your work is not saved to disk. {space.fault} {where(space)[1]}"])
        if space.notice:
            text.warnings([space.notice])
            space.notice = None


def sidebar() -> None:
    """The table in use, where it is kept, and how to be rid of it."""
    space = workspace()
    if space.title is None:
        return
    (brief, full), title = where(space), text.literal(space.title)
    with st.sidebar.container(gap="xsmall"):
        if space.rows is None:
            st.caption(f"**Model**  \n{title}")
        else:
            st.caption(f"**Data**  \n{title}, {counted(space.rows, 'row')}")
        st.caption(brief, help=text.literal(full))
        with st.container(horizontal=True, gap="xsmall"):
            about = "Go to the start page. The study stays in its list."
            if not space.fault:
                st.button("Close", help=about, on_click=action(_then_start, space.close))
            _forget(space.identity, "this study")


def recent_studies() -> None:
    """This browser's studies, but for the one at hand."""
    space = workspace()
    if not (entries := space.studies()):
        return
    st.markdown("**Your recent studies**")
    offset = timedelta(minutes=st.context.timezone_offset or 0)
    with st.container(gap="xsmall", height=240 if len(entries) > 5 else "content", border=False):
        for entry in entries:
            with st.container(horizontal=True, vertical_alignment="center", gap="small"):
                title = text.literal(shortened(entry.title, 40))
                key, reopen = f"open_{entry.identity}", action(_reopen, entry.identity)
                st.button(title, key, icon=":material/history:", on_click=reopen)
                used = datetime.fromtimestamp(entry.used, UTC) - offset
                rows = "" if entry.rows is None else f"{counted(entry.rows, 'row')} · "
                st.caption(f"{rows}{used:%Y-%m-%d %H:%M}", width="content")
                _forget(entry.identity, f"'{entry.title}'", type="tertiary")
    if len(entries) + (space.title is not None) > 1:
        _forget(None, "all your studies", type="tertiary")


def _forget(identity: str | None, what: str, **look: Any) -> None:
    space, key = workspace(), f"forget_{identity or 'all'}"
    with st.popover("Forget" if identity else "Forget all", key=space.key(key), **look):
        st.markdown(text.literal(f"Delete {what}, with data and models? This cannot be undone."))
        forget = action(_then_start, space.forget, identity)
        st.button("Delete", f"sure_{key}", type="primary", on_click=forget)


def _reopen(identity: str) -> None:
    """The Data page has nothing to show of a model alone."""
    space = workspace()
    space.reopen(identity)
    if space.identity == identity and space.table is None:
        page = routes.RANKING if space.task == "options" else routes.LABEL_PREDICTIONS
        st.session_state["next_page"] = page


def _then_start(leave: Callable[..., None], *arguments: object) -> None:
    leave(*arguments)
    st.session_state["next_page"] = routes.DATA
