"""What the parts of the Excel scorer share: its rows, its columns of steps, and its tables."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_range_abs

#: Rows from 0: a hint or Möbius value, the hidden range, the header and the first option.
HINT, LOW, HIGH, HEADER, FIRST = 3, 4, 5, 6, 7
#: In a formula, this stands for the number of its own row.
ROW = "\0"
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "head": {"bold": True, "bg_color": "#1c6cab", "font_color": "white", "text_wrap": True},
    "hint": {"italic": True, "font_color": "#666666", "text_wrap": True, "valign": "top"},
    "number": {"bg_color": "#fffbe6", "border": 1, "border_color": "#dddddd"},
    # As text, a level such as 10-14 does not turn into a date.
    "text": {"bg_color": "#fffbe6", "border": 1, "border_color": "#dddddd", "num_format": "@"},
    "score": {"bold": True, "num_format": "0.000", "align": "center"},
    "result": {"align": "center"},
    "note": {"font_color": "#b35806"},
}


class Sheets:
    """The ``front`` has ``rows`` of options, each with its own steps from the column ``free`` on.

    A formula speaks only of its own row, and of fixed cells. So rows can be sorted and deleted.
    """

    def __init__(self, book: Any, rows: int, criteria: int, free: int) -> None:
        self._is_empty = f"COUNTA({span(1, criteria)})=0"
        self.front, self._scales = map(book.add_worksheet, ("Score", "Scales"))
        self.look = {name: book.add_format(look) for name, look in _LOOKS.items()}
        self.rows, self.free, self._free_of_tables = range(FIRST, FIRST + rows), free, 0

    def fill(
        self, column: int, title: str, formula: str, look: str | None = None, first: Any = ""
    ) -> str:
        """A column of formulas, the ``first`` with a stored result. Returns its cell."""
        self.front.write_string(HEADER, column, title, self.look["head"])
        formula = f'IF({self._is_empty},"",{formula})'
        for row in self.rows:
            in_row, shown = formula.replace(ROW, str(row + 1)), first if row == FIRST else ""
            self.front.write_formula(row, column, f"={in_row}", self.look.get(look or ""), shown)
        return cell(column)

    def step(self, title: str, formula: str) -> str:
        """`fill` the next free column."""
        self.free += 1
        return self.fill(self.free - 1, title, formula)

    def table(self, columns: dict[str, Sequence[Any]]) -> list[str]:
        """Columns by their titles, on the sheet "Scales". Returns their ranges."""
        start, ranges = self._free_of_tables, []
        self._free_of_tables += len(columns) + 1
        self._scales.set_column(start, start + len(columns) - 1, 16)
        for column, (title, values) in enumerate(columns.items(), start):
            self._scales.write_string(0, column, title, self.look["head"])
            for row, value in enumerate(values, 1):
                write_value(self._scales, row, column, value)
            ranges.append("Scales!" + xl_range_abs(1, column, max(len(values), 1), column))
        return ranges

    def whole(self, column: int) -> str:
        """A column's range, with a row more at each end, so that it holds any inserted row."""
        return str(xl_range_abs(HEADER, column, self.rows.stop, column))


def cell(column: int) -> str:
    """That of a formula's own row."""
    return f"${xl_col_to_name(column)}{ROW}"


def span(start: int, count: int, row: int | None = None) -> str:
    """So many cells of a fixed row, or of a formula's own."""
    if row is None:
        return f"{cell(start)}:{cell(start + count - 1)}"
    return str(xl_range_abs(row, start, row, start + count - 1))


def place_in(column: str, condition: str) -> str:
    """The last place in a table's column that meets a condition, or 0. MATCH has wildcards."""
    return f"SUMPRODUCT(MAX(({condition})*(ROW({column})-1)))"


def write_value(sheet: Any, row: int, column: int, value: object, look: Any = None) -> None:
    """Text stays text, where ``write`` would take some for a formula or a link."""
    (sheet.write_string if isinstance(value, str) else sheet.write)(row, column, value, look)
