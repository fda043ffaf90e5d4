"""Figures, tables and downloads, shown the same way on every page."""

from collections.abc import Callable, Mapping
from string import Template
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from capacitas.formats.csv_file import csv_bytes
from capacitas.serving.downloads import offer
from capacitas.study.figures.style import for_dark_page
from pages.components.state import workspace

_PAGE_ROWS = 2_000
_ZOOMING = ["zoom2d", "pan2d", "select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]
# A phone shows no scroll bar, so a figure that does not fit says so.
_SCROLLING = Template("""<style>
.st-key-$key { min-width: ${least}px; }
div:has(> .st-key-scrolls_$name) { container: scrolls / inline-size; }
@container scrolls (${least}px > width) {
  .st-key-scrolls_$name::before {
    content: "Scroll sideways for the rest →"; position: sticky; left: 0; font-size: 0.875rem;
  }
}
</style>""")


def figure(
    drawing: go.Figure,
    name: str,
    data: pd.DataFrame | None = None,
    *,
    for_print: bool = False,
    on_click: Callable[[Any], None] | None = None,
) -> None:
    """A figure that downloads as SVG from its toolbar, with a button for any ``data``.

    ``on_click`` is called with the custom data of a point that is clicked.
    """

    # A new key after each click forgets the selection, so the same point can be clicked again.
    clicks = st.session_state.get(f"clicks_on_{name}", 0)
    key = f"figure_{name}_{clicks}"

    def clicked() -> None:
        st.session_state[f"clicks_on_{name}"] = clicks + 1
        for point in st.session_state[key]["selection"]["points"][:1]:
            if on_click is not None and "customdata" in point:
                on_click(point["customdata"])

    frame = st.container(key=f"scrolls_{name}")
    if least := (drawing.layout.meta or {}).get("least_width"):
        st.html(_SCROLLING.substitute(key=key, name=name, least=least))
    frame.plotly_chart(
        for_dark_page(drawing) if st.context.theme.type == "dark" and not for_print else drawing,
        key=key,
        on_select="ignore" if on_click is None else clicked,
        selection_mode="points",
        theme=None if for_print else "streamlit",
        config={
            "displaylogo": False,
            "showSendToCloud": False,
            "modeBarButtonsToRemove": [*_ZOOMING, "resetScale2d"],
            "toImageButtonOptions": {"format": "svg", "filename": name},
        },
    )
    if data is not None:
        csv_download("Figure's data", f"{name}.csv", lambda: data.reset_index(), type="tertiary")


def csv_download(label: str, file: str, table: Callable[[], pd.DataFrame], **look: Any) -> None:
    """A button for a table that is only written out when it is clicked."""
    download(label, file, lambda: csv_bytes(table()), **look)


def download(
    label: str, file: str, content: Callable[[], bytes], *, disabled: bool = False, **look: Any
) -> None:
    """A download that leaves the page as it is."""
    address = "" if disabled else offer(workspace(), st.session_state["tab"], file, content)
    st.link_button(label, address, icon=":material/download:", disabled=disabled, **look)


def paged_table(
    table: pd.DataFrame, name: str, *, page_rows: int = _PAGE_ROWS, visible: int = 14, **look: Any
) -> None:
    """A table of any length; a long one is sent to the browser a page at a time."""
    frame = st.container()
    rows = table.iloc[pager(len(table), page_rows, name, "rows")]
    height = table_height(len(rows), visible)
    frame.dataframe(rows, height=height, placeholder="", **{"hide_index": True, **look})


def tabs(views: Mapping[str, Callable[[], object]], key: str) -> None:
    """Titled views, of which only the open one is worked out."""
    shown = st.tabs(list(views), key=key, on_change="rerun")
    for tab, view in zip(shown, views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def pager(count: int, size: int, name: str, things: str) -> slice:
    """Which of so many things to show. Only more than ``size`` get buttons for the pages."""
    pages, page = -(-count // size), 1
    if pages > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            width = 44 * (min(pages, 5) + 2)  # Left to itself, it shows only the current page.
            key = f"page_{name}_{pages}"
            page = st.pagination(pages, max_visible_pages=5, width=width, key=key)
            first, last = (page - 1) * size + 1, min(page * size, count)
            st.caption(f"{first:,} to {last:,} of {count:,} {things}", width="content")
    return slice((page - 1) * size, page * size)


def table_height(rows: int, most: int) -> int:
    """The pixels in which a table shows all its rows, or the ``most``."""
    return 35 * min(rows, most) + 38


def pick_one(label: str, count: int, describe: Callable[[int], str], key: str, at: int = 0) -> int:
    """A position from 0: chosen from a list, or typed if that would be too long."""
    at = min(at, count - 1)
    # Each new list starts afresh, even if its key has been used before.
    last, turn = st.session_state.get(f"picking_{label}", (key, 0))
    turn += key != last
    st.session_state[f"picking_{label}"], key = (key, turn), workspace().key(f"{key}_{turn}")
    look: dict[str, Any] = {"key": key, "persist_state": "session"}
    if count > _PAGE_ROWS:
        label = f"{label}, by place from 1 to {count:,}"
        return int(st.number_input(label, 1, count, at + 1, **look)) - 1
    return int(st.selectbox(label, range(count), at, format_func=describe, **look))


def preload_figures() -> None:
    """Have the browser load Plotly, which takes seconds, while the user is still choosing data."""
    st.html("<style>div:has(> .st-key-preload) { display: none; }</style>")
    st.container(key="preload").plotly_chart(go.Figure(go.Heatmap(z=[[0]])))
