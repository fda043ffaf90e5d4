"""Values that the user has replaced, such as a typo or a code for missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd

from capacitas._util.wording import quoted
from capacitas.values.frames import as_levels, evident_order, holds_numbers
from capacitas.values.names import as_text, find_column


@dataclass(frozen=True)
class Correction:
    """In ``column``, the values ``old`` become ``new``; without one, missing."""

    column: str
    old: tuple[float | str, ...]
    new: float | str | None = None

    def __str__(self) -> str:
        shown = [quoted(as_text(value)) for value in self.old[:5]]
        old = ", ".join([*shown, "…"] if len(self.old) > 5 else shown)
        new = "missing" if self.new is None else quoted(as_text(self.new))
        return f"As you chose, {old} in {quoted(self.column)} counts as {new}."

    def apply(self, cells: pd.Series) -> pd.Series:
        """The column with those values replaced."""
        is_old = cells.isin(self.old)
        if not isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.mask(is_old, self.new) if self.new is not None else cells.mask(is_old)
            # Without the typo, it may be a known scale.
            order = None if holds_numbers(cells) else evident_order(cells)
            return as_levels(cells, order) if order else cells
        if self.new is not None and self.new not in cells.cat.categories:
            cells = cells.cat.add_categories([self.new]).cat.as_unordered()
        gone = cells.cat.categories.intersection(list(self.old))
        return cells.mask(is_old, self.new).cat.remove_categories(gone)


def corrections_of(
    given: Mapping[str, Mapping[Any, Any]], columns: Sequence[str]
) -> tuple[Correction, ...]:
    """From a mapping of old values to new ones for some of these columns."""
    made = []
    for name, changes in given.items():
        for new, pairs in groupby(changes.items(), itemgetter(1)):
            old = tuple(builtin(value) for value, _ in pairs)
            new = None if pd.isna(new) else builtin(new)
            made.append(Correction(columns[find_column(name, columns)], old, new))
    return tuple(made)


def builtin(value: Any) -> float | str:
    """As a correction holds it."""
    return str(value) if isinstance(value, str) else float(value)
