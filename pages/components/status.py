"""Where things stand: the work under way, which model is shown, and what must come first."""

from collections.abc import Callable
from typing import Any, NoReturn

import streamlit as st

from capacitas._util.errors import InputError
from capacitas._util.jobs import Work
from capacitas.study.contract import Described, Fitted, Study
from capacitas.study.labels.study import LabelStudy
from pages.components import controls, progress, routes, text
from pages.components.state import action, workspace

_SETTINGS = (
    "k is the most criteria that may interact at once. C is how closely the fit follows the data; "
    "unless you set it, it is chosen from the data."
)


def undo_button(study: Study[Any, Any, Any]) -> None:
    """Takes back the last edit to the columns or the judgements."""
    what, description = study.last_edit, study.description

    def undo() -> None:
        if study.description is description:  # Not an edit that this tab has yet to show.
            study.undo()
        else:
            workspace().notice = "Another tab has made an edit since, so nothing was undone."

    label = f"Undo {what}" if what else "Undo"
    controls.quiet_button(label, "undo", undo, key="undo", disabled=what is None)


def start_button(label: str, work: Callable[[], Work[Any]]) -> None:
    """The page's main button. A second click, sent before it is disabled, does nothing."""
    space = workspace()

    def start() -> None:
        if not space.busy:
            space.start(work())

    controls.button(label, start, type="primary", icon=":material/play_arrow:", disabled=space.busy)


def fit_button(
    study: Study[Any, Any, Any],
    label: str = "Fit a model",
    page: str | None = None,
    *,
    disabled: bool = False,
) -> None:
    """It starts a fit, and goes to the page that will show it. It ends no other kind of work."""
    space = workspace()
    if (job := space.job) is not None and space.busy and not space.is_fitting:
        progress.show(job, lambda: True)
        disabled = True
    look = {"type": "primary", "icon": ":material/play_arrow:", "disabled": disabled}
    controls.button(label, lambda: space.start(study.fitting()), page or _fit_page(study), **look)


def _fit_page(study: Study[Any, Any, Any]) -> str:
    return routes.LABEL_FIT if isinstance(study, LabelStudy) else routes.FIT


def work(study: Study[Any, Any, Fitted]) -> Fitted | None:
    """Progress and a way to cancel, or how the work ended. Gives the study's fit to show."""
    space = workspace()
    job, busy, fit = space.job, space.busy, space.shown(study)
    kept = "" if study.fit is None else " The last good model is still in use."
    # One slot whatever the state, so that the page below keeps its place.
    with st.container():
        if job is not None and busy:
            progress.show(job, lambda: space.shown(study) is fit)
        elif job is not None and job.outcome == "failed":
            text.error(f"{job.error}{kept}")
    if job is not None and job.outcome == "cancelled":
        st.toast(f"Cancelled.{kept}", icon=":material/cancel:")
        space.forget_outcome()
    return fit


def link(page: str, label: str) -> None:
    """To another page."""
    st.page_link(page, label=label, icon=":material/arrow_forward:")


def stop_with_link(page: str, title: str) -> NoReturn:
    """End the page with a link to what comes first."""
    link(page, f"Go to {title}")
    st.stop()


def need_data(study: Study[Described, Any, Any]) -> Described:
    """The study's description, if it can be fitted; otherwise the page ends here."""
    if study.description is None:
        text.info("First upload a table or pick a sample.")
        stop_with_link(routes.DATA, "Data")
    try:
        study.description.check()
    except InputError as fault:
        text.error(getattr(fault, "cause", fault))
        stop_with_link(routes.DATA, "Data")
    return study.description


def need_fit(study: Study[Any, Any, Fitted], *, named: bool = True) -> Fitted:
    """The fit, under a line that says what made it; without one the page ends here.

    ``named`` says that the page shows the model in use, and not another of the fit's.
    """
    space, fit = workspace(), work(study)
    if space.busy and (fit is None or (space.is_fitting and fit is study.fit and study.stale(fit))):
        st.stop()
    if fit is None:
        need_data(study)
        text.info("First fit a model to the data.")
        stop_with_link(_fit_page(study), "Fit")
    provenance(study, fit, named=named)
    return fit


def provenance(
    study: Study[Any, Any, Fitted], fit: Fitted, *, offer_refit: bool = True, named: bool = True
) -> None:
    """Say what made a model, and mark it if that is no longer what is set."""
    space = workspace()
    made = "Model opened from" if fit.description is None else "Model for"
    line = f"{made} {fit.source}" + (f": {study.summary_of(fit)}." if named else ".")
    st.caption(text.literal(line), help=None if isinstance(study, LabelStudy) else _SETTINGS)
    with st.container():
        if named and (note := study.note_on(fit)):
            text.info(note)
        if change := study.stale(fit):
            st.warning(f"Stale: {change} since this model was fitted.", icon=":material/history:")
            if offer_refit and not space.busy:
                st.button("Fit again", on_click=action(lambda: space.start(study.fitting())))
