"""The largest files that are read. docs/input.md lists them."""

from capacitas._util.errors import InputError

MOST_BYTES = 500_000_000
MOST_UNPACKED_BYTES = 1_000_000_000
MOST_ROWS = 5_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 100_000_000


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table that has grown beyond a limit."""
    for size, limit, unit in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if size > limit:
            raise InputError(
                f"The table has more than {limit:,} {unit}, which is the limit. "
                "Keep only the rows and columns you need."
            )
