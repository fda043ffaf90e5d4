"""A file's cells as text, before anything is known about what they mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError
from capacitas.tables.limits import check_shape

_CHUNK_CELLS = 500_000
# Spaces of all kinds, and the invisible marks that copying and pasting leaves behind.
_PADDING = " \t\r\n\u00a0\u2009\u202f\u200b\u200e\u200f\ufeff"


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file may leave open. None means: work it out, or ask.

    ``header_row`` counts from 1, as a spreadsheet does; 0 says that there is no header.
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None


@dataclass
class Grid:
    """``cells`` are stripped, and indexed by the row numbers that a spreadsheet would show.

    ``lengths`` is the number of fields each row was written with, where that means something.
    ``point_is_decimal`` says that the format itself makes ``1.234`` a little more than 1.
    Formats that declare their columns give ``header``, and perhaps ``levels`` by column.
    """

    cells: pd.DataFrame
    lengths: pd.Series | None = None
    point_is_decimal: bool = True
    header: list[str] | None = None
    levels: dict[str, pd.CategoricalDtype] = field(default_factory=dict)


def gather(rows: Iterable[Sequence[str]]) -> tuple[pd.DataFrame, pd.Series]:
    """The cells and lengths of rows that are not empty, held compactly and checked for size."""
    remaining = iter(rows)
    frames, lengths = [], []
    count, width = 0, 1
    while chunk := list(islice(remaining, min(count + 100, _CHUNK_CELLS // width))):
        lengths.append(np.fromiter(map(len, chunk), dtype=np.int64))
        width = max(width, int(lengths[-1].max()))
        check_shape(count + len(chunk), width)
        index = pd.RangeIndex(count + 1, count + len(chunk) + 1)
        columns = enumerate(zip_longest(*chunk, fillvalue=""))
        stripped = {i: pd.Series(c, index, dtype="str").str.strip(_PADDING) for i, c in columns}
        frames.append(pd.DataFrame(stripped, index))
        count += len(chunk)
    cells = pd.concat(frames).fillna("") if frames else pd.DataFrame()
    filled = (cells != "").any(axis=1)
    if not filled.any():
        raise InputError("The file holds no table: it is empty. Check that it was saved.")
    return cells[filled], pd.Series(np.concatenate(lengths), cells.index)[filled]
