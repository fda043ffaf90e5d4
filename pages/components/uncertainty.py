"""Starting the bootstrap, from any page that shows its results."""

import streamlit as st

from capacitas.analysis.analysis import Analysis
from pages.components.state import workspace


def offer(fit: Analysis, gain: str) -> None:
    """A button, unless the uncertainty is known or cannot be had. ``gain`` says what it adds."""
    space = workspace()
    if fit.refits is None and fit.description is not None and fit.description.graded:
        st.button(
            "How sure is this?",
            icon=":material/query_stats:",
            help=f"Refits the model on 200 resamples of the rows, and adds {gain}.",
            on_click=lambda: space.start(fit.resample, all_cores=True),
            disabled=space.busy,
        )
