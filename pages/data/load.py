"""Data: upload a table or pick a sample, and say what its rows and columns are."""

import streamlit as st

from capacitas import InputError
from capacitas.study.labels.analysis import LabelAnalysis
from pages.components import routes, text, widgets
from pages.components.fit_settings import choose_scaling
from pages.components.fitting import open_file, start_fit, start_label_fit
from pages.components.state import workspace
from pages.components.uploads import reading_report, table_uploader
from pages.data.column_table import clicked_after_edits
from pages.data.option_form import option_form
from pages.data.ranking_form import ranking_form
from pages.data.samples import samples

TASKS = {
    "options": "An option with a grade",
    "ungraded": "An option without a grade",
    "labels": "A case with a ranking of labels",
}
EXAMPLES = [
    "Suppliers or applicants, rated on criteria",
    "You will say which are better",
    "People in a survey, ranking or ticking the same things",
]
space = workspace()


def offer_samples() -> None:
    for task, heading in (("options", "Options"), ("labels", "Cases with rankings")):
        st.markdown(f"**{heading}**")
        row = st.container(horizontal=True, gap="xsmall")
        for sample in (sample for sample in samples() if sample.task == task):
            with row.container(width=142, gap="xsmall"):
                if st.button(sample.title, width="stretch"):
                    sample.open(space)
                    shown = routes.JUDGEMENTS if sample.judgements else routes.IMPORTANCE
                    st.switch_page(shown if task == "options" else routes.LABEL_DRIVERS)
                st.caption(sample.about)


def offer_saved_model() -> None:
    label = "A model (JSON), a whole analysis (.capacitas) or a capacity (CSV)"
    if file := st.file_uploader(label, key="model_file"):
        try:
            saved = open_file(space, file.name, file.getvalue())
        except InputError as fault:
            text.error(fault)
            return
        if isinstance(saved, LabelAnalysis):
            st.switch_page(routes.LABEL_PREDICTIONS)
        st.switch_page(routes.IMPORTANCE if saved.description or saved.is_given else routes.RANKING)


def ask_task() -> None:
    shown = "ungraded" if space.task == "options" and not space.graded else space.task
    key = space.key(f"task_{shown}")
    st.radio(
        "What is a row of your table?",
        list(TASKS),
        list(TASKS).index(shown),
        format_func=TASKS.__getitem__,
        captions=EXAMPLES,
        horizontal=True,
        key=key,
        on_change=lambda: space.choose_task(st.session_state[key]),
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
    with st.expander("Open a saved file: a model, an analysis or a capacity"):
        offer_saved_model()
    widgets.preload_figures()
    st.stop()

st.title("Data")
offer_upload()
with st.expander("Try a sample, or open a saved file"):
    offer_samples()
    offer_saved_model()

table = space.description.table
st.subheader(text.literal(table.source), anchor=False)
if space.carried:
    st.caption(space.carried)
reading_report("data", space.use_table)
with st.expander(f"The table as read: {len(table.frame):,} rows, {table.frame.shape[1]:,} columns"):
    widgets.paged_table(table.frame.rename_axis("row"), "data", hide_index=False)
ask_task()

if space.task == "options":
    ready, start, following = option_form(space, space.description), start_fit, routes.FIT
else:
    ready, start, following = ranking_form(space, space.rankings), start_label_fit, routes.LABEL_FIT
if ready and (space.task == "labels" or space.graded):
    if clicked_after_edits("Fit a model", type="primary", icon=":material/play_arrow:"):
        start(space)
        st.switch_page(following)
elif ready:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if space.given is not None and not space.description.judgements:
            choose_scaling(space, ["minmax", "quantile", "none"])
            if clicked_after_edits("Apply the opened capacity", type="primary"):
                with text.stopping_at_faults():
                    space.description = space.description.for_capacity(space.given)
                start(space)
                st.switch_page(routes.RANKING)
        kind = "secondary" if space.given else "primary"
        if clicked_after_edits("Say which are better", type=kind):
            st.switch_page(routes.JUDGEMENTS)
