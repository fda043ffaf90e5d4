"""Workbooks: xlsx, xls and ods."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from typing import IO, Any, TypeAlias
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from capacitas._util.errors import InputError, warn
from capacitas._util.files import MB, check_size
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.tables import limits
from capacitas.tables.grid import Grid, gather
from capacitas.tables.isolated import isolated, open_workbook
from capacitas.tables.sheet_facts import SheetFacts, XlsxFacts, read_book, read_ods_facts
from capacitas.values.names import as_text, find

#: For each sheet, what reads it and adds to the notes that it is given.
Sheets: TypeAlias = dict[str, Callable[[list[str]], Grid]]
#: In place of a sheet's name: all that share a header.
ALL_SHEETS = "all"
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# From 24 hours on, calamine gives the durations of an .ods workbook as they are stored.
_LONG_DURATION = re.compile(r"PT(\d{1,6})H(\d\d)M(\d\d(?:\.\d+)?)S")
_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


def is_workbook(start: bytes) -> bool:
    """Whether a file's first bytes are those of a zip file, or of an old Office file."""
    return start.startswith((_ZIP, _OLD_OFFICE))


def read_workbook(file: IO[bytes], sheet: str | None, notes: list[str]) -> Grid | Sheets:
    """The cells of one sheet, as last calculated; or the filled sheets, if there are several."""
    is_old = file.read(4) == _OLD_OFFICE
    with _damage_named(is_old):
        if is_old:
            file.seek(0)
            content = file.read()
            isolated(partial(open_workbook, content), seconds=20 + len(content) / MB)
            sheets = _other_sheets(file, {}, sheet, notes)
        else:
            archive = ZipFile(file)
            size = sum(member.file_size for member in archive.infolist())
            check_size(size, limits.MOST_UNPACKED_BYTES, "Unpacked, the workbook")
            if "content.xml" in archive.namelist():  # LibreOffice's.
                sheets = _other_sheets(file, read_ods_facts(archive), sheet, notes)
            else:
                sheets = _xlsx_sheets(file, archive, sheet, notes)
    sheets = {title: _damage_named(is_old)(read) for title, read in sheets.items()}
    return sheets if len(sheets) > 1 else sheets.popitem()[1](notes)


@contextmanager
def _damage_named(is_old: bool) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # Damage fails in any way, even as a panic of calamine's.
        what = (
            "a damaged .xls workbook, or one with a password"
            if is_old
            else "a damaged workbook, or a zip file of another kind"
        )
        raise InputError(
            f"This is {what}. Open it and save the table again as xlsx or CSV, without a password."
        ) from error


def _other_sheets(
    file: IO[bytes], facts: dict[str, SheetFacts], sheet: str | None, notes: list[str]
) -> Sheets:
    """An .ods workbook with its ``facts``; or an .xls one, whose sheets cannot be large."""
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)

    def load(title: str) -> CalamineSheet:
        return book.get_sheet_by_name(title, load_merged_cells=not facts)

    def holds_a_table(title: str) -> bool:
        wide = (row for _, row in _values(load(title)) if len(row) - row.count("") > 1)
        return len(list(islice(wide, 2))) == 2

    def read(title: str, notes: list[str]) -> Grid:
        chosen = load(title)
        return _grid(chosen, facts[title] if facts else SheetFacts(_merged(chosen)), set(), notes)

    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    titles = _choose(book.sheet_names, filter(holds_a_table, visible), sheet, notes)
    return {title: partial(read, title) for title in titles}


def _xlsx_sheets(file: IO[bytes], archive: ZipFile, sheet: str | None, notes: list[str]) -> Sheets:
    book = read_book(archive)

    @cache
    def opened() -> CalamineWorkbook:
        file.seek(0)
        return CalamineWorkbook.from_filelike(file)

    def read(title: str, notes: list[str]) -> Grid:
        facts = XlsxFacts(archive, book, title)
        chosen = opened().get_sheet_by_name(title, load_merged_cells=True)
        facts.merged = _merged(chosen)
        return _grid(chosen, facts, _uncalculated(chosen, facts, book.asks_recalculation), notes)

    filled = (t for t in book.visible if XlsxFacts(archive, book, t, glance=True).holds_a_table)
    return {t: partial(read, t) for t in _choose(list(book.paths), filled, sheet, notes)}


