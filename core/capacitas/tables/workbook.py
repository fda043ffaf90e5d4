"""Excel workbooks (xlsx)."""

import datetime
import re
import unicodedata
from collections.abc import Iterator
from typing import IO, Any
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook

from capacitas._util.errors import Ambiguity, InputError, warn
from capacitas._util.files import check_size
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.tables import limits
from capacitas.tables.grid import Grid, gather
from capacitas.tables.sheet_layout import Book, Layout, read_book
from capacitas.values.names import as_text, find

_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


def read_workbook(file: IO[bytes], sheet: str | None, notes: list[str]) -> Grid:
    """The cells of one sheet, as last calculated. Several filled sheets are an `Ambiguity`."""
    try:
        archive = ZipFile(file)
        size = sum(member.file_size for member in archive.infolist())
        check_size(size, limits.MOST_UNPACKED_BYTES, "Unpacked, the workbook")
        book = read_book(archive)
        title = _choose(archive, book, sheet)
        layout = Layout(archive, book, title)
        file.seek(0)
        chosen = CalamineWorkbook.from_filelike(file).get_sheet_by_name(title)
        cells = gather(_rows(chosen, layout, _uncalculated(chosen, layout, book)))[0]
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # Damage fails in any way, even as a panic of calamine's.
        raise InputError(
            "This is a damaged workbook, or a zip file of another kind. Open it and save the "
            "table again as xlsx or CSV."
        ) from error
    if len(book.paths) > 1:
        notes.append(f"Read the sheet {quoted(title)}.")
    if errors := layout.errors:
        count = counted(len(errors), "error value")
        notes.append(f"Read as missing: {count}, such as #N/A, in {in_rows(sorted({*errors}))}.")
    if hidden := sorted(layout.hidden_rows.intersection(cells.index)):
        warn(
            f"The sheet has {counted(len(hidden), 'hidden row')}, read like the others: "
            f"{in_rows(hidden)}. Delete any that should not count.",
            "hidden_rows",
        )
    if columns := [
        i for i in range(cells.shape[1]) if i + 1 in layout.hidden_columns and any(cells[i])
    ]:
        tops = [next(filter(None, cells[i])) for i in columns]
        notes.append(f"Hidden columns were read like the others: {listed(tops)}.")
    spans = chosen.merged_cell_ranges or ()
    merged = [(left, top + 1, bottom + 1) for (top, left), (bottom, _) in spans if bottom > top]
    return Grid(cells, merged=merged)


def _choose(archive: ZipFile, book: Book, wanted: str | None) -> str:
    titles = list(book.paths)
    if wanted is not None:
        if (position := find(wanted, titles)) is None:
            raise InputError(f"There is no sheet {quoted(wanted)}. Choose from {listed(titles)}.")
        return titles[position]
    filled = [t for t in book.visible if Layout(archive, book, t, glance=True).holds_a_table]
    if len(filled) > 1:
        raise Ambiguity(
            f"The workbook has tables on {len(filled)} sheets.",
            "sheet",
            {title: f"the sheet {quoted(title)}" for title in filled},
        )
    return (filled or titles)[0]


def _values(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """Each row's number, and its values from column A on."""
    if sheet.start is not None and sheet.end is not None:
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, [""] * (sheet.end[1] + 1 - len(row)) + row


def _uncalculated(sheet: CalamineSheet, layout: Layout, book: Book) -> set[tuple[int, int]]:
    """The formulas with no result. Some writers store 0 for each, and ask for a recalculation."""
    results: dict[tuple[int, int], Any] = {
        (row, column): ""
        for row, kinds in layout.formulas.items()
        for column, kind in kinds.items()
        if kind not in ("str", "e")
    }
    for number, row in _values(sheet) if results else ():
        for column in layout.formulas.get(number, ()):
            if (number, column) in results and column <= len(row):
                results[number, column] = row[column - 1]
    are_stand_ins = book.asks_recalculation and not any(results.values())
    lacking = {cell for cell, result in results.items() if result == "" or are_stand_ins}
    if lacking:
        warn(
            f"The workbook stores no result for {counted(len(lacking), 'formula')}, in "
            f"{in_rows(sorted({row for row, _ in lacking}))}, so they were read as missing. Open "
            "it in a spreadsheet program, recalculate and save it.",
            "formulas_without_result",
        )
    return lacking


def _rows(sheet: CalamineSheet, layout: Layout, blank: set[tuple[int, int]]) -> Iterator[list[str]]:
    for number, row in _values(sheet):
        formats = layout.formats.get(number, {})
        while row and row[-1] == "":
            row.pop()
        yield [
            "" if (number, column) in blank else _as_shown(value, formats.get(column, ""))
            for column, value in enumerate(row, 1)
        ]


def _as_shown(value: Any, code: str) -> str:
    if isinstance(value, datetime.time) and code:  # It shows minutes and seconds.
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        return f"{_unmistakable(f'{value.total_seconds() / 3600:.12g}')} h"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return unicodedata.normalize("NFC", str(value))
    if "%" in code:
        return _unmistakable(f"{value * 100:.15g}") + "%"
    text = as_text(value) if abs(value) < 1e20 else repr(value)
    return text.zfill(len(code)) if code.isdigit() else _unmistakable(text)


def _unmistakable(number: str) -> str:
    """A fourth decimal keeps a true number from ever being read as thousands."""
    return number + "0" * bool(_LIKE_THOUSANDS.fullmatch(number))
