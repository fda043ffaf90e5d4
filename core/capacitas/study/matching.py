"""A later table in a model's terms: read through its schema, with the user's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from capacitas._util.errors import Finding, collect_warnings
from capacitas._util.wording import listed, quoted
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.label_ranking.learned import Learned, model_of
from capacitas.tables.layouts.long import as_choices, as_judges
from capacitas.tables.layouts.option_rows import Known
from capacitas.tables.reader import Table, laid_out
from capacitas.tables.values import whole_if_possible
from capacitas.values.fields import Field, Mismatch, warn_of_strays
from capacitas.values.frames import as_texts, holds_numbers
from capacitas.values.missing import always_missing
from capacitas.values.names import find
from capacitas.values.schema import READ_BY, Schema

if TYPE_CHECKING:
    from capacitas.label_ranking.learners.base import LabelRanker

#: What a fit of either job knows of its columns.
ReadsColumns: TypeAlias = ChoquetModel | Learned


@dataclass(frozen=True)
class Answers:
    """``columns`` has the table's column for one of the model's, or None if it is to do without.

    A column in ``factors`` is multiplied by its own, whatever unit it has. ``levels`` has what a
    (column, value) counts as, or None for missing.
    """

    columns: Mapping[str, str | None] = field(default_factory=dict)
    factors: Mapping[str, float] = field(default_factory=dict)
    levels: Mapping[tuple[str, str], str | None] = field(default_factory=dict)


def columns_known(model: "ChoquetModel | LabelRanker") -> ReadsColumns:
    """The part of a model that reads columns."""
    return model if isinstance(model, ChoquetModel) else model_of(model)


def matched(model: ReadsColumns, table: Table, answers: Answers | None = None) -> Table:
    """With the model's columns under its names, and read as the fitted ones were.

    Raises `Mismatch` for one that cannot mean the same. Scoring names any that is absent.
    """
    schema, answers = model.table_schema, answers or Answers()
    if schema is None or table.frame.attrs.get(READ_BY) == schema.mark:
        return table
    table = _renamed(model, schema, _in_layout(model, table), answers.columns)
    with collect_warnings() as warnings:
        frame = schema.ticks.applied(table.frame).copy(deep=False)
    if not {*model.inputs} <= {*frame.columns}:
        return table
    fields = [column for column in schema.fields if column.name not in schema.ticks.sources]
    fields += [schema.target] if schema.target and schema.target.name in frame else []
    with collect_warnings(warnings):
        for column in fields:
            factor = answers.factors.get(column.name)
            frame[column.name] = _read(column, table, factor, is_grade=column is schema.target)
    for (name, value), level in answers.levels.items():
        frame[name] = (cells := as_texts(frame[name])).mask(cells == value, level)
    schema.refuse_blanks(frame, [name for name in model.weighty if name not in answers.columns])
    if isinstance(model, ChoquetModel):
        _check_sets(model, schema, frame, answers)
    frame.attrs = {READ_BY: schema.mark}
    names = {column.name for column in fields}

    def kept(messages: list[str]) -> list[str]:  # The reader went by the file alone.
        return [one for one in messages if Finding.of(one).column not in names]

    # The cells keep their texts, so that results show what the user wrote.
    texts = table.texts.drop(columns=list(schema.ticks.sources), errors="ignore")
    texts = texts.reindex(frame.index)
    for name in {name for name, _ in answers.levels}:
        texts[name] = table.texts_of(name)
    table = replace(table, notes=kept(table.notes), warnings=kept(table.warnings) + warnings)
    return replace(table, frame=frame, texts=texts)


def needed_columns(model: ReadsColumns, columns: Sequence[str] = ()) -> list[str]:
    """The model's inputs, with a list in place of its items, unless those are among ``columns``."""
    sources = model.table_schema.ticks.sources if model.table_schema else {}
    needed = (
        sources.get(name, name) if find(name, columns) is None else name for name in model.inputs
    )
    return list(dict.fromkeys(needed))


def absent_columns(model: ReadsColumns, table: Table) -> tuple[list[str], list[str]]:
    """The model's columns that the table lacks, and the table's that the model does not use."""
    return _absent(model, _in_layout(model, table))


