"""Tables, with their types."""

from pathlib import PurePath
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field, PlainSerializer, PlainValidator

from capacitas._util.validation import Record
from capacitas.formats import v1
from capacitas.tables.grid import ReadOptions
from capacitas.values.corrections import Correction
from capacitas.values.suggestions import Direction


class Saved(Record, from_attributes=True):
    """A part of a file. Unknown fields and non-finite numbers are damage."""

    @classmethod
    def read_from(cls, original: object, /, **converted: Any) -> Self:
        """With these fields, and the ``original``'s attributes for the others."""
        same = {name: getattr(original, name) for name in cls.model_fields if name not in converted}
        return cls.model_validate(same | converted)


def _series_data(cells: pd.Series) -> dict[str, Any]:
    dtype, categories = str(cells.dtype) if cells.dtype.kind in "biuf" else "str", []
    if isinstance(cells.dtype, pd.CategoricalDtype):
        dtype = "ordered" if cells.dtype.ordered else "category"
        categories = cells.dtype.categories.tolist()
    values = cells.astype(object).where(cells.notna(), None)
    if cells.dtype.kind == "f":
        values = values.mask(np.isinf(cells), cells[np.isinf(cells)].map(str))
    name = None if cells.name is None else str(cells.name)
    return {"name": name, "dtype": dtype, "categories": categories, "values": values.tolist()}


def _frame_data(frame: pd.DataFrame) -> dict[str, Any]:
    columns = [_series_data(cells) for _, cells in frame.items()]
    return {"index": _series_data(frame.index.to_series()), "columns": columns}


def _frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    saved, series = v1.Frame.model_validate(data), []
    for cells in (saved.index, *saved.columns):
        dtype: Any = cells.dtype
        if dtype in ("category", "ordered"):
            dtype = pd.CategoricalDtype(pd.Index(cells.categories), ordered=dtype == "ordered")
        series.append(pd.Series(cells.values, dtype=object, name=cells.name).astype(dtype))
    index, *columns = series
    frame = pd.DataFrame({cells.name: cells for cells in columns}, index.index)
    return frame.set_axis(pd.Index(index))


SavedFrame: TypeAlias = Annotated[
    pd.DataFrame, PlainValidator(_frame), PlainSerializer(_frame_data)
]
#: A file's folder is left out, as an analysis may be shared.
Source: TypeAlias = Annotated[str, PlainSerializer(lambda source: PurePath(source).name)]
Figures: TypeAlias = Annotated[list[float], Field(min_length=1)]


class SavedTable(Saved):
    """A table as it was read."""

    source: Source
    frame: SavedFrame
    directions: dict[str, Direction]
    notes: list[str]
    warnings: list[str]
    options: ReadOptions
    records: dict[str, str]
    texts: SavedFrame
    corrections: tuple[Correction, ...]
    originals: SavedFrame
