"""Keeping a download until the browser has fetched it, however long it takes to make.

Streamlit drops a file that was made on a click once any two scripts have run, whoever's they are.
While a progress bar is polled, that is sooner than a browser asks for the file. And its button
gives up after three minutes, so a slow file gets a stand-in, at whose address it is then served.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import PurePosixPath
from threading import Thread, Timer
from urllib.parse import quote

from starlette.responses import StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.scriptrunner import add_script_run_ctx, get_script_run_ctx

SECONDS_TO_WAIT, _SECONDS_TO_FETCH = 120.0, 120.0
#: By the last part of a stand-in's address: the file under way, its name and its type.
_slow: dict[str, tuple[Future[bytes], str, str]] = {}


def kept_until_fetched(content: Callable[[], bytes], file: str, mime: str) -> Callable[[], bytes]:
    """The same maker, whose file stays until the visitor's page is drawn again."""
    context = get_script_run_ctx()

    def make() -> bytes:
        worker = ThreadPoolExecutor(1)
        making = worker.submit(content)
        worker.shutdown(wait=False)
        is_made = bool(wait([making], SECONDS_TO_WAIT).done)
        made = making.result() if is_made else secrets.token_bytes(32)

        def keep() -> None:
            files = runtime.get_instance().media_file_mgr
            name = PurePosixPath(files.add(made, mime, f"download of {file}", file, True)).name
            if not is_made:
                _slow[name] = making, file, mime
                expiry = Timer(_SECONDS_TO_FETCH, _slow.pop, [name])
                expiry.daemon = True
                expiry.start()

        # A file belongs to the visitor whose thread adds it.
        as_visitor = Thread(target=keep)
        add_script_run_ctx(as_visitor, context).start()
        as_visitor.join()
        return made

    return make


class SlowDownloads:
    """ASGI middleware that answers at a stand-in's address at once, and sends the file later."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (slow := _slow.get(PurePosixPath(scope.get("path", "")).name)) is None:
            await self._app(scope, receive, send)
            return
        making, file, mime = slow

        async def body() -> AsyncIterator[bytes]:
            yield await asyncio.shield(asyncio.wrap_future(making))

        headers = {"content-disposition": f"attachment; filename*=utf-8''{quote(file)}"}
        await StreamingResponse(body(), headers=headers, media_type=mime)(scope, receive, send)
