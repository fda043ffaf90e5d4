"""What moves an option's score away from a typical option's."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from capacitas._util.arrays import Data
from capacitas._util.errors import InputError, warn
from capacitas.capacity.background import EVEN, Background
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.values.suggestions import centred

NO_TYPICAL_OPTION = (
    "This model does not know its typical option, so every utility is taken as equally likely. "
    "Fit it again on your table to compare with a typical row of it."
)


def background_of(model: ChoquetModel) -> Background:
    """The rows that the model was fitted on, each criterion taken by itself."""
    return Background(model.capacity, model.spreads or [EVEN] * len(model.scales))


def reasons(model: ChoquetModel, X: Data, sets: Data = None) -> pd.DataFrame:
    """`ChoquetRanker.reasons` for a model."""
    if model.spreads is None:
        warn(NO_TYPICAL_OPTION, "no_typical_option")
    utilities = model.utilities(X)
    values = background_of(model).shapley(utilities.fillna(0).to_numpy())
    values[utilities.isna().any(axis=1)] = np.nan
    if sets is not None:
        values = centred(values, Sets(sets, utilities.index).numbers)
    return pd.DataFrame(values, utilities.index, utilities.columns, copy=False)


def importance(table: pd.DataFrame) -> pd.Series:
    """Each criterion's share of the mean size of these `reasons`."""
    if not (sizes := table.abs().mean()).sum() > 1e-12:
        raise InputError(
            "No criterion moves the scores of these rows. Give complete rows that differ."
        )
    return pd.Series(sizes / sizes.sum(), name="importance")


def sub_scores(model: ChoquetModel, X: Data, groups: Mapping[str, str]) -> pd.DataFrame:
    """A column a group, from 0 for the worst on all its criteria to 1, the others being typical.

    ``groups`` maps criteria to their group's name. A group without weight has no sub-score.
    """
    utilities, background, by_group = model.utilities(X), background_of(model), {}
    rows = np.vstack([np.outer([0, 1], np.ones(len(model.scales))), utilities])
    for group in dict.fromkeys(groups[name] for name in model.inputs if name in groups):
        known = [i for i, name in enumerate(model.inputs) if groups.get(name) == group]
        expected = background.expected(np.nan_to_num(rows), known)
        (worst, best), scores = expected[:2], expected[2:]
        is_known = ~np.isnan(rows[2:, known]).any(axis=1) & (best - worst > model.tie)
        by_group[group] = np.where(
            is_known, (scores - worst) / max(best - worst, model.tie), np.nan
        )
    return pd.DataFrame(by_group, utilities.index).clip(0, 1)
