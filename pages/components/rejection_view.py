"""Abstaining: an accuracy–rejection curve with its slider, and the threshold for pairs."""

from collections.abc import Callable
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from capacitas.study.figures.rejection import rejection_plot
from capacitas.study.rejection import REJECTED, USUAL_REJECTED
from pages.components import status, text, widgets
from pages.components.state import workspace


def rejection(
    curves: dict[str, pd.DataFrame],
    finding: Callable[[pd.DataFrame, int], str],
    *,
    cases: str,
    titles: tuple[str, str],
    style: str = ".1~%",
) -> None:
    """The first curve is the model's; any other is a baseline. ``titles`` are the axes'."""
    own = next(iter(curves.values()))
    table = pd.DataFrame({name: curve["accuracy"] for name, curve in curves.items()})
    rejected = st.slider(
        f"Share of {cases} to review by hand",
        0,
        int(table.index[-1]),
        20,
        format="%d%%",
        key=f"rejected_{cases}",
        persist_state="session",
    )
    text.finding(finding(own, rejected))
    drawing = rejection_plot(table, rejected, x_title=titles[0], y_title=titles[1], style=style)
    widgets.figure(drawing, f"rejection_of_{cases}", table.assign(cutoff=own["cutoff"]))


def share_reviewed() -> int:
    """The per cent of cases to review by hand."""
    look: dict[str, Any] = {"format": "%d%%", "key": "rejected", "persist_state": "session"}
    return st.slider(
        "Share to review by hand", 0, int(REJECTED[-1]), USUAL_REJECTED, width=440, **look
    )


def threshold() -> float:
    """How sure a pair of labels must be. The value is shared between pages."""
    label = "Keep pairs surer than"
    return st.slider(label, 50, 99, 80, format="%d%%", key="sure", persist_state="session") / 100


def stop_without_curves(fit_page: str) -> NoReturn:
    """End the page of a model with no held-out results, or none yet."""
    if workspace().busy:
        st.stop()
    text.info(
        "These curves come from rows held out during a fit, and this model has none: it was "
        "opened from a file, measuring was skipped, or there were too few rows."
    )
    status.stop_with_link(fit_page, "Fit")
