"""One section of the results: its finding, figure, table and base."""

import streamlit as st

from capacitas.study.section import Section
from pages.components import text, widgets

# In characters: the cells of a table that can stand beside its figure.
_NARROW = 40


def show(section: Section, of: str | None = None) -> None:
    """``of`` is the segment whose answers these are."""
    st.subheader(text.literal(section.title + (f": {of}" if of else "")), anchor=False)
    text.finding(section.finding)
    table, longest = section.table, max(len(str(name)) for name in section.table.index)
    printed = section.printed() if section.is_shown else table
    widths = (max(map(len, map(str, cells))) for _, cells in printed.items())
    if section.is_shown and longest <= 20 and sum(widths) <= _NARROW:
        left, right = st.columns(2, gap="large")
    else:
        width = None if section.is_shown else min(1100, 400 + 80 * table.shape[1])
        left, right = st.container(), st.container(width=width or "stretch")
    if section.is_shown:
        numbers = st.column_config.TextColumn(alignment="right")
        left.dataframe(
            printed,
            height=widgets.table_height(len(table), 20),
            column_config=dict.fromkeys(table.select_dtypes("number").columns, numbers),
        )
    with right:
        widgets.figure(section.draw(), section.name, table)
    (left if section.is_shown else right).caption(text.literal(f"{section.base} {section.note}"))
