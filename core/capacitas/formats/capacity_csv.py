"""Reading a capacity from a table of sets and their values."""

import re

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, blame, warn
from capacitas._util.files import MB, PathLike, read_file
from capacitas._util.wording import in_rows, listed, quoted
from capacitas.capacity.capacity import Capacity, checked, terms_of
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import Subsets, zeta_transform
from capacitas.tables.grid import ReadOptions
from capacitas.tables.rankings.lists import one_spelling
from capacitas.tables.reader import read_cells
from capacitas.values.names import folded

_MOBIUS, _WEIGHT = ("mobius", "möbius", "moebius", "m"), ("capacity", "weight", "mu", "μ")
_SETS = ("set", "subset", "coalition", "criteria", "criterion")
_MOST_BYTES = 20 * MB
# Values typed from a printed table are rounded; up to this much is mended.
_ROUNDING = 0.011
_FORM = (
    "Give the sets in the columns criterion_1, criterion_2, …, or in one column 'set' (as a+b), "
    "and their values in a column 'mobius' or 'capacity'."
)


class NotACapacity(InputError):
    """The table is something else altogether, and not a capacity with a fault."""


def read_capacity(path: PathLike) -> Capacity:
    """The capacity in a CSV or Excel file, such as Capacitas exports.

    Parameters
    ----------
    path : str or Path
        A row is a set: its members in the columns ``criterion_1``, ``criterion_2``, …, or joined by
        + in the column ``set``. Its value is in the column ``mobius``, or else ``capacity``.

    Returns
    -------
    Capacity
    """
    with blame(str(path)):
        return capacity_from_bytes(read_file(path, _MOST_BYTES))


def capacity_from_bytes(content: bytes) -> Capacity:
    """As `read_capacity`, from the file's content."""
    cells = read_cells(content, ReadOptions())
    headers = cells.map(folded)
    has_values = headers.isin([*_MOBIUS, *_WEIGHT]).any(axis=1)
    if not has_values.any():
        raise NotACapacity(f"This is not a capacity. {_FORM}")
    start = int(has_values.to_numpy().argmax())
    body = cells.iloc[start + 1 :].set_axis(headers.iloc[start].tolist(), axis=1)
    body = body.loc[:, ~body.columns.duplicated()]
    column = next(name for name in (*_MOBIUS, *_WEIGHT) if name in body)
    sets, values = _sets(body), _numbers(body[column])
    if (again := sets.map(frozenset).duplicated()).any():
        raise InputError(f"The set in {in_rows(sets.index[again])} is given twice. Keep one value.")
    given = Capacity.from_mobius(dict(zip(sets, values, strict=True)), check=False)
    if lacking := [name for name in given.criteria if (name,) not in set(sets)]:
        warn(
            f"{listed(lacking)} has no row of its own, so its value is 0. Check the spelling.",
            "capacity_incomplete",
            lacking,
        )
    subsets, stated = terms_of(given)
    mobius = stated if column in _MOBIUS else _from_weights(given, sum(map(bool, sets)))
    monotone, _ = MonotoneCone(subsets).separate(mobius)
    off = max(abs(mobius.sum() - 1), np.abs(monotone - mobius).max())
    if 1e-9 < off <= _ROUNDING:
        warn(
            f"The values were up to {off:.2g} off a capacity, as from rounding, and were mended.",
            "capacity_mended",
        )
        mobius = monotone / monotone.sum()
    return checked(Capacity(given.criteria, subsets, mobius))


def _sets(body: pd.DataFrame) -> pd.Series:
    if spread := [name for name in body.columns if re.fullmatch(r"criterion\d+", name)]:
        members = body[spread].to_numpy().tolist()
    elif name := next((name for name in _SETS if name in body), None):
        members = [re.split("[+,;&|]", cell.strip("{}()[]∅")) for cell in body[name]]
    else:
        raise InputError(f"No column holds the sets of criteria. {_FORM}")
    # An export puts an apostrophe before a name that looks like a formula.
    names = [[re.sub(r"^'(?=[=+\-@])", "", m.strip()) for m in row if m.strip()] for row in members]
    spelling = one_spelling([name for row in names for name in row])
    return pd.Series([tuple(spelling[name] for name in row) for row in names], body.index, object)


def _numbers(cells: pd.Series) -> pd.Series:
    texts = cells.str.replace(",", ".").str.replace("−", "-").str.rstrip("% ")
    if (bad := pd.to_numeric(texts, errors="coerce").isna()).any():
        raise InputError(
            f"The value {quoted(cells[bad].iloc[0])} in {in_rows(cells.index[bad][:1])} is not a "
            "number. Correct it, or remove the row."
        )
    return texts.map(float).astype(float) / np.where(cells.str.endswith("%"), 100, 1)


def _from_weights(weights: Capacity, given: int) -> np.ndarray:
    """Möbius values from μ, which must be given for every set up to some size."""
    (subsets, values), n = terms_of(weights), len(weights.criteria)
    if n > 20 or given != len(every := Subsets.up_to(n, subsets.k)):
        raise InputError(
            f"Weights are needed for all sets of up to {subsets.k} of {listed(weights.criteria)}, "
            "and for at most 20 criteria. Add the others, or give Möbius values."
        )
    dense = np.zeros(2**n)
    dense[every.masks] = values
    return zeta_transform(dense, inverse=True)[every.masks]
