"""Capacitas. Start it with ``streamlit run app.py``."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

# With these, a checkout runs when only the dependencies are installed.
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(p) for p in (HERE / "core", HERE) if p.is_dir() and str(p) not in sys.path]


def main() -> None:
    from pages.components import navigation

    navigation.run()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    from pages.components import departures

    watcher = asyncio.create_task(departures.watch())
    yield
    watcher.cancel()


# Under st.App, a link to any page goes through main, even as the server's first request.
app = st.App(main, lifespan=lifespan)

if __name__ == "__main__":
    main()
