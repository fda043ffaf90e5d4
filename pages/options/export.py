"""Export: the model as JSON, and its results as CSV."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capacitas.export.models import model_to_bytes
from capacitas.export.tables import capacity_table, indices_table
from pages.components import status, widgets
from pages.components.scored import own_table, scored

st.title("Export")
fit = status.need_fit()
capacity = fit.model.capacity_


def row(about: str) -> DeltaGenerator:
    button, description = st.columns([1, 3], vertical_alignment="center")
    description.markdown(about)
    return button


st.subheader("The model")
with row(
    "Names, directions, levels, scaling, capacity and settings; none of your rows. It gives the "
    "same scores wherever it is opened."
):
    widgets.download(
        "Model (JSON)",
        "model.json",
        lambda: model_to_bytes(fit.model),
        mime="application/json",
        type="primary",
        width="stretch",
    )
st.markdown("Open it later on the Data page, or score a file without the app:")
st.code("capacitas score model.json new.csv", language="bash")
st.code(
    "from capacitas import load_model, read_table\n"
    'load_model("model.json").predict(read_table("new.csv"))'
)

st.subheader("Tables")
with row("For each set of criteria: its Möbius value, its weight and its interaction index."):
    widgets.csv_download(
        "Capacity (CSV)", "capacity.csv", lambda: capacity_table(capacity), width="stretch"
    )
with row("For each criterion: Shapley and Banzhaf values, veto, favour and pair interactions."):
    widgets.csv_download(
        "Indices (CSV)", "indices.csv", lambda: indices_table(capacity), width="stretch"
    )
if (table := own_table(fit)) is not None:
    results = scored(fit, table).results
    with row("For each option of the fitted table, in the file's order: score, rank and grade."):
        widgets.csv_download("Ranking (CSV)", "ranking.csv", lambda: results, width="stretch")
