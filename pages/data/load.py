"""Data: upload a table or pick a sample, and say what its columns are."""

import streamlit as st

from capacitas import InputError
from capacitas.data.reader import Table
from capacitas.export.analysis import Description
from pages.components import preparation, routes, text, widgets
from pages.components.column_table import column_table, is_ready
from pages.components.fitting import open_model, start_fit
from pages.components.samples import samples
from pages.components.state import workspace
from pages.components.uploads import reading_report, table_uploader

space = workspace()


def use(table: Table) -> None:
    space.use_table(Description(table))
    space.groups = {}


def offer_samples() -> None:
    with st.container(horizontal=True):
        for sample in samples():
            with st.container(width=172, gap="xsmall"):
                if st.button(sample.title, width="stretch"):
                    sample.open(space)
                    st.switch_page(routes.IMPORTANCE)
                st.caption(sample.about)


def offer_saved_model() -> None:
    if file := st.file_uploader("A model saved by Capacitas (JSON)", key="model_file"):
        try:
            open_model(space, file.name, file.getvalue())
        except InputError as fault:
            text.error(fault)
        else:
            st.switch_page(routes.RANKING)


st.title("Capacitas" if space.description is None else "Data")
if space.description is None:
    st.markdown(
        "Learn how people rank things, and see why. Bring a table with one row an option, columns "
        "for its criteria, and a grade that says how good it was."
    )
table_uploader("data", "Upload a table: CSV, Excel or ARFF", use)
if space.description is None:
    st.subheader("Or try a sample")
    offer_samples()
else:
    with st.expander("Try a sample"):
        offer_samples()
with st.expander("Open a saved model"):
    offer_saved_model()

if (description := space.description) is None:
    reading_report("data", use)
    widgets.preload_figures()
    st.stop()

frame = description.table.frame
st.subheader(text.literal(description.table.source), anchor=False)
reading_report("data", use)
with st.expander(f"The table as read: {len(frame):,} rows, {frame.shape[1]:,} columns"):
    widgets.paged_table(frame.rename_axis("row"), "data", hide_index=False)

st.subheader("Columns")
st.markdown(
    "Check each column's role, direction and level order. Double-click a cell to change it."
)
with text.stopping_at_faults():
    column_table(space, description)
if is_ready(space, description):
    preparation.grade_classes(space, description.problem)
    preparation.missing_values(space, description.problem)
    if st.button("Fit a model", type="primary", icon=":material/play_arrow:"):
        start_fit(space)
        st.switch_page(routes.FIT)
