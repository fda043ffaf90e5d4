"""The statements that a fitted model does not keep, and the ties that none asked for."""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import collect_warnings, warn
from capacitas._util.wording import counted, listed
from capacitas.choquet.data.contradictions import called_equal
from capacitas.choquet.data.metrics import ranks
from capacitas.choquet.data.statements import MOST_NAMED, Statements, option_names
from capacitas.choquet.fitted.model import ChoquetModel

_MOST_TIES = 3


def leads_under(model: ChoquetModel, options: pd.DataFrame, statements: Statements) -> Floats:
    """Each statement's first score less its second: 0 for a tie, and NaN if one is lacking."""
    rows, places = np.unique(statements.pairs, return_inverse=True)
    if not len(rows):
        return np.zeros(0)
    with collect_warnings():  # Scoring tells of gaps and clipped values.
        first, second = model.scores(options.iloc[rows])[places.reshape(-1, 2).T]
    return np.where(np.abs(first - second) <= model.tie, 0, first - second)


def are_broken(statements: Statements, leads: Floats) -> Bools:
    """A tie breaks "better". A statement about an option without a score is not broken."""
    return np.where(statements.tied, np.abs(leads) > 0, leads <= 0)


def broken_in_words(statements: Statements, leads: Floats, rows: pd.Index) -> str:
    """How many are broken, and which, the widest miss first."""
    broken = np.flatnonzero(are_broken(statements, leads))
    broken = broken[np.argsort(-np.abs(leads[broken]), kind="stable")]
    which = statements[broken].listed(rows)
    return f"{len(broken):,} of {counted(len(statements), 'statement')}: {which}"


def _warn_of_ties(
    model: ChoquetModel, options: pd.DataFrame, statements: Statements, names: pd.Index
) -> None:
    """Name options that share a rank, though they differ and no statement calls them equal.

    A fit to statements alone has such ties: it gives several options the very same least lead.
    """
    if model.outcome.has_merit or model.is_given or not len(statements):
        return
    with collect_warnings():  # Scoring tells of gaps and clipped values.
        places = pd.Series(ranks(model.scores(options), model.tie)).dropna()
        rows = places.index[places.duplicated(keep=False)].to_numpy()
        if not len(rows):
            return
        is_twin = model.utilities(options.iloc[rows]).duplicated().to_numpy()
    rows = rows[~is_twin]
    kinds = pd.Series(called_equal(statements, len(options))[rows], rows).groupby(places[rows])
    shared = kinds.nunique().loc[lambda count: count > 1].index
    if len(shared):
        tied = (option_names(names[kinds.get_group(rank).index]) for rank in shared[:_MOST_TIES])
        told = [listed(called, quote=False, most=4) for called in tied]
        if len(shared) > _MOST_TIES:
            told.append(f"those at {counted(len(shared) - _MOST_TIES, 'more rank')}")
        warn(
            f"Some options share a rank, though nobody called them equal: {'; '.join(told)}. The "
            "fit found nothing to put one ahead. A statement about them may part them.",
            "unstated_ties",
        )


def warn_of_broken(
    model: ChoquetModel,
    options: pd.DataFrame,
    statements: Statements,
    where_all_are: str = "",
    names: pd.Index | None = None,
) -> None:
    """Name them, unless the fit has, in setting them aside. A long list ends in a pointer.

    Ties that nobody stated are told too, by the options' ``names`` or else their index.
    """
    _warn_of_ties(model, options, statements, options.index if names is None else names)
    leads = leads_under(model, options, statements)
    count = int(are_broken(statements, leads).sum())
    sets_aside = not model.outcome.has_merit or model.params.solving.obeys_statements
    left_out = max(int(np.isfinite(leads).sum()) - model.training.statements, 0)
    if count > (min(left_out, MOST_NAMED) if sets_aside else 0):
        pointer = f" {where_all_are}".rstrip() if count > MOST_NAMED else ""
        warn(
            f"The model breaks {broken_in_words(statements, leads, options.index)}.{pointer}",
            "statements_broken",
        )
