"""Any results as an Excel workbook: a sheet a section, with numbers at full precision."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from pandas.api.types import is_float, is_integer
from xlsxwriter import Workbook

from capacitas._util.wording import capitalised
from capacitas.study.figures.style import MARKS
from capacitas.study.section import BRIEF, Results, Section

_HEAD = {"bold": True, "bg_color": "#1c6cab", "font_color": "white", "text_wrap": True}
_SHEET_ROWS = 1_048_576


def tables_bytes(
    results: Results, title: str | None = None, names: Sequence[str] | None = None
) -> bytes:
    """The brief, and the sections with these ``names`` or else all, each in full."""
    brief = Section("about", title or results.TITLE, results.source, parts=results.at(BRIEF))
    sections = results.chosen(results.names() if names is None else names, in_full=True)
    return sheets_bytes([brief, *sections], _SHEET_ROWS)


def sheets_bytes(sections: Sequence[Section], sheet_rows: int) -> bytes:
    """A section with more than ``sheet_rows`` goes on to further sheets."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        for section in sections:
            name = capitalised(section.name.replace("_", " "))
            (writer := _Writer(book, sheet_rows)).section(section)
            for number, sheet in enumerate(sheets := writer.sheets, 1):
                sheet.name = name if len(sheets) == 1 else f"{name} {number} of {len(sheets)}"
    return file.getvalue()


class _Writer:
    """Fills sheets from the top. Text is never read as a formula or a link."""

    def __init__(self, book: Any, sheet_rows: int) -> None:
        self._book, self._sheet_rows, self._row = book, sheet_rows, sheet_rows
        self._head = book.add_format(_HEAD)
        self._title = book.add_format({"bold": True, "font_size": 13})
        self.sheets: list[Any] = []

    def section(self, section: Section) -> None:
        """A table that has no words starts in the first row, where other programs expect it."""
        lines = list(filter(None, [*section.sentences, *section.cautions, section.footnote]))
        if lines or self.sheets or section.table is None:
            self._line([section.title], self._title)
            for line in lines:
                self._line([line])
            self._row += 1
        if section.table is not None:
            self._table(section, section.table)
            self._row += 1
        for line in section.code.splitlines():
            self._line([line])
        for part in section.parts:
            self.section(part)

    def _line(self, texts: Sequence[str], look: Any = None) -> None:
        if self._row >= self._sheet_rows:
            self.sheets.append(sheet := self._book.add_worksheet())
            sheet.set_column(0, 0, 34)
            sheet.set_column(1, 120, 15)
            self._row = 0
        for column, text in enumerate(texts):
            self.sheets[-1].write_string(self._row, column, text, look)
        self._row += 1

    def _table(self, section: Section, table: pd.DataFrame) -> None:
        names, marks = list(map(str, table.columns)), [[0] * table.shape[1]] * len(table)
        looks = [self._numbers(section.styles.get(name, section.style)) for name in names]
        if section.marks is not None:
            marks = section.marks.reindex(columns=table.columns, fill_value=0).to_numpy().tolist()
        if table.index.name is not None:
            names, looks = [capitalised(str(table.index.name)), *names], [{0: None}, *looks]
            table, marks = table.reset_index(allow_duplicates=True), [[0, *row] for row in marks]
        self._line(names, self._head)
        for cells, signs in zip(table.itertuples(index=False, name=None), marks, strict=True):
            if self._row >= self._sheet_rows:
                self._line(names, self._head)
            for column, (cell, look, sign) in enumerate(zip(cells, looks, signs, strict=True)):
                if (is_float(cell) or is_integer(cell)) and math.isfinite(cell):
                    self.sheets[-1].write_number(self._row, column, cell, look[sign])
                elif not pd.isna(cell):
                    self.sheets[-1].write_string(self._row, column, str(cell))
            self._row += 1

    def _numbers(self, style: str) -> dict[int, Any]:
        """Python's format as Excel spells it, by a cell's mark."""
        code = "General"
        if parts := re.search(r"(,?)\.(\d+)([f%])$", style):
            whole, decimals = "#,##0" if parts[1] else "0", "0" * int(parts[2])
            code = f"{whole}.{decimals}".rstrip(".") + parts[3].strip("f")
        return {
            mark: self._book.add_format(
                {"num_format": f'{code}" {sign}"', "bold": True} if mark else {"num_format": code}
            )
            for mark, sign in MARKS.items()
        }
