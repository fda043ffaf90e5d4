"""Reliability: accuracy–rejection curves from held-out predictions."""

import streamlit as st

from pages.components import routes, status
from pages.components.rejection_view import rejection
from pages.components.state import workspace

st.title("Reliability")
fit = status.need_fit()
if (evaluation := fit.evaluation) is None:
    if not workspace().busy:
        st.info(
            "These curves come from rows held out during a fit, and this model has none: it was "
            "opened from a file, its fit was cancelled, or there were too few rows.",
            icon=":material/info:",
        )
        st.page_link(routes.FIT, label="Go to Fit", icon=":material/arrow_forward:")
    st.stop()

st.markdown(
    "Let people review the cases that the model is least sure of, and it is right more often on "
    "the rest. These accuracy–rejection curves use only rows that the model had not seen."
)
learners = {"This model": evaluation.model}
if evaluation.weighted_mean is not evaluation.model:
    learners["Weighted mean"] = evaluation.weighted_mean

for_grades, for_pairs = st.columns(2, gap="large")
with for_grades:
    st.subheader("Is the grade right?")
    curves = {name: a.grade_curve for name, a in learners.items() if a.grade_curve is not None}
    if curves:
        rejection(curves, cases="rows", x_title="Least sure rows reviewed")
    else:
        st.markdown(
            f"With {len(fit.model.classes_):,} different grades, hitting one exactly says little. "
            "Cut the grade into classes to see this curve."
        )
        st.page_link(routes.DATA, label="Go to Data", icon=":material/arrow_forward:")
with for_pairs:
    st.subheader("Is the better option ahead?")
    curves = {name: accuracy.pair_curve for name, accuracy in learners.items()}
    rejection(curves, cases="pairs", x_title="Closest calls reviewed")
