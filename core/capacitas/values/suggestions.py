"""Directions and level orders as the grades suggest them."""

import re
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas.values.frames import distinct_levels, level_codes

Direction: TypeAlias = Literal["benefit", "cost"]


def rank_correlation(values: Floats, grades: Floats) -> float:
    """Spearman's ρ over the rows that have both; 0 if either is constant."""
    both = ~(np.isnan(values) | np.isnan(grades))
    if not both.any() or np.ptp(values[both]) == 0 or np.ptp(grades[both]) == 0:
        return 0.0
    first, second = (pd.Series(side[both]).rank().to_numpy() for side in (values, grades))
    return float(np.corrcoef(first, second)[0, 1])


def suggest_direction(values: Floats, grades: Floats) -> Direction:
    """A cost if higher values go with worse grades."""
    return "cost" if rank_correlation(values, grades) < -1e-12 else "benefit"


def suggest_order(column: pd.Series, grades: Floats) -> list[str]:
    """A text column's levels from worst to best, by the mean rank of their rows' grades."""
    levels = distinct_levels(column)
    if len({re.sub(r"\d+", "#", level, count=1) for level in levels}) == 1 and len(levels) > 1:
        # Tier 1, Tier 2, …: the numbers give the order, and the grades only which end is best.
        levels.sort(key=lambda level: int(re.findall(r"\d+", level)[0]))
        return levels[
            :: -1 if suggest_direction(level_codes(column, levels), grades) == "cost" else 1
        ]
    ranks = pd.Series(grades).rank()
    means = ranks.groupby(level_codes(column, levels)).mean()
    means = means.reindex(np.arange(len(levels), dtype=float)).fillna(ranks.mean())
    return [levels[i] for i in np.argsort(means.to_numpy(), kind="stable")]
