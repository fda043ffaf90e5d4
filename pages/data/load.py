"""Data: upload a table or pick a sample, and say what its rows and columns are."""

import streamlit as st

from capacitas import InputError
from pages.components import routes, text, widgets
from pages.components.fitting import open_model, start_fit, start_label_fit
from pages.components.option_form import option_form
from pages.components.ranking_form import ranking_form
from pages.components.samples import samples
from pages.components.state import workspace
from pages.components.uploads import reading_report, table_uploader

TASKS = {"options": "An option with a grade", "labels": "A case with a ranking of labels"}
EXAMPLES = [
    "Suppliers or applicants, rated on criteria",
    "People in a survey, each ranking the same things",
]
space = workspace()


def offer_samples() -> None:
    for task, heading in (("options", "Options with grades"), ("labels", "Cases with rankings")):
        st.markdown(f"**{heading}**")
        row = st.container(horizontal=True)
        for sample in (sample for sample in samples() if sample.task == task):
            with row.container(width=172, gap="xsmall"):
                if st.button(sample.title, width="stretch"):
                    sample.open(space)
                    st.switch_page(routes.IMPORTANCE if task == "options" else routes.LABEL_DRIVERS)
                st.caption(sample.about)


def offer_saved_model() -> None:
    if file := st.file_uploader("A model saved by Capacitas (JSON)", key="model_file"):
        try:
            open_model(space, file.name, file.getvalue())
        except InputError as fault:
            text.error(fault)
        else:
            st.switch_page(routes.RANKING if space.task == "options" else routes.LABEL_PREDICTIONS)


def ask_task() -> None:
    key = space.key(f"task_{space.task}")
    st.radio(
        "What is a row of your table?",
        list(TASKS),
        list(TASKS).index(space.task),
        format_func=TASKS.__getitem__,
        captions=EXAMPLES,
        horizontal=True,
        key=key,
        on_change=lambda: setattr(space, "task", st.session_state[key]),
    )


def offer_upload() -> None:
    table_uploader("data", "Upload a table: CSV, Excel, ARFF or PrefLib", space.use_table)


if space.description is None or space.rankings is None:
    st.title("Capacitas")
    st.markdown("Learn how people rank things, and see why.")
    ask_task()
    offer_upload()
    reading_report("data", space.use_table)
    st.subheader("Or try a sample")
    offer_samples()
    with st.expander("Open a saved model"):
        offer_saved_model()
    widgets.preload_figures()
    st.stop()

st.title("Data")
offer_upload()
with st.expander("Try a sample, or open a saved model"):
    offer_samples()
    offer_saved_model()

table = space.description.table
st.subheader(text.literal(table.source), anchor=False)
reading_report("data", space.use_table)
with st.expander(f"The table as read: {len(table.frame):,} rows, {table.frame.shape[1]:,} columns"):
    widgets.paged_table(table.frame.rename_axis("row"), "data", hide_index=False)
ask_task()

if space.task == "options":
    ready, start, following = option_form(space, space.description), start_fit, routes.FIT
else:
    ready, start, following = ranking_form(space, space.rankings), start_label_fit, routes.LABEL_FIT
if ready and st.button("Fit a model", type="primary", icon=":material/play_arrow:"):
    start(space)
    st.switch_page(following)
