"""Other weights for blocks of criteria: a weighted mean, or a step along a line of capacities."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from capacitas.capacity.capacity import Capacity, terms_of
from capacitas.capacity.subsets import Subsets
from capacitas.capacity.themes import Blocks

#: A weight below this is none.
NO_WEIGHT = 1e-9


def weighted_mean(capacity: Capacity, blocks: Blocks, weights: pd.Series) -> Capacity:
    """Each block has its weight, and splits it as the capacity does, or else equally."""
    shapley, mobius = capacity.shapley().clip(lower=0), dict[str, float]()
    for label, members in blocks.items():
        split = shapley[members] + (shapley[members].sum() < NO_WEIGHT)
        mobius.update(zip(members, weights[label] * split / split.sum(), strict=True))
    return Capacity.from_mobius(mobius, capacity.criteria)


def confined_to(capacity: Capacity, members: Collection[str]) -> Capacity:
    """What sets of these criteria add, on average over the others, scaled to weigh 1 in all.

    As a mean of gains it is monotone. Criteria that have no weight at all get their plain mean.
    """
    subsets, mobius = terms_of(capacity)
    inside = {i for i, name in enumerate(capacity.criteria) if name in members}
    values = defaultdict[tuple[int, ...], float](float)
    for term, value in zip(subsets.sets, mobius.tolist(), strict=True):
        if value and (kept := tuple(i for i in term if i in inside)):
            values[kept] += value / (len(term) - len(kept) + 1)
    if sum(values.values()) < NO_WEIGHT:
        values = defaultdict(float, {(i,): 1.0 for i in inside})
    subsets = Subsets(subsets.n, values)
    mobius = np.array([values[term] for term in subsets.sets])
    return Capacity(capacity.criteria, subsets, mobius / mobius.sum())


def with_weight(capacity: Capacity, members: Collection[str], weight: float) -> Capacity:
    """Moved towards the capacity `confined_to` these, or to the others, until they weigh this."""
    now = float(capacity.shapley()[list(members)].sum())
    if abs(weight - now) < NO_WEIGHT:
        return capacity
    gaining = members if weight > now else {*capacity.criteria} - {*members}
    step = (weight - now) / ((weight > now) - now)
    mobius = defaultdict[tuple[str, ...], float](float)
    for share, end in ((1 - step, capacity), (step, confined_to(capacity, gaining))):
        for term, value in end.mobius().items():
            mobius[term] += share * value
    return Capacity.from_mobius(mobius, capacity.criteria, check=False)
