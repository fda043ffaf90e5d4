"""Overview: what the answers say before any model."""

import streamlit as st

from capacitas.study.labels import sections
from capacitas.study.labels.segments import Segments
from pages.components import routes, section_view, status, text
from pages.components.state import workspace

space = workspace()
st.title("Overview")
description = status.need_data(space.labels)
answers, features = description.answers, description.problem.features
text.warnings(description.warnings)

segment, by = None, None
if features.shape[1]:
    row = st.container(horizontal=True)
    by = row.selectbox(
        "Split by",
        features.columns,
        None,
        placeholder="no segments",
        key=space.key("by"),
        persist_state="session",
        width=300,
    )
    if by is not None:
        split = space.cached("split", (description, by), lambda: Segments.of(answers, features[by]))
        segment = row.selectbox(
            "Show",
            split.sizes.index[split.sizes > 0],
            None,
            placeholder="all rows",
            key=space.key(f"segment_{by}"),
            persist_state="session",
            width=300,
        )
        section_view.show(sections.by_segment(split))

for section in space.cached(
    "overview",
    (description, segment, segment and by),
    lambda: sections.overview(answers if segment is None else split.answers_of(segment)),
):
    section_view.show(section, segment)
st.page_link(routes.LABEL_EXPORT, label="Get all this as a report", icon=":material/arrow_forward:")
