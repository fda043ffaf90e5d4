"""A unit that recurs, such as a supplier with a row a year. Its rows are not independent.

It shows by an id, or by rows that share exact values far more often than chance would have it.
"""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd
from scipy.special import chdtr

from capacitas._util.arrays import Floats, Ints
from capacitas.roles.codes import holds_codes
from capacitas.roles.columns import is_identifier
from capacitas.roles.names import is_called, words_of
from capacitas.roles.tally import Grades, Tally
from capacitas.values.vocabulary import HEADERS

# Fewer values than the first can be a category's, whatever their name; than the second, unless
# they are called an id. So can values with more rows each than the last.
_FEWEST_IDS, _FEWEST_UNITS, _MOST_ROWS_EACH = 8, 20, 30
# The fewest of a column such as "supplier id".
_FEWEST_NAMED = 5
# The share of a trait's variance that lies between the units.
_BETWEEN_UNITS = 0.9
# The share of rows that must have another row of their unit.
_LEAST_RECURRING = 0.3
# Rows of a unit are alike at least so many times as often as chance would make them.
_BEYOND_CHANCE = 8
# Ids are given out over time, and so may go with the grade by less than this correlation.
_LEAST_TREND = 0.3
_SAMPLE_ROWS, _MOST_COLUMNS, _MOST_SEEDS = 10_000, 100, 5
_CODED = re.compile(r"(\D{1,20})\d+")


def unit_numbers(marks: pd.DataFrame) -> Ints:
    """A number for each combination of these columns' values.

    A row with gaps joins the complete rows that have its other values, if they are of one unit.
    """
    places = np.array([pd.factorize(cells)[0] + 1 for _, cells in marks.items()])
    numbers, known = _combined(list(places)), places > 0
    whole, patterns = known.all(axis=0), _combined(list(known * 1))
    gappy = pd.Series(patterns[~whole & known.any(axis=0)])
    for pattern in gappy.value_counts().index[:_MOST_COLUMNS]:
        rows = patterns == pattern
        keys = _combined(list(places[known[:, rows.argmax()]]))
        ends = pd.Series(numbers[whole]).groupby(keys[whole]).agg(["min", "max"])
        joined = ends["min"][ends["min"] == ends["max"]].reindex(keys[rows]).to_numpy()
        numbers[rows] = np.where(np.isnan(joined), numbers[rows], joined)
    return pd.factorize(numbers)[0]


def unit_noun(name: object) -> str | None:
    """What the units of an id are called, in the plural, if its header says so in English."""
    noun = next(filter(HEADERS["english_unit"].fullmatch, words_of(name).split()), None)
    return noun and {"company": "companies", "person": "people"}.get(noun, f"{noun}s")


def design_effect(grades: Grades, units: Ints) -> float:
    """Kish's: how many rows tell as much as one independent row, as a unit's share their grade."""
    totals = np.bincount(units[grades.rows], grades.ranks)
    return max(float(totals @ totals / len(grades.rows)), 1.0)


def are_even(sizes: Ints) -> bool:
    """Whether values have more equal numbers of rows than chance would give them."""
    mean = sizes.mean()
    return bool(mean >= 1.5 and chdtr(len(sizes) - 1, len(sizes) * sizes.var() / (mean - 1)) < 1e-4)


def are_serial(column: Tally) -> bool:
    """Whether whole numbers run on without many gaps, or are long and alike as accounts' are."""
    if not column.is_whole:
        return False
    low, span = column.values[0], np.ptp(column.values) + 1
    return bool(len(column.values) >= 0.9 * span or low >= max(span / 9, 10_000))


def is_id(column: Tally, grades: Grades | None, *, of_people: bool = False) -> bool:
    """Whether a column only tells things apart, be they units that recur or single rows.

    Where rows are known to be ``of_people`` with several answers each, a few of them will do.
    """
    sizes, is_named = column.sizes, is_called(column.name, "unit")
    words = words_of(column.name).split()
    is_called_id = is_named and len(words) > 1
    fewest = 2 if of_people and is_named else _FEWEST_NAMED if is_called_id else _FEWEST_IDS
    if len(sizes) < fewest or (column.is_ordered and not column.is_whole):
        return False
    if is_called_id and column.is_number and "id" not in words and not are_serial(column):
        return not (grades and _has_trend(column, grades))  # "employee num" may count them.
    if is_called_id or (is_named and of_people) or is_identifier(column.cells):
        return True
    if is_called(column.name, "task", "period", "postal"):
        return False
    if of_people and are_even(sizes) and _comes_in_runs(column):
        return True
    is_many = len(sizes) >= _FEWEST_UNITS and sizes.mean() <= _MOST_ROWS_EACH
    if not column.is_number:
        if is_named:
            are_kinds = len(sizes) < _FEWEST_UNITS and sizes.mean() > _MOST_ROWS_EACH / 2
            return not (are_kinds and is_called(column.name, "unit_or_kind"))
        are_few_each = 2 <= sizes.mean() <= _MOST_ROWS_EACH / 2 and _comes_in_runs(column)
        is_sparse = grades and sizes.mean() <= 4 and design_effect(grades, column.units) > 1.5
        return is_many and bool(are_even(sizes) or _are_coded(column) or are_few_each or is_sparse)
    span = np.ptp(column.values) + 1
    # Chance would have left some of the numbers out.
    is_gapless = len(sizes) == span and span * np.exp(-sizes.mean()) > 10
    is_laid_out = is_gapless or (is_many and are_even(sizes) and are_serial(column))
    if is_named and is_laid_out:
        return True
    # Numbers that go with the grade measure something: "team" may be a mark for the team.
    may_be = is_laid_out or (is_named and len(sizes) >= 2 * _FEWEST_IDS)
    return bool(may_be and not (grades and _has_trend(column, grades)))


