"""Predictions: one case's ranking, how sure it is, and the partial order at a threshold."""

import streamlit as st

from capacitas.study.figures.diagram import hasse_diagram
from capacitas.study.labels.predictions import Predictions
from pages.components import rejection_view, section_view, status, text, widgets
from pages.components.state import workspace
from pages.labels import cases

study = workspace().labels
st.title("Predictions")
fit = status.need_fit(study)
model, given, row = study.model_of(fit), "", 0

FITTED, TYPED, NEW = "A row of the table", "A typed-in case", "A new file"
source = None
with st.container(horizontal=True, gap="large"):
    if model.n_features_in_:
        sources = [TYPED, NEW] if fit.description is None else [FITTED, TYPED, NEW]
        source = st.segmented_control(
            "Predict for",
            sources,
            default=NEW if "cases" in workspace().uploads else sources[0],
            required=True,
            key=f"source_{len(sources)}",
            persist_state="session",
        )
    with st.container(width=300):
        threshold = rejection_view.threshold()
if source == FITTED:
    predictions, row, given = cases.fitted_row(study, fit)
elif source == NEW:
    predictions, row = cases.row_of_new_file(model, threshold)
else:
    predictions = Predictions.of(model, cases.typed_case(model))

prediction = predictions.case(row)
order = prediction.pairwise.index
short = len(" > ".join(order)) <= 70
if short:
    st.subheader(text.literal(" > ".join(order)), anchor=False)
else:
    st.subheader("The predicted ranking")
    st.markdown(
        "\n".join(f"{place}. {text.literal(label)}" for place, label in enumerate(order, 1))
    )
text.finding(" ".join([*prediction.sentences, given]))
if predictions.warnings and source != NEW:
    st.caption(text.bullets(predictions.warnings))

sections = prediction.by_label, prediction.by_pair
section_view.show_all(sections, [section.name for section in sections] if short else ())

st.subheader("Only what the model is sure of (a partial order)", anchor=False)
left, right = st.columns([2, 3], gap="large") if short else (st.container(), st.container())
with left:
    partial, finding = prediction.partial_order(threshold)
    text.finding(finding)
    st.caption(
        "A label is ahead of all it can reach by arrows. On the other pairs the model abstains."
    )
    diagram = hasse_diagram(list(order), partial)
    widgets.download("Diagram (DOT)", "partial_order.dot", diagram.encode, type="tertiary")
right.graphviz_chart(diagram)
