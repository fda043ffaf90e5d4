"""Applying a model to a table from a file."""

from typing import TypeAlias

import pandas as pd

from capacitas._util.errors import blame, warn
from capacitas._util.wording import listed
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.label_ranking.features import Feature
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.study.labels.tables import prediction_table
from capacitas.study.names import with_names
from capacitas.study.options.tables import ranking_table
from capacitas.tables.ranking_problem import RankingChoices, read_rankings
from capacitas.tables.ranking_questions import find_questions
from capacitas.tables.reader import Table
from capacitas.tables.roles import guess_name
from capacitas.values.names import find

Model: TypeAlias = ChoquetRanker | LabelRanker


def inputs_of(model: Model) -> list[str]:
    """The names of the columns that a model needs."""
    if isinstance(model, ChoquetRanker):
        return list(model.capacity_.criteria)
    return [feature.name for feature in features_of(model)]


def features_of(model: LabelRanker) -> list[Feature]:
    """How a label ranker reads each of its columns."""
    return model._features


def rows_to_score(
    model: Model, table: Table, name: str | None
) -> tuple[pd.DataFrame, pd.Series | None]:
    """A table's rows, and their names: from the column ``name``, or else a guessed one."""
    frame = table.frame
    if not isinstance(model, ChoquetRanker):  # Rankings in the file are neither names nor features.
        found = find_questions(frame)
        if found and found[0].layout == "long":
            frame = read_rankings(frame, found, RankingChoices(zero="unranked")).cases
            name = name or found[0].columns[0]
        else:
            answers = {column for question in found for column in question.columns}
            frame = frame.drop(columns=list(answers - set(inputs_of(model))))
    columns = list(frame.columns)
    used = [columns[i] for needed in inputs_of(model) if (i := find(needed, columns)) is not None]
    if name is not None and (position := find(name, columns)) is not None:
        name = columns[position]
    else:
        name = guess_name(frame.drop(columns=used))
    names = None if name is None else frame[name]
    if not hasattr(model, "feature_names_in_") and len(used) < model.n_features_in_:
        frame = frame.drop(columns=[name] if name else [])
        warn(f"The model's columns have no names, so {listed(frame.columns)} are taken in order.")
    return frame, names


def score_table(model: Model, table: Table, name: str | None = None) -> pd.DataFrame:
    """The model's results for each row, after the rows' names if they have any."""
    with blame(table.source):
        rows, names = rows_to_score(model, table, name)
        if isinstance(model, ChoquetRanker):
            return with_names(ranking_table(model, rows), names)
        return with_names(prediction_table(model, rows), names)
