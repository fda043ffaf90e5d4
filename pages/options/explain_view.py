"""The parts of the Explain page."""

from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from capacitas._util.wording import LONGEST_QUOTED, quoted
from capacitas.choquet.analysis.explanations import least_improvements
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import NO_TYPICAL_OPTION
from capacitas.study.figures.style import distinctly_shortened
from capacitas.study.options import explanations
from capacitas.study.options.decisions import rule_text
from capacitas.study.options.figures.explanations import (
    gap_waterfall,
    reason_waterfall,
    stacked_contributions,
)
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.reasons import reason_finding
from capacitas.study.options.scored import Option, Scored
from capacitas.study.options.uncertainty import call_finding
from pages.components import text, widgets
from pages.options import choice_view, uncertainty


def pick(scores: Scored, label: str, place: int) -> Option:
    """Let the user choose a scored option; at first, the one at this place from the top."""
    ranks = scores.results["rank"].to_numpy()
    names = cache(lambda: distinctly_shortened(map(str, scores.labels[scores.order]), 40))

    def describe(place: int) -> str:
        return f"{names()[place]} (rank {ranks[scores.order[place]]:.0f})"

    key = f"{label}_{id(scores)}"
    with st.container(width=400):  # On a phone, each then has a line of its own.
        return scores.option(widgets.pick_one(label, len(scores.order), describe, key, place))


def top_of_the_list(scores: Scored) -> None:
    """Stacked contributions in rank order."""
    count = len(scores.order)
    if count > 5:
        count = st.slider("Options to show", 2, min(count, 40), min(count, 10), width=330)
    parts = scores.top_contributions(count)
    text.finding(explanations.top_finding(parts))
    widgets.figure(stacked_contributions(parts), "top_contributions", parts)


def one_option(scores: Scored, option: Option) -> None:
    """What sets a score apart from a typical option's."""
    model, (table, typical, whom) = scores.model, scores.reasons(option)
    text.finding(reason_finding(option.name, table, typical, whom, option.decision))
    if model.decision:
        text.finding(f"The decision is to {option.decision} it. {rule_text(model.decision)}")
    widgets.figure(reason_waterfall(table, option.name, typical, whom), "reasons", table)
    if model.spreads is None:
        text.warnings([NO_TYPICAL_OPTION])
    elif scores.sets is not None:
        st.caption("A reason tells of the model, not of cause and effect.")
    else:
        st.caption(
            "The typical score is the mean for options that take each criterion from a random row "
            "of the fitted table. A reason tells of the model, not of cause and effect."
        )


def _named_apart(a: Option, b: Option) -> tuple[Option, Option]:
    """With names that a sentence need not cut, and so cannot make alike."""
    first, second = distinctly_shortened([a.name, b.name], LONGEST_QUOTED)
    return replace(a, name=first), replace(b, name=second)


def a_against_b(fit: OptionFit, a: Option, b: Option) -> None:
    """Why one is ahead, and whether that is sure."""
    if a.name == b.name:
        text.info("Choose another option as B.")
        return
    a, b = _named_apart(a, b)
    options = {a.name: a.row, b.name: b.row}
    text.finding(explanations.gap_finding(fit.model, options))
    uncertainty.offer(fit, "whether this is too close to call")
    if fit.refits is not None:
        call, is_clear = call_finding(fit.refits, a, b)
        (st.success if is_clear else st.warning)(text.literal(call), icon=":material/balance:")
    table = explanations.gap_table(fit.model, a.row, b.row)
    widgets.figure(gap_waterfall(table, a.name, b.name), "a_against_b", table)


def needs(model: ChoquetModel, a: Option, b: Option) -> None:
    """The single improvements that would get A accepted or a better grade, or put one ahead."""
    a, b = _named_apart(a, b)
    has_grades = model.link is not None
    is_wide = max(map(len, model.capacity.criteria)) > 16 or not has_grades
    columns = iter([st.container(), st.container()] if is_wide else st.columns(2, gap="large"))
    if has_grades:
        with next(columns):
            heading = f"{a.name}, predicted to be {explanations.value_text(a.grade)}"
            st.markdown(f"**{text.literal(heading)}**")
            if model.decision and a.decision != "accept":
                st.markdown(f"Your rule's decision is to {a.decision} it.")
                found = least_improvements(model, a.row, score=model.decision.accept_from)
                _needs(found, "be accepted")
            elif a.grade == model.classes[-1]:
                st.markdown("That is the best grade.")
            else:
                _needs(least_improvements(model, a.row), "reach a better grade")
    with next(columns):
        behind, ahead = (b, a) if a.rank < b.rank else (a, b)
        if a.name == b.name:
            st.markdown("Choose another option as B, to see what passing it would take.")
        else:
            st.markdown(f"**{text.literal(behind.name)}, against {text.literal(ahead.name)}**")
            _needs(least_improvements(model, behind.row, ahead.row), f"pass {quoted(ahead.name)}")
    st.caption(
        "Each row changes one criterion alone, up to the best value that the model has seen."
    )


def _needs(found: pd.DataFrame, goal: str) -> None:
    text.finding(explanations.needs_finding(found, goal))
    config = {"new score": st.column_config.NumberColumn(format="%.3f")}
    widgets.paged_table(explanations.needs_table(found), goal, column_config=config)


def what_if(scores: Scored, option: Option) -> None:
    """A field a criterion, starting from the option's values, and the score they give."""
    values: dict[str, object] = {}
    results, resets = st.container(horizontal=True), st.session_state.get("what_if_resets", 0)
    with st.container(horizontal=True):
        for field in explanations.fields_of(scores.model, option.row):
            look: dict[str, Any] = {
                "key": f"if_{resets}_{id(scores)}_{option.row.index[0]}_{field.name}",
                "persist_state": "session",
                "placeholder": "missing",
                "width": 190,
            }
            label, own = text.literal(field.name), field.value
            # Only a field whose default is None can be cleared, so its value comes by its state.
            if field.levels:
                level = None if own is None else field.levels[int(own)]
                st.session_state.setdefault(look["key"], level)
                values[field.name] = st.selectbox(label, field.levels, None, **look)
            else:
                st.session_state.setdefault(look["key"], own)
                values[field.name] = st.number_input(
                    label, value=None, step=field.step, format="%.15g", **look
                )
    st.button(
        "Back to its own values",
        icon=":material/undo:",
        on_click=lambda: st.session_state.update(what_if_resets=resets + 1),
    )
    new, warnings = scores.what_if(option, values)
    if new is not None:
        change = f"{new.score - option.score:+z.3f}"
        box: dict[str, Any] = {"border": True, "width": 190, "height": "stretch"}
        results.metric("Score", f"{new.score:.3f}", change if float(change) else None, **box)
        results.metric(f"Rank of {len(scores.order):,}", new.rank, **box)
        if new.grade is not None:
            grade = text.literal(explanations.value_text(new.grade))
            results.metric("Predicted grade", grade, **box)
        if new.decision is not None:
            results.metric("Decision", new.decision, **box)
    text.warnings(warnings)
    if new is not None and scores.sets is not None:
        choice_view.what_if(scores, option, new.score, values)
