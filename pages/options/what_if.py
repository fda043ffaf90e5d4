"""An option with other values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from capacitas.study.options import explanations, shares
from capacitas.study.options.scored import Option, Scored
from pages.components import section_view, text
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
            label, value = text.literal(field.name), field.value
            # Only a field whose default is None can be cleared, so its value comes by its state.
            if field.levels:
                level = None if value is None else field.levels[int(value)]
                st.session_state.setdefault(look["key"], level)
                values[field.name] = st.selectbox(label, field.levels, None, **look)
            else:
                st.session_state.setdefault(look["key"], value)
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
        section_view.show(shares.shares_of_choice(one_set, option, score))
    if units := shares.units_of(model):
        with right:
            heading, key = st.container(), f"unit_{id(model)}"
            unit = st.selectbox("In terms of", units, key=key, persist_state="session", width=240)
            inputs = one_set, option.name, unit
            rates = workspace().cached("worths", inputs, lambda: shares.worths(model, option, unit))
            heading.subheader(rates.title, anchor=False)
            finding = shares.worth_finding(model, option, values, unit)
            section_view.show(replace(rates, finding=finding), is_titled=False)
