"""Classes: groups of people who rank alike, found in the answers themselves."""

import streamlit as st

from capacitas.study.labels import sections
from pages.components import routes, section_view, status, text, widgets
from pages.components.state import workspace

st.title("Classes")
description = status.need_data(workspace().labels)
if description.rankings.are_sets:
    text.info("Classes are found in rankings and best-worst tasks. These answers are ticks.")
    status.stop_with_link(routes.LABEL_OVERVIEW, "Overview")
with st.spinner("Looking for people who rank alike"):
    classes = description.classes
text.warnings(classes.warnings)
if len(classes.shares) == 1:
    text.finding(classes.finding)
    st.caption(text.literal(classes.answers.base(comparing=True)))
    status.stop_with_link(routes.LABEL_OVERVIEW, "Overview")

section_view.show(sections.class_worths(classes))
st.subheader("Who is in each", anchor=False)
st.markdown(text.bullets(classes.portraits))
memberships = classes.memberships
chance = st.column_config.NumberColumn(format="%.2f")
chances = dict.fromkeys(memberships.columns[2:], chance)
widgets.paged_table(memberships, "memberships", visible=8, column_config=chances, width="content")
widgets.csv_download("Memberships (CSV)", "memberships.csv", lambda: memberships)
