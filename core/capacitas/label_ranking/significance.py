"""Whether people's answers differ by more than chance. Each test counts people, not rows."""

import numpy as np
from scipy.linalg import pinvh
from scipy.special import ndtr
from scipy.stats import chi2, pearson3

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.respondents import Respondents

#: The chance of calling any difference real in a table that has none.
LEVEL = 0.05


def real_among(p_values: Floats) -> Bools:
    """Holm's (1979) rule, which allows for the number of tests. NaN is no test."""
    known = np.sort(p_values[~np.isnan(p_values)])
    passed = np.logical_and.accumulate(known * np.arange(len(known), 0, -1) <= LEVEL)
    return np.asarray(p_values <= known[passed].max(initial=-1))


def real_pairs(p_values: Floats) -> Bools:
    """The same for a symmetric (labels, labels) table, in which each pair is one test."""
    upper = real_among(np.where(np.tri(len(p_values), dtype=bool), np.nan, p_values))
    return upper | upper.T


def clear_wins(preferences: Preferences) -> Bools:
    """(labels, labels): whether more put the row's label ahead than behind, by a sign test."""
    people, wins, p_values = preferences.respondents, preferences.wins, []
    for label in range(len(preferences.labels)):
        leads = people.totals(1.0 * wins[:, label] - wins[:, :, label])
        variance, size = people.each @ leads**2, np.abs(leads).sum(axis=0)
        with np.errstate(invalid="ignore"):
            z = (np.abs(leads.sum(axis=0)) - variance / size) / np.sqrt(variance)
        p_values.append(2 * ndtr(-z))
    return real_pairs(np.array(p_values)) & (preferences.totals > preferences.totals.T)


def segment_p_values(values: Floats, segment: Ints, count: int, people: Respondents) -> Floats:
    """(segments, columns): of no difference in mean between a segment and all other rows.

    ``values`` are NaN where a row does not tell. The variance is the pooled one, or the two sides'
    own if that is larger. The tail allows for skew and for whole steps, since a rare answer in a
    small segment is far from normal.
    """
    told, filled = ~np.isnan(values), np.nan_to_num(values)
    sizes, sums = people.totals(told * 1.0), people.totals(filled)
    p_values = np.full((count, values.shape[1]), np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = sums.sum(axis=0) / sizes.sum(axis=0)
        spread, skew = (
            people.each ** (power - 1)
            @ (sums - sizes * mean) ** power
            / (people.each ** (power - 1) @ sizes**power)
            for power in (2, 3)
        )
        for i in range(count):
            inside = (segment == i)[:, None]
            sizes_in, sums_in = people.totals(told * inside * 1.0), people.totals(filled * inside)
            this, other = _Side(sizes_in, sums_in), _Side(sizes - sizes_in, sums - sums_in)
            contrast = this.shares - other.shares
            pooled = spread * (people.each @ contrast**2)
            variance = np.maximum(pooled, people.each @ (this.errors - other.errors) ** 2)
            lean = skew * (people.each**2 @ contrast**3) / pooled**1.5
            step = np.minimum(np.sqrt(spread), 0.5) * pooled / spread
            gap = this.mean - other.mean
            z = np.maximum(np.abs(gap) - step, 0) / np.sqrt(variance)
            tail = pearson3.sf(z, np.maximum(np.nan_to_num(lean * np.sign(gap)), 0))
            p_values[i] = np.where(spread > 1e-12, 2 * tail, np.nan)
    return p_values


class _Side:
    """People's weights and weighted sums on one side of a comparison, (people, columns)."""

    def __init__(self, sizes: Floats, sums: Floats) -> None:
        total = np.where(sizes.sum(axis=0) > 1e-12, sizes.sum(axis=0), np.nan)
        self.mean, self.shares = sums.sum(axis=0) / total, sizes / total
        self.errors = (sums - sizes * self.mean) / total


def link_p_values(basis: Floats, values: Floats, people: Respondents) -> Floats:
    """(columns,): of no link between each column of ``values`` and a (rows, terms) ``basis``.

    It is a score test, by people and by rows, of which the weaker counts. The basis must average 0
    under the rows' weights. ``values`` are NaN where a row does not tell.
    """
    told = ~np.isnan(values)
    means = people.weights @ np.nan_to_num(values) / np.maximum(people.weights @ told, 1e-300)
    errors = np.nan_to_num(values - means)
    scores, p_values = basis.T * people.weights @ errors, np.zeros(values.shape[1])
    by_row = Respondents(people.weights, people.copies, np.arange(len(values)))
    for units in (people,) if len(people.heads) == len(values) else (people, by_row):
        terms = units.covariance(units.totals(basis))
        sizes = units.each @ units.totals(np.ones((len(values), 1))) ** 2
        spread = units.each @ units.totals(errors) ** 2 / sizes
        inverse, rank = pinvh(terms, atol=1e-9 * sizes[0], return_rank=True)
        statistic = (scores * (inverse @ scores)).sum(axis=0) / np.maximum(spread, 1e-12)
        p_values = np.maximum(p_values, chi2.sf(statistic, max(rank, 1)))
    return p_values