def _in_layout(model: ReadsColumns, table: Table) -> Table:
    """As one long table, unless the model then lacks more of its columns."""
    options, lacking = table.options, len(_absent(model, table)[0])
    if not isinstance(model, ChoquetModel) or options.stack == "no":
        return table
    if model.outcome.keys and (lacking or table.awaits_layout):
        known = Known(
            True, model.outcome.column, options.option_order, model.outcome.none is not None, True
        )
        long = laid_out(table, partial(as_choices, known=known))
        return long if len(_absent(model, long)[0]) <= lacking else table
    long = laid_out(table, as_judges) if lacking else table
    return long if len(_absent(model, long)[0]) < lacking else table


def _absent(model: ReadsColumns, table: Table) -> tuple[list[str], list[str]]:
    columns = list(table.frame.columns)
    if not model.named:  # Such a model takes columns in order.
        return [], columns
    places = {name: find(name, columns) for name in needed_columns(model, columns)}
    spare = [column for i, column in enumerate(columns) if i not in places.values()]
    return [name for name, place in places.items() if place is None], spare


def _renamed(
    model: ReadsColumns, schema: Schema, table: Table, sources: Mapping[str, str | None]
) -> Table:
    """With the model's names. One of its inputs that has no source is empty."""
    columns = list(table.frame.columns)
    needed = needed_columns(model, columns)
    wanted = [*needed, schema.target.name] if schema.target else needed
    renames = {columns[i]: name for name in wanted if (i := find(name, columns)) is not None}
    names = renames | {source: name for name, source in sources.items() if source}
    frame = table.frame.rename(columns=names)
    for name in needed:
        if name in sources and name not in frame:
            frame[name] = np.nan
    return replace(table, frame=frame, texts=table.texts.rename(columns=names))


def _read(column: Field, table: Table, factor: float | None, *, is_grade: bool) -> pd.Series:
    cells = table.frame[column.name]
    if column.levels is not None:
        texts = table.texts_of(column.name)
        is_gap = always_missing(texts.fillna("")) & ~texts.isin(column.levels)
        if column.blanks is None:  # An older model has not kept which texts were gaps.
            is_gap |= cells.isna()
        return column.as_levels(texts.mask(is_gap))
    values, doubted = np.full(len(cells), np.nan), np.ones(len(cells), dtype=bool)
    if holds_numbers(cells):  # Most plain numbers can only be read in one way.
        values = cells.to_numpy(dtype=float, na_value=np.nan, copy=True)
        doubted = (values < column.low) | (values > column.high) | (column.decimal == ",")
        doubted |= column.unit == "%"
        if column.name in table.texts:
            doubted |= table.texts[column.name].notna().to_numpy()
    texts = table.texts_of(column.name, doubted)
    usual = table.written.get(column.name, {}).get("decimal", ".") if not column.decimal else "."
    values[doubted], strays = column.from_texts(
        texts, table.options.decimal, usual, as_is=factor is not None
    )
    if is_grade and strays.any() and np.isnan(values).all():
        return cells  # Scores need no grades, and a check refuses these.
    if strays.any():
        warn_of_strays(texts[strays])
    read = pd.Series(whole_if_possible(values), cells.index, name=column.name)
    if factor is None:
        return column.checked(read)
    return read.mask(~read.isin(column.codes), read * factor)


def _check_sets(model: ChoquetModel, schema: Schema, frame: pd.DataFrame, answers: Answers) -> None:
    """Rows without any key are one set, unless they are too many and another column may be one."""
    columns = list(frame.columns)
    places = {name: find(name, columns) for name in model.outcome.keys}
    absent = [name for name, i in places.items() if i is None and name not in answers.columns]
    if not absent:
        return
    keys = frame.iloc[:, [i for i in places.values() if i is not None]]
    known = [*model.inputs, *schema.others, *keys.columns, str(model.outcome.column)]
    spare = [
        n for n in columns if find(n, known) is None and 1 < frame[n].nunique() <= len(frame) / 2
    ]
    largest = np.bincount(Sets(keys, frame.index).numbers).max() if keys.shape[1] else len(frame)
    if largest > (schema.largest_set or 0) and (spare or keys.shape[1]):
        rename = f"Rename {listed(spare)} if that is it" if spare else "Add it"
        raise Mismatch(
            f"There is no column {quoted(absent[0])}, which tells which options were on offer "
            f"together. {rename}; for one set of all rows, give it one value.",
            absent[0],
            "set",
        )
