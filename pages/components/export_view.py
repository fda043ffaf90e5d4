"""The rows of the Export pages: a button, and what it gives."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from capacitas import Capacity
from capacitas._util.wording import capitalised
from capacitas.formats.csv_file import csv_bytes
from capacitas.formats.exports import ANALYSIS, OF_CAPACITY, OF_STUDY, Format, Source, report_format
from capacitas.study.capacities import indices_table
from capacitas.study.contract import Fitted, Study
from capacitas.study.section import Results
from capacitas.study.workspace import AnyStudy
from pages.components import status, text, widgets
from pages.components.state import workspace


def file(form: Format[Source], source: Source, prefix: str = "", **look: Any) -> None:
    """One download. It is only made when it is clicked."""
    refusal = form.refusal(source)
    button, about = st.columns([1, 3], vertical_alignment="center")
    about.markdown(text.literal(refusal or form.about))
    make, look = partial(form.make, source), {"width": "stretch", **look}
    with button:
        widgets.download(form.title, prefix + form.file, make, disabled=bool(refusal), **look)


def report(study: AnyStudy, kind: type[Results]) -> None:
    """The report, with its title and the sections that follow its first page."""
    space, download = workspace(), st.container()
    with st.expander("The report's title and sections"):
        look: dict[str, Any] = {"persist_state": "session"}
        title = st.text_input(
            "Title", placeholder=kind.TITLE, key=space.key("report_title"), **look
        )
        names = st.pills(
            "After the first page",
            kind.names(),
            selection_mode="multi",
            default=kind.usual_names(),
            format_func=lambda name: capitalised(name.replace("_", " ")),
            key=space.key(f"report_of_{kind.TITLE}"),
            help="A section that does not apply to this model is left out.",
            **look,
        )
    with download:
        file(report_format(title, names), study, type="primary")


def analysis(study: AnyStudy) -> None:
    """The whole analysis, which can be saved from the moment that there is a table."""
    if study.description is not None:
        st.subheader("To carry on later")
        late = " The fit under way is not in it yet." if workspace().is_fitting else ""
        file(ANALYSIS._replace(about=f"{ANALYSIS.about} Open it on the Data page.{late}"), study)


def kept_fit(study: Study[Any, Any, Fitted]) -> Fitted:
    """The fit to export, which is never one under way; without one the page ends here."""
    if workspace().is_fitting:
        status.work(study)
        st.stop()
    return status.need_fit(study)


def model(study: AnyStudy, privacy: str) -> None:
    """The model, and how to use it again."""
    form = OF_STUDY["model"]
    file(form._replace(about=f"{form.about} {privacy}"), study)
    st.caption("Open it on the Data page, or run `capacitas score model.json new.csv`")


def table(title: str, about: str, make: Callable[[], pd.DataFrame], prefix: str = "") -> None:
    """One table as CSV."""
    name = f"{title.lower()}.csv"
    file(Format(f"{title} (CSV)", name, about, lambda _: csv_bytes(make())), None, prefix)


def capacity_files(capacity: Capacity, directions: Mapping[Any, str], prefix: str = "") -> None:
    """A capacity's indices, and the capacity in each format."""
    about = "For each criterion: direction, Shapley and Banzhaf values, veto, favour, interactions."
    table("Indices", about, lambda: indices_table(capacity, directions), prefix)
    st.subheader("The capacity, for other programs")
    for form in OF_CAPACITY.values():
        file(form, capacity, prefix)
