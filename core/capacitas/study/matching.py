"""Where a new table does not suit a model, and the table as the user has matched it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from capacitas.study.scoring import ReadsColumns
from capacitas.tables.reader import Table
from capacitas.values.frames import as_texts, distinct_levels, find_level
from capacitas.values.names import as_text, find


class UnknownLevel(NamedTuple):
    """A value of an ordered column, the rows that have it, and the levels that the model knows."""

    column: str
    value: str
    rows: pd.Index
    known: Sequence[str]


def absent_columns(model: ReadsColumns, table: Table) -> tuple[list[str], list[str]]:
    """The model's columns that the table lacks, and the table's that the model does not use."""
    columns = list(table.frame.columns)
    if not model.named:  # Such a model takes columns in order.
        return [], columns
    found = {name: find(name, columns) for name in model.inputs}
    spare = [column for i, column in enumerate(columns) if i not in found.values()]
    return [name for name, place in found.items() if place is None], spare


def with_columns(table: Table, sources: Mapping[str, str | None]) -> Table:
    """The table with a column for each key: a copy of its source, or without one, empty."""
    frame = table.frame.drop(columns=[source for source in sources.values() if source])
    for name, source in sources.items():
        frame[name] = float("nan") if source is None else table.frame[source]
    return replace(table, frame=frame) if sources else table


def unknown_levels(model: ReadsColumns, table: Table) -> list[UnknownLevel]:
    """Every value for which an ordered column of the model has no place."""
    columns, found = list(table.frame.columns), []
    for name, known in model.orders.items():
        if (place := find(name, columns)) is not None:
            cells = _as_texts(table.frame[columns[place]])
            found += [
                UnknownLevel(columns[place], value, cells.index[cells == value], known)
                for value in distinct_levels(cells)[:100]
                if find_level(value, known) is None
            ]
    return found


def with_levels(table: Table, meanings: Mapping[tuple[str, str], str | None]) -> Table:
    """The table with each (column, value) replaced by a level, or without one, emptied."""
    frame = table.frame.copy(deep=False)
    for (column, value), level in meanings.items():
        cells = _as_texts(frame[column])
        frame[column] = cells.mask(cells == value, level)
    # The cells keep their texts, so that results show what the user wrote.
    texts = table.texts.reindex(frame.index)
    for column in {column for column, _ in meanings}:
        texts[column] = as_texts(table.as_typed(column))
    return replace(table, frame=frame, texts=texts) if meanings else table


def _as_texts(cells: pd.Series) -> pd.Series:
    return cells.astype("category").map(as_text, na_action="ignore").astype(object)
