"""Reliability: how right the grades and their chances are, what to review, and what to accept."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from capacitas.study.options import chances
from capacitas.study.options.figures.chances import calibration_plot, confusion_plot, roc_plot
from capacitas.study.options.findings import chance_caveat
from capacitas.study.options.held_out import LEAST_STATEMENTS
from pages.components import rejection_view, routes, status, text, widgets
from pages.components.state import workspace
from pages.options import choice_view
from pages.options.decision_view import decision_form
from pages.options.scores import own_table, scored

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

st.markdown(text.literal(f"All figures here are held out: they are of {evaluation.question}."))
if caveat := chance_caveat(fit.model, evaluation):
    text.warnings([caveat])
model, folds, size = fit.model, evaluation.model.folds, evaluation.size
is_graded = evaluation.graded
learners = {"This model": evaluation.model}
if evaluation.weighted_mean is not evaluation.model:
    learners["Weighted mean"] = evaluation.weighted_mean


def show_grades() -> None:
    st.markdown("**Grades**")
    curves = {name: a.grade_curve for name, a in learners.items() if a.grade_curve is not None}
    if curves and model.link is not None and (table := own_table(fit)) is not None:
        confidence = model.link.confidence(scored(fit, table).results["score"].to_numpy())
        curves["This model"] = chances.with_own_cutoffs(curves["This model"], confidence)
        titles = "Least sure rows reviewed", "Right among the rest"
        rejection_view.rejection(curves, chances.row_review_finding, cases="rows", titles=titles)
        st.caption("The Ranking page shows each row's confidence.")
    else:
        st.markdown(
            f"With {len(fit.model.classes):,} different grades, hitting one exactly says little. "
            "Cut the grade into classes to see this curve."
        )
        st.page_link(routes.DATA, label="Go to Data", icon=":material/arrow_forward:")


def show_pairs() -> None:
    st.markdown("**Pairs: is the better option ahead?**")
    curves = {name: accuracy.pair_curve for name, accuracy in learners.items()}
    titles = "Closest calls reviewed", "Right among the rest"
    rejection_view.rejection(
        curves, partial(chances.pair_review_finding, size=size), cases="pairs", titles=titles
    )


def show_chances() -> None:
    columns = st.columns(2, gap="large")
    with columns[0]:
        st.subheader("Is the grade right?", help="The confusion matrix.")
        confusion = chances.confusion_table(model, folds)
        text.finding(chances.confusion_finding(model, learners["This model"]))
        widgets.figure(confusion_plot(confusion), "confusion", confusion)
    with columns[1]:
        st.subheader("Does confidence hold?", help="The calibration plot.")
        calibration = chances.calibration_table(folds)
        text.finding(chances.calibration_finding(folds))
        widgets.figure(calibration_plot(calibration), "calibration", calibration)
    if len(model.classes) == 2:
        with st.columns(2, gap="large")[0]:
            st.subheader("Are the two grades told apart?", help="The ROC curve.")
            roc = chances.roc_table(folds)
            text.finding(chances.roc_finding(model, roc))
            widgets.figure(roc_plot(roc), "roc", roc)


def show_review() -> None:
    st.markdown(
        "How often the model is right once people review the cases that it is least sure of."
    )
    parts = [show_grades, show_pairs] if is_graded else [show_pairs]
    for column, show in zip(st.columns(2, gap="large"), parts, strict=False):
        with column:
            show()


if evaluation.logit is not None:
    choice_view.reliability(evaluation)
elif folds:
    views: dict[str, Callable[[], None]] = {
        "Grades and chances": show_chances,
        "What to review": show_review,
        "What to accept": partial(decision_form, study, folds),
    }
    widgets.tabs(views, "reliability")
else:
    show_review()
    if evaluation.model.grade_curve is not None:
        st.caption("Fit again to check the chances, and to set a rule for accepting options.")
