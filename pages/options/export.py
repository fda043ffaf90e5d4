"""Export: files for a committee, for next time, and for other programs."""

import streamlit as st

from capacitas.formats import exports as formats
from capacitas.study.options.tables import scales_table
from pages.components import export_view, status, uncertainty
from pages.components.state import workspace
from pages.options.scored import own_table, scored

st.title("Export")
fit = status.need_fit()
whole = workspace().whole(fit)

st.subheader("To share")
if fit.description is not None:
    export_view.file(formats.OF_ANALYSIS["report"], whole, type="primary")
export_view.file(formats.WORKBOOK, fit.model)
uncertainty.offer(fit, "intervals and rank ranges to the report", "Add intervals to the report")

st.subheader("To keep")
export_view.saved_files(
    whole,
    "Scores new files later, here or on the command line. It holds none of your rows.",
)
if fit.description is not None:
    export_view.file(formats.OF_ANALYSIS["script"], fit)

st.subheader("Tables")
if (table := own_table(fit)) is not None:
    results = scored(fit, table).results
    about = "For each option of the fitted table, in the file's order: score, rank and any grade."
    export_view.table("Ranking", about, lambda: results)
about = "For each criterion: the utility of each level, or the corners of its curve."
export_view.table("Scales", about, lambda: scales_table(fit.model))
export_view.capacity_files(fit.model.capacity_, fit.model.directions_)
