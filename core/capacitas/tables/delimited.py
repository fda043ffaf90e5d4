"""CSV, TSV and their relatives. Arrow splits them all, once their quotes have been checked."""

import re
from collections import Counter, defaultdict
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from capacitas._util.errors import InputError, warn
from capacitas._util.files import MB
from capacitas._util.wording import in_rows
from capacitas.tables import limits
from capacitas.tables.grid import Grid, stripped, without_empty_rows

# In order of precedence: a comma is the likeliest to occur inside cells.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"]++|"")*+" *+')
_LINE_END = re.compile(r"\r\n?|\n")
_REST_OF_LINE = re.compile(r"[^\r\n]*+")
_SPARE_SPACES = re.compile(r'((?<!\S)"(?:[^"]++|"")*+")|(?<![^\r\n]) ++| ++(?![^\r\n])|( ) ++')
# Arrow splits at an ASCII character only, so this one stands in for any other.
_STAND_IN = "\x1f"
_SAMPLE_ROWS = 200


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
    if "\r" in text:
        text = text.replace("\r\r\n", "\r\n")
    first = _first_rows(text, separator or "".join(_SEPARATORS))
    separator = separator or _detect_separator(first)
    if separator != ",":
        notes.append(f"Cells are separated by {_SEPARATORS.get(separator, repr(separator))}.")
    if separator == " ":
        text = _SPARE_SPACES.sub(r"\1\2", text)
    widths = _widths(first, separator)
    width = min(max(widths, key=widths.__getitem__, default=1), limits.MOST_COLUMNS)
    if '"' in text:
        text = _with_checked_quotes(text, separator, width)
    return Grid(*_cells_and_lengths(text, separator, width), point_is_decimal=separator in ", ")


def _first_rows(text: str, separators: str) -> list[str]:
    """With an x for each quoted cell, which may hold line ends and any separator."""
    inside = rf"[^{re.escape(separators)} \r\n]"
    cell = re.compile(rf'(?<!{inside})"(?:[^"]++|"")*+"(?!{inside})')
    rows = re.finditer(rf'(?:[^"\r\n]++|{cell.pattern}|")++', text)
    return [cell.sub("x", row[0]) for row in islice(rows, _SAMPLE_ROWS)]


def _widths(rows: list[str], separator: str) -> Counter[int]:
    if separator == " ":
        rows = [" ".join(row.split()) for row in rows]
    return Counter(row.count(separator) + 1 for row in rows if row)


def _detect_separator(rows: list[str]) -> str:
    """The separator that splits the most rows into the same number of cells."""

    def agreement(separator: str) -> tuple[int, int]:
        widths = _widths(rows, separator)
        count = widths.total()
        del widths[1]
        most = max(widths.values(), default=0)
        if separator == " ":  # Names hold spaces too, so nothing less than all rows will do.
            return (1, 0) if most == count else (0, 0)
        # Rows may differ in length, but a true separator is in the header and in most rows.
        split = widths.total()
        return (split + 1, most) if split * 2 >= count or most > 2 else (0, 0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) > (0, 0) else ","


def _with_checked_quotes(text: str, separator: str, width: int) -> str:
    """Without spaces before opening quotes. A stray quote must not swallow rows in silence."""
    ends = f"{separator}\r\n"
    inside = f"[^{re.escape(ends)}]"
    harmless = re.compile(rf'(?:[^"]++|(?<!{inside})"(?:[^"\r\n]++|"")*+"(?!{inside}))*+')
    pieces, kept, done, row, doubted = list[str](), 0, 0, 1, list[int]()
    while (plain := harmless.match(text, done)) and (start := plain.end()) < len(text):
        row += len(_LINE_END.findall(before := plain[0]))
        padding = 0 if separator == " " else len(before) - len(before.rstrip(" "))
        if start > padding and text[start - padding - 1] not in ends:  # As in 5" pipe.
            done = start + 1
            continue
        cell = _QUOTED.match(text, start)
        has_lines = cell and _LINE_END.search(cell[0])
        if not cell or (has_lines and not _ends_cell(cell, ends)):
            raise InputError(
                f'A quotation mark (") opens in row {row} and does not close at the end of a cell. '
                "Close it or delete it, or check that the file is whole."
            )
        if has_lines and _holds_rows(cell, before, separator, width):
            doubted.append(row)
        if padding:
            pieces.append(text[kept : start - padding])
            kept = start
        done = cell.end()
    if doubted:
        warn(
            f"A quoted cell in {in_rows(doubted)} runs over lines that look like rows, and they "
            "were read as part of it. If they are rows, delete the quotation mark that opens it.",
            "rows_in_cell",
        )
    return "".join([*pieces, text[kept:]])


