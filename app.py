"""Capacitas. Start it with ``streamlit run app.py``."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

# With these, a checkout runs when only the dependencies are installed.
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(p) for p in (HERE / "core", HERE) if p.is_dir() and str(p) not in sys.path]


def main() -> None:
    from pages.components import navigation

    navigation.run()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    from pages.components import departures

    departures.spare_memory()
    from pages.components.state import visitors

    watcher = asyncio.create_task(departures.watch(visitors()))
    yield
    watcher.cancel()
    visitors().tend()


def browser_cookie(inner: ASGIApp) -> ASGIApp:
    from capacitas.serving.browsers import BrowserCookie

    return BrowserCookie(inner, st.get_option("server.baseUrlPath"))


def download(request: Request) -> Response:
    from capacitas.serving import downloads
    from pages.components.state import visitors

    return downloads.serve(visitors(), request)


# Under st.App, a link to any page goes through main, even as the server's first request.
app = st.App(
    main,
    lifespan=lifespan,
    routes=[Route("/{base:path}download", download)],
    middleware=[Middleware(browser_cookie)],
)

if __name__ == "__main__":
    main()
