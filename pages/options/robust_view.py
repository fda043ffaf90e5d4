"""What the statements and the knowledge settle."""

from dataclasses import dataclass, field

import streamlit as st

from capacitas import InputError, RobustAnalysis, SolverError
from capacitas._util.errors import collect_warnings
from capacitas.study.figures.diagram import hasse_diagram
from capacitas.study.options import robust as results
from capacitas.study.options.description import Description
from capacitas.study.options.figures.robust import acceptability_heatmap, shapley_ranges
from pages.components import text, widgets
from pages.components.state import Workspace


@dataclass
class Outcome:
    """An analysis; or a ``conflict`` in the knowledge, or else the ``refusal`` of one."""

    analysis: RobustAnalysis | None = None
    conflict: str | None = None
    refusal: str | None = None
    warnings: list[str] = field(default_factory=list)


def analyse(space: Workspace, description: Description) -> Outcome:
    """Worked out once for each state of the statements and settings."""

    def compute() -> Outcome:
        try:
            description.check_knowledge(space.settings)
        except InputError as fault:
            return Outcome(conflict=str(fault))
        try:
            with st.spinner("Working out what is settled"), collect_warnings() as warnings:
                analysis = description.robust(space.settings)
                _ = analysis.necessary, analysis.shapley
            return Outcome(analysis, warnings=warnings)
        except (InputError, SolverError) as fault:
            return Outcome(refusal=str(fault))

    return space.kept("robust", (description, space.settings), compute)


def show(analysis: RobustAnalysis) -> None:
    """The Hasse diagram, the ranges of importance and the acceptabilities."""
    st.markdown(
        f"This looks at every capacity with k = {analysis.k} that agrees with your judgements. An "
        "arrow means that an option is at least as good as another under all of them (necessary "
        "preference); with no path between two options, either could be ahead (possible "
        "preference)."
    )
    text.finding(results.settled_finding(analysis))
    st.graphviz_chart(hasse_diagram(*results.necessary_order(analysis)))
    widgets.csv_download(
        "All pairs", "relations.csv", lambda: results.relation_table(analysis), type="tertiary"
    )
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.subheader("What could matter")
        text.finding(results.ranges_finding(analysis.shapley))
        widgets.figure(shapley_ranges(analysis.shapley), "importance_ranges", analysis.shapley)
    with right:
        st.subheader(
            "Where each could rank",
            help="Rank acceptabilities (SMAA), from 2,000 uniform samples of those capacities.",
        )
        table = results.acceptability_table(analysis)
        text.finding(results.acceptability_finding(table))
        widgets.figure(acceptability_heatmap(table), "acceptability", table)
