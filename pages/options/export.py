"""Export: the model as JSON, and its results as CSV."""

import streamlit as st

from capacitas.export.tables import scales_table
from pages.components import export_view, status
from pages.components.scored import own_table, scored

st.title("Export")
fit = status.need_fit()
export_view.model_file(
    fit.model,
    "Names, directions, levels, scaling, capacity and settings; none of your rows. It gives the "
    "same scores wherever it is opened.",
)

st.subheader("Tables")
export_view.capacity_tables(fit.model.capacity_, fit.model.directions_)
about = "For each criterion: the utility of each level, or the corners of its curve."
export_view.table("Scales", about, lambda: scales_table(fit.model))
if (table := own_table(fit)) is not None:
    results = scored(fit, table).results
    about = (
        "For each option of the fitted table, in the file's order: score, rank and predicted grade."
    )
    export_view.table("Ranking", about, lambda: results)
