"""Where things stand: the work under way, which model is shown, and what must come first."""

from typing import NoReturn

import streamlit as st

from capacitas import InputError
from capacitas.base.wording import counted
from capacitas.export.analysis import Description
from capacitas.export.findings import settings_summary
from pages.components import routes, text
from pages.components.fitting import start_fit
from pages.components.state import Fit, Workspace, workspace


def sidebar() -> None:
    """The table and the model in use."""
    space = workspace()
    if space.description is not None:
        table = space.description.table
        rows = counted(len(table.frame), "row")
        st.sidebar.caption(f"**Data**  \n{text.literal(table.source)}, {rows}")


def work() -> None:
    """Progress with a way to cancel, or how the last work failed."""
    space = workspace()
    # One slot whatever the state, so that the page below keeps its place.
    with st.container():
        if space.busy:
            _progress(space, space.fit)
        elif space.job is not None and (space.job.error or space.job.cancelled):
            kept = " The last good model is still in use." if space.fit else ""
            if space.job.cancelled:
                st.info(f"Cancelled.{kept}", icon=":material/cancel:")
            else:
                text.error(f"{space.job.error}{kept}")


@st.fragment(run_every=0.3)
def _progress(space: Workspace, shown: object) -> None:
    job = space.job
    if job is None or not job.running or space.fit is not shown:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.share, text.literal(job.activity))
        st.button("Cancel", on_click=job.cancel)


def need_data() -> Description:
    """The description of the table; without one that can be fitted, the page ends here."""
    description = workspace().description
    if description is None:
        st.info("First upload a table or pick a sample.", icon=":material/info:")
        _stop_for_data()
    try:
        _ = description.problem
    except InputError as fault:
        text.error(getattr(fault, "cause", fault))
        _stop_for_data()
    return description


def _stop_for_data() -> NoReturn:
    st.page_link(routes.DATA, label="Go to Data", icon=":material/arrow_forward:")
    st.stop()


def need_fit() -> Fit:
    """The current model, under a line that says what made it; without one the page ends here."""
    space = workspace()
    fit = space.fit
    work()
    if space.busy and (fit is None or fit.description is not space.description):
        st.stop()
    if fit is None:
        need_data()
        st.info("First fit a model to the data.", icon=":material/info:")
        st.page_link(routes.FIT, label="Go to Fit", icon=":material/arrow_forward:")
        st.stop()
    provenance(fit)
    return fit


def provenance(fit: Fit, *, offer_refit: bool = True) -> None:
    """Say what made a model, and mark it if that is no longer what is set."""
    space = workspace()
    made = "Model opened from" if fit.description is None else "Model fitted on"
    st.caption(text.literal(f"{made} {fit.source}: {settings_summary(fit.model)}."))
    with st.container():
        if (change := _change_since(fit, space)) and not space.busy:
            st.warning(f"Stale: {change} since this model was fitted.", icon=":material/history:")
            if offer_refit:
                st.button("Fit again", on_click=start_fit, args=(space,))


def _change_since(fit: Fit, space: Workspace) -> str | None:
    if fit.description is None or space.description is None:
        return None
    if fit.description.table is not space.description.table:
        return "other data has been loaded"
    if fit.description.columns != space.description.columns:
        return "the column table has changed"
    return "the settings have changed" if fit.settings != space.settings else None
