"""Telling rankings from ratings and points, by the numbers in their rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from capacitas._util.arrays import Bools, Floats
from capacitas.tables.rankings.headers import LAST, place_in
from capacitas.values.frames import holds_numbers
from capacitas.values.statements import MOST_LABELS
from capacitas.values.vocabulary import TITLES, WORDS

#: Besides 0 and anything negative, survey tools write these for "not ranked".
NOT_RANKED = (99, 999, 9999)


def is_ballot_mark(text: str) -> bool:
    """Whether a text can only say that a place holds no valid vote."""
    is_phrase = TITLES["no_mark"].search(text) and TITLES["ballot"].search(text)
    return text.lower().strip("()[]<>*-. ") in WORDS["ballot_marks"] or bool(is_phrase)


def _place(text: str) -> float | None:
    is_blank = text.lower() in WORDS["missing_among_numbers"] or is_ballot_mark(text)
    return np.nan if is_blank else place_in(text)


def stated_places(column: pd.Series) -> tuple[Floats, Bools]:
    """The cells as numbers, NaN where empty; and which of them name no place."""
    if holds_numbers(column):
        return column.to_numpy(dtype=float, na_value=np.nan), np.zeros(len(column), dtype=bool)
    codes, texts = pd.factorize(column)
    places = [_place(str(text)) for text in texts]
    strays = np.array([*(place is None for place in places), False])
    return np.array([*places, np.nan], dtype=float)[codes], strays[codes]


def side_by_side(columns: list[Floats]) -> Floats:
    """Several columns' `stated_places`, with the last place as its number."""
    places = np.column_stack(columns)
    is_last = (places == LAST) & ~(places[places != LAST] > len(columns)).any()
    return np.where(is_last, len(columns), places)


def could_be_places(numbers: Floats, most: int) -> bool:
    """Whether one column's numbers, but for a few, are places among so many labels, or marks."""
    places = numbers[(numbers > 0) & ~(numbers[:, None] == [*NOT_RANKED, LAST]).any(axis=1)]
    return bool(((places > most) | (np.minimum(places, most) % 0.5 > 0)).sum() <= 0.1 * len(places))


def without_marks(places: Floats) -> Floats:
    """With NaN for each mark of "not ranked"."""
    marks = (places <= 0) | (np.isin(places, NOT_RANKED) & (places > places.shape[1]))
    return np.where(marks, np.nan, places)


def shares_in_order(places: Floats) -> tuple[float, float]:
    """The share of answers that count 1, 2, 3, … without a repeat; and that do so with ties."""
    places = without_marks(places)
    ranked = np.sort(places[~np.isnan(places).all(axis=1)], axis=1)
    if not (ranked > 1).any():
        return 0.0, 0.0
    gaps, filled = np.isnan(ranked), np.nan_to_num(ranked, nan=np.inf)
    ways = {
        way: scipy.stats.rankdata(filled, way, axis=1)
        for way in ("ordinal", "min", "average", "dense")
    }
    shares = [float((gaps | (ranked == ranks)).all(axis=1).mean()) for ranks in ways.values()]
    return shares[0], max(shares)


def starts_at_zero(places: Floats) -> bool:
    """Whether every answer has a 0, and makes as much sense or more if that is its first place."""
    answered = places[~np.isnan(places).all(axis=1)]
    zeros = (answered == 0).sum(axis=1)
    if not (zeros.size and zeros.all()) or (answered >= places.shape[1]).any():
        return False
    return bool(
        np.mean(zeros == 1) >= 0.5
        or shares_in_order(answered + 1)[1] > shares_in_order(answered)[1] > 0
    )


def likeness(places: Floats, *, titled: bool = False) -> float:
    """How nearly the rows are rankings; 0 if they are not. A title lowers the bar."""
    answered = np.nan_to_num(places[~np.isnan(places).all(axis=1)])
    if (answered == answered[:1]).all():
        return 0.0
    strict, tied = shares_in_order(places + (places.shape[1] > 2 and starts_at_zero(places)))
    has_ties = tied >= 0.95 and strict >= 0.3 and min(places.shape) > 2 and len(places) >= 8
    return tied if strict >= (0.5 if titled else 0.9) or has_ties else 0.0


def are_mere_codes(places: Floats) -> bool:
    """Whether one column is constant and most rows repeat a number, so that any order is chance."""
    strict = shares_in_order(places + starts_at_zero(places))[0]
    return strict < 0.5 and bool((places == places[0]).all(axis=0).any())


def are_points(places: Floats) -> bool:
    """Whether each row shares out the same total, and that is more than places would come to."""
    sums, count = np.nansum(places, axis=1), places.shape[1]
    if len(sums := sums[sums > 0]) < 3 or (places < 0).any() or count < 3:
        return False
    total = np.median(sums)
    is_shared = np.mean(sums == total) >= 0.9 and total != count * (count + 1) / 2
    return bool(is_shared and total >= 10 and np.nanmax(places) > count)


def rankings_along(places: Floats) -> Iterator[slice]:
    """The runs of neighbouring columns whose rows are rankings."""
    unmarked, start = without_marks(places), 0
    while start < places.shape[1] - 1:
        best, end = 0.0, start + 1
        repeats, highest = np.zeros(len(places), dtype=bool), unmarked[:, start]
        for last in range(start + 1, min(start + MOST_LABELS, places.shape[1])):
            repeats |= (unmarked[:, start:last] == unmarked[:, last, None]).any(axis=1)
            highest = np.fmax(highest, unmarked[:, last])
            if repeats.mean() > 0.7:
                break
            fits = (highest > last + 1 - start).mean() <= 0.1 and (highest > 1).any()
            if fits and (share := likeness(places[:, start : last + 1])) and share >= best:
                best, end = share, last + 1
        if best:
            yield slice(start, end)
        start = end
