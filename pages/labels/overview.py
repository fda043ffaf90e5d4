"""Overview: what the answers say before any model."""

from typing import Any

import streamlit as st

from capacitas.study.section import BRIEF
from pages.components import routes, section_view, status, text
from pages.components.state import workspace
from pages.labels.results import results_of

space = workspace()
st.title("Overview")
description = status.need_data(space.labels)
results, features = results_of(), description.problem.features
text.warnings(description.warnings)

by, value = None, None
if features.shape[1]:
    row = st.container(horizontal=True)
    look: dict[str, Any] = {"index": None, "persist_state": "session", "width": 300}
    by = row.selectbox(
        "Split by", features.columns, placeholder="no segments", key=space.key("by"), **look
    )
    if by is not None:
        sizes, key = results.split(by).sizes, space.key(f"segment_{by}")
        value = row.selectbox(
            "Show", sizes.index[sizes > 0], placeholder="all rows", key=key, **look
        )
        section_view.show_all(results.at("segments", by=by))

segment = None if value is None else (by, value)
section_view.show_all(results.at("answers", segment=segment), of=value)
for place, title in ((BRIEF, "In brief, as the report opens"), ("data", "How the file was read")):
    with (expander := st.expander(title, key=f"survey_{place}", on_change="rerun")):
        section_view.show_all(results.at(place) if expander.open else [])
st.page_link(routes.LABEL_EXPORT, label="Get all this as a report", icon=":material/arrow_forward:")
