"""Reliability: abstaining on whole rows, and on single pairs."""

import streamlit as st

from pages.components import rejection_view, routes, section_view, status
from pages.components.state import workspace
from pages.labels.results import results_of

st.title("Reliability")
results = results_of(status.need_fit(workspace().labels))
if not results.comparison:
    rejection_view.stop_without_curves(routes.LABEL_FIT)

st.markdown(
    "A model may abstain: on the rows it is least sure of, or on single pairs of labels. Both "
    "curves use only rows that it had not seen."
)
on_rows, on_pairs = st.columns(2, gap="large")
with on_rows:
    section_view.show(results.at("review", rejected=rejection_view.share_reviewed())[0])
    st.caption("The predictions on the Export page give each row's held-out confidence.")
with on_pairs:
    section_view.show(results.at("open pairs", threshold=rejection_view.threshold())[0])
