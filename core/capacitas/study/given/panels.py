"""The library's X, y, entries and judges as a panel's sheets."""

import pandas as pd
from sklearn.base import clone

from capacitas._util.arrays import Data
from capacitas._util.errors import InputError
from capacitas.choquet.estimators.ranker import ChoquetRanker, fitted_model
from capacitas.roles.columns import is_ordered
from capacitas.roles.panel import guess_panel, roles_in_panel
from capacitas.study.options.standings import Standings, mean_of_marks
from capacitas.values.frames import as_frame, one_a_row


def standings_of(
    ranker: ChoquetRanker, X: Data, y: Data, options: Data, people: Data, weights: Data
) -> Standings:
    """Each of the last four is a value a row, or None."""
    frame = as_frame(X)
    given = {"grade": y, "option": options, "person": people, "weight": weights}
    grades, entries, judges, counts = (_beside(frame, cells, noun) for noun, cells in given.items())
    if entries is None or judges is None:
        if (keys := guess_panel(frame, entries, judges)) is None:
            raise InputError("Which entry and whose is each sheet? Pass options= and people=.")
        entries, judges = keys
    if not hasattr(ranker, "capacity_"):
        ranker = clone(ranker)
        if grades is not None:
            ranker.fit(X, grades, groups=entries, people=judges, sample_weight=counts)
        else:
            X = marks = _marks(frame, entries, judges)
            if ranker.best_grade == "lowest" and ranker.directions is None:
                ranker.set_params(directions="cost")
            ranker.use_capacity(mean_of_marks(marks, {}), marks)
    model = fitted_model(ranker)
    return Standings(model, model.columns_of(X), grades, entries, judges, counts)


def _beside(frame: pd.DataFrame, values: Data, noun: str) -> pd.Series | None:
    return None if values is None else one_a_row(values, len(frame), noun).set_axis(frame.index)


def _marks(frame: pd.DataFrame, entries: pd.Series, judges: pd.Series) -> pd.DataFrame:
    frame = frame.drop(columns=[entries.name, judges.name], errors="ignore")
    others = roles_in_panel(frame, entries, judges)
    return frame[[n for n, cells in frame.items() if n not in others and is_ordered(cells)]]
