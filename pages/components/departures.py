"""Noting who is still there, and freeing what a closed tab leaves behind.

Streamlit keeps a closed tab's session for ``server.disconnectedSessionTTL``, in case the connection
comes back. Left to itself it frees the session and its uploads only when a later visitor leaves.
Freeing them takes its runtime, for which pyproject.toml bounds its version.

``st.cache_resource(scope="session", on_release=...)`` does not serve. It is called for any lost
connection, and no script runs when that comes back, so a tab that is open would count as closed.
Nor can it close the session, or free an upload.
"""

import asyncio
import ctypes
import gc
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile

if TYPE_CHECKING:
    from capacitas.serving.visit import Visit
    from capacitas.serving.visitors import Visitors

_SECONDS_APART, _SECONDS_BETWEEN_CLEANINGS = 0.5, 60.0
_M_ARENA_MAX = -8


@dataclass
class _Tab:
    name: str
    visit: "Visit"
    state: SessionState
    seen: float


_tabs: dict[str, _Tab] | None = None


def note(tab: str, visit: "Visit") -> None:
    """The current tab shows this visit."""
    if _tabs is not None and (context := get_script_run_ctx()) is not None:
        state = context.session_state._state  # noqa: SLF001
        _tabs[context.session_id] = _Tab(tab, visit, state, time.monotonic())


def page_asked_for() -> str | None:
    """The page that the browser's message names. Streamlit tells that only to a whole run."""
    context = get_script_run_ctx()
    return None if context is None else context.page_script_hash


def release(file: UploadedFile) -> None:
    """Free an upload whose widget is gone. Streamlit would keep it until the tab is closed."""
    context = get_script_run_ctx()
    if context is not None and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def spare_memory() -> None:
    """Call this before any thread is started or Arrow is imported."""
    # The heap that each thread would get keeps up to 64 MB, which trimming does not return.
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own does likewise.


async def watch(visitors: "Visitors") -> None:
    """Run on the server's event loop, for as long as it serves."""
    global _tabs
    _tabs, cleaning_at = {}, inf
    while True:
        await asyncio.sleep(_SECONDS_APART)
        if _close_departed(_tabs) | await asyncio.to_thread(visitors.tend):
            cleaning_at = time.monotonic() + 3  # Cancelled work takes a moment to end.
        elif time.monotonic() > cleaning_at:
            await asyncio.to_thread(_return_memory)
            cleaning_at = inf
        elif _tabs:
            cleaning_at = min(cleaning_at, time.monotonic() + _SECONDS_BETWEEN_CLEANINGS)


def _close_departed(tabs: dict[str, _Tab]) -> bool:
    # Just short of Streamlit's own limit, after which it can no longer find the session to close.
    patience = st.get_option("server.disconnectedSessionTTL") - 2
    now, any_left = time.monotonic(), False
    for session, tab in list(tabs.items()):
        if runtime.get_instance().is_active_session(session):
            tab.seen = tab.visit.seen = now
        elif now - tab.seen > patience:
            runtime.get_instance().close_session(session)
            tab.visit.downloads.pop(tab.name, None)
            # Streamlit's loop keeps the last session that it served, with its widgets' callbacks.
            SessionState.__init__(tabs.pop(session).state)
            any_left = True
    return any_left


def _return_memory() -> None:
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    _tell_glibc("malloc_trim", 0)


def _tell_glibc(function: str, *arguments: int) -> None:
    with suppress(OSError, AttributeError):  # Other C libraries neither have these nor need them.
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)
