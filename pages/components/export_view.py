"""The rows of the Export pages: a button, and what it gives."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from capacitas import Capacity
from capacitas.formats import exports as formats
from capacitas.formats.analysis_file import analysis_bytes
from capacitas.formats.csv_file import csv_bytes
from capacitas.formats.exports import Format, Source
from capacitas.formats.models import model_to_bytes
from capacitas.study.capacities import indices_table
from capacitas.study.labels.analysis import LabelAnalysis
from capacitas.study.options.analysis import Analysis
from pages.components import text, widgets


def file(form: Format[Source], source: Source, prefix: str = "", **look: Any) -> None:
    """One download. It is only made when it is clicked."""
    refusal = form.refusal(source)
    button, about = st.columns([1, 3], vertical_alignment="center")
    about.markdown(text.literal(refusal or form.about))
    with button:
        widgets.download(
            form.title,
            prefix + form.file,
            partial(form.make, source),
            width="stretch",
            disabled=bool(refusal),
            **look,
        )


def saved_files(fit: Analysis | LabelAnalysis, about_model: str) -> None:
    """The model and the whole analysis, and how to use them again."""
    file(Format("Model (JSON)", "model.json", about_model, model_to_bytes), fit.model)
    if fit.description is not None:
        about = "Your data, choices, settings and model, to carry on after the browser is closed."
        file(Format("Whole analysis", "analysis.capacitas", about, analysis_bytes), fit)
    st.caption(
        "Open these on the Data page, under “Open a saved file”. Without the app: "
        "`capacitas score model.json new.csv`"
    )


def table(title: str, about: str, make: Callable[[], pd.DataFrame], prefix: str = "") -> None:
    """One table as CSV."""
    file(
        Format(f"{title} (CSV)", f"{title.lower()}.csv", about, lambda _: csv_bytes(make())),
        None,
        prefix,
    )


def capacity_files(capacity: Capacity, directions: Mapping[Any, str], prefix: str = "") -> None:
    """A capacity's indices, and the capacity in each format."""
    about = "For each criterion: direction, Shapley and Banzhaf values, veto, favour, interactions."
    table("Indices", about, lambda: indices_table(capacity, directions), prefix)
    st.subheader("The capacity, for other programs")
    for form in formats.OF_CAPACITY.values():
        file(form, capacity, prefix)