def _grid(
    sheet: CalamineSheet, facts: SheetFacts, blank: set[tuple[int, int]], notes: list[str]
) -> Grid:
    cells = gather(_rows(sheet, facts.formats, blank))
    if errors := facts.errors:
        count = counted(len(errors), "error value")
        notes.append(f"Read as missing: {count}, such as #N/A, in {in_rows(sorted({*errors}))}.")
    if hidden := sorted(facts.hidden_rows.intersection(cells.index)):
        warn(
            f"The sheet has {counted(len(hidden), 'hidden row')}, read like the others: "
            f"{in_rows(hidden)}. Delete any that should not count.",
            "hidden_rows",
        )
    columns = (cells[i] for i in range(cells.shape[1]) if i + 1 in facts.hidden_columns)
    if tops := [next(filter(None, column)) for column in columns if any(column)]:
        notes.append(f"Hidden columns were read like the others: {listed(tops)}.")
    return Grid(cells, merged=facts.merged)


def _merged(sheet: CalamineSheet) -> list[tuple[int, int, int]]:
    spans = sheet.merged_cell_ranges or ()
    return [(left, top + 1, bottom + 1) for (top, left), (bottom, _) in spans if bottom > top]


def _choose(
    titles: list[str], filled: Iterable[str], wanted: str | None, notes: list[str]
) -> list[str]:
    if wanted is not None and (position := find(wanted, titles)) is not None:
        filled = [titles[position]]
    elif wanted not in (None, ALL_SHEETS):
        raise InputError(f"There is no sheet {quoted(wanted)}. Choose from {listed(titles)}.")
    if len(chosen := list(filled) or [titles[0]]) == 1 < len(titles):
        notes.append(f"Read the sheet {quoted(chosen[0])}.")
    return chosen


def _values(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """Each row's number, and its values from column A on."""
    if sheet.start is not None and sheet.end is not None:
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, [""] * (sheet.end[1] + 1 - len(row)) + row


def _uncalculated(sheet: CalamineSheet, facts: SheetFacts, is_stale: bool) -> set[tuple[int, int]]:
    """The formulas with no result. Some writers store 0 for each, and ask for a recalculation."""
    results: dict[tuple[int, int], Any] = {
        (row, column): ""
        for row, kinds in facts.formulas.items()
        for column, kind in kinds.items()
        if kind not in ("str", "e")
    }
    for number, row in _values(sheet) if results else ():
        for column in facts.formulas.get(number, ()):
            if (number, column) in results and column <= len(row):
                results[number, column] = row[column - 1]
    are_stand_ins = is_stale and not any(results.values())
    lacking = {cell for cell, result in results.items() if result == "" or are_stand_ins}
    if lacking:
        warn(
            f"The workbook stores no result for {counted(len(lacking), 'formula')}, in "
            f"{in_rows(sorted({row for row, _ in lacking}))}, so they were read as missing. Open "
            "it in a spreadsheet program, recalculate and save it.",
            "formulas_without_result",
        )
    return lacking


def _rows(
    sheet: CalamineSheet, formats: dict[int, dict[int, str]], blank: set[tuple[int, int]]
) -> Iterator[list[str]]:
    for number, row in _values(sheet):
        codes = formats.get(number, {})
        while row and row[-1] == "":
            row.pop()
        yield [
            "" if (number, column) in blank else _as_shown(value, codes.get(column, ""))
            for column, value in enumerate(row, 1)
        ]


def _as_shown(value: Any, code: str) -> str:
    if isinstance(value, datetime.time) and code:  # It shows minutes and seconds.
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, str) and (long := _LONG_DURATION.fullmatch(value)):
        hours, minutes, seconds = map(float, long.groups())
        value = datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds)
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
    return f"{number}0" if _LIKE_THOUSANDS.fullmatch(number) else number
