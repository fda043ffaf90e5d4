"""Giving a final model the schema of its table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas._util.errors import collect_warnings
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.values.fields import Field
from capacitas.values.schema import Schema, written_of


def with_schema(
    model: ChoquetModel,
    frame: pd.DataFrame,
    written: Mapping[str, Any],
    data: Rows | None = None,
    grades: pd.Series | None = None,
    **named: Any,
) -> ChoquetModel:
    """``frame`` has all the table's rows, and ``data`` those that were learned from.

    ``written`` is as `Table.written`, and ``named`` are the fields of `Schema` that name columns.
    """
    options = model.columns_of(frame)
    fields = [
        Field.learned(
            options[s.name], s.levels, [c.value for c in s.codes], written_of(s.name, written)
        )
        for s in model.scales
        if s.varies
    ]
    with collect_warnings():  # The fit has told of gaps.
        scores = pd.Series(model.scores(options)).dropna()
    more: dict[str, Any] = {
        "cases": len(frame),
        "scores": (scores.mean(), scores.std(ddof=0)) if len(scores) else None,
    }
    more |= {} if data is None else data.outcome.facts(data)
    if data is not None and data.groups is not None:
        with collect_warnings():
            utilities = model.utilities(data.options)
        more["unit_rows"] = _unit_rows(utilities[[field.name for field in fields]], data.groups)
    if model.grades is not None and grades is not None:
        as_written = written_of(grades.name, written)
        more["target"] = Field.learned(
            grades.rename(model.grades.name), model.grades.levels, (), as_written
        )
    schema = Schema.of(fields=fields, **more, **named).signed(options)
    return model.model_copy(update={"table_schema": schema})


def _unit_rows(utilities: pd.DataFrame, units: Ints) -> float:
    """Kish's design effect, for the criterion that is most alike within units."""
    standard = (utilities - utilities.mean()) / utilities.std(ddof=0)
    effects = (standard.groupby(units).sum() ** 2).sum() / len(units)
    return float(np.max(effects.to_numpy(), initial=1.0))
