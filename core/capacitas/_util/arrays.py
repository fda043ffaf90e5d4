"""Names for the array types in signatures, and working through long arrays in pieces."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
#: What a user may pass as data: a list, an array, a Series or a DataFrame.
Data: TypeAlias = Any


def chunks(rows: int, cells_a_row: int, cells: int = 1_000_000) -> list[slice]:
    """Slices of at most about ``cells`` cells that cover the rows; one empty slice for no rows."""
    step = max(1, cells // max(cells_a_row, 1))
    return [slice(start, start + step) for start in range(0, max(rows, 1), step)]
