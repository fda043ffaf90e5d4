"""Excel workbooks (xlsx)."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import pandas as pd

from capacitas._util.errors import Ambiguity, InputError
from capacitas._util.files import check_size
from capacitas._util.wording import listed, quoted
from capacitas.tables import limits
from capacitas.tables.grid import Grid, gather
from capacitas.values.names import find

_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):\1(\d+)"')

# These are about styles and extensions that openpyxl skips, and say nothing about the cells.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")


def read_workbook(content: bytes, sheet: str | None, notes: list[str]) -> Grid:
    """The cells of one sheet, as last calculated. Several filled sheets are an `Ambiguity`."""
    from openpyxl.reader.excel import ExcelReader

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_size(size, limits.MOST_UNPACKED_BYTES, "Unpacked, the workbook")
        (reader := ExcelReader(io.BytesIO(content), read_only=True, data_only=True)).read()
        chosen = _choose(reader.wb.worksheets, sheet)
        if len(reader.wb.worksheets) > 1:
            notes.append(f"Read the sheet {quoted(chosen.title)}.")
        cells = gather(_rows(chosen))[0]
        paths = {entry.name: link.target for entry, link in reader.parser.find_sheets()}
        with reader.archive.open(paths[chosen.title]) as xml:
            _fill_merged_rows(cells, xml)
        return Grid(cells)
    except InputError:
        raise
    except Exception as error:  # A damaged archive or XML can fail in openpyxl in any way.
        raise InputError(
            "This is a damaged workbook, or a zip file of another kind. Open it and save the "
            "table again as xlsx or CSV."
        ) from error


def _fill_merged_rows(cells: pd.DataFrame, xml: IO[bytes]) -> None:
    """A cell merged downwards holds for each of its rows. openpyxl skips merges when streaming."""
    from openpyxl.utils import column_index_from_string

    tail = b""
    while chunk := xml.read(1 << 20):
        for letters, first, last in _MERGED_DOWN.findall(tail + chunk):
            column = column_index_from_string(letters.decode()) - 1
            rows = slice(int(first), int(last))
            # One that starts a two-row header must not turn into a value.
            if column in cells.columns and rows.start in cells.index[1:]:
                spanned = (cells.index >= rows.start) & (cells.index <= rows.stop)
                cells[column] = cells[column].mask(spanned, cells[column][rows.start])
        tail = chunk[-100:]


def _choose(sheets: list[Any], wanted: str | None) -> Any:
    titles = [sheet.title for sheet in sheets]
    if wanted is not None:
        if (position := find(wanted, titles)) is None:
            raise InputError(f"There is no sheet {quoted(wanted)}. Choose from {listed(titles)}.")
        return sheets[position]
    filled = [s for s in sheets if s.sheet_state == "visible" and _holds_a_table(s)]
    if len(filled) > 1:
        raise Ambiguity(
            f"The workbook has tables on {len(filled)} sheets.",
            "sheet",
            {sheet.title: f"the sheet {quoted(sheet.title)}" for sheet in filled},
        )
    return (filled or sheets)[0]


def _holds_a_table(sheet: Any) -> bool:
    """Whether two rows have two cells each, unlike a cover sheet or an empty one."""
    wide = (row for row in _rows(sheet) if sum(map(bool, row)) > 1)
    return next(wide, None) is not None and next(wide, None) is not None


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs declare a wrong extent.
    for number, row in enumerate(sheet.iter_rows(), 1):
        limits.check_shape(number, 1)
        cells = [_as_shown(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    is_percent = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or "")
    text = f"{value * 100:.15g}" if is_percent else repr(value)
    # A fourth decimal keeps a true number from ever being read as thousands.
    return text + "0" * bool(_LIKE_THOUSANDS.fullmatch(text)) + "%" * is_percent
