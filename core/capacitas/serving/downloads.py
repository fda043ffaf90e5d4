"""Downloads: each is made when a browser asks for it, and only for the browser it was offered to.

They have a route of their own. Streamlit's download button serves a file to whoever has its
address, drops it while a progress bar is polled, and gives up on it after three minutes.
"""

from collections.abc import Callable, Iterator
from pathlib import PurePath
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from capacitas.serving.browsers import COOKIE, browser_of
from capacitas.serving.visit import Visit
from capacitas.serving.visitors import Visitors

# Not the system's: Windows gives a CSV the type of whichever program opens it.
_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".txt": "text/plain",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xml": "application/xml",
}


def offer(visit: Visit, tab: str, file: str, make: Callable[[], bytes]) -> str:
    """The file's address, relative to a page's. It holds until the tab or the study is closed."""
    visit.downloads.setdefault(tab, {})[file] = make
    return f"download?{urlencode({'tab': tab, 'file': file})}"


def serve(visitors: Visitors, request: Request) -> Response:
    """Answer at once, so that no browser gives up, and send the file when it is made."""
    tab, file = request.query_params.get("tab", ""), request.query_params.get("file", "")
    # Where cookies are blocked, the visit is the tab's alone, and goes by its random name.
    visit = visitors.find(tab) or visitors.find(browser_of(request.cookies.get(COOKIE)) or "")
    if visit is None or file not in (offered := visit.downloads.get(tab, {})):
        return PlainTextResponse("That download is not on offer. Reload the app's page.", 404)

    def body() -> Iterator[bytes]:
        yield b""  # Compression holds the headers back until there is a body.
        with visit.lock:  # A page that is being drawn may renew the offer.
            make = offered[file]
        yield make()

    headers = {
        "content-disposition": f"attachment; filename*=utf-8''{quote(file, safe='')}",
        "cache-control": "private, no-store",
        "x-content-type-options": "nosniff",
    }
    kind = _TYPES.get(PurePath(file).suffix, "application/octet-stream")
    return StreamingResponse(body(), headers=headers, media_type=kind)
