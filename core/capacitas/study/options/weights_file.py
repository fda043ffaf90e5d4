"""Agreed weights as people write them down."""

from collections.abc import Sequence

import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import read_cells
from capacitas.values.numbers import read_numbers


def weights_from_texts(names: Sequence[str], texts: Sequence[str]) -> dict[str, float]:
    """Each is a number such as 0.3, 0,3 or 30%."""
    readings = read_numbers(pd.Series(texts, dtype="str").str.strip())
    weights, names = readings.values("."), [name.strip() for name in names]
    for name, text, weight in zip(names, texts, weights, strict=True):
        if not weight >= 0:
            raise InputError(
                f"The weight of {quoted(name)} is {quoted(text)}. Give a number of 0 or more, such "
                "as 0.3 or 30%."
            )
    if twice := {name: None for name in names if names.count(name) > 1}:
        raise InputError(f"{listed(twice)} has two weights. Keep one.")
    if (is_per_cent := readings.units == "%").any() and not is_per_cent[weights > 0].all():
        raise InputError("Only some weights have a % sign. Write them all alike.")
    return dict(zip(names, (weights / (100 if is_per_cent.any() else 1)).tolist(), strict=True))


def weights_from_file(content: bytes) -> dict[str, float]:
    """Names beside their weights, with any header or total; or names over their weights."""
    cells = read_cells(content, ReadOptions()).fillna("")
    cells = cells.loc[cells.ne("").any(axis=1), cells.ne("").any()]
    if len(cells) == 2 and cells.shape[1] > 1 and read_numbers(cells.iloc[1]).valid.all():
        cells = cells.T
    if cells.shape[1] != 2 or not (is_number := read_numbers(cells.iloc[:, 1]).valid).any():
        raise InputError("Give two columns: a criterion or a theme, and its weight.")
    cells = cells.iloc[int(not is_number[0]) :]
    cells = cells[~cells.iloc[:, 0].str.strip().str.lower().isin(["total", "sum"])]
    return weights_from_texts(*(column.tolist() for _, column in cells.items()))
