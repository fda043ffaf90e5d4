"""Letting go of what a visitor leaves behind.

Streamlit keeps a closed tab's session for ``server.disconnectedSessionTTL``, in case the connection
comes back. Left to itself it frees the session only when a later visitor leaves, and never ends
its work.
"""

import asyncio
import ctypes
import gc
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

_SECONDS_APART, _SECONDS_BETWEEN_CLEANINGS = 1.0, 60.0
_M_ARENA_MAX = -8


@dataclass
class _Visitor:
    leave: Callable[[], None]
    state: SessionState
    seen: float


_visitors: dict[str, _Visitor] | None = None


def on_departure(leave: Callable[[], None]) -> None:
    """Have this called when the current visitor can no longer come back."""
    if _visitors is not None and (context := get_script_run_ctx()) is not None:
        state = context.session_state._state  # noqa: SLF001
        _visitors[context.session_id] = _Visitor(leave, state, time.monotonic())


async def watch() -> None:
    """Run on the server's event loop, for as long as it serves."""
    global _visitors
    _visitors, cleaning_at = {}, inf
    # The heap that each thread would get keeps up to 64 MB, which trimming does not return.
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own does likewise.
    while True:
        await asyncio.sleep(_SECONDS_APART)
        if _close_departed(_visitors):
            cleaning_at = time.monotonic() + 3  # Cancelled work takes a moment to end.
        elif time.monotonic() > cleaning_at:
            await asyncio.to_thread(_return_memory)
            cleaning_at = inf
        elif _visitors:
            cleaning_at = min(cleaning_at, time.monotonic() + _SECONDS_BETWEEN_CLEANINGS)


def _close_departed(visitors: dict[str, _Visitor]) -> bool:
    # Just short of Streamlit's own limit, after which it can no longer find the session to close.
    patience = st.get_option("server.disconnectedSessionTTL") - 2 * _SECONDS_APART
    now, any_left = time.monotonic(), False
    for session, visitor in list(visitors.items()):
        if runtime.get_instance().is_active_session(session):
            visitor.seen = now
        elif now - visitor.seen > patience:
            runtime.get_instance().close_session(session)
            visitors.pop(session).leave()
            # Streamlit's loop keeps the last session that it served, with its widgets' callbacks.
            SessionState.__init__(visitor.state)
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
