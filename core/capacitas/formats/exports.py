"""Every file that can be exported."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from capacitas._util.errors import InputError
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.fitted.sql import RUN_DIALECTS, sql_query
from capacitas.formats import capacity_formats
from capacitas.formats.csv_file import csv_bytes
from capacitas.formats.report import report_bytes
from capacitas.formats.saved import model_bytes, study_bytes
from capacitas.formats.scorer.workbook import workbook_bytes
from capacitas.formats.script import script_bytes
from capacitas.formats.tables import tables_bytes
from capacitas.study.capacities import capacity_table
from capacitas.study.labels.study import LabelStudy
from capacitas.study.options.sections.query import USUAL_TABLE
from capacitas.study.options.study import OptionStudy
from capacitas.study.section import BRIEF, Results
from capacitas.study.workspace import AnyStudy

Source = TypeVar("Source")


class Format(NamedTuple, Generic[Source]):
    """A button's title, the file's usual name, what it is for, and how it is made."""

    title: str
    file: str
    about: str
    make: Callable[[Source], bytes]
    check: Callable[[Source], None] = lambda _: None

    def refusal(self, source: Source) -> str | None:
        """Why this file cannot be made, if that can be told at once."""
        try:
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


def _of_options(study: AnyStudy) -> None:
    if not isinstance(study, OptionStudy):
        raise InputError(
            "That format is for rankers of options, and this one ranks labels. Use capacitas "
            "score, or export a label's capacity."
        )


def _with_data(study: AnyStudy) -> None:
    if (study if isinstance(study, LabelStudy) else study.fitted).description is None:
        raise InputError(
            "That needs the data, which a model file does not hold. Save an analysis with "
            "capacitas fit --analysis FILE, or in the app, and export that."
        )
    if isinstance(study, LabelStudy):
        study.described.check()


def _of_options_with_data(study: AnyStudy) -> None:
    _of_options(study)
    _with_data(study)


def _with_personal_tastes(study: Any) -> None:
    _of_options_with_data(study)
    if study.model.tastes is None or study.model.tastes.differ != "yes":
        raise InputError(
            "There are no personal tastes: they take several choices from people who differ."
        )


def _results(study: AnyStudy) -> Results:
    """A survey needs no fit."""
    return study.results() if isinstance(study, LabelStudy) else study.results(study.fitted)


def report_format(title: str | None = None, names: Sequence[str] | None = None) -> Format[Any]:
    """The report, with this title and these sections after its brief."""
    return Format(
        "Report (HTML)",
        "report.html",
        "A first page for a board, and the sections behind it. It prints, and works offline.",
        lambda study: report_bytes(_results(study), title, names),
        _with_data,
    )


def text_format(title: str | None = None, names: Sequence[str] | None = None) -> Format[Any]:
    """The same without figures."""

    def make(study: AnyStudy) -> bytes:
        results = _results(study)
        sections = [*results.at(BRIEF), *results.chosen(names)]
        flat = (one for whole in sections for one in (replace(whole, parts=()), *whole.parts))
        return "\n\n".join(map(str, [title or results.TITLE, *flat])).encode() + b"\n"

    return Format("Report (text)", "report.txt", "The report's words and tables.", make, _with_data)


def tables_format(title: str | None = None, names: Sequence[str] | None = None) -> Format[Any]:
    """The same as a workbook, by default with every section."""
    return Format(
        "Tables (Excel)",
        "tables.xlsx",
        "Every section on a sheet, with numbers in full. Some sheets list your rows.",
        lambda study: tables_bytes(_results(study), title, names),
        _with_data,
    )


def sql_format(
    table: str = USUAL_TABLE, dialect: str = RUN_DIALECTS[0], keep: Sequence[str] | None = None
) -> Format[Any]:
    """The query that scores this table."""
    return Format(
        "SQL",
        "score.sql",
        "It scores the table where it is. Run it, or make it a view.",
        lambda study: sql_query(study.model, table, dialect, keep).encode(),
        _of_options,
    )


#: Each takes a title, the names of sections, and how many places are asked to be firm.
OF_RESULTS = {"report": report_format, "text": text_format, "tables": tables_format}
OF_STUDY: dict[str, Format[Any]] = {
    "xlsx": Format(
        "Excel scorer",
        "scorer.xlsx",
        "Type a new option's values, and live formulas give its score and any grade. No macros.",
        lambda study: workbook_bytes(study.model),
        _of_options,
    ),
    "script": Format(
        "Python script",
        "fit.py",
        "Repeats this fit from your original file.",
        lambda study: script_bytes(study.current(study.fitted)),
        _of_options_with_data,
    ),
    "tastes": Format(
        "Personal tastes (CSV)",
        "personal_tastes.csv",
        "A row a person, by name: segment, part-worths, and whether the answers look random.",
        lambda study: csv_bytes(study.fitted.choosers.personal_table()),
        _with_personal_tastes,
    ),
    "model": Format(
        "Model (JSON)",
        "model.json",
        "Scores new files later, here or on the command line.",
        lambda study: model_bytes(study.model),
    ),
}
ANALYSIS: Format[AnyStudy] = Format(
    "Whole analysis",
    "analysis.capacitas",
    "Your data, choices and settings as they are now, with any model.",
    lambda study: study_bytes(study.for_sharing()),
)
