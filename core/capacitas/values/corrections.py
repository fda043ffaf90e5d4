"""Values that the user has replaced in the app, such as a typo or a code for missing."""

from dataclasses import dataclass

import pandas as pd

from capacitas._util.wording import quoted
from capacitas.values.frames import as_levels, evident_order, holds_numbers
from capacitas.values.names import as_text


@dataclass(frozen=True)
class Correction:
    """In ``column``, the values ``old`` become ``new``; without one, missing."""

    column: str
    old: tuple[float | str, ...]
    new: float | str | None = None

    def __str__(self) -> str:
        old = ", ".join(quoted(as_text(value)) for value in self.old[:5]) + ", …" * (
            len(self.old) > 5
        )
        new = "missing" if self.new is None else quoted(as_text(self.new))
        return f"As you chose, {old} in {quoted(self.column)} counts as {new}."

    def apply(self, cells: pd.Series) -> pd.Series:
        """The column with those values replaced."""
        found = cells.isin(self.old)
        if not isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.mask(found, self.new) if self.new is not None else cells.mask(found)
            # Without the typo, it may be a known scale.
            order = None if holds_numbers(cells) else evident_order(cells)
            return as_levels(cells, order) if order else cells
        if self.new is not None and self.new not in cells.cat.categories:
            cells = cells.cat.add_categories([self.new]).cat.as_unordered()
        gone = cells.cat.categories.intersection(list(self.old))
        return cells.mask(found, self.new).cat.remove_categories(gone)
