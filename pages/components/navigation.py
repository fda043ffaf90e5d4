"""The menu, and what stands around every page."""

from pathlib import Path

import streamlit as st

from capacitas.study.workspace import Workspace
from pages.components import controls, keeping, progress, routes
from pages.components.state import arrive

# Each page's title, icon and address. The addresses are public, and must keep working.
PAGES = {
    routes.DATA: ("Data", "table", None),
    routes.JUDGEMENTS: ("Judgements", "forum", "judgements"),
    routes.FIT: ("Fit", "tune", "fit"),
    routes.IMPORTANCE: ("Importance and interaction", "grid_on", "importance"),
    routes.RANKING: ("Ranking", "format_list_numbered", "ranking"),
    routes.TASTES: ("Tastes", "groups", "tastes"),
    routes.SIMULATOR: ("Simulator", "storefront", "simulator"),
    routes.EXPLAIN: ("Explain", "lightbulb", "explain"),
    routes.RELIABILITY: ("Reliability", "verified", "reliability"),
    routes.ADOPT: ("Adopt", "gavel", "adopt"),
    routes.COMPARE: ("Compare methods", "balance", "compare"),
    routes.EXPORT: ("Export", "download", "export"),
    routes.LABEL_OVERVIEW: ("Overview", "bar_chart", "label-overview"),
    routes.LABEL_CLASSES: ("Classes", "groups", "label-classes"),
    routes.LABEL_FIT: ("Fit and compare", "tune", "label-fit"),
    routes.LABEL_PREDICTIONS: ("Predictions", "format_list_numbered", "label-predictions"),
    routes.LABEL_DRIVERS: ("What drives each label", "grid_on", "label-drivers"),
    routes.LABEL_RELIABILITY: ("Reliability", "verified", "label-reliability"),
    routes.LABEL_EXPORT: ("Export", "download", "label-export"),
}
# A table's own CSV button is hidden, since it would let a name become a spreadsheet formula.
_STYLE = """<style>
.stMainBlockContainer { padding-top: 3.5rem; max-width: 84rem; }
@media (max-width: 640px) { .stMainBlockContainer h1 { font-size: 2rem; } }
button[aria-label="Download as CSV"] { display: none; }
[class*="st-key-scrolls_"] { overflow: auto hidden; }
[class*="st-key-cards_"] {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(270px, 1fr));
}
[data-testid="stGraphVizChart"] { overflow-x: auto; justify-content: safe center; }
[data-testid="stGraphVizChart"] > svg { flex: none; max-width: none; }
div:has(> .st-key-notices:empty) { display: none; }
</style>"""


def menu(space: Workspace) -> tuple[list[str], list[str]]:
    """The pages that fit what is loaded: the short path to an export, and those behind it."""
    has_table = space.table is not None
    if space.task == "labels":
        from_file = not has_table and space.labels.fit is not None
        has_features = not has_table or space.labels.described.may_have_features
        question = space.labels.described.question if has_table else None
        path = {
            routes.LABEL_OVERVIEW: not from_file,
            routes.LABEL_CLASSES: not from_file and not (question and question.layout == "sets"),
            routes.LABEL_FIT: not from_file,
            routes.LABEL_DRIVERS: has_features,
            routes.LABEL_PREDICTIONS: True,
            routes.LABEL_EXPORT: True,
        }
        closer = {routes.LABEL_RELIABILITY: has_table}
    else:
        from_file = not has_table and space.options.fit is not None
        has_tastes = bool(space.options.fit and space.options.fit.choosers)
        has_tastes |= has_table and bool(space.options.described.outcome.case == "set")
        path = {
            routes.JUDGEMENTS: not (from_file or space.options.graded or _is_panel(space)),
            routes.FIT: not from_file,
            routes.IMPORTANCE: True,
            routes.TASTES: has_tastes,
            routes.SIMULATOR: has_tastes,
            routes.RANKING: True,
            routes.EXPORT: True,
        }
        closer = {
            routes.EXPLAIN: has_table or from_file,
            routes.RELIABILITY: has_table,
            routes.ADOPT: has_table or from_file,
            routes.COMPARE: has_table and space.options.graded,
            routes.JUDGEMENTS: has_table and space.options.graded,
        }
    return [routes.DATA, *filter(path.get, path)], list(filter(closer.get, closer))


def _is_panel(space: Workspace) -> bool:
    described = space.options.description
    return space.task == "options" and described is not None and described.is_panel


def run() -> None:
    """Draw the menu and the chosen page. Pages that do not fit are hidden, but answer links."""
    with (space := arrive()).lock:
        controls.begin_page()
        _draw(space)


def _draw(space: Workspace) -> None:
    path, closer = menu(space)
    hidden = [file for file in PAGES if file not in path + closer]
    titles = {routes.RANKING: "Standings"} if _is_panel(space) else {}
    sections = {
        "": [_page(file, titles.get(file), shown=file in path) for file in path + hidden],
        "Look closer": [_page(file, shown=True) for file in closer],
    }
    # Our own icon must come first: for a page's Material one, the browser would ask another host.
    st.set_page_config(page_icon=Path(__file__).with_name("icon.svg").read_text(), layout="wide")
    page = st.navigation({name: pages for name, pages in sections.items() if pages}, expanded=True)
    if wanted := st.session_state.pop("next_page", None):  # A callback cannot turn the page itself.
        st.switch_page(wanted)
    st.set_page_config(page_title=f"{page.title} · Capacitas")
    st.html(_STYLE)
    progress.prepare(page)
    keeping.notices()
    keeping.sidebar()
    page.run()


def _page(file: str, title: str | None = None, *, shown: bool) -> st.Page:
    usual_title, icon, address = PAGES[file]
    return st.Page(
        file,
        title=title or usual_title,
        icon=f":material/{icon}:",
        url_path=address,
        default=address is None,
        visibility="visible" if shown else "hidden",
    )
