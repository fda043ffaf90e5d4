"""Putting parts of a table under each other. A row then is called ``12b``: row 12, second part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase

import numpy as np
import pandas as pd

from capacitas._util.errors import Finding
from capacitas.tables import limits
from capacitas.values.names import folded
from capacitas.values.suggestions import Direction

#: The code of a note on a change of layout, which ``stack="no"`` undoes.
LAYOUT = "layout"


@dataclass(frozen=True, eq=False)
class Draft:
    """A table whose cells are still text. See `Table`, and `Grid` for ``levels``."""

    cells: pd.DataFrame
    records: dict[str, str] = field(default_factory=dict)
    directions: dict[str, Direction] = field(default_factory=dict)
    levels: dict[str, pd.CategoricalDtype] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def changed(
        self, cells: pd.DataFrame, note: str, renamed: Mapping[str, str] | None = None
    ) -> "Draft":
        """With other cells, and what is known of the columns that they came from."""
        names = {name: name for name in cells.columns} | dict(renamed or {})
        levels = {
            names[name]: order
            for name, order in self.levels.items()
            if name in names and cells[names[name]].isin([*order.categories, ""]).all()
        }
        return Draft(
            cells,
            {names[name]: what for name, what in self.records.items() if name in names},
            {names[name]: way for name, way in self.directions.items() if name in names},
            levels,
            (*self.notes, Finding(note, LAYOUT)),
        )

    def with_records(self, names: Sequence[str], what: str) -> "Draft":
        """With columns that are not to be learned from."""
        return replace(self, records=self.records | dict.fromkeys(names, what))


def stacked(parts: Sequence[pd.DataFrame], *, by_row: bool = True) -> pd.DataFrame:
    """Part after part; or ``by_row``, where all have the same rows. What one lacks is empty."""
    limits.check_shape(sum(map(len, parts)), max(part.shape[1] for part in parts))
    lettered = [
        part.set_axis(part.index.astype("str") + letters(i)) for i, part in enumerate(parts)
    ]
    long = pd.concat(lettered).fillna("").astype("str")
    return long.iloc[np.arange(len(long)).reshape(len(parts), -1).T.ravel()] if by_row else long


def letters(place: int) -> str:
    """From 0, as a spreadsheet counts its columns: a to z, and then aa."""
    return (letters(place // 26 - 1) if place >= 26 else "") + ascii_lowercase[place % 26]


def making_way(names: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """What a file's columns are called beside these new ones."""
    taken = set(map(folded, new))
    return {name: f"{name} (in the file)" if folded(name) in taken else name for name in names}
