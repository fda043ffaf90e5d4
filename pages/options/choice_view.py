"""The parts of the pages that only a model of choices has."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from capacitas.study.figures.style import distinctly_shortened
from capacitas.study.options import chances, choices, shares
from capacitas.study.options.figures.chances import calibration_plot, share_bars
from capacitas.study.options.held_out import Evaluation
from capacitas.study.options.scored import Option, Scored
from pages.components import rejection_view, text, widgets
from pages.components.state import workspace


def pick_set(scores: Scored) -> Scored:
    """Let the user choose one of the table's sets."""
    assert scores.sets is not None
    in_full = scores.sets.names
    names = workspace().cached("set names", (scores,), lambda: distinctly_shortened(in_full(), 36))
    with st.container(width=220 if max(map(len, names)) <= 22 else 320):
        number = widgets.pick_one("Set", len(names), names.__getitem__, f"set_{id(scores)}")
    return workspace().cached("one set", (scores, number), lambda: scores.of_set(number))


def accuracy(evaluation: Evaluation) -> None:
    """The hit rate and log loss, beside the conditional logit's."""
    table = choices.accuracy_table(evaluation).set_index("model")
    with st.container(horizontal=True):
        for measure, values in table.items():
            for name, value in values.items():
                st.metric(f"{name}: {measure}", value, help=choices.ABOUT, border=True, width=222)


def reliability(evaluation: Evaluation) -> None:
    """Abstaining on the least clear sets, and whether the chances hold."""
    own, logit = evaluation.model, evaluation.logit
    assert logit is not None and own.choices is not None
    review, calibration = st.columns(2, gap="large")
    with review:
        st.subheader("What to review")
        rejection_view.rejection(
            {"This model": own.pair_curve, "Conditional logit": logit.pair_curve},
            partial(choices.review_finding, sets=evaluation.size),
            cases="sets",
            titles=("Least clear sets reviewed", "Right among the rest"),
        )
    with calibration:
        st.subheader("Do the chances hold?", help="The calibration plot of each set's favourite.")
        text.finding(chances.calibration_finding(own.choices, "favourites are chosen", "sets"))
        table = chances.calibration_table(own.choices)
        widgets.figure(calibration_plot(table, "sets"), "calibration", table)


def what_if(one_set: Scored, option: Option, score: float, values: Mapping[str, object]) -> None:
    """The shares of choice once an option has these values, and what a change is worth."""
    model, (left, right) = one_set.model, st.columns(2, gap="large")
    with left:
        st.subheader("Shares of choice", anchor=False)
        table = shares.shares_table(one_set, option, score)
        text.finding(shares.shares_finding(table, option.name))
        widgets.figure(share_bars(table), "shares", table)
    if units := shares.units_of(model):
        with right:
            st.subheader("What a change is worth", anchor=False)
            unit = st.selectbox(
                "In terms of", units, key=f"unit_{id(model)}", persist_state="session", width=240
            )
            if finding := shares.worth_finding(model, option, values, unit):
                text.finding(finding)
            worths = workspace().cached(
                "worths",
                (one_set, option.name, unit),
                lambda: shares.worth_table(model, option, unit),
            )
            if len(worths):
                widgets.paged_table(worths, "worths")
            st.caption(
                "Each change alone, from this option's own values. Offset by that much, the option "
                "keeps its share. Another option may have other rates. Where Fit finds no clear "
                "effect of a criterion, its rate may be noise."
            )
