"""Columns that give the grade away, since they were filled in or worked out with it or after it."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, xlogy

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.roles.tally import Grades, Tally

#: Reasons to leave a column out.
AFTERWARDS, FROM_GRADE = "known only afterwards", "likely made from the grade"

_LEAST_ROWS, _MOST_GRADES, _MOST_ROWS = 30, 12, 20_000
# Of the rows that a column does not sort rightly: the most there may be, and the most as a share
# of those that are not of the commonest grade.
_MOST_OVERRIDDEN, _MOST_OF_THE_REST = 0.05, 1 / 6
# Of the rank correlation that grades cut from a column have: less than overriding so few can leave.
_FAR_FROM_SORTING = 0.4


def leak_of(column: Tally, columns: Sequence[Tally], grades: Grades) -> str | None:
    """Any reason to leave it out. A number that was cut into the grades stays, unless a total."""
    if _is_known_afterwards(column, grades):
        return AFTERWARDS
    is_made = _is_grade_recoded(column, grades) or (
        _is_cut_into_grades(column, grades) and _is_total_of(column, columns)
    )
    return FROM_GRADE if is_made else None


def gives_grade_away(column: Tally, grades: Grades) -> bool:
    """Whether a column is the grade in another form, or what the grade was cut from."""
    cells = column.places[grades.rows] * grades.count + grades.places
    # Among few rows, each grade may have a value of its own by chance.
    is_the_grade = (
        len(grades.rows) / 3 >= len(column.values) == grades.count == len(np.unique(cells))
    )
    return is_the_grade or _is_grade_recoded(column, grades) or _is_cut_into_grades(column, grades)


def _is_known_afterwards(column: Tally, grades: Grades) -> bool:
    """Whether a column is filled only on one side of a cut of the grades.

    A gap is a value like any other. A 0 or a "none" may stand for one, if most of a side is filled.
    """
    classes, places, known = grades.places, column.places[grades.rows], column.known[grades.rows]
    if has_many := grades.count > _MOST_GRADES:
        classes = np.searchsorted(np.quantile(classes, np.arange(1, 10) / 10), classes)
    if not known.all() and _is_one_sided(known, classes, 0.9 if has_many else 0.25):
        return True
    if len(column.values) < 3 or (column.is_ordered and not column.is_number):
        return False
    blank = np.flatnonzero(column.values == 0) if column.is_number else [column.sizes.argmax()]
    return len(blank) > 0 and _is_one_sided(known & (places != blank[0]), classes, 0.6)


def _is_grade_recoded(column: Tally, grades: Grades) -> bool:
    """Whether each of a column's few values all but settles the grade."""
    kinds, most = len(column.values), grades.count if column.is_ordered else 2 * _MOST_GRADES
    if len(grades.rows) < _LEAST_ROWS or not 0 < kinds <= min(most, len(grades.rows) / 5):
        return False
    if kinds + 1 < grades.count / 2 or grades.count > _LEAST_ROWS:
        return False
    cells = column.places[grades.rows] * grades.count + grades.places
    table = np.bincount(cells, minlength=(kinds + 1) * grades.count).reshape(kinds + 1, -1)
    return _sorts_nearly_all(table.max(axis=1).sum(), grades.places, _MOST_OVERRIDDEN / 2)


def _is_cut_into_grades(column: Tally, grades: Grades) -> bool:
    """Whether cut-offs on a column give the grades, but for a few that were overridden."""
    known = column.known[grades.rows]
    if not column.is_ordered or known.sum() < max(_LEAST_ROWS, len(known) / 2):
        return False
    trend = column.ranks[grades.rows] @ grades.ranks / known.sum()
    if grades.count > _MOST_GRADES:
        return bool(abs(trend) > 0.98)
    most = np.sqrt(1 - ((np.bincount(grades.places) / len(known)) ** 3).sum())
    if known.all() and abs(trend) < _FAR_FROM_SORTING * most:
        return False
    places, classes = column.places[grades.rows][known], grades.places[known]
    # The most rows up to each value that rising cut-offs can get right, one grade after another.
    right = np.zeros(len(column.values) + 1)
    for grade in range(grades.count)[:: 1 if trend > 0 else -1]:
        so_far = np.append(0, np.cumsum(np.bincount(places, classes == grade, len(column.values))))
        right = so_far + np.maximum.accumulate(right - so_far)
    return _sorts_nearly_all(right[-1], classes, _MOST_OVERRIDDEN)


def _is_total_of(column: Tally, columns: Sequence[Tally]) -> bool:
    """Whether several other numbers together, and none alone, give a column's own."""
    rows = np.flatnonzero(column.known)[:_MOST_ROWS]
    parts = [_standard(c)[rows] for c in columns if c.is_ordered and c is not column]
    if len(parts) < 2 or (degrees_of_freedom := len(rows) - len(parts) - 1) < _LEAST_ROWS / 2:
        return False
    total, table = _standard(column)[rows], np.column_stack(parts)
    residuals = total - table @ np.linalg.lstsq(table, total)[0]
    return bool(
        residuals @ residuals / degrees_of_freedom < 0.2
        and np.abs(total @ table).max() < 0.95 * len(rows)
    )


def _standard(column: Tally) -> Floats:
    """With mean 0 and variance 1, and 0 for a gap."""
    if not (column.is_number and len(column.values) > 1 and np.abs(column.values).max() < 1e150):
        return column.ranks
    apart = column.values - np.average(column.values, weights=column.sizes)
    spread = max(np.average(apart**2, weights=column.sizes) ** 0.5, 1e-150)
    return np.asarray(np.append(apart / spread, 0)[column.places])


def _sorts_nearly_all(right: float, classes: Ints, most_wrong: float) -> bool:
    rest, wrong = len(classes) - np.bincount(classes).max(), len(classes) - right
    return bool(rest >= 5 and wrong <= min(most_wrong * len(classes), _MOST_OF_THE_REST * rest))


def _is_one_sided(filled: Bools, classes: Ints, least_share: float) -> bool:
    """Whether at some cut one side has this share of rows filled, and the other next to none."""
    rows, marks = np.cumsum(np.bincount(classes)), np.cumsum(np.bincount(classes, filled))
    sizes = np.array([rows[:-1], rows[-1] - rows[:-1]], dtype=float)
    counts = np.array([marks[:-1], marks[-1] - marks[:-1]])
    shares = counts / np.maximum(sizes, 1)

    def log_likelihood(share: Floats | float) -> Floats:
        return np.asarray((xlogy(counts, share) + xlogy(sizes - counts, 1 - share)).sum(axis=0))

    is_clear = chdtrc(1, 2 * (log_likelihood(shares) - log_likelihood(filled.mean()))) < 1e-6
    most, least = shares.max(axis=0), shares.min(axis=0)
    return bool((is_clear & (most >= least_share) & (least <= 0.04 * most)).any())
