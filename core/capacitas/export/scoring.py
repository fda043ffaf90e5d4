"""Applying a model to a table from a file."""

import pandas as pd

from capacitas.base.errors import blame, warn
from capacitas.base.names import find
from capacitas.base.wording import listed
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.data.reader import Table
from capacitas.data.roles import guess_name
from capacitas.export.tables import ranking_table


def score_table(model: ChoquetRanker, table: Table, name: str | None = None) -> pd.DataFrame:
    """The model's results for each row, under the column ``name``, or else a guessed one."""
    frame, columns = table.frame, list(table.frame.columns)
    used = [columns[i] for c in model.capacity_.criteria if (i := find(c, columns)) is not None]
    if name is not None and (position := find(name, columns)) is not None:
        name = columns[position]
    else:
        name = guess_name(frame.drop(columns=used))
    if not hasattr(model, "feature_names_in_") and len(used) < model.n_features_in_:
        frame = frame.drop(columns=[name] if name else [])
        warn(f"The model's columns have no names, so {listed(frame.columns)} are taken in order.")
    with blame(table.source):
        return ranking_table(model, frame, None if name is None else table.frame[name])
