"""The statements that a fitted model does not keep."""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import collect_warnings, warn
from capacitas._util.wording import counted
from capacitas.choquet.model import ChoquetModel
from capacitas.choquet.statements import MOST_NAMED, Statements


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


def warn_of_broken(
    model: ChoquetModel, options: pd.DataFrame, statements: Statements, where_all_are: str = ""
) -> None:
    """Name them, unless the fit has, in setting them aside. A long list ends in a pointer."""
    leads = leads_under(model, options, statements)
    count = int(are_broken(statements, leads).sum())
    sets_aside = model.grades is None or model.params.method.obeys_statements
    left_out = max(int(np.isfinite(leads).sum()) - model.training.statements, 0)
    if count > (min(left_out, MOST_NAMED) if sets_aside else 0):
        pointer = f" {where_all_are}".rstrip() * (count > MOST_NAMED)
        warn(
            f"The model breaks {broken_in_words(statements, leads, options.index)}.{pointer}",
            "statements_broken",
        )
