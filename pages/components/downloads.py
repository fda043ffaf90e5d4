"""Keeping a download until the browser has fetched it.

Streamlit drops a file that was made on a click once any two scripts have run, whoever's they are.
While a progress bar is polled, that is sooner than a browser asks for the file.
"""

from collections.abc import Callable
from threading import Thread

from streamlit import runtime
from streamlit.runtime.scriptrunner import add_script_run_ctx, get_script_run_ctx


def kept_until_fetched(content: Callable[[], bytes], file: str, mime: str) -> Callable[[], bytes]:
    """The same maker, whose file stays until the visitor's page is drawn again."""
    context = get_script_run_ctx()

    def make() -> bytes:
        made, add = content(), runtime.get_instance().media_file_mgr.add
        # A file belongs to the visitor whose thread adds it.
        as_visitor = Thread(target=add, args=(made, mime, f"download of {file}", file, True))
        add_script_run_ctx(as_visitor, context).start()
        as_visitor.join()
        return made

    return make
