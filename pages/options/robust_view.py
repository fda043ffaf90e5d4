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

# Beyond this many options, a diagram is a tangle and a heatmap too fine to read.
_MOST_DRAWN = 15


def settlement(study: OptionStudy) -> Settlement:
    """Worked out once for each state of the statements and settings."""
    inputs = study.described, study.effective
    with st.spinner("Working out what is settled"):
        return workspace().cached("robust", inputs, lambda: Settlement.of(*inputs))


def show(analysis: RobustAnalysis) -> None:
    """The Hasse diagram, the ranges of importance and the acceptabilities."""
    count, aside = len(analysis.scores), ", less those set aside" * bool(analysis.set_aside)
    st.markdown(
        f"This looks at every capacity with k = {analysis.k} that agrees with your judgements"
        f"{aside}. An "
        "arrow means that an option is at least as good as another under all of them (necessary "
        "preference); with no path between two options, either could be ahead (possible "
        "preference)."
    )
    text.finding(results.settled_finding(analysis))
    names, order = results.necessary_order(analysis, _MOST_DRAWN)
    best = f"the {_MOST_DRAWN} of {count} options with the best mean score"
    if order.any() or len(names) < min(count, _MOST_DRAWN):  # Loose boxes would look ranked.
        st.graphviz_chart(hasse_diagram(names, order))
        if count > _MOST_DRAWN:
            st.caption(f"These are {best}.")
    else:
        among = f" among {best}" * (count > _MOST_DRAWN)
        st.caption(f"There is no arrow to draw yet{among}.")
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
        widgets.figure(acceptability_heatmap(table, _MOST_DRAWN), "acceptability", table)
        if count > _MOST_DRAWN:
            st.caption(f"The figure has the first {_MOST_DRAWN} options and ranks, its data all.")
