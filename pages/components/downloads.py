"""Keeping a download until the browser has fetched it.

Streamlit drops a file that was made on a click once any two scripts have run, whoever's they are.
While a progress bar is polled, that is sooner than a browser asks for the file.
"""

import time
from collections.abc import Callable

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_SECONDS_HELD = 30
# Streamlit's name for the owner of files that are added outside a script's run.
_OWNER = "dontcare"
_last_made: float | None = None


def held(content: Callable[[], bytes], file: str, mime: str) -> Callable[[], bytes]:
    """The same maker, whose file stays until `release`, or until the visitor makes it again."""
    context = get_script_run_ctx()
    place = f"{context and context.session_id}/{file}"

    def make() -> bytes:
        global _last_made
        made, _last_made = content(), time.monotonic()
        runtime.get_instance().media_file_mgr.add(made, mime, place, file, True)
        return made

    return make


def release() -> None:
    """Let go of all files, once none has been made for a while."""
    global _last_made
    if _last_made is not None and time.monotonic() - _last_made > _SECONDS_HELD:
        _last_made, files = None, runtime.get_instance().media_file_mgr
        files.clear_session_refs(_OWNER)
        for _ in range(2):
            files.remove_orphaned_files()
