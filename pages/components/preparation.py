"""Choices about the data that come before a fit: classes of the grade, and missing values."""

from dataclasses import replace

import streamlit as st

from capacitas.base.wording import counted, quoted
from capacitas.data.problem import Problem
from pages.components import text
from pages.components.state import Workspace

_BINNINGS = {None: "As it is", "width": "Classes of equal width", "count": "Classes of equal count"}
_MISSING = {"drop": "Leave those rows out", "median": "Take the median", "worst": "Take the worst"}


def grade_classes(space: Workspace, problem: Problem) -> None:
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


def missing_values(space: Workspace, problem: Problem) -> None:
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
    if ungraded := int(problem.grades.isna().sum()):
        st.caption(
            f"{counted(ungraded, 'row')} without a grade will be ranked, but not learned from."
        )
