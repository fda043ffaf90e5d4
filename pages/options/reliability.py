"""Reliability: how right the grades and their chances are, what to review, and what to accept."""

from collections.abc import Callable

import streamlit as st

from pages.components import rejection_view, routes, section_view, status, text, widgets
from pages.components.state import workspace
from pages.options.decision_form import decision_form
from pages.options.results import results_of

study = workspace().options
st.title("Reliability")
results = results_of(fit := status.need_fit(study))
if fit.evaluation is None:
    shortfall = fit.description and results.measure.shortfall(fit.description.statements)
    if shortfall and not workspace().busy:
        text.info(f"{shortfall} The Judgements page shows what fewer settle.")
        status.stop_with_link(routes.JUDGEMENTS, "Judgements")
    rejection_view.stop_without_curves(routes.FIT)

text.finding(f"All figures here are held out: they are of {fit.evaluation.question}.")
text.warnings(results.may_be_noise)


def show_review() -> None:
    st.markdown(
        "How often the model is right once people review the cases that it is least sure of."
    )
    section_view.show_all(results.at("review", rejected=rejection_view.share_reviewed()))


def show_rule() -> None:
    decision_form(study)
    section_view.show_all(results.at("rule"), is_titled=False)


views: dict[str, Callable[[], None]] = {}
if chances := results.at("chances"):
    views["Chances"] = lambda: section_view.show_all(chances)
views["What to review"] = show_review
if len(fit.model.classes):
    views["What to accept"] = show_rule
widgets.tabs(views, "reliability")
