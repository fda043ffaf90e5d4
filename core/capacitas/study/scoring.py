"""Applying a model to a table from a file."""

import pandas as pd

from capacitas._util.errors import warn, warn_again
from capacitas._util.wording import listed
from capacitas.label_ranking.learned import Learned
from capacitas.roles.columns import guess_name
from capacitas.study.matching import ReadsColumns, matched
from capacitas.tables.rankings.answers import RankingChoices, read_rankings
from capacitas.tables.rankings.questions import find_questions
from capacitas.tables.reader import Table
from capacitas.values.names import find


def rows_to_score(
    model: ReadsColumns, table: Table, name: str | None = None
) -> tuple[pd.DataFrame, pd.Series | None]:
    """A table's rows, and their names: from the column ``name``, the model's, or a guess."""
    read = matched(model, table)
    warn_again(one for one in read.warnings if one not in table.warnings)
    table, name = read, name or model.name_column
    frame = table.frame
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
    if not model.named and len(used) < len(model.inputs):
        frame = frame.drop(columns=[name] if name else [])
        warn(
            f"The model's columns have no names, so {listed(frame.columns)} are taken in order.",
            "columns_by_position",
        )
    frame.attrs = table.frame.attrs
    return frame, names
