"""How far a weight can move before another option comes first, or enters the top."""

from collections.abc import Collection
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Ge, Le

from capacitas._util.arrays import Data, Floats
from capacitas._util.bounds import Count
from capacitas._util.errors import InputError
from capacitas._util.validation import check
from capacitas._util.wording import counted, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.reweighting import confined_to, with_weight
from capacitas.capacity.themes import By, block_called, blocks_by
from capacitas.choquet.data.metrics import ranks
from capacitas.choquet.estimators.ranker import ChoquetRanker, fitted_model
from capacitas.choquet.fitted.model import ChoquetModel


def firmness(ranker: ChoquetRanker, X: Data, *, top: int = 1, by: By = "criterion") -> pd.DataFrame:
    """The least change of each weight that changes the first place, or who is in the top few.

    One weight moves at a time, and the others make room in proportion, as in `reweighted`.

    Parameters
    ----------
    ranker : fitted ChoquetRanker
    X : DataFrame or array, (rows, criteria)
        The options that compete; for a model of choices, those of one set.
    top : int
    by : as in `ChoquetRanker.reasons`

    Returns
    -------
    DataFrame, (criteria or themes, 7)
        The ``weight``, which is the Shapley value; the ``lower`` and the ``upper`` one at which the
        top has just changed; and by X's index, the option that ``enters`` and the one that
        ``leaves`` at each. An end is missing if even a weight of 0, or 1, changes nothing.

    Examples
    --------
    >>> from capacitas import Capacity, ChoquetRanker, firmness
    >>> X, mean = [[1, 0], [0, 1]], Capacity.from_mobius({"x1": 0.7, "x2": 0.3})
    >>> ranker = ChoquetRanker.classic().use_capacity(mean, X)
    >>> firmness(ranker, X).loc["x1", "lower"].round(3).item()
    0.5
    """
    model = fitted_model(ranker)
    return least_changes(model, model.utilities(X), top, by)


def reweighted(ranker: ChoquetRanker, name: str, weight: float) -> Capacity:
    """The ranker's capacity with another weight for one criterion or theme.

    Parameters
    ----------
    ranker : fitted ChoquetRanker
    name : str
    weight : float
        Its new Shapley value, from 0 to 1. The others share the rest in proportion.

    Returns
    -------
    Capacity
        Its ``integral`` of ``ranker.utilities(X)`` gives the new scores.
    """
    check("weight", weight, Annotated[float, Ge(0), Le(1)])
    model = fitted_model(ranker)
    label, members = block_called(name, model.themes, model.inputs)
    if len(members) == len(model.inputs):
        raise InputError(f"{quoted(label)} is the whole model, so its weight is 1. Name a part.")
    return with_weight(model.capacity, members, weight)


def least_changes(model: ChoquetModel, utilities: pd.DataFrame, top: int, by: By) -> pd.DataFrame:
    """`firmness` for a model, and the options' utilities."""
    check("top", top, Count)
    utilities, capacity = utilities.dropna(), model.capacity
    if len(utilities) <= top:
        options = counted(len(utilities), "scored option")
        raise InputError(f"With {options}, the top {top} cannot change. Give more options.")
    rows, shapley = utilities.to_numpy(), capacity.shapley().clip(0, 1)
    scores = capacity.integral(rows)
    places = ranks(scores, model.tie)
    insiders, is_rival = np.flatnonzero(places <= top), places > top
    if len(insiders) > top:  # Those that share the last place can also pass each other.
        is_rival |= places == places[insiders].max()
    # Of many that tie, copies of one another are passed alike.
    insiders = insiders[np.unique(rows[insiders], axis=0, return_index=True)[1]]

    def first_change(gaining: Collection[str]) -> tuple[float, object, object]:
        """The share of the way to the capacity of these alone, who then passes, and whom."""
        ends = confined_to(capacity, gaining).integral(rows) if gaining else scores
        steps = [
            np.where(is_rival, _steps(scores, ends, i, model.tie), np.inf)
            for i in insiders.tolist()
        ]
        passed, passing = divmod(int(np.argmin(steps)), len(rows))
        if (step := steps[passed][passing]) > 1:
            return np.nan, None, None
        return step, utilities.index[passing], utilities.index[int(insiders[passed])]

    table = {}
    for label, members in blocks_by(by, model.themes, model.inputs).items():
        weight, others = float(shapley[members].sum()), {*model.inputs} - {*members}
        (down, *below), (up, *above) = first_change(others), first_change(members)
        table[label] = weight, weight * (1 - down), weight + (1 - weight) * up, *below, *above
    who = [f"{verb} at {end}" for end in ("lower", "upper") for verb in ("enters", "leaves")]
    numbers = dict.fromkeys(["weight", "lower", "upper"], float)
    frame = pd.DataFrame.from_dict(table, "index", dtype=object, columns=[*numbers, *who])
    return frame.astype(numbers).rename_axis(by)


def _steps(scores: Floats, ends: Floats, passed: int, tie: float) -> Floats:
    """Scores move in straight lines. When each row gets ahead of this one by more than a tie."""
    gains = (ends - scores) - (ends[passed] - scores[passed])
    needed = np.maximum(scores[passed] - scores + 1.001 * tie, 0)
    return np.where(gains > 1e-12, needed / np.maximum(gains, 1e-12), np.inf)
