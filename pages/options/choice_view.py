"""What the pages of a choice study share."""

import streamlit as st

from capacitas.study.options.results import OptionResults
from capacitas.study.options.shares import units_of
from capacitas.study.options.study import OptionStudy
from pages.components import controls, routes, status, text
from pages.options.results import results_of


def need_tastes(study: OptionStudy) -> OptionResults:
    """The results of a model that has tastes; without one the page ends here."""
    results = results_of(status.need_fit(study))
    if results.choosers is None:
        text.info("This takes a model of choices. If an earlier release fitted it, fit it again.")
        status.stop_with_link(routes.FIT, "Fit")
    text.warnings(results.may_be_noise)
    return results


def choose_money(study: OptionStudy, results: OptionResults) -> None:
    """The criterion in which worth is told, and which the simulator sweeps."""
    if results.money is not None:
        units = units_of(results.model)
        controls.edit(
            st.selectbox, "Money is", units, value=results.money, apply=study.set_money, width=220
        )
