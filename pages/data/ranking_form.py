"""The Data page for cases with rankings: where the ranking is, and what the other columns are."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from capacitas import InputError
from capacitas._util.errors import Ambiguity
from capacitas._util.wording import counted
from capacitas.study.labels.description import LabelDescription
from capacitas.study.options.columns import parse_order
from capacitas.tables.ranking_problem import UNRANKED
from capacitas.values.frames import evident_order, holds_numbers
from pages.components import text
from pages.components.state import Workspace
from pages.components.uploads import ask
from pages.data.column_table import editable_columns

_LAYOUTS = {
    "positions": "A column a label, holding its position",
    "points": "A column a label, holding points: most is best",
    "orderings": "A column a place, holding a label",
    "cell": "One cell: A > B > C, or statements",
    "long": "A row for each case, label and position",
    "sets": "No order: 0/1 columns, or a cell that lists all that apply",
}


def choose(space: Workspace, **changes: Any) -> None:
    """Change what the user has said about the rankings."""
    assert space.rankings is not None
    space.rankings = LabelDescription(
        space.rankings.table, replace(space.rankings.choices, **changes)
    )


def ranking_form(space: Workspace, description: LabelDescription) -> bool:
    """Show how the table is read, and ask what it cannot tell. Returns whether it can be fitted."""
    st.subheader("The ranking")
    try:
        rankings = description.rankings
    except InputError as fault:
        if isinstance(fault, Ambiguity):
            ask(fault, "rankings", lambda **answer: choose(space, **answer))
        else:
            text.error(fault)
        _where(space, description, expanded=not isinstance(fault, Ambiguity))
        return False
    how = "as the labels that apply, in no order" if rankings.are_sets else "best first"
    st.markdown(f"Check that the first rows say what you mean, {how}:")
    st.container(border=True).text("\n".join(rankings.first_rows()))
    if rankings.notes:
        st.caption(text.bullets(rankings.notes))
    _where(space, description, expanded=False)
    if rankings.incomplete:
        key, chosen = space.key("unranked"), description.choices.unranked
        st.radio(
            f"Labels are left unranked in {counted(rankings.incomplete, 'row')}. Why?",
            list(UNRANKED),
            None if chosen is None else list(UNRANKED).index(chosen),
            format_func=lambda value: UNRANKED[value].capitalize(),
            key=key,
            on_change=lambda: choose(space, unranked=st.session_state[key]),
        )
    _features(space, description)
    try:
        description.check()
    except Ambiguity:
        st.info("To go on, say above why labels are left unranked.", icon=":material/help:")
    except InputError as fault:
        text.error(fault)
    else:
        text.warnings(description.warnings)
        return True
    return False


def _where(space: Workspace, description: LabelDescription, *, expanded: bool) -> None:
    question = description.question
    with (
        st.expander("Where the ranking is", expanded),
        st.form(f"where_{id(description)}", border=False),
    ):
        names = list(description.table.frame.columns)
        columns = st.multiselect("Its columns", names, question.columns if question else None)
        layout = st.selectbox(
            "Their layout",
            list(_LAYOUTS),
            list(_LAYOUTS).index(question.layout) if question and question.layout else None,
            format_func=_LAYOUTS.__getitem__,
            placeholder="automatic",
        )
        if st.form_submit_button("Read the ranking again"):
            choose(space, ranking=tuple(columns) or None, layout=layout, zero=None)
            st.rerun()


def _features(space: Workspace, description: LabelDescription) -> None:
    st.subheader("Features")
    cases, rows = description.rankings.cases, []
    for name, (role, reason) in description.roles.items():
        is_text = role == "feature" and not holds_numbers(cases[name])
        order = description.choices.levels.get(name) or (
            evident_order(cases[name]) if is_text else None
        )
        rows.append(
            {"Column": name, "Role": role, "Order": " < ".join(order or ()), "Ignored as": reason}
        )
    # The order must not follow the edits, which the editor remembers by position.
    rows.sort(key=lambda row: row["Column"] in description.record_keeping)
    if rows:
        st.markdown(
            "The ranking is predicted from these. Text without a level order counts as categories. "
            "Double-click a cell to change it."
        )
        roles = ["feature", "name", "weight", "ignored"]
        editable_columns(space, pd.DataFrame(rows), cases, roles, edit_feature)
    if not any(row["Role"] == "feature" for row in rows):
        text.info("With no features, you get the overview and one consensus ranking.")


def edit_feature(space: Workspace, name: str, field: str, value: str | None) -> None:
    """Apply one edited cell of the feature table."""
    assert space.rankings is not None
    choices = space.rankings.choices
    if field == "Role":
        choose(space, roles={**choices.roles, name: value})
    else:
        levels = {other: order for other, order in choices.levels.items() if other != name}
        if value:
            levels[name] = parse_order(value, space.rankings.rankings.cases[name])
        choose(space, levels=levels)
