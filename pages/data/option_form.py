"""The Data page for options: the columns, the grade's classes, gaps and the audit."""

from itertools import pairwise

import pandas as pd
import streamlit as st

from capacitas import InputError
from capacitas._util.errors import Ambiguity
from capacitas._util.wording import capitalised, counted, listed, quoted
from capacitas.choquet.settings import SETTINGS
from capacitas.study.options.audit import all_clear, upside_down
from capacitas.study.options.columns import CRITERIA, Column
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.problem import Problem
from capacitas.study.options.study import OptionStudy
from pages.components import controls, text
from pages.components.fit_settings import setting
from pages.components.state import workspace
from pages.data.column_table import column_table


def option_form(study: OptionStudy) -> bool:
    """Show how the table is read, and take changes. Returns whether it can be fitted."""
    st.subheader("Columns")
    st.markdown(
        "Check each column's role. Directions are learned from the data, unless you set them."
        if study.is_automatic
        else "Check each column's role, direction and order of levels."
    )
    column_table(study)
    description = study.described
    if roles := description.guessed_roles:
        st.caption(text.literal(roles))
    try:
        problem = description.problem
    except Ambiguity as question:
        if waiting := [column for column in description.columns if column.unplaced]:
            _ask_place(study, waiting[0], question)
        else:
            unordered = description.with_role("grade") or description.with_role(*CRITERIA)
            _ask_order(study, next(c.name for c in unordered if c.order_suggested), question)
        return False
    except InputError as fault:
        text.error(fault)
        return False
    _guesses(description)
    _missing_values(study, problem)
    if problem.grades is None:
        return True
    _grade_classes(study, problem.grades)
    settings = study.settings
    st.subheader("Audit")
    findings = workspace().cached(
        "audit", (description, settings.bins, settings.binning), lambda: description.audit(settings)
    )
    if doubt := workspace().cached("reversal", (description,), lambda: upside_down(problem)):
        text.warnings([doubt.finding])
        turned = description.reversed(str(problem.grades.name))
        label = text.literal(f"{doubt.best} is the best grade")
        st.button(label, icon=":material/swap_vert:", on_click=study.describe, args=(turned,))
    text.warnings([finding for finding in findings if not doubt or finding != doubt.finding])
    if not findings:
        st.markdown(all_clear(problem))
    return True


def _guesses(description: OptionDescription) -> None:
    guessed = [
        c.name for c in description.with_role("criterion") if c.direction_suggested and not c.shape
    ]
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


def _ask_order(study: OptionStudy, name: str, question: Ambiguity) -> None:
    st.warning(
        text.literal(question.cause.replace("least to most", "worst to best")),
        icon=":material/help:",
    )
    with st.form(workspace().key(f"order_of_{name}"), border=False):
        order = st.text_input("Order, from worst to best", next(iter(question.choices.values())))
        if st.form_submit_button("Use this order", type="primary"):
            with text.stopping_at_faults():
                study.edit_column(name, order=order)
            st.rerun()


def _ask_place(study: OptionStudy, column: Column, question: Ambiguity) -> None:
    st.warning(text.literal(question.cause), icon=":material/help:")
    level, order = column.unplaced[0], study.described.order_given(column.name)
    places = [
        f"Worse than {quoted(order[0])}",
        *(f"Between {quoted(worse)} and {quoted(better)}" for worse, better in pairwise(order)),
        f"Better than {quoted(order[-1])}",
    ]
    controls.edit(
        st.selectbox,
        text.literal(f"Where does {quoted(level)} belong?"),
        list(range(len(places))),
        value=None,
        apply=lambda place: study.describe(study.described.placed(column.name, level, place)),
        name=f"place_{column.name}_{level}",
        format_func=places.__getitem__,
        width=480,
    )


def _grade_classes(study: OptionStudy, grades: pd.Series) -> None:
    """Offer to cut a numeric grade into classes."""
    if not study.described.can_cut_grade:
        return
    settings, ways = study.settings, {"": "as it is", **SETTINGS["binning"].choices}
    name, distinct = quoted(grades.name), grades.nunique()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.edit(
            st.radio,
            text.literal(f"The grade {name} has {distinct:,} values. Use it:"),
            list(ways),
            value=settings.binning if settings.bins else "",
            apply=study.cut_grade,
            name="binning",
            format_func=lambda way: capitalised(ways[way]),
            horizontal=True,
        )
        if settings.bins:
            with st.container(width=220):
                setting("bins")


def _missing_values(study: OptionStudy, problem: Problem) -> None:
    """Count the rows with gaps, and ask what to do with them."""
    gaps = problem.options.isna()
    if rows := int(gaps.any(axis=1).sum()):
        ways = SETTINGS["missing"].choices
        controls.edit(
            st.radio,
            f"Criteria have {counted(int(gaps.to_numpy().sum()), 'missing value')}, "
            f"in {counted(rows, 'row')} of {len(gaps):,}:",
            ["learned", *(way for way in ways if way != "learned")][not study.is_automatic :],
            value=study.effective.missing,
            apply=lambda missing: study.change_settings(missing=missing),
            name="missing",
            format_func=lambda way: capitalised(ways[way]),
            horizontal=True,
        )
    if problem.grades is not None and (ungraded := int(problem.grades.isna().sum())):
        st.caption(
            f"{counted(ungraded, 'row')} without a grade will be ranked, but not learned from."
        )
