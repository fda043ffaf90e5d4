"""The parts of the Explain page."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from capacitas import ChoquetRanker, what_it_takes
from capacitas.analysis.analysis import Analysis
from capacitas.base.errors import collect_warnings
from capacitas.base.wording import quoted
from capacitas.choquet.explanations import TIE
from capacitas.plots.explanations import gap_waterfall, stacked_contributions
from capacitas.plots.marks import named_bars
from capacitas.plots.style import shortened
from capacitas.results import explanations
from capacitas.results.uncertainty import call_finding
from pages.components import text, uncertainty, widgets
from pages.components.scored import Scored

_MOST_LISTED = 2_000


@dataclass(frozen=True, eq=False)
class Option:
    """One scored row. ``key`` tells its widgets from those of another row, table or model."""

    name: str
    row: pd.DataFrame
    score: float
    key: str


def pick(scores: Scored, label: str, place: int) -> Option:
    """Let the user choose a scored option; at first, the one at this place from the top."""
    order, key = scores.order, f"{label}_{id(scores)}"
    place = min(place, len(order) - 1)
    if len(order) > _MOST_LISTED:
        label = f"{label}, by place from 1 to {len(order):,}"
        place = (
            st.number_input(
                label, 1, len(order), place + 1, key=key, persist_state="session", width=330
            )
            - 1
        )
    else:
        ranks = scores.results["rank"].to_numpy()
        place = st.selectbox(
            label,
            range(len(order)),
            place,
            format_func=lambda i: (
                f"{shortened(str(scores.labels[order[i]]), 46)} (rank {ranks[order[i]]:.0f})"
            ),
            key=key,
            persist_state="session",
        )
    row = int(order[place])
    score = float(scores.results["score"].iloc[row])
    return Option(str(scores.labels[row]), scores.rows.iloc[[row]], score, f"{id(scores)}_{row}")


def top_of_the_list(model: ChoquetRanker, scores: Scored) -> None:
    """Stacked contributions in rank order."""
    count = len(scores.order)
    if count > 5:
        count = st.slider("Options to show", 2, min(count, 40), min(count, 10), width=330)
    values = scores.results["score"].to_numpy()
    parts = explanations.top_contributions(model, scores.rows, scores.labels, values, count)
    text.finding(explanations.top_finding(parts))
    widgets.figure(stacked_contributions(parts), "top_contributions", parts)


def one_option(model: ChoquetRanker, option: Option) -> None:
    """What each criterion adds to a score."""
    table = explanations.contribution_table(model, option.row)
    text.finding(explanations.contribution_finding(option.name, table))
    bars = table["contribution"].set_axis(table.index + ": " + table["value"])
    widgets.figure(named_bars(bars, "Contribution to the score", ".3f"), "contributions", table)


def a_against_b(fit: Analysis, a: Option, b: Option) -> None:
    """Why one is ahead, and whether that is sure."""
    if a.name == b.name:
        st.info("Choose another option as B.", icon=":material/info:")
        return
    options = {a.name: a.row, b.name: b.row}
    text.finding(
        explanations.gap_finding(
            fit.model, options, fit.refits.interactions() if fit.refits else None
        )
    )
    uncertainty.offer(fit, "whether this is too close to call")
    if fit.refits is not None:
        call, is_clear = call_finding(fit.refits, options, (a if a.score >= b.score else b).name)
        (st.success if is_clear else st.warning)(text.literal(call), icon=":material/balance:")
    table = explanations.gap_table(fit.model, a.row, b.row)
    widgets.figure(gap_waterfall(table, a.name, b.name), "a_against_b", table)


def needs(model: ChoquetRanker, a: Option, b: Option) -> None:
    """The single improvements that would bring A a better grade, and would put one ahead."""
    has_grades = hasattr(model, "predict")
    is_wide = max(map(len, model.capacity_.criteria)) > 16 or not has_grades
    columns = iter([st.container(), st.container()] if is_wide else st.columns(2, gap="large"))
    if has_grades:
        with next(columns):
            with collect_warnings():
                grade = model.predict(a.row)[0]
            heading = f"{a.name}, now graded {explanations.value_text(grade)}"
            st.markdown(f"**{text.literal(heading)}**")
            if grade == model.classes_[-1]:
                st.markdown("It has the best grade already.")
            else:
                _needs(what_it_takes(model, a.row), "reach a better grade")
    with next(columns):
        behind, ahead = (b, a) if a.score > b.score else (a, b)
        if a.name == b.name:
            st.markdown("Choose another option as B, to see what passing it would take.")
        else:
            st.markdown(f"**{text.literal(behind.name)}, against {text.literal(ahead.name)}**")
            _needs(what_it_takes(model, behind.row, ahead.row), f"pass {quoted(ahead.name)}")
    st.caption(
        "Each row changes one criterion alone, up to the best value that the model has seen."
    )


def _needs(found: pd.DataFrame, goal: str) -> None:
    text.finding(explanations.needs_finding(found, goal))
    config = {"new score": st.column_config.NumberColumn(format="%.3f")}
    widgets.paged_table(explanations.needs_table(found), goal, column_config=config)


def what_if(model: ChoquetRanker, scores: Scored, option: Option) -> None:
    """A field a criterion, starting from the option's values, and the score they give."""
    values: dict[str, object] = {}
    results = st.container(horizontal=True)
    with st.container(horizontal=True):
        for field in explanations.fields_of(model, option.row):
            look: dict[str, Any] = {
                "key": f"if_{option.key}_{field.name}",
                "persist_state": "session",
                "width": 190,
            }
            label = text.literal(field.name)
            if field.levels:
                place = None if field.value is None else int(field.value)
                values[field.name] = st.selectbox(label, field.levels, place, **look)
            else:
                values[field.name] = st.number_input(
                    label, value=field.value, step=field.step, format="%.7g", **look
                )
    row = pd.DataFrame([values], pd.Index(["this form"]))
    with collect_warnings() as warnings:
        score = float(model.decision_function(row)[0])
        grade = model.predict(row)[0] if hasattr(model, "predict") else None
    if not np.isnan(score):
        others = scores.results["score"].drop(option.row.index)
        change = f"{score - option.score:+.3f}" if abs(score - option.score) > TIE else None
        box: dict[str, Any] = {"border": True, "width": 190, "height": "stretch"}
        results.metric("Score", f"{score:.3f}", change, **box)
        results.metric(
            f"Rank of {len(scores.order):,}", 1 + int((others > score + TIE).sum()), **box
        )
        if grade is not None:
            results.metric("Grade", text.literal(explanations.value_text(grade)), **box)
    text.warnings([warning.replace("row this form", "this form") for warning in warnings])
