"""What drives each label: its capacity, and the tree."""

import streamlit as st

from capacitas.label_ranking import ChoquetPlackettLuce, LabelRankingTree
from capacitas.study.labels.sections.model import effects
from pages.components import capacity_view, routes, section_view, status, text, widgets
from pages.components.state import workspace
from pages.labels.results import results_of

study = workspace().labels
st.title("What drives each label")
fit = status.need_fit(study, named=False)
results, tree = results_of(fit), fit.find(LabelRankingTree)
if not results.drivers and tree is None:
    text.info(
        "Two learners can be read: Choquet Plackett-Luce and the tree. Fit one of them, on a table "
        "with features."
    )
    status.stop_with_link(routes.LABEL_FIT, "Fit")

if results.drivers:
    label = st.selectbox(
        "Label, as the Choquet Plackett-Luce model sees it",
        list(results.drivers),
        key=f"label_{id(fit.find(ChoquetPlackettLuce))}",
        persist_state="session",
        width=640,
    )
    section_view.show_all(results.at("drivers", label=label), is_titled=False)
    if (capacity := results.drivers[label].capacity) is None:
        section_view.show_all(effects(results.drivers[label]))
    else:
        capacity_view.show(capacity, effects(results.drivers[label]))

if tree is not None:
    st.subheader("The tree")
    st.markdown("Each question splits the rows; each box at the bottom shows its rows' ranking.")
    depth = st.slider(
        "Questions deep", 1, 6, 2, key="tree_depth", persist_state="session", width=300
    )
    drawing = tree.to_dot(depth)
    st.graphviz_chart(drawing)
    widgets.download("Tree (DOT)", "tree.dot", drawing.encode, type="tertiary")
