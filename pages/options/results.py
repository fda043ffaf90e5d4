"""The results of the model in use, worked out once, and the way to add their uncertainty."""

import streamlit as st

from capacitas.formats.exports import report_format
from capacitas.study.figures.capacity import capacity_overview
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.results import OptionResults
from capacitas.study.options.study import OptionStudy
from capacitas.study.pairs import verdicts_of
from capacitas.tables.reader import Table
from pages.components import widgets
from pages.components.state import action, workspace


def results_of(fit: OptionFit, later: Table | None = None) -> OptionResults:
    """On the fitted table, or on a ``later`` one."""
    study = workspace().options
    inputs = fit, study.settings.themes, study.settings.agreed, later, study.asked
    slot = "results" if later is None else "later_results"
    return workspace().cached(slot, inputs, lambda: study.results(fit, later))


def offer_refits(fit: OptionFit, gain: str, label: str = "How sure is this?") -> None:
    """A button, unless the uncertainty is known or cannot be had. ``gain`` says what it adds."""
    space = workspace()
    if fit.can_resample:
        st.button(
            label,
            icon=":material/query_stats:",
            help=f"Refits the model on 200 resamples of the rows, and adds {gain}.",
            on_click=action(lambda: space.start(space.options.resampling())),
            disabled=space.busy,
        )


def offer_report(study: OptionStudy, results: OptionResults) -> None:
    """With the usual sections. The Export page has the choice."""
    if results.fit.description is not None:
        report = report_format()
        widgets.download(report.title, report.file, lambda: report.make(study), type="primary")


def show_overview(results: OptionResults) -> None:
    """The heatmap, with each criterion's importance."""
    model = results.model
    widgets.figure(capacity_overview(model.capacity, results.pairs, verdicts_of(model)), "overview")
