"""The tables of a survey's report as an Excel workbook, with numbers at full precision."""

import io
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from capacitas._util.errors import collect_warnings
from capacitas._util.wording import capitalised
from capacitas.study.figures.style import MARKS
from capacitas.study.labels import sections
from capacitas.study.labels.handover import Handover
from capacitas.study.section import Section

# Python's formats, as Excel spells them.
_NUMBERS = {
    ",.0f": "#,##0",
    ".2f": "0.00",
    "+.2f": "0.00",
    ".3f": "0.000",
    ".0%": "0%",
    ".1%": "0.0%",
    "g": "General",
}
_HEAD = {"bold": True, "bg_color": "#1c6cab", "font_color": "white", "text_wrap": True}
_SHEETS = {"counts": "Counts", "worths": "Worths", "pairwise_wins": "Head to head"}
# What a sheet holds under its header.
_MOST_ROWS = 1_048_575


def tables_bytes(results: Handover) -> bytes:
    """The xlsx file. Only its sheets of memberships have a row a person."""
    file = io.BytesIO()
    with collect_warnings(), Workbook(file, {"in_memory": True}) as book:
        _write(_Writer(book), results)
    return file.getvalue()


def _write(out: "_Writer", results: Handover) -> None:
    described, classes = results.description, results.classes
    answers = described.answers
    out.sheet("About")
    out.lines(described.rankings.question.title, PurePath(described.table.source).name)
    out.lines("Base", answers.base())
    out.lines("How the file was read", *results.notes)
    for section in results.overview:
        out.sheet(_SHEETS[section.name]).section(section)
        if section.name == "counts" and answers.kind == "ranking":
            out.lines("Share of the answers at each place")
            out.table(answers.places.loc[answers.table.index], ".1%")
        if section.name == "pairwise_wins":
            out.lines("Answers that order each pair")
            out.table(answers.meetings.loc[section.table.index, section.table.index], ",.0f")
    if results.splits:
        out.sheet("Segments").lines("Who prefers what", results.splits_finding)
        for split in results.splits:
            out.section(sections.by_segment(split))
    if classes is not None and len(classes.shares) > 1:
        out.sheet("Classes").section(sections.class_worths(classes))
        out.lines("Who is in each", *classes.portraits)
        if not classes.profile.empty:
            clear = classes.profile["real"].map({True: "yes", False: "no"})
            profile = classes.profile.drop(columns=["real", "p"]).assign(clear=clear)
            out.table(profile.set_index("class"), ".1%")
        _write_memberships(out, classes.memberships)
    if results.drivers:
        found = (drivers.finding for drivers in results.drivers)
        out.sheet("Drivers").lines("What drives each label", *found, results.drivers_caveat or "")
        out.table(pd.concat(d.table for d in results.drivers).set_index("label"), ".2f")
    if results.accuracy:
        out.sheet("Accuracy").section(results.accuracy)


def _write_memberships(out: "_Writer", members: pd.DataFrame) -> None:
    """Those who do not fit on one sheet go on to the next."""
    members = members.set_index(members.columns[0])
    starts = range(0, len(members), _MOST_ROWS)
    for number, start in enumerate(starts, 1):
        name = "Memberships" if len(starts) == 1 else f"Memberships {number} of {len(starts)}"
        out.sheet(name).table(members.iloc[start : start + _MOST_ROWS], ".3f")


class _Writer:
    """Fills one sheet after another, from the top. Text is never read as a formula or a link."""

    def __init__(self, book: Any) -> None:
        self._book, self._head = book, book.add_format(_HEAD)
        self._title = book.add_format({"bold": True, "font_size": 13})
        self._numbers = {
            (style, mark): book.add_format(
                {"num_format": code + f'" {sign}"' * bool(mark), "bold": bool(mark)}
            )
            for style, code in _NUMBERS.items()
            for mark, sign in MARKS.items()
        }

    def sheet(self, name: str) -> "_Writer":
        self._sheet, self._row = self._book.add_worksheet(name), 0
        self._sheet.set_column(0, 0, 34)
        self._sheet.set_column(1, 120, 15)
        return self

    def lines(self, title: str, *sentences: str) -> None:
        for i, line in enumerate([title, *filter(None, sentences)]):
            self._sheet.write_string(self._row, 0, line, None if i else self._title)
            self._row += 1
        self._row += bool(sentences)

    def section(self, own: Section) -> None:
        self.lines(own.title, own.finding, own.base, own.note)
        self.table(own.table, own.style, own.styles, own.marks)

    def table(
        self,
        table: pd.DataFrame,
        style: str,
        styles: Mapping[str, str] | None = None,
        marks: pd.DataFrame | None = None,
    ) -> None:
        top, names = self._row, [capitalised(str(table.index.name or "")), *map(str, table.columns)]
        columns = [table.index, *(cells for _, cells in table.items())]
        for column, (name, cells) in enumerate(zip(names, columns, strict=True)):
            self._sheet.write_string(top, column, name, self._head)
            own = (styles or {}).get(name, style) if column else "g"
            signs = (
                marks[name] if column and marks is not None and name in marks else [0] * len(table)
            )
            for row, (cell, sign) in enumerate(zip(cells, signs, strict=True), top + 1):
                if isinstance(cell, int | float) and not pd.isna(cell):
                    self._sheet.write_number(row, column, cell, self._numbers[own, sign])
                elif not pd.isna(cell):
                    self._sheet.write_string(row, column, str(cell))
        self._row += len(table) + 2
