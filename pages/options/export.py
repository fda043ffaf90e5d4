"""Export: files for a committee, for next time, and for other programs."""

import streamlit as st

from capacitas.formats.exports import OF_STUDY
from capacitas.study.options.shapes import scales_table
from pages.components import export_view
from pages.components.state import workspace
from pages.options import uncertainty
from pages.options.scores import own_table, scored

study = workspace().options
st.title("Export")
export_view.analysis(study)
fit = export_view.kept_fit(study)

st.subheader("To share")
if fit.description is not None:
    export_view.file(OF_STUDY["report"], study, type="primary")
export_view.file(OF_STUDY["xlsx"], study)
uncertainty.offer(fit, "intervals and rank ranges to the report", "Add intervals to the report")

st.subheader("To use again")
corrected = " Your corrections of values hold in it, and in the Excel scorer."
export_view.model(study, "It holds none of your rows." + corrected * bool(fit.model.corrections))
if fit.description is not None:
    export_view.file(OF_STUDY["script"], study)

st.subheader("Tables")
if (table := own_table(fit)) is not None:
    scores, groups = scored(fit, table), dict(study.groups)
    about = "For each option, in the file's order: score, rank, reasons, and any grade and chances."
    export_view.table("Ranking", about, lambda: scores.for_export(groups))
about = "For each criterion: the utility of each level, or the corners of its curve."
export_view.table("Scales", about, lambda: scales_table(fit.model))
export_view.capacity_files(fit.model.capacity, fit.model.directions)
