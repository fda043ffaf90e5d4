"""Numbers that are likely to be slips, or codes for a missing value."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.wording import listed

_CODES = (-9999, -999, -99, 99, 999, 9999)
_LEAST_ROWS = 8


class Outliers(NamedTuple):
    """The ``values`` by row, and the ends of the others. ``are_codes`` if they are like −999."""

    values: pd.Series
    low: float
    high: float
    are_codes: bool

    @property
    def which(self) -> str:
        """The different values, in full so that they can be found in the file."""
        texts = [f"{value:.12g}" for value in self.values.unique()]
        return " or ".join(texts) if self.are_codes else listed(texts, quote=False, most=5)

    @property
    def usual(self) -> str:
        """The others' range, for a sentence."""
        return f"the usual {self.low:.12g} to {self.high:.12g}"


def outliers_in(column: pd.Series) -> Outliers | None:
    """Codes, or else values that lie three times the range of the others away from them."""
    if len(values := column[np.isfinite(column)]) < _LEAST_ROWS:
        return None
    ordered, few = np.sort(values), max(1, len(values) // 500)
    low, high = float(ordered[few]), float(ordered[-1 - few])
    coded, sizes = values.isin(_CODES), values.abs()
    if 0 < coded.sum() < len(values) and sizes[coded].min() > 3 * sizes[~coded].max():
        return Outliers(values[coded], low, high, are_codes=True)
    is_far = (values > high + 3 * (high - low)) | (values < low - 3 * (high - low))
    return Outliers(values[is_far], low, high, False) if high > low and is_far.any() else None
