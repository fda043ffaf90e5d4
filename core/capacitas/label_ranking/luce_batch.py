"""Fitting a Plackett-Luce model to each of many small samples at once, by Newton's method.

The likelihood is that of `luce_likelihood`. Arrays have the samples on their last axis, so that
every step is a pass over long contiguous rows.
"""

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import warn
from capacitas.label_ranking import luce_likelihood
from capacitas.label_ranking.preferences import Preferences

_MOST_STEPS = 200
_LONGEST_STEP = 2.0
# Convergence is quadratic, so the error after a step is about the step's square.
_LAST_STEP = 1e-2


def fit_samples(
    known: Preferences, members: Ints, weights: Floats, *, prior: float, towards: Floats
) -> Floats:
    """(samples, n) log-skills. A sample is some rows of ``known``, with weights: (samples, rows).

    A normal prior of this precision around the log-skills ``towards`` makes every estimate exist.
    """
    samples, n = _Samples(known, members, weights), len(known.labels)
    now = samples.start()
    reach, last = np.full((len(now), 1), _LONGEST_STEP), np.zeros_like(now)
    for _ in range(_MOST_STEPS):
        gradient, hessian = samples.derivatives(now)
        gradient += prior * (now - towards)
        going, step = reach[:, 0] > 0, np.zeros_like(now)
        step[going] = -np.linalg.solve(
            hessian[going] + prior * np.eye(n), gradient[going, :, None]
        )[..., 0]
        # Far from the optimum steps are cut short, and more so after overshooting it.
        length = np.abs(step).max(axis=1, keepdims=True)
        overshot = ((gradient * last).sum(axis=1, keepdims=True) > 0) & (length > reach / 2)
        reach = np.where(overshot, reach / 2, reach)
        last = step * np.minimum(1, reach / np.maximum(length, 1e-300))
        now += last
        reach[length < _LAST_STEP] = 0
        if not reach.any():
            return now
    warn(
        "Some Plackett-Luce estimates did not converge.",
        "not_converged",
        category=ConvergenceWarning,
    )
    return now


class _Samples:
    """Sequential rows are held by place, (n, rows, samples); the others as counts of pairs."""

    def __init__(self, known: Preferences, members: Ints, weights: Floats) -> None:
        n, (samples, rows) = len(known.labels), members.shape
        sequential = known.sequential[members]
        self._won, self._lost, self._chosen = (
            (by[:, None, :] @ counts)[:, 0]
            for by, counts in (
                (weights, known.beaten[members]),
                (weights, known.beaten_by[members]),
                (weights * sequential, known.beaten[members] > 0),
            )
        )
        order, place, present, picks = (part.take(members.T, axis=1) for part in known.by_place)
        self._picks = picks * (weights * sequential).T
        self._absent = None if present.all() else present == 0
        cell = np.arange(rows * samples).reshape(rows, samples)
        self._by_place = order * samples + np.arange(samples)
        self._by_label = place * cell.size + cell
        self._onward = np.triu(np.ones((n, n)))
        self._pairs = None
        if not sequential.all():
            self._pairs = np.einsum("sr,srab->sab", weights * ~sequential, known.wins[members])

    def start(self) -> Floats:
        """Each label's log-odds of winning a comparison, stretched towards the optimum."""
        odds = np.log((self._won + 0.5) / (self._lost + 0.5))
        return np.asarray(2 * (odds - odds.mean(axis=1, keepdims=True)))

    def derivatives(self, log_skills: Floats) -> tuple[Floats, Floats]:
        """The gradient, (samples, n), and Hessian, (samples, n, n), of minus the log-likelihood."""
        skills, n = luce_likelihood.skills_of(log_skills).T.copy(), log_skills.shape[1]
        totals = self._where_absent(skills.take(self._by_place), 0)
        totals = self._where_absent(_summed(self._onward, totals), 1)
        shares = self._picks / totals
        over_rows = np.ones(shares.shape[1])  # A product with this sums quicker than sum does.
        expected = skills * (over_rows @ self._over_open_choices(shares))
        # Two labels are both open at the choices up to the earlier one's: the smaller sum.
        curvatures, hessian = (
            self._over_open_choices(shares / totals),
            np.empty((n, n, len(log_skills))),
        )
        for i in range(n):
            hessian[i, i:] = hessian[i:, i] = over_rows @ np.minimum(curvatures[i], curvatures[i:])
        hessian *= -skills * skills[:, None]
        hessian[np.arange(n), np.arange(n)] += expected
        gradient, hessian = expected.T - self._chosen, hessian.T
        if self._pairs is not None:
            met = self._pairs + self._pairs.swapaxes(1, 2)
            chance = luce_likelihood.pairwise(log_skills)
            gradient += (met * chance - self._pairs).sum(axis=2)
            curvature = met * chance * (1 - chance)
            hessian += curvature.sum(axis=2)[:, :, None] * np.eye(n) - curvature
        return gradient, hessian

    def _over_open_choices(self, by_choice: Floats) -> Floats:
        """For each label and row, the sum over the choices at which the label is still open."""
        return self._where_absent(_summed(self._onward.T, by_choice), 0).take(self._by_label)

    def _where_absent(self, by_place: Floats, value: float) -> Floats:
        """The same array, with this value at the places that a row leaves empty."""
        if self._absent is not None:
            np.putmask(by_place, self._absent, value)
        return by_place


def _summed(places: Floats, by_place: Floats) -> Floats:
    return np.asarray(places @ by_place.reshape(len(places), -1)).reshape(by_place.shape)
