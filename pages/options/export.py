"""Export: files for a committee, for next time, and for other programs."""

from functools import partial

import streamlit as st

from capacitas.formats.exports import OF_STUDY, sql_format, tables_format
from capacitas.study.options.results import OptionResults
from capacitas.study.options.shapes import scales_table
from pages.components import export_view
from pages.components.state import workspace
from pages.options.adopt_views import sql_choices
from pages.options.results import offer_refits, results_of
from pages.options.standings_view import letters_switch

study = workspace().options
st.title("Export")
which_model = st.container()
if (study.fit and study.fit.standings) or (study.description and study.description.is_panel):
    letters_switch(study, "export")
export_view.analysis(study)
with which_model:  # After the analysis, which needs no model.
    fit = export_view.kept_fit(study)

st.subheader("To share")
if fit.description is not None:
    export_view.report(study, OptionResults)
    export_view.file(tables_format(), study)
export_view.file(OF_STUDY["xlsx"], study)
offer_refits(fit, "intervals and rank ranges to the report", "Add intervals to the report")

st.subheader("To use again")
holds = "It holds none of your rows."
if fit.model.corrections:
    holds += " Your corrections of values hold in it, and in the Excel scorer."
export_view.model(study, holds)
if fit.description is not None:
    export_view.file(OF_STUDY["script"], study)

st.subheader("For a database")
export_view.file(sql_format(**sql_choices(fit)), study)

st.subheader("Tables")
if standings := (results := results_of(fit)).standings:
    about = "For each entry: score, interval, ranks, chance of the top, and reasons."
    export_view.table("Standings", about, partial(standings.for_export, study.asked.top, 3))
elif fit.description is not None:
    about = "For each option, in the file's order: score, rank, reasons, and any grade and chances."
    export_view.table("Ranking", about, lambda: results.scored.for_export(results.groups))
if OF_STUDY["tastes"].refusal(study) is None:
    export_view.file(OF_STUDY["tastes"], study)
about = "For each criterion: the utility of each level, or the corners of its curve."
export_view.table("Scales", about, lambda: scales_table(fit.model))
export_view.capacity_files(fit.model.capacity, fit.model.directions)
