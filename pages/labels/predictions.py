"""Predictions: one case's ranking, how sure it is, and the partial order at a threshold."""

import streamlit as st

from capacitas.study.figures.diagram import hasse_diagram
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels import findings
from capacitas.study.labels.figures import wins_heatmap
from capacitas.study.labels.predictions import Predictions
from pages.components import rejection_view, status, text, widgets
from pages.components.state import workspace
from pages.labels import cases

study = workspace().labels
st.title("Predictions")
fit = status.need_fit(study)
model, given, row = study.model_of(fit), "", 0

OWN, TYPED, NEW = "A row of the table", "A typed-in case", "A new file"
source = None
with st.container(horizontal=True, gap="large"):
    if model.n_features_in_:
        sources = [TYPED, NEW] if fit.description is None else [OWN, TYPED, NEW]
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
if source == OWN:
    found, row, given = cases.own_row(study, fit)
elif source == NEW:
    found, row = cases.row_of_new_file(model, threshold)
else:
    found = Predictions.of(model, cases.typed_case(model))

prediction = found.case(row)
order = prediction.pairwise.index
short = len(" > ".join(order)) <= 70
if short:
    st.subheader(text.literal(" > ".join(order)), anchor=False)
else:
    st.subheader("The predicted ranking")
    st.markdown(
        "\n".join(f"{place}. {text.literal(label)}" for place, label in enumerate(order, 1))
    )
if (relevance := prediction.relevance) is not None:
    text.finding(f"{prediction.set_finding()} Those are the labels ahead of the cut-off.")
text.finding(
    f"The model expects {prediction.confidence:.0%} of the pairs in this ranking to be right (its "
    f"confidence). {given}"
)
if found.warnings and source != NEW:
    st.caption(text.bullets(found.warnings))

left, right = st.columns([2, 3], gap="large") if short else (st.container(), st.container())
with left:
    if relevance is None:
        st.markdown("##### First choice")
        text.finding(findings.first_choice_finding(prediction.first))
        drawing = named_bars(prediction.first, "Chance of coming first")
        widgets.figure(drawing, "first_choice", prediction.first.to_frame())
    else:
        st.markdown("##### Label by label")
        st.markdown("The chance that each is ahead of the cut-off.")
        widgets.figure(
            named_bars(relevance, "Chance that it applies"), "relevance", relevance.to_frame()
        )
with right:
    st.markdown("##### Pair by pair")
    text.finding(findings.closest_call_finding(prediction.pairwise))
    widgets.figure(wins_heatmap(prediction.pairwise), "pairwise_chances", prediction.pairwise)

st.markdown("##### Only what the model is sure of (a partial order)")
left, right = st.columns([2, 3], gap="large") if short else (st.container(), st.container())
with left:
    partial = prediction.partial_order(threshold)
    text.finding(findings.partial_order_finding(partial, threshold))
    st.caption(
        "A label is ahead of all it can reach by arrows. On the other pairs the model abstains."
    )
    diagram = hasse_diagram(list(order), partial)
    widgets.download("Diagram (DOT)", "partial_order.dot", diagram.encode, type="tertiary")
right.graphviz_chart(diagram)
