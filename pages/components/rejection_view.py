"""An accuracy–rejection curve with its slider."""

import pandas as pd
import streamlit as st

from capacitas.export.findings import rejection_finding
from capacitas.plots.curves import rejection_plot
from pages.components import text, widgets


def rejection(curves: dict[str, pd.Series], *, cases: str, x_title: str) -> None:
    """The first curve is the model's; any other is a baseline."""
    table = pd.DataFrame(curves)
    rejected = st.slider(
        f"Share of {cases} to review by hand",
        0,
        int(table.index[-1]),
        20,
        format="%d%%",
        key=f"rejected_{cases}",
        persist_state="session",
    )
    text.finding(rejection_finding(table.iloc[:, 0], rejected, cases))
    drawing = rejection_plot(table, rejected, x_title=x_title, y_title="Right among the rest")
    widgets.figure(drawing, f"rejection_of_{cases}", table)