def has_traits(column: Tally, columns: Sequence[Tally]) -> bool:
    """Whether two or more fine numbers hardly vary among the rows that share a text or code."""
    if column.is_ordered and not holds_codes(column.cells):
        return False
    count, rows = len(column.values), np.flatnonzero(column.known)[:_SAMPLE_ROWS]
    if count < _FEWEST_IDS or column.sizes.mean() < 2 or not len(rows):
        return False
    places, traits = column.places[rows], 0
    for other in columns[:_MOST_COLUMNS]:
        if other is not column and other.is_number and len(other.values) >= count / 2:
            ranks = pd.Series(other.ranks[rows]).where(other.known[rows])
            traits += ranks.groupby(places).var().mean() < 1 - _BETWEEN_UNITS
    return traits >= 2


def choose_unit(ids: Sequence[Tally], grades: Grades | None) -> str | None:
    """Of these ids, the one that recurs and whose rows share their grades most."""
    recurring = [column for column in ids if _recurs(column.units)]
    recurring.sort(key=lambda column: not is_called(column.name, "unit"))
    if grades is not None:
        recurring.sort(key=lambda column: -design_effect(grades, column.units))
    return recurring[0].name if recurring else None


def shared_columns(columns: Sequence[Tally], grades: Grades | None) -> list[Tally]:
    """Those whose values together mark a unit that has no id; none if there is no such unit."""
    if not (columns := columns[:_MOST_COLUMNS]) or len(columns[0].places) < 2 * _FEWEST_UNITS:
        return []
    rows = np.random.default_rng(0).permutation(len(columns[0].places))[:_SAMPLE_ROWS]
    places = np.array([column.places[rows] for column in columns], dtype=np.int32)
    alike = np.array(list(map(_pairs, places))) / (len(rows) * (len(rows) - 1) / 2)
    repeating = np.flatnonzero((alike > 0) & (alike < 0.2))
    for seed in repeating[np.argsort(alike[repeating], kind="stable")][:_MOST_SEEDS]:
        marks = [columns[i] for i in sorted(_grown(places, alike, int(seed)))]
        if len(marks) > 1 and _is_beyond_chance(marks, rows):
            numbers = unit_numbers(pd.DataFrame({m.name: m.cells for m in marks}))
            if _may_be_units(numbers) or _are_few_units(numbers, marks):
                return marks
    keys = (column for column in columns if grades and _is_key(column, grades))
    return list(islice(keys, 1))


def _combined(columns: Sequence[Ints]) -> Ints:
    numbers = pd.factorize(columns[0])[0]
    for places in columns[1:]:
        numbers = pd.factorize(numbers * (int(places.max()) + 1) + places)[0]
    return numbers


def _pairs(numbers: Ints) -> float:
    sizes = np.bincount(numbers)
    return float(sizes @ (sizes - 1.0) / 2)


def _recurs(units: Ints) -> bool:
    sizes = np.bincount(units)
    return bool(sizes[sizes > 1].sum() >= _LEAST_RECURRING * len(units))


def _may_be_units(units: Ints) -> bool:
    sizes = np.bincount(units)
    has_many = (sizes > 1).sum() >= 2 * _FEWEST_IDS and sizes.max() <= 0.15 * len(units)
    return bool(has_many and _recurs(units))


def _are_few_units(units: Ints, marks: Sequence[Tally]) -> bool:
    """A few large units show by numbers that each tell nearly all of them apart."""
    count = int(units.max()) + 1
    keys = sum(mark.is_number and len(mark.values) >= 0.8 * count for mark in marks)
    return count >= _FEWEST_IDS and keys >= 2


def _comes_in_runs(column: Tally) -> bool:
    return bool(np.count_nonzero(np.diff(column.places)) < len(column.values))


def _are_coded(column: Tally) -> bool:
    """Such as S1000 and S1001: one prefix, and a number."""
    matches = [_CODED.fullmatch(str(text)) for text in column.values[:200]]
    return all(matches) and len({match[1] for match in matches if match}) <= 2


