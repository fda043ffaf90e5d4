"""Reliability: accuracy–rejection curves from held-out predictions."""

from functools import partial

import streamlit as st

from capacitas.study.options.findings import rejection_finding
from capacitas.study.options.held_out import LEAST_STATEMENTS
from pages.components import rejection_view, routes, status, text
from pages.components.state import workspace

study = workspace().options
st.title("Reliability")
fit = status.need_fit(study)
if (evaluation := fit.evaluation) is None:
    if fit.description is not None and not fit.description.graded and not workspace().busy:
        needed = (
            f"These curves need grades, or {LEAST_STATEMENTS} statements that an option is better."
        )
        text.info(f"{needed} The Judgements page shows what fewer settle.")
        status.stop_with_link(routes.JUDGEMENTS, "Judgements")
    rejection_view.stop_without_curves(routes.FIT)

st.markdown(
    "Let people review the cases that the model is least sure of, and it is right more often on "
    "the rest. These accuracy–rejection curves use only rows that the model had not seen."
)
learners = {"This model": evaluation.model}
if evaluation.weighted_mean is not evaluation.model:
    learners["Weighted mean"] = evaluation.weighted_mean


def show_grades() -> None:
    st.subheader("Is the grade right?")
    curves = {name: a.grade_curve for name, a in learners.items() if a.grade_curve is not None}
    if curves:
        titles = "Least sure rows reviewed", "Right among the rest"
        rejection_view.rejection(
            curves, partial(rejection_finding, cases="rows"), cases="rows", titles=titles
        )
        st.caption("The Ranking page shows each row's confidence.")
    else:
        st.markdown(
            f"With {len(fit.model.classes):,} different grades, hitting one exactly says little. "
            "Cut the grade into classes to see this curve."
        )
        st.page_link(routes.DATA, label="Go to Data", icon=":material/arrow_forward:")


def show_pairs() -> None:
    st.subheader("Is the better option ahead?")
    curves = {name: accuracy.pair_curve for name, accuracy in learners.items()}
    titles = "Closest calls reviewed", "Right among the rest"
    rejection_view.rejection(
        curves, partial(rejection_finding, cases="pairs"), cases="pairs", titles=titles
    )


parts = [show_grades, show_pairs] if evaluation.graded else [show_pairs]
for column, show in zip(st.columns(2, gap="large"), parts, strict=False):
    with column:
        show()
