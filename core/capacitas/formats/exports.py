"""Every file that can be exported, and opening any that can be imported."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from capacitas._util.errors import InputError
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.formats import analysis_file, capacity_formats
from capacitas.formats.capacity_csv import NotACapacity, capacity_from_bytes
from capacitas.formats.csv_file import csv_bytes
from capacitas.formats.models import model_from_bytes
from capacitas.formats.report import report_bytes
from capacitas.formats.script import script_bytes
from capacitas.formats.workbook import workbook_bytes
from capacitas.label_ranking.learners.catalogue import name_of
from capacitas.study.capacities import capacity_table
from capacitas.study.labels.analysis import LabelAnalysis
from capacitas.study.options.analysis import Analysis
from capacitas.tables.text import unpack

Source = TypeVar("Source")


class Format(NamedTuple, Generic[Source]):
    """A button's title, the file's usual name, what it is for, and how it is made."""

    title: str
    file: str
    about: str
    make: Callable[[Source], bytes]
    check: Callable[[Source], None] | None = None

    def refusal(self, source: Source) -> str | None:
        """Why this file cannot be made, if that can be told at once."""
        try:
            if self.check is not None:
                self.check(source)
        except InputError as fault:
            return str(fault)
        return None


OF_CAPACITY: dict[str, Format[Capacity]] = {
    "csv": Format(
        "Capacity (CSV)",
        "capacity.csv",
        "For each set of criteria: its Möbius value, its weight and its interaction index. "
        "It holds no directions or scales; the model does.",
        lambda capacity: csv_bytes(capacity_table(capacity)),
    ),
    "kappalab": Format(
        "kappalab (R)",
        "capacity.R",
        "An R script that builds the capacity.",
        capacity_formats.kappalab_script,
        capacity_formats.check_for_kappalab,
    ),
    "fmtools": Format(
        "fmtools (text)",
        "capacity_fmtools.txt",
        "The weight of every set in binary order, for Rfmtool and pyfmtools.",
        capacity_formats.fmtools_text,
        capacity_formats.check_for_fmtools,
    ),
    "xmcda": Format(
        "XMCDA 4",
        "capacity.xml",
        "The Möbius values, in Decision Deck's exchange format.",
        capacity_formats.xmcda_document,
    ),
    "xmcda2": Format(
        "XMCDA 2",
        "capacity_xmcda2.xml",
        "The same in the older form that diviz and RXMCDA read.",
        capacity_formats.xmcda2_document,
    ),
}
WORKBOOK: Format[ChoquetRanker] = Format(
    "Excel scorer",
    "scorer.xlsx",
    "Type a new option's values, and live formulas give its score and any grade. No macros.",
    workbook_bytes,
)
#: These need the data as well as the model.
OF_ANALYSIS: dict[str, Format[Analysis]] = {
    "report": Format(
        "Report (HTML)",
        "report.html",
        "Data, settings, accuracy, figures and ranking on one page that prints and works offline.",
        report_bytes,
    ),
    "script": Format(
        "Python script",
        "fit.py",
        "Repeats this fit from your original file.",
        script_bytes,
    ),
}


def open_saved(content: bytes, source: str) -> Analysis | LabelAnalysis:
    """A saved analysis; or one that holds only a saved model, or a capacity on utilities."""
    content = unpack(content)
    start = content[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start.startswith((b"{", b"[")):
        try:
            capacity = capacity_from_bytes(content)
        except NotACapacity as fault:
            raise InputError(
                f"This is no saved model or analysis. {fault} A table of options is uploaded or "
                "scored, not opened."
            ) from None
        corners = np.outer([0.0, 1.0], np.ones(len(capacity.criteria)))
        return Analysis(ChoquetRanker(scaling="none").use_capacity(capacity, corners), source)
    if analysis_file.FORMAT.encode() in start:
        return analysis_file.analysis_from_bytes(content)
    model = model_from_bytes(content)
    if isinstance(model, ChoquetRanker):
        return Analysis(model, source)
    return LabelAnalysis({name_of(model): model}, source)
