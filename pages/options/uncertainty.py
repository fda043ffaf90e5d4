"""The bootstrap, for any page that shows its results."""

import streamlit as st

from capacitas.study.options.fits import OptionFit
from pages.components.state import action, workspace


def offer(fit: OptionFit, gain: str, label: str = "How sure is this?") -> None:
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
