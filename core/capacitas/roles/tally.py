"""A column and the grades, each counted once for all the guesses about them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas.roles.columns import is_ordered
from capacitas.values.frames import holds_numbers


@dataclass(frozen=True, eq=False)
class Tally:
    """``places`` are each row's among the different ``values``, and one past them for a gap.

    Numbers and ordered levels are in their order.
    """

    cells: pd.Series
    places: Ints
    values: np.ndarray
    is_ordered: bool
    is_number: bool

    @classmethod
    def of(cls, cells: pd.Series) -> Self:
        """For any column."""
        is_number, has_order = holds_numbers(cells), is_ordered(cells)
        column = cells.to_numpy(dtype=float, na_value=np.nan) if is_number else cells
        places, values = pd.factorize(column, sort=has_order)
        places = np.where(places < 0, len(values), places)
        return cls(cells, places, np.asarray(values), has_order, is_number)

    @property
    def name(self) -> str:
        """The column's."""
        return str(self.cells.name)

    @cached_property
    def sizes(self) -> Ints:
        """The rows that have each value."""
        return np.bincount(self.places, minlength=len(self.values) + 1)[:-1]

    @cached_property
    def known(self) -> np.ndarray:
        """Which rows have a value."""
        return self.places < len(self.values)

    @property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers."""
        if not (self.is_number and len(values := self.values)):
            return False
        return bool((values == values.round()).all() and np.isfinite(values).all())

    @property
    def ranks(self) -> Floats:
        """Each row's mid-rank, with mean 0 and variance 1; 0 for a gap."""
        middles = np.cumsum(self.sizes) - (self.sizes + self.sizes.sum()) / 2
        spread = np.sqrt(self.sizes @ middles**2 / max(self.sizes.sum(), 1))
        return np.asarray(np.append(middles / max(spread, 1e-9), 0)[self.places])

    @property
    def units(self) -> Ints:
        """`places`, in which each row without a value is by itself."""
        return self.places + np.where(self.known, 0, np.cumsum(~self.known) - 1)


@dataclass(frozen=True, eq=False)
class Grades:
    """Of the ``rows`` that have one: ``places`` from 0 for the worst, and standard ``ranks``."""

    rows: Ints
    places: Ints
    ranks: Floats

    @classmethod
    def of(cls, merit: Floats | None) -> Self | None:
        """None unless there are two different ones."""
        if merit is None:
            return None
        tally = Tally.of(pd.Series(merit[rows := np.flatnonzero(np.isfinite(merit))]))
        return cls(rows, tally.places, tally.ranks) if len(tally.values) > 1 else None

    @property
    def count(self) -> int:
        """The number of different ones."""
        return int(self.places.max()) + 1