def _ends_cell(cell: re.Match[str], ends: str) -> bool:
    return cell.string[cell.end() : cell.end() + 1] in ends or cell[0][-1] in ends


def _holds_rows(cell: re.Match[str], before: str, separator: str, width: int) -> bool:
    """Whether the lines of a quoted cell would be whole rows, but for its quotes."""
    after = _REST_OF_LINE.match(cell.string, cell.end())
    before = before[max(before.rfind("\n"), before.rfind("\r")) + 1 :]
    lines = _LINE_END.split(before + cell[0] + (after[0] if after else ""))
    cells = [line.count(separator) + 1 for line in lines if line.strip()]
    are_whole = min(cells[0], cells[-1]) >= width or len(cells) > 4
    return are_whole and 2 * cells[1:-1].count(width) >= len(cells) - 2


def _cells_and_lengths(text: str, separator: str, width: int) -> tuple[pd.DataFrame, pd.Series]:
    """Arrow takes rows of one length at a time: first the usual ``width``, then each other."""
    others: dict[int, dict[int, str]] = defaultdict(dict)
    mark = separator if "\0" < separator < "\x80" else _STAND_IN

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        # A spreadsheet may write empty cells up to its edge.
        trimmed = row.text.rstrip(mark) if row.actual_columns > limits.MOST_COLUMNS else row.text
        others[row.actual_columns - len(row.text) + len(trimmed)][row.number] = trimmed
        return "skip"

    def split(rows: str, length: int) -> pd.DataFrame:
        names = list(map(str, range(length)))
        try:
            columns = pyarrow.csv.read_csv(
                pa.py_buffer(rows.encode() or b"\n"),
                pyarrow.csv.ReadOptions(
                    column_names=names, block_size=limits.MOST_LINE_BYTES, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=mark,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
                ),
            ).columns
        except pa.ArrowInvalid:
            raise InputError(
                f"A row has more than {limits.MOST_LINE_BYTES // MB} MB, which is the limit. "
                "Shorten its cells, or check its quotation marks."
            ) from None
        if mark != separator:
            columns = [pc.replace_substring(column, mark, separator) for column in columns]
        return pd.DataFrame(dict(enumerate(map(stripped, columns))), copy=False)

    if width * limits.MOST_ROWS > limits.MOST_CELLS:  # Arrow fills even an empty line with cells.
        limits.check_shape(max(text.count("\n"), text.count("\r")), width)
    cells = split(text.replace(separator, mark), width)
    count = len(cells) + sum(map(len, others.values()))
    limits.check_shape(count, max([width, *others]))
    lengths, parts = pd.Series(width, pd.RangeIndex(1, count + 1)), []
    for length, rows in list(others.items()):
        lengths.loc[list(rows)] = length
        parts.append(split("\n".join(rows.values()) + "\n", length).set_axis(list(rows)))
    if parts:
        usual = lengths.index.drop([number for rows in others.values() for number in rows])
        cells = pd.concat([cells.set_axis(usual), *parts]).sort_index().fillna("")
    cells = without_empty_rows(cells.set_axis(lengths.index))
    return cells, lengths.reindex(cells.index)
