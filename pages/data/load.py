"""Data: upload a table or pick a sample, and say what its rows and columns are."""

from functools import partial
from pathlib import Path

import streamlit as st

from capacitas import InputError
from capacitas.choquet.settings import FIXED_SCALINGS
from capacitas.formats.saved import open_saved
from capacitas.study.labels.study import LabelStudy
from capacitas.study.samples import samples
from pages.components import controls, routes, text, widgets
from pages.components.fit_settings import setting
from pages.components.state import workspace
from pages.components.uploads import reading_report, table_uploader
from pages.data.option_form import option_form
from pages.data.ranking_form import ranking_form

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
SAMPLES = Path(__file__).resolve().parents[2] / "sample_data"
space = workspace()


def offer_samples() -> None:
    for task, heading in (("options", "Options"), ("labels", "Cases with rankings")):
        st.markdown(f"**{heading}**")
        row = st.container(horizontal=True, gap="xsmall")
        for sample in (sample for sample in samples(SAMPLES) if sample.task == task):
            with row.container(width=142, gap="xsmall"):
                if st.button(sample.title, width="stretch"):
                    sample.open(space)
                    shown = routes.JUDGEMENTS if sample.judgements else routes.IMPORTANCE
                    st.switch_page(shown if task == "options" else routes.LABEL_DRIVERS)
                st.caption(sample.about)


def offer_saved_model() -> None:
    label = "A model (JSON), a whole analysis (.capacitas) or a capacity (CSV)"
    if file := st.container(key="model_file").file_uploader(label, key=space.key("saved")):
        try:
            space.open(saved := open_saved(file.getvalue(), file.name))
        except InputError as fault:
            text.error(fault)
            return
        if saved.fit is None:
            st.switch_page(routes.DATA)
        if isinstance(saved, LabelStudy):
            st.switch_page(routes.LABEL_PREDICTIONS)
        st.switch_page(
            routes.IMPORTANCE if saved.description or saved.model.is_given else routes.RANKING
        )


def ask_task() -> None:
    controls.edit(
        st.radio,
        "What is a row of your table?",
        list(TASKS),
        value=space.row_kind,
        apply=space.choose_row_kind,
        name="row_kind",
        format_func=TASKS.__getitem__,
        captions=EXAMPLES,
        horizontal=True,
    )


def offer_upload() -> None:
    table_uploader("data", "Upload a table: CSV, Excel, ARFF or PrefLib", space.use_table)


if (table := space.table) is None:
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

st.subheader(text.literal(table.title), anchor=False)
with st.container(horizontal=True, vertical_alignment="center"):
    if space.carried:
        st.caption(text.literal(space.carried), width="content")
        about = "Take this for another table: forget those choices, and guess anew."
        afresh = partial(space.use_table, table, afresh=True)
        st.button(
            "Start afresh",
            help=about,
            type="tertiary",
            icon=":material/restart_alt:",
            on_click=afresh,
        )
    if space.previous and space.previous.table:
        label = text.literal(f"Back to {space.previous.table.title} as it was")
        st.button(label, type="tertiary", icon=":material/undo:", on_click=space.undo_load)
reading_report("data", space.use_table)
with st.expander(f"The table as read: {len(table.frame):,} rows, {table.frame.shape[1]:,} columns"):
    widgets.paged_table(table.frame.rename_axis("row"), "data", hide_index=False)
ask_task()

study = space.study
if not (ranking_form(study) if isinstance(study, LabelStudy) else option_form(study)):
    st.stop()
if isinstance(study, LabelStudy) or study.graded:
    if controls.clicked("Fit a model", type="primary", icon=":material/play_arrow:"):
        space.start(study.fitting())
        st.switch_page(routes.LABEL_FIT if isinstance(study, LabelStudy) else routes.FIT)
    st.stop()
with st.container(horizontal=True, vertical_alignment="bottom"):
    if study.given is not None and not study.described.judgements:
        setting(
            "scaling", FIXED_SCALINGS, value=study.given_scaling, name="given_scaling", width=270
        )
        if controls.clicked("Apply the opened capacity", type="primary"):
            with text.stopping_at_faults():
                space.start(study.applying_given())
            st.switch_page(routes.RANKING)
    if controls.clicked("Say which are better", type="secondary" if study.given else "primary"):
        st.switch_page(routes.JUDGEMENTS)
