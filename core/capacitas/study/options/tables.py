"""Results as tables, for the screen and for CSV files."""

from itertools import pairwise

import pandas as pd

from capacitas._util.wording import plain
from capacitas.choquet.data.sets import ranks_within
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.study.options.measures import measure_of


def ranking_table(model: ChoquetModel, rows: pd.DataFrame) -> pd.DataFrame:
    """The score, rank, grade and decision of each row, in the rows' own order."""
    scores = model.scores(rows)
    sets = model.outcome.sets_in(rows)
    columns = {"score": scores, "rank": ranks_within(scores, sets.numbers, model.tie)}
    table = pd.DataFrame(columns | model.outcome.predictions(scores, sets), rows.index)
    if model.tastes and model.tastes.traits:  # The score is the average person's.
        table["chance"] = chances = model.chances(rows, sets)
        table["rank"] = ranks_within(chances, sets.numbers, 1e-12)
    if model.decision is not None:
        table["decision"] = model.decision.words(scores)
    return table.astype({"rank": "Int64"})


def with_columns(table: pd.DataFrame, more: pd.DataFrame, after: str | None = None) -> pd.DataFrame:
    """The table with more columns for its rows, by default last. A user's column keeps apart."""
    place = len(table.columns) if after is None else list(table.columns).index(after) + 1
    table = table.rename(columns={name: f"{name} (in the file)" for name in more.columns})
    return pd.concat([table.iloc[:, :place], more.loc[table.index], table.iloc[:, place:]], axis=1)


def class_spans(model: ChoquetModel) -> dict[int, str]:
    """What each class of a cut target covers. A class includes its upper end."""
    edges = [plain(edge) for edge in measure_of(model.outcome).class_edges(model)]
    spans = enumerate(pairwise(edges), 1)
    return {i: f"{'over ' if i > 1 else ''}{low} to {high}" for i, (low, high) in spans}
