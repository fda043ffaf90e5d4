"""Capacitas. Start it with ``streamlit run app.py``."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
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
    from pages.components.state import keeper

    watcher = asyncio.create_task(departures.watch(keeper()))
    yield
    watcher.cancel()
    keeper().tend()


def browser_cookie(inner: ASGIApp) -> ASGIApp:
    from capacitas.serving.browsers import BrowserCookie

    return BrowserCookie(inner, st.get_option("server.baseUrlPath"))


def slow_downloads(inner: ASGIApp) -> ASGIApp:
    from pages.components.downloads import SlowDownloads

    return SlowDownloads(inner)


# Under st.App, a link to any page goes through main, even as the server's first request.
app = st.App(
    main, lifespan=lifespan, middleware=[Middleware(browser_cookie), Middleware(slow_downloads)]
)

if __name__ == "__main__":
    main()
