"""A file's cells as text, before anything is known about what they mean."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from capacitas._util.arrays import Bools, Ints
from capacitas._util.errors import InputError
from capacitas.tables import limits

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


def gather(rows: Iterable[Sequence[str]]) -> tuple[pd.DataFrame, pd.Series]:
    """The cells and lengths of rows that are not empty, held compactly and checked for size."""
    frames, lengths, count, width = [], [], 0, 1
    for chunk in _chunks(rows):
        lengths.append(np.fromiter(map(len, chunk), dtype=np.int64))
        width = max(width, int(lengths[-1].max()))
        limits.check_shape(count + len(chunk), width)
        index = pd.RangeIndex(count + 1, count + len(chunk) + 1)
        columns = (
            stripped(pa.chunked_array([column], pa.large_string()))
            for column in zip_longest(*chunk, fillvalue="")
        )
        frames.append(pd.DataFrame(dict(enumerate(columns)), index))
        count += len(chunk)
    cells = pd.concat(frames) if frames else pd.DataFrame()
    if any(frame.shape[1] < width for frame in frames):
        cells = cells.fillna("")
    return without_empty_rows(cells, np.concatenate(lengths or [np.zeros(0, dtype=np.int64)]))


def stripped(texts: pa.ChunkedArray) -> Any:
    """A column of cells without their padding."""

    def may_pad(data: NDArray[np.uint8]) -> bool:
        return bool(data.min() <= ord(" ") or data.max() >= 128)

    is_padded = any(
        may_pad(data) and (may_pad(data[starts]) or may_pad(data[stops - 1]))
        for data, starts, stops in filled_spans(texts)
    )
    return pd.array(pc.utf8_trim(texts, _PADDING) if is_padded else texts, dtype="str")


def filled_spans(texts: pa.ChunkedArray) -> Iterator[tuple[NDArray[np.uint8], Ints, Ints]]:
    """For each piece of a column: its bytes, and where each cell that is not empty lies in them."""
    for piece in texts.chunks:
        _, offsets, data = piece.buffers()
        bounds = np.frombuffer(offsets, np.int64)[piece.offset :][: len(piece) + 1]
        if len(piece) and bounds[-1] > bounds[0]:
            own, bounds = np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]
            is_filled = bounds[1:] > bounds[:-1]
            kept = slice(None) if is_filled.all() else is_filled
            yield own, bounds[:-1][kept], bounds[1:][kept]


def without_empty_rows(cells: pd.DataFrame, lengths: Ints) -> tuple[pd.DataFrame, pd.Series]:
    """The cells and lengths of the other rows, of which there must be some."""
    if not (is_kept := filled(cells.iloc[:, :1]).any(axis=1)).all():  # One column often settles it.
        is_kept = filled(cells).any(axis=1)
    if not is_kept.any():
        raise InputError("The file holds no table: it is empty. Check that it was saved.")
    kept = slice(None) if is_kept.all() else np.flatnonzero(is_kept)
    return cells.iloc[kept], pd.Series(lengths, cells.index).iloc[kept]


def filled(cells: pd.DataFrame) -> Bools:
    """Which cells are not empty."""
    found = np.empty(cells.shape, dtype=bool, order="F")
    for i, (_, column) in enumerate(cells.items()):
        found[:, i] = pc.binary_length(pa.array(column.array))
    return found


def spread_right(headings: list[str]) -> list[str]:
    """Each empty heading as the one before it, as if they were merged."""
    spread = headings[:1]
    for heading in headings[1:]:
        spread.append(heading or spread[-1])
    return spread


def _chunks(rows: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    chunk, width = list[Sequence[str]](), 1
    for row in rows:
        if len(row) > limits.MOST_COLUMNS:  # A spreadsheet may write empty cells up to its edge.
            limits.check_shape(1, len(row) * any(row[limits.MOST_COLUMNS :]))
            row = row[: max((i + 1 for i, cell in enumerate(row) if cell), default=0)]
        chunk.append(row)
        if len(row) > width:
            width = len(row)
        if len(chunk) * width >= _CHUNK_CELLS:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
