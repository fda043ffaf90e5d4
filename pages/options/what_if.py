"""An option with other values."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from capacitas.study.options import explanations, shares
from capacitas.study.options.figures.chances import share_bars
from capacitas.study.options.scored import Option, Scored
from pages.components import text, widgets
from pages.components.state import workspace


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
    if new is not None and "chance" in scores.results:
        _shares(scores, option, new.score, values)


def _shares(one_set: Scored, option: Option, score: float, values: Mapping[str, object]) -> None:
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
