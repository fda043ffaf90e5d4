"""CSV in which no user's text can act as a spreadsheet formula."""

import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def csv_text(table: pd.DataFrame) -> str:
    """The table without its index, numbers at full precision."""
    columns = [
        column if is_numeric_dtype(column.dtype) else column.astype(object).map(_inert)
        for _, column in table.items()
    ]
    safe = pd.concat(columns, axis=1).set_axis([_inert(name) for name in table.columns], axis=1)
    return safe.to_csv(index=False, lineterminator="\n")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """`csv_text` as a file. The byte-order mark makes Excel read it as UTF-8."""
    return csv_text(table).encode("utf-8-sig")


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if not isinstance(cell, str):
        return cell
    text = re.sub(r"\r\n?", "\n", cell)  # A bare return would go unquoted, and end the row.
    return f"'{text}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else text
