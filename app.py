"""Capacitas. Start it with ``streamlit run app.py``."""

import sys
from pathlib import Path

import streamlit as st

# With these, a checkout runs when only the dependencies are installed.
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(p) for p in (HERE / "core", HERE) if p.is_dir() and str(p) not in sys.path]


def main() -> None:
    from pages.components import navigation

    navigation.run()


# Under st.App, a link to any page goes through main, even as the server's first request.
app = st.App(main)

if __name__ == "__main__":
    main()
