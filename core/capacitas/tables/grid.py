"""A file's cells as text, before anything is known about what they mean."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from capacitas._util.arrays import Bools
from capacitas._util.errors import InputError
from capacitas.tables import limits

_CHUNK_CELLS = 500_000
# Spaces of all kinds, and the invisible marks that copying and pasting leaves behind.
_PADDING = " \t\r\n\u00a0\u2009\u202f\u200b\u200e\u200f\ufeff"
#: What a table can be read as: judges' sheets, choices, or just as it is.
STACKS = ("judges", "choices", "no")


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file may leave open. None means: work it out, or ask.

    ``header_row`` counts from 1, as a spreadsheet does; 0 says that there is no header.
    ``stack`` is one of `STACKS`. ``option_order`` lists the options that 1, 2, … stand for.
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    stack: str | None = None
    option_order: str | None = None


@dataclass
class Grid:
    """``cells`` are stripped, and indexed by the row numbers that a spreadsheet would show.

    ``lengths`` is the number of fields each row was written with, where that means something.
    ``point_is_decimal`` says that the format makes ``1.234`` likely to be a little more than 1.
    Formats that declare their columns give ``header``, and perhaps ``levels`` by column and the
    variables' own ``codes``. A workbook gives its cells that are ``merged`` downwards, as column,
    first row and last row.
    """

    cells: pd.DataFrame
    lengths: pd.Series | None = None
    point_is_decimal: bool = True
    header: list[str] | None = None
    levels: dict[str, pd.CategoricalDtype] = field(default_factory=dict)
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)


def gather(rows: Iterable[Sequence[str]]) -> pd.DataFrame:
    """The cells of rows that are not empty, held compactly and checked for size."""
    frames, count, width = [], 0, 1
    for chunk in _chunks(rows):
        width = max(width, *map(len, chunk))
        limits.check_shape(count + len(chunk), width)
        index = pd.RangeIndex(count + 1, count + len(chunk) + 1)
        columns = (
            stripped(pa.chunked_array([column], pa.large_string()))
            for column in zip_longest(*chunk, fillvalue="")
        )
        frames.append(pd.DataFrame(dict(enumerate(columns)), index))
        count += len(chunk)
    return without_empty_rows(pd.concat(frames).fillna("") if frames else pd.DataFrame())


def stripped(texts: pa.ChunkedArray) -> Any:
    """A column of cells without their padding."""
    trimmed = pc.utf8_trim(texts, _PADDING)
    return pd.array(texts if trimmed.equals(texts) else trimmed, dtype="str")  # Keeps no copy.


def without_empty_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """The other rows, of which there must be some."""
    if not (is_kept := filled(cells).any(axis=1)).any():
        raise InputError("The file holds no table: it is empty. Check that it was saved.")
    return cells if is_kept.all() else cells.iloc[np.flatnonzero(is_kept)]


def filled(cells: pd.DataFrame) -> Bools:
    """Which cells are not empty."""
    return cells.ne("").to_numpy(dtype=bool)


def spread_right(headings: list[str]) -> list[str]:
    """Each empty heading as the one before it, as if they were merged."""
    return [*accumulate(headings, lambda before, heading: heading or before, initial="")][1:]


def _chunks(rows: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    chunk, width = list[Sequence[str]](), 1
    for row in rows:
        chunk.append(row)
        width = max(width, len(row))
        if len(chunk) * width >= _CHUNK_CELLS:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
