"""Applying a model to a table from a file."""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.errors import collect_warnings, warn, warn_again
from capacitas._util.wording import listed
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.label_ranking.learned import Learned
from capacitas.roles.columns import guess_name
from capacitas.roles.sets import offer_column, says_no
from capacitas.study.matching import ReadsColumns, matched
from capacitas.tables.rankings.answers import RankingChoices, read_rankings
from capacitas.tables.rankings.questions import find_questions
from capacitas.tables.reader import Table
from capacitas.values.names import find


def on_offer(model: ReadsColumns, rows: pd.DataFrame) -> Bools:
    """All rows, but for the options that a column of choice sets marks as not available."""
    name = offer_column(rows) if isinstance(model, ChoquetModel) and model.outcome.keys else None
    if name is None or name in model.inputs:
        return np.ones(len(rows), dtype=bool)
    return ~says_no(rows[name])


def _name_options(model: ReadsColumns, rows: pd.DataFrame, names: pd.Series) -> bool:
    """Among choices, an id of who chose or of the task does not."""
    if isinstance(model, Learned) or not model.outcome.keys:
        return True
    with collect_warnings():  # Scoring tells if the sets are lacking.
        sets = model.outcome.sets_in(rows).numbers
    return len(rows) == sets.max() + 1 or bool(names.groupby(sets).nunique().max() > 1)


def rows_to_score(
    model: ReadsColumns, table: Table, name: str | None = None, *, offered_only: bool = True
) -> tuple[pd.DataFrame, pd.Series | None]:
    """A table's rows, and their names: from the column ``name``, the model's, or a guess."""
    read = matched(model, table)
    warn_again(one for one in read.warnings if one not in table.warnings)
    table, is_said, name = read, name is not None, name or model.name_column
    frame = table.frame
    if offered_only and not (is_offered := on_offer(model, frame)).all():
        frame = frame[is_offered]
    if isinstance(model, Learned):  # Rankings in the file are neither names nor features.
        questions = find_questions(table)
        if questions and questions[0].layout == "long":
            frame = read_rankings(table, questions, RankingChoices(zero="unranked")).cases
            name = name or questions[0].columns[0]
        else:
            answers = {c for question in questions for c in (*question.columns, *question.extras)}
            answers -= {name or ""}
            frame = frame.drop(columns=list(answers - set(model.inputs)))
    columns = list(frame.columns)
    used = [columns[i] for needed in model.inputs if (i := find(needed, columns)) is not None]
    if name is not None and (position := find(name, columns)) is not None:
        name = columns[position]
    else:
        name = guess_name(frame.drop(columns=used))
    names = None if name is None else table.as_typed(name).loc[frame.index]
    if names is not None and not is_said and not _name_options(model, frame, names):
        names = None
    if not model.named and len(used) < len(model.inputs):
        frame = frame.drop(columns=[name] if name else [])
        warn(
            f"The model's columns have no names, so {listed(frame.columns)} are taken in order.",
            "columns_by_position",
        )
    frame.attrs = table.frame.attrs
    return frame, names
