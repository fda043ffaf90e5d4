"""Abstaining: the share of cases to review, and the threshold for pairs."""

from typing import Any, NoReturn

import streamlit as st

from capacitas.study.labels.sections.model import USUAL_THRESHOLD
from capacitas.study.rejection import REJECTED, USUAL_REJECTED
from pages.components import status, text
from pages.components.state import workspace


def share_reviewed() -> int:
    """The per cent of cases to review by hand."""
    look: dict[str, Any] = {"format": "%d%%", "key": "rejected", "persist_state": "session"}
    return st.slider(
        "Share to review by hand", 0, int(REJECTED[-1]), USUAL_REJECTED, width=440, **look
    )


def threshold() -> float:
    """How sure a pair of labels must be. The value is shared between pages."""
    label, usual = "Keep pairs surer than", round(100 * USUAL_THRESHOLD)
    return st.slider(label, 50, 99, usual, format="%d%%", key="sure", persist_state="session") / 100


def stop_without_curves(fit_page: str) -> NoReturn:
    """End the page of a model with no held-out results, or none yet."""
    if workspace().busy:
        st.stop()
    text.info(
        "These curves come from rows held out during a fit, and this model has none: it was "
        "opened from a file, measuring was skipped, or there were too few rows."
    )
    status.stop_with_link(fit_page, "Fit")
