"""The rows of the Export pages: a button, and what it gives."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capacitas import Capacity
from capacitas.export.models import Model, model_to_bytes
from capacitas.export.tables import capacity_table, indices_table
from pages.components import text, widgets


def model_file(model: Model, about: str) -> None:
    """The model as JSON, and how to use it elsewhere."""
    st.subheader("The model")
    with _row(about):
        look = {"mime": "application/json", "type": "primary", "width": "stretch"}
        widgets.download("Model (JSON)", "model.json", lambda: model_to_bytes(model), **look)
    st.markdown("Open it later on the Data page, or apply it to a file without the app:")
    st.code("capacitas score model.json new.csv", language="bash")
    st.code(
        "from capacitas import load_model, read_table\n"
        'load_model("model.json").predict(read_table("new.csv"))'
    )


def table(title: str, about: str, make: Callable[[], pd.DataFrame], prefix: str = "") -> None:
    """One table as CSV."""
    with _row(about):
        widgets.csv_download(
            f"{title} (CSV)", f"{prefix}{title.lower()}.csv", make, width="stretch"
        )


def capacity_tables(capacity: Capacity, directions: Mapping[Any, str], prefix: str = "") -> None:
    """A capacity and its indices as CSV."""
    about = "For each set of criteria: its Möbius value, its weight and its interaction index."
    table("Capacity", about, lambda: capacity_table(capacity), prefix)
    about = (
        "For each criterion: direction, Shapley and Banzhaf values, veto, favour and interactions."
    )
    table("Indices", about, lambda: indices_table(capacity, directions), prefix)


def _row(about: str) -> DeltaGenerator:
    button, description = st.columns([1, 3], vertical_alignment="center")
    description.markdown(text.literal(about))
    return button
