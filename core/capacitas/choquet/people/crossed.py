"""Entries crossed with judges: each sheet's values are the sum of an effect of each, and noise.

A sheet has one value or several, whose sum is its verdict. As their covariances are learned, so is
how much each value tells of the entry. The entries that a judge was given may be stronger than the
rest (Mundlak 1978), so it is only shared entries that show a judge to be lenient.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from capacitas._util.arrays import Floats, Ints
from capacitas._util.parallel import one_blas_thread
from capacitas.choquet.people.population import Population

_WARM_UP, _DRAWS = 250, 1_000
# Standard deviations beforehand, for verdicts from 0 to 1: of entries and noise; of judges' habits;
# and of the mean strength of the entries that each judge is given.
_USUAL, _HABITS, _ALLOTMENTS = 0.2, 0.1, 0.02


@dataclass(frozen=True, eq=False)
class Crossed:
    """``merits`` are each entry's expected verdict from the mean judge, with (draws, entries).

    A judge's ``leniency`` is against the mean of the judges of the same circle. ``covariances``
    are those of the values: of the entries, of the judges, and of the noise.
    """

    merits: Floats
    draws: Floats
    leniency: Floats
    leniency_errors: Floats
    covariances: Floats

    def variance_with(self, sheets: Floats) -> Floats:
        """Of an entry's merit, if it had so many sheets and the judges' habits were known."""
        entries, _, noise = self.covariances
        precisions = np.linalg.inv(entries) + sheets[:, None, None] * np.linalg.inv(noise)
        return np.asarray(np.linalg.inv(precisions).sum(axis=(1, 2)))


def fit_crossed(
    values: Floats, entries: Ints, judges: Ints, circles: Ints, weights: Floats, seed: int
) -> Crossed:
    """For (sheets, values), of which the last may be NaN. Entries and judges are numbered from 0.

    ``circles`` number the sets of judges whom shared entries link. A step takes linear time.
    """
    random, (count, size) = np.random.default_rng(seed), values.shape
    of_entries, of_judges, of_allotments, noise = (
        Population(np.full(size, scale), random) for scale in (_USUAL, _HABITS, _ALLOTMENTS, _USUAL)
    )
    by_entry, by_judge = _summing(entries, weights), _summing(judges, weights)
    sheets, loads = by_entry.sum(axis=1), by_judge.sum(axis=1)
    shares = weights / sheets[entries]
    entry_mean, by_share = _summing(entries, shares), _summing(judges, shares)
    circle_mean = _summing(circles, 1 / np.bincount(circles)[circles])
    gaps, values = np.flatnonzero(np.isnan(values[:, -1])), np.nan_to_num(values)
    habits: Floats = np.zeros((len(loads), size))
    usual_habit: Floats = np.zeros(size)
    allotments = np.zeros_like(habits) + (usual_entry := values.mean(axis=0))
    merits, draws = np.zeros(len(sheets)), np.zeros((_DRAWS, len(sheets)), dtype=np.float32)
    moments, covariances = np.zeros((2, len(loads))), np.zeros((3, size, size))
    allotted, spreads = by_share.sum(axis=1), 1 / np.sqrt(shares)[:, None]
    with one_blas_thread():
        for step in range(-_WARM_UP, _DRAWS):
            before = entry_mean @ allotments[judges]
            totals = by_entry @ (values - habits[judges])
            expected, effects = of_entries.given(before, totals, sheets, noise)
            of_entries.learn(effects - before)
            if step >= 0:
                merits += (expected.sum(axis=1) + (level := habits.sum() / len(habits))) / _DRAWS
                draws[step] = effects.sum(axis=1) + level

            # An entry's effect is taken as the mean of a part from each of its judges' allotments.
            parts = allotments[judges] + of_entries.draw(count) * spreads
            parts += (effects - entry_mean @ parts)[entries]
            allotments = of_allotments.given(usual_entry, by_share @ parts, allotted, of_entries)[1]
            usual_entry = of_allotments.learn_with_mean(allotments)

            rest = values - effects[entries]
            habits = of_judges.given(usual_habit, by_judge @ rest, loads, noise)[1]
            usual_habit = of_judges.learn_with_mean(habits)
            rest -= habits[judges]
            noise.learn(rest * np.sqrt(weights)[:, None])
            if len(gaps):
                *others, own = noise.precision[-1]
                errors = random.standard_normal(len(gaps)) / np.sqrt(own * weights[gaps])
                values[gaps, -1] += errors - rest[gaps] @ np.append(others, own) / own
            if step >= 0:
                leniency = habits.sum(axis=1)
                leniency -= (circle_mean @ leniency)[circles]
                moments += [leniency, leniency**2]
                spread = before - before.mean(axis=0)
                whole = of_entries.covariance + spread.T @ spread / len(spread)
                covariances += [whole, of_judges.covariance, noise.covariance]
    draws += merits - draws.mean(axis=0)  # The means of expectations have less noise.
    mean, square = moments / _DRAWS
    errors = np.sqrt(np.maximum(square - mean**2, 0))
    return Crossed(merits, draws, mean, errors, covariances / _DRAWS)


def _summing(numbers: Ints, weights: Floats) -> csr_array:
    """The matrix that gives each number's weighted sum of rows."""
    return csr_array((weights, (numbers, np.arange(len(numbers)))))
