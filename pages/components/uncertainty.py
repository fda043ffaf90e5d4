"""The bootstrap, for any page that shows its results."""

import pandas as pd
import streamlit as st

from capacitas import Bootstrap
from capacitas.study.options.analysis import Analysis
from pages.components.state import workspace


def offer(fit: Analysis, gain: str, label: str = "How sure is this?") -> None:
    """A button, unless the uncertainty is known or cannot be had. ``gain`` says what it adds."""
    space = workspace()
    if fit.refits is None and fit.description is not None and fit.description.graded:
        st.button(
            label,
            icon=":material/query_stats:",
            help=f"Refits the model on 200 resamples of the rows, and adds {gain}.",
            on_click=lambda: space.start(fit.resample, all_cores=True),
            disabled=space.busy,
        )


def intervals(refits: Bootstrap | None) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    """Those of the Shapley values and of the interactions, worked out once."""
    if refits is None:
        return None, None
    return workspace().kept(
        "intervals", (refits,), lambda: (refits.shapley(), refits.interactions())
    )
