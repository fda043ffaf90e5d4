"""Directions and level orders as the grades suggest them."""

import re
from collections.abc import Collection, Mapping
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas.values.frames import distinct_levels, level_codes

Direction: TypeAlias = Literal["benefit", "cost", "peak", "free"]
_MOST_ROWS = 10_000
# In standard errors: what it takes to overturn a column's own trend.
_CLEAR = 2.0


def centred(values: Floats, sets: Ints | None) -> Floats:
    """A column, or (rows, columns), less the mean of each row's set, if there are sets."""
    if sets is None or not values.size:
        return values
    means = pd.DataFrame(values).groupby(sets).transform("mean").to_numpy()
    return np.asarray(values - means.reshape(values.shape))


def rank_correlation(values: Floats, grades: Floats, sets: Ints | None = None) -> float:
    """Spearman's ρ over the rows that have both, within any sets; 0 if either is constant."""
    if sets is not None:
        values, grades = (centred(side, sets).round(9) for side in (values, grades))
    both = ~(np.isnan(values) | np.isnan(grades))
    if not both.any() or np.ptp(values[both]) == 0 or np.ptp(grades[both]) == 0:
        return 0.0
    first, second = (pd.Series(side[both]).rank().to_numpy() for side in (values, grades))
    return float(np.corrcoef(first, second)[0, 1])


def suggest_together(
    ordered: Mapping[str, Floats],
    texts: Mapping[str, pd.Series],
    grades: Floats,
    weights: Floats | None = None,
    codes: Collection[str] = (),
    sets: Ints | None = None,
) -> tuple[dict[str, Direction], dict[str, list[str]]]:
    """The direction of each ``ordered`` column, and each text's levels from worst to best.

    They come from one ridge regression of the grades' ranks on all the columns, so each is judged
    with the others held equal. A column's own trend decides where that leaves it unclear.
    In texts that are mere ``codes``, a number says nothing about the order.
    """
    rows = np.flatnonzero(~np.isnan(grades))
    step = 1 + len(rows) // _MOST_ROWS
    rows = rows[::step] if sets is None else rows[sets[rows] % step == sets[rows[:1]] % step]
    weights = np.ones(len(rows)) if weights is None else weights[rows]
    levels = {name: distinct_levels(column) for name, column in texts.items()}
    numbered = {
        name: order for name in texts if name not in codes and (order := _by_number(levels[name]))
    }
    places = {name: level_codes(texts[name], numbered.get(name, levels[name])) for name in texts}
    lines = {**ordered, **{name: places[name] for name in numbered}}
    blocks = {
        name: _standard_ranks(values[rows], weights)[:, None] for name, values in lines.items()
    }
    blocks |= {
        name: 1.0 * (places[name][rows, None] == np.arange(len(levels[name])))
        for name in texts
        if name not in numbered
    }
    design = np.column_stack([np.zeros((len(rows), 0)), *blocks.values()])
    design -= weights @ design / (total := weights.sum() or 1.0)
    target = _standard_ranks(grades[rows], weights)
    if sets is not None:
        design, target = centred(design, sets[rows]), centred(target, sets[rows])
    inverse = np.linalg.inv(design.T * weights @ design + np.eye(design.shape[1]))
    effects = inverse @ (alone := weights * target @ design)
    degrees_of_freedom = total - design.shape[1] + inverse.trace()
    variance = (weights @ (target - design @ effects) ** 2 + 1) / max(degrees_of_freedom, 1)
    z_scores = effects / np.sqrt(variance * inverse.diagonal())
    z_scores += np.clip(_CLEAR * alone / np.sqrt(total), -_CLEAR, _CLEAR)
    starts = dict(zip(blocks, np.cumsum([0, *(b.shape[1] for b in blocks.values())]), strict=False))
    ways: dict[str, Direction] = {
        name: "cost" if z_scores[starts[name]] < -1e-9 else "benefit" for name in lines
    }

    def order_of(name: str) -> list[str]:
        if name in numbered:
            return numbered[name][:: -1 if ways[name] == "cost" else 1]
        level_effects = effects[starts[name] :][: len(levels[name])]
        return [levels[name][i] for i in np.argsort(level_effects.round(9), kind="stable")]

    return {name: ways[name] for name in ordered}, {name: order_of(name) for name in texts}


def _by_number(levels: list[str]) -> list[str] | None:
    """Tier 1, Tier 2, …: the numbers give the order, and the grades only which end is best."""
    if len(levels) < 2 or len({re.sub(r"\d+", "#", level, count=1) for level in levels}) > 1:
        return None
    return sorted(levels, key=lambda level: int(re.findall(r"\d+", level)[0]))


def _standard_ranks(values: Floats, weights: Floats) -> Floats:
    """With mean 0 and variance 1, and 0 where missing."""
    ranks, known = np.zeros(len(values)), ~np.isnan(values)
    if known.any() and np.ptp(values[known]) > 0:
        which, known_weights = np.unique(values[known], return_inverse=True)[1], weights[known]
        sizes = np.bincount(which, known_weights)
        middle = (np.cumsum(sizes) - (sizes + sizes.sum()) / 2)[which]
        ranks[known] = middle / np.sqrt(known_weights @ middle**2 / known_weights.sum())
    return ranks
