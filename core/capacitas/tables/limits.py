"""The largest files that are read. docs/input.md lists them."""

from collections import Counter
from typing import IO

import numpy as np

from capacitas._util.errors import InputError
from capacitas._util.files import MB, check_size

MOST_BYTES = 500 * MB
MOST_UNPACKED_BYTES = 1_000 * MB
MOST_LINE_BYTES = 4 * MB
MOST_ROWS = 5_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 100_000_000


def check_shape(rows: int, columns: int, cells: int | None = None) -> None:
    """Refuse a table that has grown beyond a limit."""
    for size, limit, unit in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns if cells is None else cells, MOST_CELLS, "cells"),
    ):
        if size > limit:
            raise InputError(
                f"The table has more than {limit:,} {unit}, which is the limit. "
                "Keep only the rows and columns you need."
            )


def check_text(file: IO[bytes]) -> None:
    """Refuse text that is beyond a limit, without holding it: by its line ends and separators."""
    counts, line = Counter[int](), 0
    while chunk := file.read(MB):
        check_size(file.tell(), MOST_UNPACKED_BYTES, "Unpacked, the file")
        data = np.frombuffer(chunk, np.uint8)
        counts.update({m: int(np.count_nonzero(data == m)) for m in b"\n\r,;\t|" if m in chunk})
        rows = max(counts[ord("\n")], counts[ord("\r")])
        check_shape(rows, 1, rows + max(counts.values(), default=0))
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        line = line + len(chunk) if end < 0 else len(chunk) - end
        if line > MOST_LINE_BYTES:
            raise InputError(
                f"A row has more than {MOST_COLUMNS:,} columns or {MOST_LINE_BYTES // MB} MB, "
                "which is the limit. Check that the file is a table, and keep only what you need."
            )
