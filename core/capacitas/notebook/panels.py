"""`standings`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from capacitas._util.arrays import Data
from capacitas._util.bounds import Count
from capacitas._util.display import Shown
from capacitas._util.errors import InputError, warn_again
from capacitas._util.validation import check
from capacitas._util.wording import counted
from capacitas.choquet.estimators.ranker import ChoquetRanker
from capacitas.study.given.panels import standings_of


@dataclass(frozen=True, eq=False, repr=False)
class Standings(Shown):
    """A panel's ranking, as `standings` returns it.

    Scores and harshness are on the scale of the grades, from 0 for the worst to 1 for the best.
    ``options`` has a row an entry, the best first: its ``score``, with the ``lower`` and ``upper``
    end of a 95 % interval; its ``rank``, from ``best_rank`` to ``worst_rank``; its ``chance_top``;
    and its ``plain_rank`` by the mean grade. ``people`` has a row a judge: the ``harshness`` with
    its ``lower`` and ``upper`` end, the number of ``rows``, and the ``agreement`` with the rest.
    What cannot be told is NaN. ``trust`` has the panel's ``agreement``, its ``consistency`` once
    harshness is allowed for, and the ranking's ``reliability``, now and ``with one more`` sheet.
    """

    options: pd.DataFrame
    people: pd.DataFrame
    trust: pd.Series

    def _display(self) -> tuple[str, list[pd.DataFrame]]:
        counts = counted(len(self.options), "entry", "entries"), counted(len(self.people), "judge")
        return "Standings of {}, by {}.".format(*counts), [self.options, self.people]

    __repr__ = Shown.__str__


def standings(
    ranker: Any,
    X: Data,
    y: Data = None,
    *,
    options: Data = None,
    people: Data = None,
    top: int | None = None,
    sample_weight: Data = None,
) -> Standings:
    """One fair ranking from several judges' sheets, and the judges' habits.

    Parameters
    ----------
    ranker : ChoquetRanker
        The panel's rule. If it is not fitted, a copy is; or without y, marks weigh the same.
    X : DataFrame or array, (sheets, marks)
    y : array, (sheets,), or None
        The overall grades, of which some may be missing.
    options, people : array, (sheets,), or None
        Each sheet's entry and judge. With None, they are found in X.
    top : int or None
        How many are to be funded; by default a quarter, and at most ten.
    sample_weight : array, (sheets,), or None

    Returns
    -------
    Standings

    Examples
    --------
    >>> import pandas as pd
    >>> from capacitas import ChoquetRanker, standings
    >>> entry, judge = [*"PQRS"] * 2, ["mild"] * 4 + ["harsh"] * 4
    >>> X = pd.DataFrame({"idea": [9, 5, 7, 4, 7, 3, 5, 1], "plan": [8, 6, 7, 3, 6, 4, 5, 2]})
    >>> standings(ChoquetRanker(), X, options=entry, people=judge).options.index.tolist()
    ['P', 'R', 'Q', 'S']
    """
    if not isinstance(ranker, ChoquetRanker):
        raise InputError(f"standings takes a ChoquetRanker first, not a {type(ranker).__name__}.")
    check("top", top, Count | None)
    sheets = standings_of(ranker, X, y, options, people, sample_weight)
    panel = sheets.panel
    warn_again(sheets.cautions)
    entries = panel.options(top).sort_values("rank", kind="stable")
    return Standings(entries, panel.people.sort_values("harshness", ascending=False), panel.trust)
