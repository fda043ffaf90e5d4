"""Sections of the results. A page adds only its controls."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import streamlit as st

from capacitas.study.section import Section
from pages.components import text, widgets

# In characters: the cells of a table that can stand beside its figure.
_NARROW, _FEW_COLUMNS = 40, 6
# The browser takes about a tenth of a second to draw each figure.
_PARTS_A_PAGE = 6
_MOST_PARAGRAPHS = 4


def show_all(sections: Sequence[Section], paired: Collection[str] = (), **look: Any) -> None:
    """Small ones, and those that are ``paired``, stand two abreast. ``look`` is as for `show`."""
    free: list[Any] = []
    for section in sections:
        if section.is_small or section.name in paired:
            free = free or list(st.columns([2, 3] if section.name in paired else 2, gap="large"))
        else:
            free = [st.container()]
        with free.pop(0):
            show(section, **look)


def show(
    section: Section,
    of: str | None = None,
    *,
    for_print: bool = False,
    clicks: Mapping[str, Callable[[Any], None]] | None = None,
    is_titled: bool = True,
) -> None:
    """``of`` says whose results these are. ``clicks`` has a callback for some sections' figures."""
    if is_titled:
        st.subheader(text.literal(f"{section.title}: {of}" if of else section.title), anchor=False)
    words(section)
    left = right = st.container()
    is_beside = bool(section.shows_table and section.draw and _is_narrow(section))
    if is_beside:
        is_full = section.printed().shape[1] >= _FEW_COLUMNS - 1
        left, right = st.columns([3, 2] if is_full else 2, gap="medium")
    if section.shows_table:
        with left:
            _table(section, "stretch" if is_beside else "content")
    if section.draw is not None:
        on_click = (clicks or {}).get(section.name)
        with right:
            widgets.figure(
                section.draw(), section.name, section.table, for_print=for_print, on_click=on_click
            )
    if section.code:
        st.code(section.code, "sql", height=420)
    if section.footnote:
        left.caption(text.literal(section.footnote))
    _parts(section, for_print=for_print)


def words(section: Section) -> None:
    """Its sentences and cautions."""
    if len(sentences := section.sentences) > _MOST_PARAGRAPHS:
        st.markdown(text.bullets(sentences))
    else:
        for sentence in sentences:
            text.finding(sentence)
    text.warnings(section.cautions)


def _is_narrow(section: Section) -> bool:
    if (printed := section.printed()).shape[1] > _FEW_COLUMNS:
        return False
    widths = (max(map(len, cells)) for _, cells in printed.items())
    return max(len(str(name)) for name in printed.index) <= 20 and sum(widths) <= _NARROW


def _table(section: Section, width: str) -> None:
    assert section.table is not None
    numbers = st.column_config.TextColumn(alignment="right")
    widgets.paged_table(
        section.printed(),
        section.name,
        visible=20,
        hide_index=section.table.index.name is None,
        column_config=dict.fromkeys(section.table.select_dtypes("number").columns, numbers),
        width=width,
    )


def _parts(section: Section, *, for_print: bool) -> None:
    """Small ones are cards in a grid."""
    parts = section.parts
    if not all(part.is_small for part in parts):
        for part in parts:
            st.markdown(f"**{text.literal(part.title)}**")
            show(part, for_print=for_print, is_titled=False)
    elif parts:
        grid = st.container(key=f"cards_{section.name}")
        for part in parts[widgets.pager(len(parts), _PARTS_A_PAGE, section.name, "figures")]:
            assert part.draw is not None
            with grid.container(border=True, gap="xsmall", height="stretch"):
                base = f"&ensp;:gray[:small[{text.literal(part.base)}]]" if part.base else ""
                st.markdown(f"**{text.literal(part.title)}**{base}")
                widgets.figure(part.draw(), part.name, part.table, for_print=for_print)
                st.caption(text.literal(part.finding))
