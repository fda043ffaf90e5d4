"""Numbers that are likely to be slips."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.wording import listed

_LEAST_ROWS = 8


class Outliers(NamedTuple):
    """The ``values`` by row, and the ends of the others."""

    values: pd.Series
    low: float
    high: float

    @property
    def which(self) -> str:
        """The different values, in full so that they can be found in the file."""
        return listed([f"{value:.12g}" for value in self.values.unique()], quote=False, most=5)

    @property
    def usual(self) -> str:
        """The others' range, for a sentence."""
        return f"the usual {self.low:.12g} to {self.high:.12g}"


def outliers_in(column: pd.Series) -> Outliers | None:
    """Values that lie three times the range of the others away from them."""
    if len(values := column[np.isfinite(column)]) < _LEAST_ROWS:
        return None
    ordered, few = np.sort(values), max(1 + (len(values) >= 100), len(values) // 500)
    low, high = float(ordered[few]), float(ordered[-1 - few])
    is_far = (values > high + 3 * (high - low)) | (values < low - 3 * (high - low))
    return Outliers(values[is_far], low, high) if high > low and is_far.any() else None
