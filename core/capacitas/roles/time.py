"""The column that tells when each row was graded."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.roles.dates import YEAR, date_alone, days_first, in_years, is_date
from capacitas.roles.names import is_called
from capacitas.roles.tally import Tally
from capacitas.roles.units import are_even
from capacitas.values.frames import as_numbers

_LEAST_ROWS, _LEAST_KNOWN, _MOST_YEARS = 30, 0.9, 50
# Days as spreadsheets count them, and seconds and milliseconds as Unix does: 1982 to 2036.
_CLOCKS = (30_000, 50_000), (4e8, 2.1e9), (4e11, 2.1e12)
_ROWS_A_PERIOD, _MOST_PERIODS, _LEAST_IN_OWN_PERIOD = 30, 20, 5


def guess_time(columns: Iterable[Tally]) -> str | None:
    """Dates before years, and those before numbered periods; then the one most in order."""
    sort_keys = {}
    for column in columns:
        if (kind := _kind(column)) is None or is_called(column.name, "trait_date"):
            continue
        times = pd.Series(_read(column.cells))
        is_short = kind == 2 or times.max() - times.min() <= _MOST_YEARS
        is_known = times.count() >= max(len(times) / 2, _LEAST_ROWS)
        if is_short and is_known and times.nunique() > 1:
            sort_keys[column.name] = kind, -times.count(), -_sortedness(times)
    return min(sort_keys, key=sort_keys.__getitem__, default=None)


def holds_dates(column: Tally) -> bool:
    """Whether a column's type or its texts are those of dates."""
    if column.cells.dtype.kind == "M" or isinstance(column.cells.dtype, pd.PeriodDtype):
        return True
    first = [] if column.is_number else column.values[:20].tolist()
    return sum(map(is_date, first)) > 0.8 * len(first)


def as_times(cells: pd.Series) -> Floats:
    """Numbers that rise with time. A row without one has its neighbours' if they are in order."""
    times = pd.Series(_read(cells))
    if times.count() < max(_LEAST_KNOWN * cells.count(), 1):
        odd = listed(cells[times.isna().to_numpy()].dropna().unique(), most=3) or "nothing"
        raise InputError(
            f"{quoted(cells.name)} is the time, but holds {odd}. Give dates such as 2024-03-31, or "
            "numbers that rise with time; or give the column another role."
        )
    return (times.ffill().bfill() if _sortedness(times) > _LEAST_KNOWN else times).to_numpy()


def periods_of(times: Floats) -> Ints:
    """Stretches of time with about equally many rows, from 0. Each of a few times is its own."""
    _, which, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(sizes) <= min(_MOST_PERIODS, len(times) / _LEAST_IN_OWN_PERIOD):
        return which
    count = np.clip(len(times) // _ROWS_A_PERIOD, 1, _MOST_PERIODS)
    middles = (np.cumsum(sizes) - sizes / 2) / len(times)
    return np.unique((middles * count).astype(int), return_inverse=True)[1][which]


def _kind(column: Tally) -> int | None:
    """0 for dates, 1 for years, 2 for numbered periods, and None for any other column."""
    if not column.is_number:
        return 0 if holds_dates(column) else None
    if len(column.values) and is_called(column.name, "date"):
        low, high = column.values[[0, -1]]
        if any(start <= low and high <= end for start, end in _CLOCKS):
            return 2
    if not column.is_whole:
        return None
    if _are_packed_dates(column.values):
        return 0
    are_years = column.values[0] >= 1950 and column.values[-1] <= 2100
    is_named = is_called(column.name, "year", "date")
    if are_years and is_named:
        return 1
    if not (are_years or is_named or is_called(column.name, "period")):
        return None
    steps = np.diff(column.places[column.known])
    is_laid_out = (steps >= 0).all() or (steps <= 0).all() or are_even(column.sizes)
    is_unbroken = not are_years or (np.diff(column.values) == 1).all()
    is_time = is_laid_out and is_unbroken and column.sizes.mean() > 1
    return (1 if are_years else 2) if is_time else None


def _are_packed_dates(values: Floats) -> bool:
    """Such as 20240331 or 202403."""
    form = rf"{YEAR}(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?"
    return all(re.fullmatch(form, f"{value:.0f}") for value in values[:: 1 + len(values) // 200])


def _read(cells: pd.Series) -> Floats:
    """Dates in years, other numbers as they are, and ordered levels by their place."""
    column = Tally.of(cells.astype("str") if cells.dtype.kind == "M" else cells)
    values = column.values
    if column.is_whole and _are_packed_dates(values):
        values = np.array([re.sub(r"(?<=....)(..)", r"-\1", f"{value:.0f}") for value in values])
    elif column.is_number:
        return as_numbers(cells)
    elif column.is_ordered and not holds_dates(column):
        return np.where(column.known, column.places, np.nan)
    days, texts = pd.factorize(pd.Index(list(map(date_alone, values.tolist())), dtype=object))
    places = np.append(days, -1)[column.places]
    readings = (
        np.append(in_years(pd.Series(texts), way), np.nan)[places] for way in days_first(texts)
    )
    return np.asarray(max(readings, key=lambda times: _sortedness(pd.Series(times))))


def _sortedness(times: pd.Series) -> float:
    """The share of steps from row to row that go the commoner way."""
    steps = times.dropna().diff().dropna()
    return float(max((steps >= 0).mean(), (steps <= 0).mean())) if len(steps) else 0.0
