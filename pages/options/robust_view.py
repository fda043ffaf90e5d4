"""What the statements and the knowledge settle."""

import streamlit as st

from capacitas import RobustAnalysis
from capacitas.study.figures.diagram import hasse_diagram
from capacitas.study.options import robust as results
from capacitas.study.options.figures.robust import acceptability_heatmap, shapley_ranges
from capacitas.study.options.fits import Settlement
from capacitas.study.options.study import OptionStudy
from pages.components import text, widgets
from pages.components.state import workspace


def settlement(study: OptionStudy) -> Settlement:
    """Worked out once for each state of the statements and settings."""
    inputs = study.described, study.effective
    with st.spinner("Working out what is settled"):
        return workspace().cached("robust", inputs, lambda: Settlement.of(*inputs))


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
