"""Data: upload a table or pick a sample, and say what its rows and columns are."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import streamlit as st

from capacitas import InputError
from capacitas._util.wording import counted
from capacitas.choquet.settings.arguments import FIXED_SCALINGS
from capacitas.study.labels.study import LabelStudy
from capacitas.study.options.study import OptionStudy
from capacitas.study.samples import samples
from capacitas.study.uploads import DATA, WAITING
from capacitas.study.workspace import AnyStudy
from pages.components import controls, departures, keeping, routes, status, text, widgets
from pages.components.fit_settings import setting
from pages.components.state import visitors, workspace
from pages.components.uploads import open_file, reading_form, reading_report, table_uploader
from pages.data.option_form import option_form
from pages.data.ranking_form import ranking_form

TASKS = {
    "options": "An option with a grade",
    "ungraded": "An option without a grade",
    "labels": "A case with a ranking of labels",
}
EXAMPLES = [
    "Rated on criteria, or chosen from a set",
    "You will say which are better",
    "People in a survey, ranking or ticking the same things",
]
SAMPLES = Path(__file__).resolve().parents[2] / "sample_data"
FORMATS = "CSV, Excel, OpenDocument, SPSS, Stata, Parquet, ARFF or PrefLib"
space = workspace()


def offer_samples() -> None:
    for task, heading in (("options", "Options"), ("labels", "Cases with rankings")):
        st.markdown(f"**{heading}**")
        row = st.container(horizontal=True)
        for sample in (sample for sample in samples(SAMPLES) if sample.task == task):
            with row.container(width=150, gap="xsmall"):
                shown = routes.JUDGEMENTS if sample.judgements else routes.IMPORTANCE
                shown = {"standings": routes.RANKING, "tastes": routes.TASTES}.get(
                    sample.page, shown
                )
                page = shown if task == "options" else routes.LABEL_DRIVERS
                controls.button(sample.title, partial(sample.open, space), page, width="stretch")
                st.caption(sample.about)


def offer_saved_model() -> None:
    label = "A model (JSON), a whole analysis (.capacitas) or a capacity (CSV)"
    key = space.key("saved")
    if file := st.container(key="model_file").file_uploader(label, key=key):
        try:
            visitors().make_room(file.size, space)
            open_file(file.getvalue(), file.name)
        except InputError as fault:
            text.error(fault)
            return
        departures.release(file)
        st.rerun()


def ask_task() -> None:
    controls.edit(
        st.radio,
        "What is a row of your table?",
        TASKS,
        value=space.row_kind,
        apply=space.choose_row_kind,
        name="row_kind",
        captions=EXAMPLES,
        horizontal=True,
    )


def offer_upload() -> None:
    table_uploader(DATA, f"Upload a table: {FORMATS}")
    reading_form(DATA)


def offer_scoring() -> None:
    if (waiting := space.uploads.get(WAITING)) is None or waiting.table is None:
        return
    text.info(
        f"{waiting.name} has the columns that your model needs, but no outcome to learn from."
    )
    is_of_labels = isinstance(space.study, LabelStudy)

    def score() -> None:
        space.uploads.pop(WAITING, None)
        space.uploads["cases" if is_of_labels else "other"], waiting.is_later = waiting, True
        waiting.read()

    with st.container(horizontal=True):
        page = routes.LABEL_PREDICTIONS if is_of_labels else routes.RANKING
        controls.button("Score it with this model", score, page, type="primary")
        controls.button("Use it as the study's table", partial(space.use_upload, waiting))


def offer_way_back() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if space.carried:
            st.caption(text.literal(space.carried), width="content")
            about = "Take this for another table: forget those choices, and guess anew."
            controls.quiet_button("Start afresh", "restart_alt", space.start_afresh, help=about)
        if space.previous is not None:
            label = f"Back to {space.previous.title} as it was"
            controls.quiet_button(label, "history", space.go_back)


def offer_next_step(study: AnyStudy) -> None:
    if isinstance(study, OptionStudy) and study.described.is_panel:
        label = "Fit a model" if study.graded else "Rank the entries"
        status.fit_button(study, label, routes.RANKING)
        return
    if isinstance(study, LabelStudy) or study.graded:
        status.fit_button(study)
        if isinstance(study, LabelStudy):
            controls.button("See the answers", page=routes.LABEL_OVERVIEW)
        return
    kind = "secondary" if study.given else "primary"
    controls.button("Say which are better", page=routes.JUDGEMENTS, type=kind)
    if study.given is not None and not study.described.judgements:
        setting(
            "scaling", FIXED_SCALINGS, value=study.given_scaling, name="given_scaling", width=270
        )
        controls.button(
            "Apply the opened capacity",
            lambda: space.start(study.applying_given()),
            routes.RANKING,
            type="primary",
        )


if (table := space.table) is None:
    st.title("Capacitas")
    st.markdown("Learn how people rank things, and see why.")
    ask_task()
    offer_upload()
    offer_scoring()
    st.caption(text.literal(keeping.where(space)[1]))
    keeping.recent_studies()
    st.subheader("Or try a sample")
    offer_samples()
    with st.expander("Open a saved file: a model, an analysis or a capacity"):
        offer_saved_model()
    widgets.preload_figures()
    st.stop()

study = space.study
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Data", width="stretch")
    next_step = st.container(horizontal=True, vertical_alignment="bottom", width="content")
with st.container():
    offer_scoring()
upload = space.uploads.get(DATA)
with st.expander("Load another table, a sample or a saved study", bool(upload and upload.fault)):
    offer_upload()
    keeping.recent_studies()
    offer_samples()
    offer_saved_model()

size = f"{counted(len(table.frame), 'row')}, {counted(table.frame.shape[1], 'column')}"
st.markdown(f"**{text.literal(table.title)}**&ensp;:gray[{size}]")
offer_way_back()
name = None
with suppress(InputError):
    name = study.described.name_column
shown = space.cached("shown", (table, name), partial(table.as_shown, name))
shown = shown[sorted(shown.columns, key=table.records.__contains__)]  # A tool's records come last.
widgets.paged_table(shown.rename_axis("row"), "data", page_rows=200, visible=5, hide_index=False)
reading_report(table, None if isinstance(study, LabelStudy) else study.take_back_correction)
ask_task()
if ranking_form(study) if isinstance(study, LabelStudy) else option_form(study):
    with next_step:  # After the controls, which it must see.
        offer_next_step(study)
else:
    next_step.caption("To go on, settle what is marked below.", width="content")
