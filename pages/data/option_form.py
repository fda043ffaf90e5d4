"""The Data page for options: the columns, the grade's classes, gaps and the audit."""

from functools import partial
from itertools import pairwise

import pandas as pd
import streamlit as st

from capacitas import InputError
from capacitas._util.errors import Ambiguity, Finding
from capacitas._util.wording import capitalised, counted, listed, quoted
from capacitas.choquet.settings.arguments import SETTINGS
from capacitas.study.options.audit import all_clear
from capacitas.study.options.columns import CRITERIA, Column
from capacitas.study.options.cures import replacement, typos_in
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.guesses import overruled
from capacitas.study.options.problem import Problem
from capacitas.study.options.study import OptionStudy
from pages.components import controls, status, text
from pages.components.fit_settings import choose_k, choose_method, flag_too_large, setting
from pages.components.state import action, workspace
from pages.data.column_table import column_table
from pages.data.guess_list import beside_cure, guess_list
from pages.data.level_order import level_order


def option_form(study: OptionStudy) -> bool:
    """Show how the table is read, and take changes. Returns whether it can be fitted."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Columns", width="stretch")
        status.undo_button(study)
    description, settings = study.described, study.settings
    with st.container():
        problem = _problem(study)
    findings: list[Finding] = []
    with st.container():
        if problem is not None and (description.graded or description.is_panel):
            undone = overruled(description.choices, independent=description.independent)
            best_end = filter(None, [description.best_end])
            guess_list(study, [*best_end, *description.guesses, *undone])
            if description.first_sets:
                box = st.container(border=True, gap="xsmall")
                box.caption("The first sets, as they were read")
                box.markdown(text.bullets(description.first_sets))
    if problem is not None:
        inputs = description, settings.bins, settings.binning
        findings = workspace().cached("audit", inputs, lambda: description.findings(settings))
    with st.container(gap="xsmall"):
        _guesses(description, is_settled=problem is not None)
        if flagged := list(dict.fromkeys(f.column for f in findings if f.column)):
            advice = text.literal(f"Look at {listed(flagged)}.")
            st.markdown(f":orange[:material/warning:] {advice}")
    with st.container(horizontal=True, gap="medium"):
        if study.can_be_automatic:
            choose_method()
        if problem is not None:
            choose_k(len(problem.criteria))
    with st.container():
        if problem is not None:
            flag_too_large()
    below = column_table(study, flagged)
    if problem is None:
        return False
    for i, finding in enumerate(findings):
        if finding.column in below:
            with below[finding.column]:
                _finding(study, finding, i)
    for name in below.keys() & description.guessed_orders.keys():
        guess = f"This order is a guess, from the grades: {description.guessed_orders[name]}."
        below[name].caption(f":material/help: {text.literal(guess)}")
    text.warnings([finding for finding in findings if finding.column is None])
    if problem.grades is not None and not findings:
        st.caption(all_clear(problem))
    _missing_values(study, problem)
    if problem.is_panel and not description.graded:
        _weights(study)
    if problem.grades is not None:
        _grade_classes(study, problem.grades)
    return True


def _problem(study: OptionStudy) -> Problem | None:
    """Without one, this asks what is open, or says what is wrong."""
    description = study.described
    try:
        return description.problem
    except Ambiguity as question:
        if waiting := [column for column in description.columns if column.unplaced]:
            _ask_place(study, waiting[0], question)
        else:
            unordered = description.with_role("grade") or description.with_role(*CRITERIA)
            _ask_order(study, next(c for c in unordered if c.order_suggested))
    except InputError as fault:
        text.error(fault)
    return None


def _finding(study: OptionStudy, finding: Finding, number: int) -> None:
    place = beside_cure(study, finding, f"cure_{number}", ":material/build:")
    place.warning(text.literal(finding), icon=":material/warning:")


def _guesses(description: OptionDescription, *, is_settled: bool) -> None:
    sentences = [description.guessed_roles or ""]
    if is_settled:
        criteria = description.with_role("criterion")
        if assumed := description.assumed_directions:
            text.warnings([f"{assumed} Correct any that is wrong below."])
        elif guessed := [c.name for c in criteria if c.direction_suggested and not c.shape]:
            sentences.append(f"The grades suggested the directions of {listed(guessed, most=4)}.")
    if any(sentences):
        st.caption(text.literal(" ".join(sentences)))


def _ask_order(study: OptionStudy, column: Column) -> None:
    """The order is only a draft until it is confirmed, so moving a level settles nothing."""
    name = column.name
    cure = "" if column.role == "grade" else " Or ignore the column."
    cause = f"The order of {quoted(name)} is not known. Put it from worst to best.{cure}"
    st.warning(text.literal(cause), icon=":material/help:")
    for i, (level, meant) in enumerate(typos_in(study.described.table.frame[name]).items()):
        doubt = f"{quoted(level)} may be a slip for {quoted(meant)}."
        _finding(study, Finding(doubt, "typo", [name], replacement(name, [level], meant)), i)
    key = workspace().key(f"draft_{name}_{hash(frozenset(column.worst_to_best))}")
    draft = st.session_state.setdefault(key, list(column.worst_to_best))
    level_order(draft, partial(draft.__setitem__, slice(None)), key, of_options=True)
    use = action(lambda: study.edit_column(name, levels=tuple(draft)))
    st.button("Use this order", f"use_{key}", type="primary", on_click=use)


def _ask_place(study: OptionStudy, column: Column, question: Ambiguity) -> None:
    st.warning(text.literal(question.cause), icon=":material/help:")
    level, order = column.unplaced[0], study.described.levels_of(column.name)
    places = [
        f"Worse than {quoted(order[0])}",
        *(f"Between {quoted(worse)} and {quoted(better)}" for worse, better in pairwise(order)),
        f"Better than {quoted(order[-1])}",
    ]
    controls.edit(
        st.selectbox,
        text.literal(f"Where does {quoted(level)} belong?"),
        dict(enumerate(places)),
        value=None,
        apply=lambda place: study.edit(
            f"placing {quoted(level)}", study.described.placed(column.name, level, place)
        ),
        name=f"place_{column.name}_{level}",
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
            {way: capitalised(wording) for way, wording in ways.items()},
            value=settings.binning if settings.bins else "",
            apply=study.cut_grade,
            name="binning",
            horizontal=True,
        )
        if settings.bins:
            with st.container(width=220):
                setting("bins")


def _weights(study: OptionStudy) -> None:
    """Of a panel's marks."""
    st.markdown("**Weights.** With no overall grade to learn them from, they are yours to give.")
    with st.container(horizontal=True):
        for name, weight in study.described.weights.items():
            controls.edit(
                st.number_input,
                text.literal(name),
                value=weight,
                apply=partial(_weigh, study, name),
                name=f"weight_{name}",
                min_value=0.0,
                step=1.0,
                format="%g",
                width=150,
            )


def _weigh(study: OptionStudy, name: str, weight: float) -> None:
    study.edit_column(name, weight=weight)


def _missing_values(study: OptionStudy, problem: Problem) -> None:
    """Count the rows with gaps, and ask what to do with them."""
    gaps = problem.options[~problem.is_none].isna()
    if count := int(problem.is_none.sum()):
        st.caption(
            f"The {count:,} rows without values stand for taking none, an option of its own."
        )
    if rows := int(gaps.any(axis=1).sum()):
        ways = SETTINGS["missing"].choices
        fixed = [way for way in ways if way != "learned"]
        offered = ["learned", *fixed] if study.method.learns_shapes else fixed
        controls.edit(
            st.radio,
            f"Criteria have {counted(int(gaps.to_numpy().sum()), 'missing value')}, "
            f"in {counted(rows, 'row')} of {len(gaps):,}:",
            {way: capitalised(ways[way]) for way in offered},
            value=study.effective.missing,
            apply=lambda missing: study.change_settings(missing=missing),
            name="missing",
            horizontal=True,
        )
    if problem.grades is not None and (ungraded := int(problem.grades.isna().sum())):
        st.caption(
            f"{counted(ungraded, 'row')} without a grade will be ranked, but not learned from."
        )
