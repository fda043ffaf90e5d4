"""Classes: groups of people who rank alike, found in the answers themselves."""

import streamlit as st

from pages.components import routes, section_view, status, text, widgets
from pages.components.state import workspace
from pages.labels.results import results_of

st.title("Classes")
if status.need_data(workspace().labels).rankings.are_sets:
    text.info("Classes are found in rankings and best-worst tasks. These answers are ticks.")
    status.stop_with_link(routes.LABEL_OVERVIEW, "Overview")
with st.spinner("Looking for people who rank alike"):
    classes = (results := results_of()).at("classes")
section_view.show_all(classes, is_titled=False)
if not (memberships := results.at("memberships")):
    status.stop_with_link(routes.LABEL_OVERVIEW, "Overview")
section_view.show_all(memberships)
if (table := memberships[0].table) is not None:
    widgets.csv_download("Memberships (CSV)", "memberships.csv", table.copy)
