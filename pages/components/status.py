"""Where things stand: the work under way, which model is shown, and what must come first."""

from collections.abc import Callable
from typing import NoReturn, TypeVar

import streamlit as st

from capacitas import InputError
from capacitas._util.wording import counted
from capacitas.study.labels.analysis import LabelAnalysis
from capacitas.study.labels.description import LabelDescription
from capacitas.study.options.analysis import Analysis
from capacitas.study.options.description import Description
from pages.components import routes, text
from pages.components.fitting import start_fit, start_label_fit
from pages.components.state import Workspace, workspace

Described = TypeVar("Described", Description, LabelDescription)
Fitted = TypeVar("Fitted", Analysis, LabelAnalysis)
_SETTINGS = (
    "k is the most criteria that may interact at once. C is how closely the fit follows the data; "
    "unless you set it, cross-validation chooses it."
)


def sidebar() -> None:
    """The table in use."""
    space = workspace()
    if space.description is not None:
        table = space.description.table
        rows = counted(len(table.frame), "row")
        st.sidebar.caption(f"**Data**  \n{text.literal(table.source)}, {rows}")


def start_button(label: str, start: Callable[[], None]) -> None:
    """The page's main button. A second click, sent before it is disabled, does nothing."""
    space = workspace()
    clicked = st.button(label, type="primary", icon=":material/play_arrow:", disabled=space.busy)
    if clicked and not space.busy:
        start()
        st.rerun()


def work(shown: Analysis | LabelAnalysis | None) -> None:
    """Progress and a way to cancel, or how the work failed. A newer model redraws the page."""
    space = workspace()
    # One slot whatever the state, so that the page below keeps its place.
    with st.container():
        if space.busy:
            _progress(space, _models(space))
        elif space.job is not None and (space.job.error or space.job.cancelled):
            kept = " The last good model is still in use." if shown else ""
            if space.job.cancelled:
                st.info(f"Cancelled.{kept}", icon=":material/cancel:")
            else:
                text.error(f"{space.job.error}{kept}")
        elif shown is not None and shown not in (space.fit, space.label_fit):
            st.rerun()


def _models(space: Workspace) -> tuple[int, int]:
    return id(space.fit), id(space.label_fit)


@st.fragment(run_every=0.3)
def _progress(space: Workspace, models: tuple[int, int]) -> None:
    job = space.job
    if job is None or not job.running or _models(space) != models:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.share, text.literal(job.activity))
        st.button("Cancel", on_click=job.cancel)


def stop_with_link(page: str, title: str) -> NoReturn:
    """End the page with a link to what comes first."""
    st.page_link(page, label=f"Go to {title}", icon=":material/arrow_forward:")
    st.stop()


def need_data(description: Described | None) -> Described:
    """The description, if it can be fitted; otherwise the page ends here."""
    if description is None:
        text.info("First upload a table or pick a sample.")
        stop_with_link(routes.DATA, "Data")
    try:
        description.check()
    except InputError as fault:
        text.error(getattr(fault, "cause", fault))
        stop_with_link(routes.DATA, "Data")
    return description


def need_fit() -> Analysis:
    """The Choquet ranker, under a line that says what made it; without one the page ends here."""
    space = workspace()
    return _need(lambda: space.fit, space.description, routes.FIT)


def need_label_fit(*, named: bool = True) -> LabelAnalysis:
    """As `need_fit`, for label rankers. ``named`` says that the page shows the learner in use."""
    space = workspace()
    return _need(lambda: space.label_fit, space.rankings, routes.LABEL_FIT, named)


def _need(
    current: Callable[[], Fitted | None],
    description: Described | None,
    page: str,
    named: bool = True,
) -> Fitted:
    space, fit = workspace(), current()
    work(fit)
    if current() is not fit:  # It arrived just now.
        st.rerun()
    if space.busy and (fit is None or fit.description is not description):
        st.stop()
    if fit is None:
        need_data(description)
        text.info("First fit a model to the data.")
        stop_with_link(page, "Fit")
    provenance(fit, named=named)
    return fit


def provenance(
    fit: Analysis | LabelAnalysis, *, offer_refit: bool = True, named: bool = True
) -> None:
    """Say what made a model, and mark it if that is no longer what is set."""
    space = workspace()
    made = "Model opened from" if fit.description is None else "Model for"
    line = f"{made} {fit.source}" + (f": {fit.summary}." if named else ".")
    st.caption(text.literal(line), help=_SETTINGS if isinstance(fit, Analysis) else None)
    with st.container():
        if (change := space.change_since(fit)) and not space.busy:
            st.warning(f"Stale: {change} since this model was fitted.", icon=":material/history:")
            if offer_refit:
                st.button(
                    "Fit again",
                    on_click=start_fit if isinstance(fit, Analysis) else start_label_fit,
                    args=(space,),
                )
