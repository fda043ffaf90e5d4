"""Whether the model in use still holds on a later file."""

from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.errors import collect_warnings
from capacitas.formats.report import report_bytes
from capacitas.study.checks.checked import Checked
from capacitas.study.checks.results import CheckResults
from capacitas.study.workspace import AnyStudy
from capacitas.tables.reader import Table
from pages.components import section_view, text, widgets
from pages.components.state import action, workspace

TITLE = "Check the model"
_LOOKS = {
    "holds": (st.success, ":material/check_circle:"),
    "renew": (st.warning, ":material/update:"),
    "refit": (st.error, ":material/error:"),
}


def show(study: AnyStudy, model: Any, table: Table) -> None:
    """The verdict, what can be done about it, and the figures behind it."""
    cached = workspace().cached
    with text.stopping_at_faults():
        whole, warnings = cached("check", (model, table), partial(_checked, model, table))
    say, icon = _LOOKS[whole.judged.verdict]
    verdict = f"{whole.judged.findings[0]} {whole.judged.finding('fitted_rows')}"
    say(text.literal(verdict), icon=icon)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = st.selectbox(
            "Also by the values of",
            list(table.frame.columns),
            None,
            key=f"check_by_{table.source}",
            persist_state="session",
            placeholder="any column",
            help="A model repeats past bias. Here you can see it, also in a column that it does "
            "not use.",
            width=280,
        )
        cautions = [*table.warnings, *warnings]
        results = cached(
            "check_by",
            (whole, by),
            lambda: CheckResults(whole.split_by(whole.typed(table, by)), cautions),
        )
        if whole.judged.verdict == "renew":
            renew = action(lambda: study.renew(whole.renewed(), table.title))
            about = "Scores and ranks stay. Chances, grades and cut-offs then follow this file."
            st.button("Renew the chances", type="primary", help=about, on_click=renew)
        widgets.download("This check (HTML)", "check.html", partial(report_bytes, results))
    with text.stopping_at_faults():
        section_view.show_all(results.chosen())


def _checked(model: Any, table: Table) -> tuple[Checked, list[str]]:
    with collect_warnings() as warnings:
        _ = (checked := Checked.of_table(model, table)).judged
    return checked, warnings
