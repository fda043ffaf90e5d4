"""Why one option is ahead of another, and what would change that."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.wording import listed
from capacitas.capacity.contrast import gap_shares
from capacitas.capacity.themes import By
from capacitas.choquet.fitted.model import ChoquetModel

if TYPE_CHECKING:
    from capacitas.choquet.estimators.ranker import ChoquetRanker


def explain_gap(ranker: "ChoquetRanker", a: Data, b: Data, *, by: By = "criterion") -> pd.Series:
    """Each criterion's share of the score of option ``a`` less that of ``b``.

    Parameters
    ----------
    ranker : fitted ChoquetRanker
    a, b : Series, one-row DataFrame or list, (criteria,)
    by : as in `ChoquetRanker.reasons`

    Returns
    -------
    Series, (criteria,)
        The shares sum to the gap, and favour ``a`` only where it is the better one.
    """
    from capacitas.choquet.estimators.ranker import fitted_model

    model = fitted_model(ranker)
    return (shares_of_gap(model, a, b) @ model.membership(by)).rename("share")


def what_it_takes(ranker: "ChoquetRanker", option: Data, rival: Data = None) -> pd.DataFrame:
    """The least improvement of each criterion alone that reaches a better grade, or passes a rival.

    Whole numbers move in whole steps, and other numbers in round ones of at most a thousandth of
    their range. An option that is ahead of its rival already needs what it has.

    Parameters
    ----------
    ranker : fitted ChoquetRanker
    option, rival : Series, one-row DataFrame or list, (criteria,)

    Returns
    -------
    DataFrame, (criteria, 3)
        The value ``now``, the one ``needed`` and the ``score`` it gives. The last two are missing
        where even the best value of the fitted range falls short.
    """
    from capacitas.choquet.estimators.ranker import fitted_model

    return least_improvements(fitted_model(ranker), option, rival)


def shares_of_gap(model: ChoquetModel, a: Data, b: Data) -> pd.Series:
    """`explain_gap` for a model."""
    first, second = (one_option(model, option)[1] for option in (a, b))
    return pd.Series(gap_shares(model.capacity, first, second), model.inputs, name="share")


def least_improvements(
    model: ChoquetModel, option: Data, rival: Data = None, *, score: float | None = None
) -> pd.DataFrame:
    """`what_it_takes` for a model, or what it takes to reach a ``score``."""
    (row, utilities), capacity = one_option(model, option), model.capacity
    if rival is not None:
        target = capacity.integral(one_option(model, rival)[1]) + model.tie * (1 + 1e-6)
    elif score is not None:
        target = np.asarray(score)
    else:
        target = np.asarray(model.outcome.next_cutoff(capacity.integral([utilities])[0]))
    values, worth = zip(*(s.improvements(row[s.name]) for s in model.scales), strict=True)

    def scores_at(steps: Ints) -> Floats:
        moved = [path[step] for path, step in zip(worth, steps, strict=True)]
        return capacity.integral(np.where(np.eye(len(moved)), moved, utilities))

    steps = _first(lambda steps: scores_at(steps) >= target, np.array([len(v) - 1 for v in values]))
    scores = scores_at(steps)
    needed = [
        None if s < target else path[i] for path, i, s in zip(values, steps, scores, strict=True)
    ]
    columns = {
        "now": pd.array(row.astype(object).iloc[0].tolist(), dtype=object),
        "needed": pd.array(needed, dtype=object),
        "score": np.where(scores < target, np.nan, scores),
    }
    return pd.DataFrame(columns, pd.Index(capacity.criteria, name="criterion"))


def one_option(model: ChoquetModel, option: Data) -> tuple[pd.DataFrame, Floats]:
    """An option as a row of the model's columns, and its utilities."""
    if isinstance(option, pd.Series | dict):
        option = pd.DataFrame([dict(option)])
    elif np.ndim(option) == 1:
        option = np.array([option], dtype=object)
    if len(option) != 1:
        raise InputError(f"Give one option, not {len(option)}: a Series, or a table of one row.")
    with collect_warnings():
        utilities = model.utilities(option).iloc[0]
    if utilities.hasnans:
        lacking = listed(utilities.index[utilities.isna()])
        raise InputError(f"This option has no score, since it lacks {lacking}. Fill that in.")
    return model.columns_of(option), utilities.to_numpy()


def _first(reaches: Callable[[Ints], Bools], tops: Ints) -> Ints:
    """For each criterion at once, the first step that reaches, or else the top one."""
    low, high = np.zeros_like(tops), tops
    while (low < high).any():
        enough = reaches(middle := (low + high) // 2)
        low = np.where(enough, low, np.minimum(middle + 1, high))
        high = np.where(enough, middle, high)
    return high
