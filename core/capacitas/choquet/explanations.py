"""Why one option is ahead of another, and what would change that."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Data, Floats
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.wording import listed
from capacitas.capacity.contrast import gap_shares
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.scales import Criterion
from capacitas.values.frames import matching_columns

#: Scores closer than this are tied.
TIE = 1e-12


def explain_gap(ranker: ChoquetRanker, a: Data, b: Data) -> pd.Series:
    """Each criterion's share of the score of option ``a`` less that of ``b``.

    The shares sum to the gap, and favour ``a`` only where it is the better one. An option is a
    Series, a one-row DataFrame or a list of values.
    """
    first, second = (one_option(ranker, option)[1] for option in (a, b))
    shares = gap_shares(ranker.capacity_, first, second)
    return pd.Series(shares, index=list(ranker.capacity_.criteria), name="share")


def what_it_takes(ranker: ChoquetRanker, option: Data, rival: Data = None) -> pd.DataFrame:
    """The least improvement of each criterion alone that reaches a better grade, or passes a rival.

    By criterion: the value ``now``, the one ``needed`` and the ``score`` it gives. The last two are
    missing where even the best value of the fitted range falls short. Integer columns move in whole
    steps, and other numbers in round ones of at most a thousandth of their range. An option that is
    ahead of its rival already needs what it has.
    """
    row, utilities = one_option(ranker, option)
    capacity, criteria = ranker.capacity_, ranker._record.criteria
    if rival is not None:
        target = capacity.integral(one_option(ranker, rival)[1]) + TIE
    elif ranker._record.link is None:
        raise InputError("This model has no grades to reach. Name a rival to pass.")
    else:
        grade = ranker._link.grades(capacity.integral([utilities]))[0]
        target = np.append(ranker._link.cutoffs(), 2)[grade]
    ladders = [_ladder(c, row.iloc[:, i]) for i, c in enumerate(criteria)]

    def scores_at(rungs: Floats) -> Floats:
        moved = [
            c.utility(ladder[[int(rung)]])[0]
            for c, ladder, rung in zip(criteria, ladders, rungs, strict=True)
        ]
        return capacity.integral(np.where(np.eye(len(moved)), moved, utilities))

    tops = np.array([len(ladder) - 1.0 for ladder in ladders])
    rungs = _first(lambda rungs: scores_at(rungs) >= target, tops)
    scores = scores_at(rungs)
    needed = [
        None if score < target else _cell(c, ladder[int(rung)])
        for c, ladder, rung, score in zip(criteria, ladders, rungs, scores, strict=True)
    ]
    columns = {
        "now": pd.array(row.astype(object).iloc[0].tolist(), dtype=object),
        "needed": pd.array(needed, dtype=object),
        "score": np.where(scores < target, np.nan, scores),
    }
    return pd.DataFrame(columns, pd.Index(capacity.criteria, name="criterion"))


def one_option(ranker: ChoquetRanker, option: Data) -> tuple[pd.DataFrame, Floats]:
    """An option as a row of the ranker's columns, and its utilities."""
    if isinstance(option, pd.Series | dict):
        option = pd.DataFrame([dict(option)])
    elif np.ndim(option) == 1:
        option = np.array([option], dtype=object)
    if len(option) != 1:
        raise InputError(f"Give one option, not {len(option)}: a Series, or a table of one row.")
    with collect_warnings():
        utilities = ranker.utilities(option).iloc[0]
    if utilities.hasnans:
        lacking = listed(utilities.index[utilities.isna()])
        raise InputError(f"This option has no score, since it lacks {lacking}. Fill that in.")
    row = matching_columns(option, list(utilities.index), by_name=ranker._record.named, owner="")
    return row, utilities.to_numpy()


def _ladder(criterion: Criterion, cell: pd.Series) -> Floats:
    """The value now, and the better ones to try, in order."""
    if not criterion.varies:
        return np.full(1, np.nan if criterion.levels or cell.isna().all() else cell.iloc[0])
    now, (low, high) = criterion.values(cell)[0], (criterion.knots[0], criterion.knots[-1])
    digits = int(np.ceil(-np.log10((high - low) / 1_000)))
    if criterion.levels is not None or cell.dtype.kind in "iub":
        digits = min(digits, 0)
    multiples = np.arange(np.floor(low * 10.0**digits), np.ceil(high * 10.0**digits) + 1)
    values = np.round(multiples / 10.0**digits, digits)
    if criterion.direction == "benefit":
        return np.append(now, values[~(values <= now)])
    return np.append(now, values[~(values >= now)][::-1])


def _first(reaches: Callable[[Floats], Bools], tops: Floats) -> Floats:
    """For each ladder at once, the first rung that reaches, or else the top one."""
    low, high = np.zeros(len(tops)), tops
    while (low < high).any():
        enough = reaches(middle := (low + high) // 2)
        low = np.where(enough, low, np.minimum(middle + 1, high))
        high = np.where(enough, middle, high)
    return high


def _cell(criterion: Criterion, value: float) -> object:
    if criterion.levels is None or np.isnan(value):
        return float(value)
    return criterion.levels[int(value)]
