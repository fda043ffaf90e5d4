"""What drives each label: its capacity, and the tree."""

from functools import partial

import streamlit as st

from capacitas.label_ranking import ChoquetPlackettLuce, LabelRankingTree
from capacitas.study import capacity_sections
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels import drivers
from capacitas.study.labels.drivers import Drivers
from capacitas.study.options.figures.shapes import shape_plot
from pages.components import capacity_view, routes, status, text, widgets
from pages.components.state import workspace


def categories(model: ChoquetPlackettLuce, label: str) -> None:
    """What each category adds to the label, if the model has any."""
    if model.category_effects_.shape[1]:
        st.subheader("Categories")
        effects = model.category_effects_.T[label].rename_axis("category")
        text.finding(drivers.category_finding(effects))
        drawing = named_bars(effects, "Effect on the label's log-odds", "+.2f")
        widgets.figure(drawing, "category_effects", effects.rename("effect").to_frame())


study = workspace().labels
st.title("What drives each label")
fit = status.need_fit(study, named=False)
choquet, tree = fit.find(ChoquetPlackettLuce), fit.find(LabelRankingTree)
if choquet is None and tree is None:
    text.info(
        "Two learners can be read: Choquet Plackett-Luce and the tree. Fit one of them, on a table "
        "with features."
    )
    status.stop_with_link(routes.LABEL_FIT, "Fit")

if choquet is not None:
    label = st.selectbox(
        "Label, as the Choquet Plackett-Luce model sees it",
        drivers.real_labels(choquet),
        key=f"label_{id(choquet)}",
        persist_state="session",
        width=640,
    )
    rows = None if fit.description is None else fit.data
    own = workspace().cached("drivers", (choquet, label), partial(Drivers, choquet, label, rows))
    text.finding(own.finding)
    if caveats := [*own.caveats, *filter(None, [drivers.accuracy_caveat(fit.comparison or {})])]:
        text.info(" ".join(caveats))
    if fit.description is not None:
        st.caption(text.literal(fit.description.answers.base(comparing=True)))
    if shapes := own.shapes:
        st.subheader("Effects that are not straight")
        with st.container(key="shapes"):
            for i, (view, finding) in enumerate(shapes):
                with st.container(border=True, gap="xsmall", height="stretch"):
                    st.markdown(f"**{text.literal(view.name)}**")
                    widgets.figure(shape_plot(view), f"shape_{i}", view.points.set_index("value"))
                    st.caption(text.literal(finding))
    share = own.ordered_share
    if share < 0.5:
        categories(choquet, label)
    if (capacity := own.capacity) is not None:
        if choquet.category_effects_.shape[1]:
            st.markdown(
                f"The features that have an order make up **{share:.0%}** of the effect. The next "
                "figures show only their part, without the categories."
            )
        capacity_view.show(
            capacity,
            [
                capacity_sections.importance(capacity),
                capacity_sections.interactions(capacity, doubted=own.doubted),
            ],
        )
    if share >= 0.5:
        categories(choquet, label)

if tree is not None:
    st.subheader("The tree")
    st.markdown("Each question splits the rows; each box at the bottom shows its rows' ranking.")
    depth = st.slider(
        "Questions deep", 1, 6, 2, key="tree_depth", persist_state="session", width=300
    )
    drawing = tree.to_dot(depth)
    st.graphviz_chart(drawing)
    widgets.download("Tree (DOT)", "tree.dot", drawing.encode, type="tertiary")
