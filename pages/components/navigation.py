"""The menu, and what stands around every page."""

from pathlib import Path

import streamlit as st

from pages.components import routes, status
from pages.components.state import workspace

# For each task: file, title, icon and address. The addresses are public, and must keep working.
_PAGES = {
    "options": (
        (routes.JUDGEMENTS, "Judgements", "forum", "judgements"),
        (routes.FIT, "Fit", "tune", "fit"),
        (routes.IMPORTANCE, "Importance and interaction", "grid_on", "importance"),
        (routes.RANKING, "Ranking", "format_list_numbered", "ranking"),
        (routes.EXPLAIN, "Explain", "lightbulb", "explain"),
        (routes.RELIABILITY, "Reliability", "verified", "reliability"),
        (routes.COMPARE, "Compare", "balance", "compare"),
        (routes.EXPORT, "Export", "download", "export"),
    ),
    "labels": (
        (routes.LABEL_OVERVIEW, "Overview", "bar_chart", "label-overview"),
        (routes.LABEL_FIT, "Fit and compare", "tune", "label-fit"),
        (routes.LABEL_PREDICTIONS, "Predictions", "format_list_numbered", "label-predictions"),
        (routes.LABEL_DRIVERS, "What drives each label", "grid_on", "label-drivers"),
        (routes.LABEL_RELIABILITY, "Reliability", "verified", "label-reliability"),
        (routes.LABEL_EXPORT, "Export", "download", "label-export"),
    ),
}
# A table's own CSV button is hidden, since it would let a name become a spreadsheet formula.
_STYLE = """<style>
.stMainBlockContainer { padding-top: 3.5rem; max-width: 84rem; }
button[aria-label="Download as CSV"] { display: none; }
</style>"""


def _suits(task: str, file: str) -> bool:
    space = workspace()
    return task == space.task and (space.graded or file != routes.COMPARE)


def run() -> None:
    """Draw the menu and the chosen page. Pages that do not suit are hidden, but answer links."""
    sections = {"": [st.Page(routes.DATA, title="Data", icon=":material/table:", default=True)]}
    for task, pages in _PAGES.items():
        sections[f"Rank {task}"] = [
            st.Page(
                file,
                title=title,
                icon=f":material/{icon}:",
                url_path=address,
                visibility="visible" if _suits(task, file) else "hidden",
            )
            for file, title, icon, address in pages
        ]
    # Our own icon must come first: for a page's Material one, the browser would ask another host.
    st.set_page_config(page_icon=Path(__file__).with_name("icon.svg").read_text(), layout="wide")
    page = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{page.title} · Capacitas")
    st.html(_STYLE)
    status.sidebar()
    page.run()
