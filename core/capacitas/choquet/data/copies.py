"""Telling rows that only repeat another from rows that are observations of their own.

Fifty people who grade one product are fifty observations. One application with the weight 50, or
pasted in fifty times, is one: counted as fifty, its noise would pass for a pattern.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas.choquet.data.dataset import MOST_COPIES, Rows

# Repeats matter once they overstate the evidence this many times.
_OVERSTATED = 1.25
# Copies agree on the grade, but for a few slips; and hardly any row would meet its like by chance.
_MOST_SLIPS, _MOST_MEETINGS = 0.05, 0.5
# Fewer different rows cannot show how fine the criteria are.
_LEAST_ROWS = 10
# More copies of a row than this, on average, tell nothing new and cost precision.
_MOST_REPEATS = 1_000


def merged_copies(data: Rows) -> Rows:
    """Mere copies as one row, with weights that sum to Kish's count; else `Dataset.as_copies`."""
    if (originals := _originals(data)) is None:
        return data.as_copies()
    _, first, which = np.unique(
        originals * len(originals) + data.grades, return_index=True, return_inverse=True
    )
    kept = np.arange(len(data.merit))
    kept[data.graded] = data.graded[first[which]]
    excess = _overstatement(originals, data.graded_weights)
    weights = np.bincount(kept, data.row_weights, len(kept)) / excess
    statements = replace(data.statements, pairs=kept[data.statements.pairs])
    merged = replace(data, weights=weights, statements=statements).take(np.unique(kept))
    if (groups := merged.graded_groups) is not None and len(np.unique(groups)) == len(groups):
        merged = replace(merged, groups=None)  # They only told the copies.
    return replace(merged, weights=None) if (merged.graded_weights == 1).all() else merged


def with_copies_together(data: Rows) -> Rows:
    """So that no row is held out while its copy is learned from."""
    if data.groups is not None or (originals := _originals(data)) is None:
        return data
    groups = np.zeros(len(data.merit), dtype=np.int64)
    groups[data.graded] = originals
    return replace(data, groups=groups)


def _overstatement(originals: Ints, weights: Floats) -> float:
    totals = np.bincount(originals, weights)
    return float(totals @ totals / totals.sum())


def _originals(data: Rows) -> Ints | None:
    """A number for each graded row that its copies share, if mere copies overstate the evidence."""
    if not data.outcome.has_merit or (data.weights is None and len(data.graded) > MOST_COPIES):
        return None
    if data.people is not None:  # Two people who agree are two observations.
        return None
    cells, codes = np.zeros(len(data.graded), dtype=np.int64), []
    for _, column in data.options.items():
        codes.append(pd.factorize(column.iloc[data.graded], use_na_sentinel=False)[0])
        cells = pd.factorize(cells * len(cells) + codes[-1])[0]
        if _overstatement(cells, data.graded_weights) < _OVERSTATED:
            return None
    first = np.unique(cells, return_index=True)[1]
    slips = len(np.unique(cells * len(cells) + data.grades)) / len(first) - 1
    alike = np.prod([((np.bincount(code[first]) / len(first)) ** 2).sum() for code in codes])
    are_fine = len(first) >= _LEAST_ROWS and len(first) * alike < _MOST_MEETINGS
    return cells if are_fine and slips <= _MOST_SLIPS else None


def distinct_rows(data: Rows, positions: Sequence[Floats], most: int) -> tuple[Ints, Rows]:
    """Each different graded row once, weighted by its copies; then those that statements name.

    They come in an order that only their values set, which also picks a sample from too many.
    """
    apart = [key for key in (data.groups, data.periods, data.people) if key is not None]
    cells = pd.DataFrame(dict(enumerate([*positions, data.merit, *apart])), copy=False)
    hashes = pd.util.hash_pandas_object(cells, index=False).to_numpy()[data.graded]
    _, first, which = np.unique(hashes, return_index=True, return_inverse=True)
    weights = np.bincount(which, data.graded_weights, len(first))
    weights = weights / max(weights.sum() / len(first) / _MOST_REPEATS, 1)
    # The end grades, and a value of every criterion, must be among them however rare.
    present = cells.iloc[data.graded[first]].notna().to_numpy()
    grades = np.unique(data.grades[first], return_index=True)[1]
    needed = [*present.argmax(axis=0), grades[0], grades[-1]]
    kept = np.union1d(np.arange(min(len(first), most)), needed).astype(int)
    named = data.statements.pairs.ravel()
    rows = np.append(data.graded[first[kept]], named)
    pairs = np.arange(len(named)).reshape(-1, 2)
    return rows, replace(
        data,
        options=data.options.iloc[rows, :0],
        merit=np.append(data.merit[rows[: len(kept)]], np.full(len(named), np.nan)),
        weights=np.append(weights[kept], np.ones(len(named))),
        groups=None if data.groups is None else data.groups[rows],
        people=None if data.people is None else data.people[rows],
        times=None if data.periods is None or data.times is None else data.times[rows],
        statements=replace(data.statements, pairs=len(kept) + pairs),
    )
