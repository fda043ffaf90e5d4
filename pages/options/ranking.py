"""Ranking: every option with its score, rank and grade, from the fitted table or another."""

import streamlit as st

from capacitas.base.wording import listed
from capacitas.data.reader import Table
from capacitas.export.findings import ranking_finding
from capacitas.export.tables import class_ranges
from pages.components import status, text, widgets
from pages.components.scored import own_table, scored
from pages.components.uploads import reading_report, table_uploader

st.title("Ranking")
fit = status.need_fit()


def show(table: Table, file: str) -> None:
    with text.stopping_at_faults():
        scores = scored(fit, table)
    text.warnings(scores.warnings)
    text.finding(ranking_finding(scores.results, table.source))
    config = st.column_config
    widgets.paged_table(
        scores.ranked,
        file,
        column_config={
            "score": config.ProgressColumn(min_value=0, max_value=1, format="%.3f", width=170),
            "confidence": config.NumberColumn(
                format="%.2f", help="The predicted grade's probability"
            ),
        },
    )
    if ranges := class_ranges(fit.model):
        st.caption(text.literal(ranges))
    widgets.csv_download("This table (CSV)", file, lambda: scores.ranked)


def score_another_file() -> None:
    needed = listed(fit.model.capacity_.criteria, most=10)
    table = table_uploader(
        "other", text.literal(f"Upload options to score, with the columns {needed}")
    )
    reading_report("other")
    if table is not None:
        show(table, "ranked_new_options.csv")


if (fitted_on := own_table(fit)) is None:
    score_another_file()
else:
    own, another = st.tabs(["The fitted table", "Score another file"])
    with own:
        show(fitted_on, "ranked_options.csv")
    with another:
        score_another_file()
