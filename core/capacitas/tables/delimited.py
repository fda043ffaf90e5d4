"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from capacitas._util.errors import InputError
from capacitas.tables import limits
from capacitas.tables.grid import Grid, gather, stripped, without_empty_rows
from capacitas.tables.text import lines_of

# In order of precedence: a comma is the likeliest to occur inside cells.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_LARGE = 1_000_000
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)


def read_delimited(text: str, separator: str | None, notes: list[str]) -> Grid:
    """The cells of delimited text. The separator is given, declared by ``sep=``, or detected."""
    if text.lstrip()[:15].lower().startswith(("{\n", '{"', "[{", "[\n", "<?xml", "<html", "<!doc")):
        raise InputError("This is JSON, XML or a web page, not a table. Save the table as CSV.")
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"The separator must be one character or 'tab', not {separator!r}.")
    if declared := _DECLARATION.match(text):
        # Excel hides this line, so it is left out of the row numbers too.
        separator, text = separator or declared[1], text[declared.end() :].lstrip("\r\n")
    separator = separator or _detect_separator(text)
    if separator != ",":
        notes.append(f"Cells are separated by {_SEPARATORS.get(separator, repr(separator))}.")
    is_large = len(text) > _LARGE and separator != " " and separator.isascii()
    cells, lengths = (is_large and _regular(text, separator)) or gather(_records(text, separator))
    return Grid(cells, lengths, point_is_decimal=separator in ", ")


def _regular(text: str, separator: str) -> tuple[pd.DataFrame, pd.Series] | None:
    """As `gather` would give, but quickly. None unless all rows are equally long, and plain."""
    has_odd_quotes = '"' in text and (' "' in text.replace(' ""', "") or text.count('"') % 2)
    if has_odd_quotes or ("\r" in text and "\r\r" in text):
        return None
    width = len(next(_records(text, separator)))
    if not 1 < width <= limits.MOST_COLUMNS:
        return None
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=4 * _LARGE, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    limits.check_shape(len(table), width)
    index = pd.RangeIndex(1, len(table) + 1)
    cells = pd.DataFrame(dict(enumerate(map(stripped, table.columns))), index, copy=False)
    return without_empty_rows(cells, np.full(len(cells), width))


def _lines(text: str, separator: str) -> Iterator[str]:
    return map(str.strip, lines_of(text)) if separator == " " else lines_of(text)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    # The csv module's strict mode would also refuse a harmless space after a closing quote. An
    # unclosed quote shows instead in a last, empty line that ends up inside a cell.
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from _lines(text, separator)
        yield "\n"
        ended = True

    row = 0
    try:
        for row, record in enumerate(
            csv.reader(lines(), delimiter=separator, skipinitialspace=True), 1
        ):
            if ended:
                raise _unclosed(row)
            yield record
    except csv.Error:  # A cell has outgrown the csv module's limit.
        raise _unclosed(row + 1) from None


def _unclosed(row: int) -> InputError:
    return InputError(
        f'A quotation mark (") opens in row {row} and does not close, or the cell is endless. '
        "Close the quote, or check that the file is whole."
    )


def _detect_separator(text: str) -> str:
    """The separator that splits the most of the first rows into the same number of cells."""

    def agreement(separator: str) -> tuple[int, int]:
        lines = islice(_lines(text[:1_000_000], separator), 200)
        try:
            rows = [r for r in csv.reader(lines, delimiter=separator, skipinitialspace=True) if r]
        except csv.Error:
            return 0, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        most = max(widths.values(), default=0)
        if separator == " ":  # Names hold spaces too, so nothing less than all rows will do.
            return (1, 0) if most == len(rows) else (0, 0)
        # Rows may differ in length, but a true separator is in the header and in most rows.
        split = widths.total()
        return (split + 1, most) if split * 2 >= len(rows) or most > 2 else (0, 0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) > (0, 0) else ","
