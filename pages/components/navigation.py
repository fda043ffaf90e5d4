"""The menu, and what stands above every page."""

from pathlib import Path

import streamlit as st

from pages.components import routes, status

# File, title, icon and address. The addresses are public: links to them must keep working.
_OPTION_PAGES = (
    (routes.FIT, "Fit", "tune", "fit"),
    (routes.IMPORTANCE, "Importance and interaction", "grid_on", "importance"),
    (routes.RANKING, "Ranking", "format_list_numbered", "ranking"),
    (routes.RELIABILITY, "Reliability", "verified", "reliability"),
    (routes.EXPORT, "Export", "download", "export"),
)


def run() -> None:
    """Draw the menu and the chosen page."""
    page = st.navigation(
        {
            "": [st.Page(routes.DATA, title="Data", icon=":material/table:", default=True)],
            "Rank options": [
                st.Page(file, title=title, icon=f":material/{icon}:", url_path=address)
                for file, title, icon, address in _OPTION_PAGES
            ],
        },
        expanded=True,
    )
    # An icon of our own: for a Material one, the browser would fetch from another host.
    icon = Path(__file__).with_name("icon.svg").read_text()
    st.set_page_config(f"{page.title} · Capacitas", icon, layout="wide")
    st.html("<style>.stMainBlockContainer { padding-top: 3.5rem; max-width: 84rem; }</style>")
    status.sidebar()
    page.run()
