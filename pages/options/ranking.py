"""Ranking: every option with its score, rank and grade, from the fitted table or another."""

from functools import partial

import streamlit as st

from capacitas._util.wording import listed
from capacitas.study.matching import needed_columns
from capacitas.study.options.decisions import counts_text, rule_text
from capacitas.study.options.findings import chance_caveat
from capacitas.study.options.tables import class_ranges, ranked_table
from capacitas.study.options.uncertainty import ABOUT_RANGES, with_rank_ranges
from capacitas.tables.reader import Table
from pages.components import check_view, routes, status, text, widgets
from pages.components.matching_form import table_for
from pages.components.state import workspace
from pages.options import uncertainty
from pages.options.scores import own_table, scored

_LATER = "Score another file"
study = workspace().options
st.title("Ranking")
fit = status.need_fit(study)
with st.container():
    if caveat := chance_caveat(fit.model, fit.evaluation):
        text.warnings([caveat])
    uncertainty.offer(fit, "each option's rank range and chance of being in the top few")
    if fit.model.is_given and fit.description is None and fit.model.training.scaling == "none":
        st.markdown(
            "A capacity alone scores utilities from 0 to 1. For a table in its own units, upload "
            "it on the Data page, as options without a grade, and check the directions there."
        )
        st.page_link(routes.DATA, label="Go to Data", icon=":material/arrow_forward:")


def show(table: Table, file: str) -> None:
    with text.stopping_at_faults():
        scores = scored(fit, table)
    text.warnings(scores.warnings)
    text.finding(scores.finding(table.source))
    config, space, top = st.column_config, workspace(), 0
    ranked = without_ranges = space.cached(
        file, (scores,), lambda: ranked_table(fit.model, scores.results, table.as_shown())
    )
    if (refits := fit.refits) is not None:
        st.caption(ABOUT_RANGES)
        top = st.number_input(
            "How many places count as the top",
            1,
            value=5 if scores.sets is None else 1,
            key=f"top_{file}",
            width=220,
        )
        ranked = space.cached(
            f"ranges_{file}",
            (refits, scores, top),
            lambda: with_rank_ranges(without_ranges, scores.rank_ranges(refits, top), top),
        )
    groups, ungrouped = dict(study.groups), ranked
    ranked = space.cached(
        f"groups_{file}",
        (scores, refits, top, groups),
        lambda: scores.with_sub_scores(ungrouped, groups),
    )
    if fit.model.decision is not None:
        counts = counts_text(scores.results["decision"], table.source)
        st.markdown(text.literal(f"{rule_text(fit.model.decision)} {counts}"))
    widgets.paged_table(
        ranked.round({f"chance of top {top}": 2}),  # The table would cut the digits off.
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
    if ranges := class_ranges(fit.model):
        st.caption(text.literal(ranges))
    about = "It adds each option's three largest reasons, and any grades' probabilities."
    widgets.csv_download("This table (CSV)", file, lambda: scores.with_details(ranked), help=about)


def score_another_file() -> None:
    sets = fit.model.choice.columns if fit.model.choice else ()
    needed = listed([*sets, *needed_columns(fit.model)], most=10)
    table = table_for(fit.model, "other", f"Upload options to score, with the columns {needed}")
    if table is not None:
        views = {
            "Scores": partial(show, table, "ranked_new_options.csv"),
            check_view.TITLE: partial(check_view.show, study, fit.model, table),
        }
        widgets.tabs(views, "later_view")


if (fitted_on := own_table(fit)) is None:
    score_another_file()
else:
    own, another = st.tabs(
        ["The fitted table", _LATER], default=_LATER if "other" in workspace().uploads else None
    )
    with own:
        show(fitted_on, "ranked_options.csv")
    with another:
        score_another_file()
