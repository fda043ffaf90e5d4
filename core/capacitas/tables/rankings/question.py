"""A question in a table, and the sample of its cells by which questions are found."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas.tables.rankings.places import side_by_side, stated_places
from capacitas.tables.reader import Table
from capacitas.values.frames import as_texts
from capacitas.values.missing import UNANSWERED, always_missing

Layout: TypeAlias = Literal[
    "positions", "points", "orderings", "cell", "long", "sets", "best-worst"
]

_SAMPLE_ROWS = 400


class Claim(IntEnum):
    """How strongly a question claims to be the one that the user means, strongest first."""

    OWN_FORM = 0
    RANKING = 1
    PERHAPS_RANKING = 2
    TITLED_TICKS = 3
    TICKS = 4
    GUESS = 5


@dataclass(frozen=True)
class Question:
    """Columns that hold one ranking a row. ``layout`` is None where only the user can tell.

    A "long" layout has the case, the label and its position. "best-worst" has the best, the worst
    and any that were shown; or a column a label. "sets" only tell which labels apply. ``extras``
    belong to the question but hold no answer, such as the box for "Other".

    A best-worst question may have several ``tasks`` in a row. One with ``keys``, the columns that
    tell its tasks apart, has a row for each label shown: the label, and how it was picked.
    """

    title: str
    layout: Layout | None
    columns: tuple[str, ...]
    extras: tuple[str, ...] = ()
    tasks: tuple["Question", ...] = ()
    keys: tuple[str, ...] = ()
    claim: Claim = field(default=Claim.RANKING, compare=False)

    @property
    def kind(self) -> str:
        """In a word or two."""
        kinds = {"sets": "tick-all", "best-worst": "best-worst", "points": "points"}
        ranking = "possible ranking" if self.claim > Claim.RANKING else "ranking"
        return kinds.get(self.layout or "", ranking)


def label_cells(table: Table, name: str, rows: slice = slice(None)) -> pd.Series:
    """A column that holds labels: as typed, NaN where missing."""
    cells = as_texts(table.frame[name].iloc[rows])
    if name in table.texts:
        typed = table.texts[name].iloc[rows]
        cells = typed.mask(always_missing(typed)).fillna(cells)
    return cells.mask(cells == UNANSWERED)


def unanswered(table: Table, name: str) -> Bools:
    """Which cells say that there is no answer, as ``N/A`` does, and are not just empty."""
    is_written = table.frame[name].notna() | table.texts.get(name, table.frame[name]).notna()
    return np.asarray(is_written & label_cells(table, name).isna())


class Sample:
    """Evenly spread rows of a table. Each column is converted when it is first asked for."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._rows = slice(None, None, -(-len(table.frame) // _SAMPLE_ROWS) or 1)
        self.frame = table.frame.iloc[self._rows]
        self.cells = dict(self.frame.items())
        self.texts, self.places = cache(self._texts), cache(self._places)

    def _texts(self, name: str) -> pd.Series:
        return label_cells(self.table, name, self._rows)

    def _places(self, name: str) -> Floats | None:
        """None unless the cells are numbers or name places, but for a slip or two."""
        places, strays = stated_places(self.cells[name])
        return None if strays.sum() * 5 > np.isfinite(places).sum() else places

    def grid(self, names: list[str]) -> Floats:
        """The `places` of several columns that have them."""
        return side_by_side([p for name in names if (p := self.places(name)) is not None])

    def labels(self, names: list[str]) -> np.ndarray:
        """The `texts` of several columns in lower case, empty where missing."""
        return np.column_stack([self.texts(name).fillna("").str.lower() for name in names])
