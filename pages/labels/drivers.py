"""What drives each label: its capacity, and the tree."""

from functools import partial

import streamlit as st

from capacitas.label_ranking import ChoquetPlackettLuce, LabelRankingTree
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels import drivers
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
    text.finding(drivers.drivers_finding(choquet, label))
    caveats = []
    if fit.description is not None:
        rows = fit.data
        for check in (drivers.chance_caveat, drivers.reversal_caveat):
            caveat = partial(check, choquet, label, *rows)
            caveats.append(workspace().cached(check.__name__, (choquet, label), caveat))
    caveats.append(drivers.accuracy_caveat(fit.comparison or {}))
    if any(caveats):
        text.info(" ".join(filter(None, caveats)))
    share = drivers.ordered_share(choquet, label)
    if share < 0.5:
        categories(choquet, label)
    if (capacity := drivers.directed_capacity(choquet, label)) is not None:
        if choquet.category_effects_.shape[1]:
            st.markdown(
                f"The features that have an order make up **{share:.0%}** of the effect. The next "
                "figures show only their part, without the categories."
            )
        capacity_view.both(capacity)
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
