"""Tables as plain data, with their types."""

from pathlib import PurePath
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field, StrictBool, StrictFloat, StrictInt, StrictStr

from capacitas._util.model_file import Record
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import Table
from capacitas.values.suggestions import Direction

_Cell: TypeAlias = StrictBool | StrictInt | StrictFloat | StrictStr | None


class _Series(Record):
    """A categorical has ``categories``. Missing cells are null, and infinite ones "inf"."""

    name: str | None
    dtype: Annotated[str, Field(pattern="^((u?int|float)(8|16|32|64)|bool|str|category|ordered)$")]
    categories: list[_Cell]
    values: list[_Cell]

    @classmethod
    def of(cls, cells: pd.Series) -> "_Series":
        dtype, categories = str(cells.dtype) if cells.dtype.kind in "biuf" else "str", []
        if isinstance(cells.dtype, pd.CategoricalDtype):
            dtype = "ordered" if cells.dtype.ordered else "category"
            categories = cells.dtype.categories.tolist()
        values = cells.astype(object).where(cells.notna(), None)
        if cells.dtype.kind == "f":
            values = values.mask(np.isinf(cells), cells[np.isinf(cells)].map(str))
        name = None if cells.name is None else str(cells.name)
        return cls.model_construct(
            name=name, dtype=dtype, categories=categories, values=values.tolist()
        )

    def series(self) -> pd.Series:
        dtype: Any = self.dtype
        if dtype in ("category", "ordered"):
            dtype = pd.CategoricalDtype(pd.Index(self.categories), ordered=dtype == "ordered")
        return pd.Series(self.values, dtype=object, name=self.name).astype(dtype)


class FrameRecord(Record):
    """A DataFrame with text as column names."""

    index: _Series
    columns: list[_Series]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "FrameRecord":
        columns = [_Series.of(cells) for _, cells in frame.items()]
        return cls(index=_Series.of(frame.index.to_series()), columns=columns)

    def frame(self) -> pd.DataFrame:
        columns = {column.name: column.series() for column in self.columns}
        return pd.DataFrame(columns).set_axis(pd.Index(self.index.series()))


class TableRecord(Record):
    """A table as it was read. The file's folder is left out, as an analysis may be shared."""

    source: str
    frame: FrameRecord
    directions: dict[str, Direction]
    notes: list[str]
    warnings: list[str]
    options: ReadOptions

    @classmethod
    def of(cls, table: Table) -> "TableRecord":
        own = {"source": PurePath(table.source).name, "frame": FrameRecord.of(table.frame)}
        return cls.model_validate(vars(table) | own)

    def table(self) -> Table:
        return Table(
            self.source,
            self.frame.frame(),
            self.directions,
            self.notes,
            self.warnings,
            self.options,
        )
