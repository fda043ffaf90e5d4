"""A column at a glance: how its values are spread, and how the grade moves with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.wording import plain
from capacitas.roles.columns import MOST_LEVELS
from capacitas.values.frames import as_texts, holds_numbers, level_codes

_MOST_ROWS, _MOST_BARS, _MOST_POINTS, _LEAST_ROWS_A_POINT = 20_000, 16, 8, 4


@dataclass(frozen=True)
class Profile:
    """``bars`` are shares of the rows, between the values ``ends``.

    ``trend`` has points from 0 to 1: a place along the bars, and the mean percentile of the grades
    there. Unless it ``is_ordered``, each bar is a category, the commonest first.
    """

    bars: list[float]
    ends: tuple[str, str]
    trend: list[tuple[float, float]]
    is_ordered: bool


def profile(cells: pd.Series, levels: Sequence[str], merit: Floats | None) -> Profile | None:
    """Of evenly spread rows; None for a column that is empty, or names each row."""
    step = -(-len(cells) // _MOST_ROWS)
    cells, merit = cells.iloc[::step], None if merit is None else merit[::step]
    is_ordered = bool(levels) or holds_numbers(cells)
    if levels:
        values = level_codes(cells, levels, strict=False)
    elif is_ordered:
        values = cells.to_numpy(dtype=float, na_value=np.nan)
    else:
        counts = (texts := as_texts(cells)).value_counts()
        if len(counts) > min(MOST_LEVELS, 0.8 * counts.sum()):
            return None
        levels = list(counts.index[:_MOST_BARS])
        values = np.asarray(texts.map({level: i for i, level in enumerate(levels)}), float)
    if not (known := np.abs(values) < 1e150).any():
        return None
    values = values[known]
    distinct = np.unique(values)
    count, low, high = len(distinct), distinct[0], distinct[-1]
    # Numbers keep their distances, so that an outlier stands apart.
    least_step = max(np.diff(distinct).min(initial=np.inf), (high - low) / (2 * _MOST_BARS))
    steps = (distinct - low) / least_step
    if steps[-1] < _MOST_BARS and np.allclose(steps, steps.round()):
        bar, count = steps.round()[np.searchsorted(distinct, values)], round(steps[-1]) + 1
        places = (bar + 0.5) / count
    else:
        count, places = _MOST_BARS, (values - low) / (high - low)
        bar = np.minimum(places * count, count - 1)
    first, last = (levels[int(end)] if levels else plain(end, 4) for end in (low, high))
    by_value = len(distinct) <= _MOST_BARS
    trend = [] if merit is None else _trend(places, merit, known, by_value=by_value)
    bars = np.bincount(bar.astype(int), minlength=count) / len(values)
    return Profile(bars.tolist(), (first, last), trend, is_ordered)


def _trend(
    places: Floats, merit: Floats, known: np.ndarray, *, by_value: bool
) -> list[tuple[float, float]]:
    ranks = pd.Series(merit).rank()
    percentiles = (ranks - 0.5) / ranks.count()
    points = pd.DataFrame({"place": places, "grade": percentiles[known]}).dropna()
    if points.empty:
        return []
    groups = points["place"].to_numpy()
    if not by_value:
        count = int(np.clip(len(points) // (2 * _LEAST_ROWS_A_POINT), 2, _MOST_POINTS))
        groups = np.searchsorted(np.quantile(groups, np.arange(1, count) / count), groups)
    grouped = points.groupby(groups)
    means = grouped.mean()[grouped.size() >= min(_LEAST_ROWS_A_POINT, len(points) // 10)]
    return list(zip(means["place"], means["grade"], strict=True))
