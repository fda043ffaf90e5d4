"""Ranking: every option with its score, rank and grade, from the fitted table or another."""

from functools import partial

import streamlit as st

from capacitas._util.wording import listed
from capacitas.study.matching import needed_columns
from capacitas.tables.reader import Table
from pages.components import check_view, routes, section_view, status, text, widgets
from pages.components.matching_form import table_for
from pages.components.state import workspace
from pages.options import standings_view
from pages.options.results import offer_refits, results_of

_LATER = "Score another file"
study = workspace().options
st.title("Standings" if study.description and study.description.is_panel else "Ranking")
fit = status.need_fit(study)
with st.container():
    text.warnings(results_of(fit).may_be_noise)
    if fit.standings is None:
        offer_refits(fit, "each option's rank range and chance of being in the top few")
    if fit.model.is_given and fit.description is None and fit.model.training.scaling == "none":
        st.markdown(
            "A capacity alone scores utilities from 0 to 1. For a table in its own units, upload "
            "it on the Data page, as options without a grade, and check the directions there."
        )
        status.link(routes.DATA, "Go to Data")


def show(later: Table | None, file: str) -> None:
    results, top = results_of(fit, later), None
    with text.stopping_at_faults():
        standings = results.standings and results.standings.panel
        text.warnings(results.scored.warnings)
    if standings:
        standings_view.show(study, results, file)
        return
    if fit.refits is not None:
        label = "How many places count as the top"
        top = st.number_input(label, 1, value=results.measure.top, key=f"top_{file}", width=220)
    ranking, *others = results.at("ranking", top=top, on_page=True)
    section_view.words(ranking)
    table, config = ranking.table, st.column_config
    assert table is not None
    widgets.paged_table(
        table.round({f"chance of top {top}": 2}),  # The table would cut the digits off.
        file,
        column_config={
            f"chance of top {top}": config.NumberColumn(format="percent", step=0.01),
            "score": config.ProgressColumn(min_value=0, max_value=1, format="%.3f", width=130),
            "chance": config.NumberColumn(format="%.3f", help="Of being chosen"),
            "confidence": config.NumberColumn(
                format="%.3f", help="The predicted grade's probability"
            ),
        },
    )
    if ranking.footnote:
        st.caption(text.literal(ranking.footnote))
    about = "It adds each option's three largest reasons, and any grades' probabilities."
    with_details = partial(results.scored.with_details, table)
    widgets.csv_download("This table (CSV)", file, with_details, help=about)
    section_view.show_all(others)


def score_another_file() -> None:
    needed = listed([*fit.model.outcome.keys, *needed_columns(fit.model)], most=10)
    table = table_for(fit.model, "other", f"Upload options to score, with the columns {needed}")
    if table is not None:
        views = {
            "Scores": partial(show, table, "ranked_new_options.csv"),
            check_view.TITLE: partial(check_view.show, study, fit.model, table),
        }
        widgets.tabs(views, "later_view")


if fit.description is None:
    score_another_file()
else:
    fitted, another = st.tabs(
        ["The fitted table", _LATER], default=_LATER if "other" in workspace().uploads else None
    )
    with fitted:
        show(None, "ranked_options.csv")
    with another:
        score_another_file()
