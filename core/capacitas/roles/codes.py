"""Numbers that are no amounts: special codes among a column's values, or a column of codes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas.roles.columns import MOST_LEVELS, is_whole
from capacitas.roles.names import is_called

# 95 to 99, 995 to 999 and so on; 77, 88, 777, 888 and so on; and nines with decimals.
_LONG = np.array(
    [10**digits - less for digits in range(2, 11) for less in range(1, 6)]
    + [int(digit * digits) for digit in "78" for digits in range(2, 8)]
    + [float(f"{'9' * digits}.{end}") for digits in range(2, 7) for end in (9, 99)]
)
_SHORT, _BEYOND_A_SCALE = np.arange(-9, 0), (7, 8, 9)
_SUSPECTS = frozenset([*_LONG, *-_LONG, *_SHORT, *_BEYOND_A_SCALE])
_LEAST_ROWS, _LEAST_VALUES, _MOST_CODES = 8, 3, 5
_SAMPLE_ROWS = 5_000


def holds_codes(cells: pd.Series) -> bool:
    """Whether a column's whole numbers, by its name, only stand for categories."""
    is_called_so = cells.dtype.kind in "iuf" and is_called(cells.name, "postal", "codes")
    if not is_called_so or is_called(cells.name, "amount") or not is_whole(cells):
        return False
    is_too_short = len(str(cells.name)) <= 2 and cells.max() < 1_000  # Such as cp.
    return cells.nunique() > 2 and not is_too_short


def are_typed_as_codes(texts: pd.Series, cells: pd.Series) -> bool:
    """Whether a few numbers have zeros that no amount would: 001; or 1.10 beside 1.1.

    ``texts`` has the cells that do not print as they were typed.
    """
    if cells.dtype.kind not in "if" or cells.nunique() > min(MOST_LEVELS, cells.count() / 4):
        return False
    distinct = texts.dropna().drop_duplicates()
    if distinct.str.fullmatch(r"00\d+|0\d{3,}").any():
        return True
    tenths = distinct[distinct.str.fullmatch(r"\d+\.[12]0")]
    has_twin = cells[texts.isna()].isin(cells[tenths.index]).any()
    return len(tenths) == len(distinct) and bool(has_twin)


def without_codes(values: Floats, codes: Sequence[float]) -> Floats:
    """With NaN in their place."""
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def special_codes(cells: pd.Series) -> tuple[float, ...]:
    """The values such as −9 or 999 that stand apart from a column's real amounts."""
    if cells.dtype.kind not in "iuf":
        return ()
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    if len(values) - np.isnan(values).sum() < _LEAST_ROWS:
        return ()
    if _SUSPECTS.isdisjoint([np.fmin.reduce(values), np.fmax.reduce(values)]):
        values = values[:: 1 + len(values) // _SAMPLE_ROWS]  # Only a heap could be a code.
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    ordinary = distinct[~np.isin(np.abs(distinct), _LONG) & ~np.isin(distinct, _SHORT)]
    if len(ordinary) < _LEAST_VALUES or _are_price_points(ordinary):
        return ()
    below = _beyond(-distinct[::-1], counts[::-1], -ordinary[::-1])
    codes = {*_beyond(distinct, counts, ordinary), *(-code for code in below)}
    codes |= {*_negative_among_amounts(distinct, counts, ordinary), *_heaped(distinct, counts)}
    codes |= {*_far_and_repeated(distinct, counts, codes)}
    codes |= {*_past_a_short_scale(distinct[~np.isin(distinct, list(codes))], values)}
    return tuple(sorted(map(float, codes)))


def _are_price_points(values: Floats) -> bool:
    return bool(np.isin((values * 100).round() % 1_000, (900, 999)).mean() > 0.5)


def _spacing(values: Floats) -> float:
    return float(np.ptp(values) / (len(values) - 1))


def _beyond(distinct: Floats, counts: Ints, ordinary: Floats) -> list[float]:
    """The long ones above all ordinary values, from the first that leaves a clear gap."""
    top, spacing = ordinary[-1], _spacing(ordinary[-6:])
    above = np.flatnonzero((distinct > top) & np.isin(distinct, _LONG))
    for i, place in enumerate(above):
        value, rows = distinct[place], counts[above[i:]].sum()
        is_far = value > 3 * np.abs(ordinary[[0, -1]]).max() or top <= 0
        if (is_far and (rows > 1 or value > 100)) or (rows > 2 and value - top >= 5 * spacing):
            return list(distinct[above[i:]])
        top = value
    return []


def _negative_among_amounts(distinct: Floats, counts: Ints, ordinary: Floats) -> list[float]:
    """−1 to −9 where nothing else is negative, and they do not continue the other values."""
    short = np.isin(distinct, _SHORT)
    if ordinary[0] < 0 or not 0 < short.sum() <= _MOST_CODES or counts[short].sum() < 2:
        return []
    is_apart = ordinary[0] - distinct[short][-1] >= 2 * _spacing(ordinary[:6])
    # A real tail would thin out, and not stop at a common −1.
    ends_abruptly = short.sum() == 1 and counts[short][0] >= _LEAST_ROWS and len(ordinary) >= 10
    return list(distinct[short]) if is_apart or ends_abruptly else []


def _heaped(distinct: Floats, counts: Ints) -> list[float]:
    """Long ones among the ordinary values that far more rows have than any of those but 0."""
    is_long = np.isin(np.abs(distinct), _LONG) & (np.abs(distinct) > 100)
    usual = counts[~is_long & (distinct != 0)].max(initial=1)
    return list(distinct[is_long & (counts >= max(5 * usual, 0.05 * counts.sum(), _LEAST_ROWS))])


def _far_and_repeated(distinct: Floats, counts: Ints, known: set[float]) -> list[float]:
    """Any value but 0 that several rows have, ten times the others' range away from them."""
    rest = ~np.isin(distinct, list(known))
    distinct, counts = distinct[rest], counts[rest]
    if len(distinct) <= _LEAST_ROWS:
        return []
    gaps = np.diff(distinct)[[0, -1]]
    is_code = (gaps > 10 * (np.ptp(distinct) - gaps)) & (counts[[0, -1]] > 2)
    return [value for value in distinct[[0, -1]][is_code] if value != 0]


def _past_a_short_scale(distinct: Floats, values: Floats) -> list[float]:
    """Such as 8 and 9 for "don't know" and "refused", beside marks from 1 to 5."""
    is_past = np.isin(distinct, _BEYOND_A_SCALE)
    scale, past = distinct[~is_past], distinct[is_past]
    if len(scale) < _LEAST_VALUES or not len(past) or past[-1] != 9:
        return []
    is_scale = scale[0] in (0, 1) and (np.diff(scale) == 1).all() and past[0] - scale[-1] >= 3
    return list(past) if is_scale and np.isin(values, past).sum() > 2 else []
