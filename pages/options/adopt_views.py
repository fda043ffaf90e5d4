"""The controls of the Adopt page that Explain and Export have too."""

from typing import Any

import streamlit as st

from capacitas.choquet.fitted.sql import DIALECTS, needed_columns, usual_columns
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.results import OptionResults
from capacitas.study.options.scored import Scored
from capacitas.study.options.sections.query import USUAL_TABLE
from pages.components import section_view, text
from pages.components.state import workspace


def _kept(name: str) -> dict[str, Any]:
    return {"key": workspace().key(name), "persist_state": "session"}


def opened_themes(
    results: OptionResults, name: str, at_first: list[str], label: str = "Open a theme"
) -> list[str]:
    """Those that show their criteria."""
    if not (themes := list(results.model.themes)):
        return []
    look = {"format_func": text.literal, **_kept(f"opened_{name}_{hash(tuple(themes))}")}
    return st.pills(label, themes, selection_mode="multi", default=at_first, **look)


def show_firmness(results: OptionResults, scored: Scored | None = None) -> None:
    """By theme, if there are any, or by criterion."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        places = st.number_input("Places that count as the top", 1, width=200, **_kept("places"))
        name, wording = "firmness", {"theme_firmness": "Theme", "firmness": "Criterion"}
        if results.model.themes:
            name = st.radio("By", list(wording), format_func=wording.__getitem__, horizontal=True)
    sections = results.chosen([name], scored=scored, places=int(places))
    section_view.show_all(sections, is_titled=False)
    if not sections:
        text.info("It takes one list of options, and at least two criteria. Score one in Explain.")


def sql_choices(fit: OptionFit) -> dict[str, Any]:
    """The database, its table, and the columns that the query keeps."""
    model, schema = fit.model, fit.model.table_schema
    columns = [*usual_columns(model), *needed_columns(model), *(schema.others if schema else ())]
    with st.container(horizontal=True):
        dialect = st.selectbox("Database", DIALECTS, width=170, **_kept("dialect"))
        table = st.text_input("Table to score", placeholder=USUAL_TABLE, width=220, **_kept("sql"))
        keep = st.multiselect(
            "Columns to keep",
            list(dict.fromkeys(columns)),
            placeholder=model.name_column or "the criteria",
            width=340,
            **_kept("kept_columns"),
        )
    return {"table": table.strip() or USUAL_TABLE, "dialect": dialect, "keep": keep or None}