def _by_value(column: Tally, grades: Grades) -> tuple[np.ndarray, Floats, float]:
    """For each value in turn, its rows' number and mean grade; and the variance within values."""
    places, count = column.places[grades.rows], len(column.values)
    sizes, sums, squares = (np.bincount(places, grades.ranks**p, count)[:count] for p in range(3))
    sizes, means = sizes[sizes > 0], sums[sizes > 0] / sizes[sizes > 0]
    return sizes, means, (squares.sum() - sizes @ means**2) / max(sizes.sum() - len(sizes), 1)


def _has_trend(column: Tally, grades: Grades) -> bool:
    """Whether the grades rise or fall with the numbers, or are alike for neighbouring ones."""
    means = _by_value(column, grades)[1]
    if len(means) < 3 or not np.ptp(means):
        return False
    means, steps = (means - means.mean()) / means.std(), np.linspace(-1, 1, len(means))
    trend, likeness = abs(means @ steps) / steps.std(), means[1:] @ means[:-1]
    return bool(max(trend, likeness) / len(means) > max(3 / len(means) ** 0.5, _LEAST_TREND))


def _is_key(column: Tally, grades: Grades) -> bool:
    """Whether rows with the very same number share a grade that its neighbours do not have."""
    if not column.is_number or len(column.values) < _FEWEST_UNITS:
        return False
    if not 2 <= column.sizes.mean() <= _MOST_ROWS_EACH or not _may_be_units(column.units):
        return False
    sizes, means, within = _by_value(column, grades)
    if len(sizes) < _FEWEST_UNITS:
        return False
    bends = np.convolve(means, [-0.5, 1, -0.5], "valid")
    noise = max(within, 0.05) * np.convolve(1 / sizes, [0.25, 1, 0.25], "valid")
    excess = bends**2 / noise  # χ² with one degree of freedom, if the grades follow a curve.
    least = max(2, 1 + 9 / len(bends) ** 0.5)
    return bool(np.median(excess) > 1 and excess.clip(max=9).mean() > least)


def _grown(places: Ints, alike: Floats, seed: int) -> list[int]:
    """The seed, and one by one the columns on which its look-alikes agree ever more surely."""
    chosen, numbers, least = [seed], places[seed], 0.1
    while True:
        order = np.argsort(numbers, kind="stable")
        twins = np.flatnonzero(np.diff(numbers[order]) == 0)
        if len(twins) < _FEWEST_UNITS:
            return chosen
        agreeing = (places[:, order[twins]] == places[:, order[twins + 1]]).mean(axis=1)
        kappas = np.where(alike < 0.9, (agreeing - alike) / np.maximum(1 - alike, 0.1), 0)
        kappas[chosen] = 0
        if kappas[best := int(kappas.argmax())] < least:
            return chosen
        chosen.append(best)
        numbers, least = _combined([numbers, places[best]]), 0.9 * kappas[best]


def _is_beyond_chance(marks: Sequence[Tally], rows: Ints) -> bool:
    """Columns that merely follow from each other, or are nested or correlated, do not count.

    Correlated ones are about as often one step apart on one column as they are alike on all.
    """
    marks = sorted(_without_derived(marks, rows), key=lambda column: len(column.values))
    if len(places := [column.places[rows] for column in marks]) < 2:
        return False
    everyone, together = len(rows) * (len(rows) - 1) / 2, _pairs(_combined(places))
    is_nested = _combined(places[:-1]).max() < _combined(places[-1:]).max() / 2
    by_chance = everyone * np.prod([_pairs(numbers) / everyone for numbers in places])
    if is_nested or together < _BEYOND_CHANCE * by_chance:
        return False
    for i in (i for i, column in enumerate(marks) if column.is_ordered):
        others = _combined(places[:i] + places[i + 1 :])
        cells, sizes = np.unique(others * (places[i].max() + 2) + places[i], return_counts=True)
        if together < _BEYOND_CHANCE * (sizes[1:] * sizes[:-1]) @ (np.diff(cells) == 1) / 2:
            return False
    return True


def _without_derived(marks: Sequence[Tally], rows: Ints) -> list[Tally]:
    """Less each number whose ranks the others' explain, such as a total or a converted amount."""
    units = rows[np.unique(_combined([m.places[rows] for m in marks]), return_index=True)[1]]
    ranks = {
        mark: (target := mark.ranks[units]) - target.mean() for mark in marks if mark.is_number
    }
    for mark in list(ranks)[::-1] if len(units) > 3 * len(ranks) else ():
        target = residuals = ranks.pop(mark)
        if ranks:
            others = np.column_stack(list(ranks.values()))
            residuals = target - others @ np.linalg.lstsq(others, target)[0]
        if residuals @ residuals >= 0.1 * target @ target:
            ranks[mark] = target
    return [mark for mark in marks if mark in ranks or not mark.is_number]
