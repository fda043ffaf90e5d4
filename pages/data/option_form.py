"""The Data page for options: the columns, the grade's classes, gaps and the audit."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from capacitas import InputError
from capacitas._util.errors import Ambiguity
from capacitas._util.wording import counted, listed, quoted
from capacitas.study.options.columns import Choice, Column, parse_order
from capacitas.study.options.description import Description
from capacitas.study.options.problem import Options, Problem
from pages.components import text
from pages.components.state import Workspace
from pages.data.column_table import DIRECTIONS, editable_columns

_BINNINGS = {None: "As it is", "width": "Classes of equal width", "count": "Classes of equal count"}
_MISSING = {"drop": "Leave those rows out", "median": "Take the median", "worst": "Take the worst"}


def option_form(space: Workspace, description: Description) -> bool:
    """Show how the table is read, and take changes. Returns whether it can be fitted."""
    st.subheader("Columns")
    st.markdown(
        "Check each column's role, direction and level order. Double-click a cell to change it."
    )
    try:
        rows = pd.DataFrame([_row(column) for column in description.columns])
        roles = ["criterion", "grade", "name", "group", "ignored"]
        roles = [role for role in roles if description.graded or role not in ("grade", "group")]
        editable_columns(space, rows, description.table.frame, roles, edit_column)
        options = description.options
    except Ambiguity as question:
        unordered = description.with_role("grade") or description.with_role("criterion")
        _ask_order(space, next(c.name for c in unordered if c.order_suggested), question)
        return False
    except InputError as fault:
        text.error(fault)
        return False
    _guesses(description)
    _missing_values(space, options)
    if not description.graded:
        return True
    _grade_classes(space, description.problem)
    settings = space.settings
    st.subheader("Audit")
    findings = space.kept(
        "audit", (description, settings.bins, settings.binning), lambda: description.audit(settings)
    )
    text.warnings(findings)
    if not findings:
        st.markdown("Nothing stands out: no duplicates, leaks, outliers or contradictions.")
    return True


def edit_column(space: Workspace, name: str, field: str, value: str | None) -> None:
    """Apply one edited cell of the column table."""
    assert space.description is not None
    table, choices = space.description.table, space.description.choices
    change: dict[str, Any] = {"role": value}
    if field == "Direction":
        change = {"direction": {shown: way for way, shown in DIRECTIONS.items()}.get(value or "")}
    elif field == "Order":
        change = {"levels": parse_order(value, table.frame[name]) if value else None}
    changed = space.description.edited(
        choices={**choices, name: replace(choices.get(name, Choice()), **change)}
    )
    _ = changed.columns  # An edit that cannot be described is refused.
    space.description = changed


def _row(column: Column) -> dict[str, str | None]:
    return {
        "Column": column.name,
        "Role": column.role,
        "Direction": DIRECTIONS[column.direction]
        if column.role in ("criterion", "grade")
        else None,
        "Order": " < ".join(column.levels or ()),
        "Ignored as": column.reason,
    }


def _guesses(description: Description) -> None:
    guessed = [c.name for c in description.with_role("criterion") if c.direction_suggested]
    if assumed := description.assumed_directions:
        text.warnings([f"{assumed} Correct any that is wrong in the table above."])
    elif guessed:
        st.caption(
            text.literal(f"The grades suggested the directions of {listed(guessed, most=4)}.")
        )
    if orders := description.guessed_orders:
        listing = "".join(f"\n- {text.literal(order)}" for order in orders)
        heading = "These level orders are guesses. Correct any that is wrong in the table above."
        st.warning(f"{heading}\n{listing}", icon=":material/help:")


def _ask_order(space: Workspace, name: str, question: Ambiguity) -> None:
    st.warning(text.literal(question.cause), icon=":material/help:")
    with st.form(space.key(f"order_of_{name}"), border=False):
        order = st.text_input("Order, from worst to best", next(iter(question.choices.values())))
        if st.form_submit_button("Use this order", type="primary"):
            with text.stopping_at_faults():
                edit_column(space, name, "Order", order)
            st.rerun()


def _grade_classes(space: Workspace, problem: Problem) -> None:
    """Offer to cut a numeric grade into classes."""
    settings, distinct = space.settings, problem.grades.nunique()
    if problem.grade.levels is not None or distinct < 3:
        space.settings = replace(settings, bins=None)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binning = st.radio(
            text.literal(
                f"The grade {quoted(problem.grade.name)} has {distinct:,} values. Use it:"
            ),
            list(_BINNINGS),
            list(_BINNINGS).index(settings.binning if settings.bins else None),
            format_func=_BINNINGS.__getitem__,
            horizontal=True,
            key=space.key("binning"),
        )
        bins = None
        if binning:
            bins = st.number_input(
                "Classes", 2, 100, settings.bins or 5, key=space.key("bins"), width=130
            )
    space.settings = replace(settings, bins=bins, binning=binning or settings.binning)


def _missing_values(space: Workspace, problem: Options) -> None:
    """Count the rows with gaps, and ask what to do with them."""
    gaps = problem.options.isna()
    if rows := int(gaps.any(axis=1).sum()):
        missing = st.radio(
            f"Criteria have {counted(int(gaps.to_numpy().sum()), 'missing value')}, "
            f"in {counted(rows, 'row')} of {len(gaps):,}:",
            list(_MISSING),
            list(_MISSING).index(space.settings.missing),
            format_func=_MISSING.__getitem__,
            horizontal=True,
            key=space.key("missing"),
        )
        space.settings = replace(space.settings, missing=missing)
    if isinstance(problem, Problem) and (ungraded := int(problem.grades.isna().sum())):
        st.caption(
            f"{counted(ungraded, 'row')} without a grade will be ranked, but not learned from."
        )
