"""The Plackett-Luce likelihood of preferences, in the log-skills u = log v, and its maximum.

In a sequential row, each label a is chosen out of itself and the labels it beats, which gives
Π_a v_a / (v_a + Σ_{b beaten by a} v_b). That covers complete, incomplete and top-k rankings. Any
other row has the composite likelihood of its pairs, Π v_a / (v_a + v_b).
"""

import numpy as np
from scipy.special import expit, log_expit
from sklearn.exceptions import ConvergenceWarning

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.errors import warn
from capacitas.label_ranking.preferences import Preferences

#: The precision of a normal prior on log-worths, where the likelihood has no maximum.
WEAK_PRIOR = 0.1
_MOST_STEPS = 200
_LONGEST_STEP = 2.0
# Convergence is quadratic, so the error after a step is about the step's square.
_LAST_STEP = 1e-2


def pairwise(log_skills: Floats) -> Floats:
    """P(a before b) = v_a / (v_a + v_b): (…, n) → (…, n, n)."""
    return np.asarray(expit(log_skills[..., :, None] - log_skills[..., None, :]))


def skills_of(log_skills: Floats) -> Floats:
    """Skills relative to each row's best, none so small that its square underflows."""
    return np.asarray(np.exp(np.maximum(log_skills - log_skills.max(axis=-1, keepdims=True), -300)))


class PairLoss:
    """Σ weight · −log σ(u_a − u_b) over the pairs in (rows, n, n) wins, and its gradient."""

    def __init__(self, wins: Bools, weights: Floats) -> None:
        rows, better, worse = np.nonzero(wins)
        self._better, self._worse = rows * wins.shape[1] + better, rows * wins.shape[1] + worse
        self._weights = weights[rows]

    def __call__(self, utilities: Floats) -> tuple[float, Floats]:
        flat = utilities.ravel()
        losses, slopes = self.of_margins(flat[self._better] - flat[self._worse])
        slopes = slopes * self._weights
        up, down = (np.bincount(side, slopes, flat.size) for side in (self._better, self._worse))
        return float(self._weights @ losses), (up - down).reshape(utilities.shape).astype(float)

    @staticmethod
    def of_margins(margins: Floats) -> tuple[Floats, Floats]:
        """Each pair's loss, and its derivative."""
        return -log_expit(margins), -expit(-margins)


class LuceLoss:
    """The negative log-likelihood of each row at its own (rows, n) log-skills, and its gradient."""

    def __init__(self, preferences: Preferences) -> None:
        order, place, self._filled, picked = preferences.by_place
        sequential, (n, rows) = preferences.sequential, order.shape
        self._picks = picked * (preferences.weights * sequential)
        self._by_place = order + n * np.arange(rows)
        self._by_label = (place * rows + np.arange(rows)).T.copy()
        self._onward = np.triu(np.ones((n, n)))
        self._pairs = PairLoss(preferences.wins & ~sequential[:, None, None], preferences.weights)

    def __call__(self, log_skills: Floats) -> tuple[float, Floats]:
        skills = skills_of(log_skills).take(self._by_place)
        present = skills * self._filled
        totals = np.maximum(self._onward @ present, skills)  # An empty place has no total.
        by_place = present * (self._onward.T @ (self._picks / totals)) - self._picks
        loss, gradient = self._pairs(log_skills)
        loss += float((self._picks * np.log(totals / skills)).sum())
        return loss, gradient + by_place.take(self._by_label)


def pooled_log_skills(preferences: Preferences) -> Floats:
    """One set of log-skills for all rows, finite whatever they say."""
    rows = preferences.merged()
    everyone, level = np.arange(len(rows))[None], np.zeros(len(rows.labels))
    log_skills: Floats = fit_samples(rows, everyone, rows.weights[None], WEAK_PRIOR, level)[0]
    return log_skills


def fit_samples(
    known: Preferences, members: Ints, weights: Floats, prior: float, towards: Floats
) -> Floats:
    """(samples, n) log-skills of many small samples at once, by Newton's method.

    A sample is some rows of ``known``, with weights: (samples, rows).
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
    warn_unconverged("Some Plackett-Luce estimates did not converge.")
    return now


def warn_unconverged(text: str) -> None:
    """Say that a search for the maximum ran out of steps."""
    warn(text, "not_converged", category=ConvergenceWarning)


class _Samples:
    """Sequential rows are held by place, (n, rows, samples); the others as counts of pairs.

    The samples are on the last axis, so that every step is a pass over long contiguous rows.
    """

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
        skills, n = skills_of(log_skills).T.copy(), log_skills.shape[1]
        totals = self._where_absent(skills.take(self._by_place), 0)
        totals = self._where_absent(_summed(self._onward, totals), 1)
        shares = self._picks / totals
        over_rows = np.ones(shares.shape[1])  # A product with this sums quicker than sum does.
        expected = skills * (over_rows @ self._over_open_choices(shares))
        # Two labels are both open at the choices up to the earlier one's: the smaller sum.
        curvatures = self._over_open_choices(shares / totals)
        hessian = np.empty((n, n, len(log_skills)))
        for i in range(n):
            hessian[i, i:] = hessian[i:, i] = over_rows @ np.minimum(curvatures[i], curvatures[i:])
        hessian *= -skills * skills[:, None]
        hessian[np.arange(n), np.arange(n)] += expected
        gradient, hessian = expected.T - self._chosen, hessian.T
        if self._pairs is not None:
            met = self._pairs + self._pairs.swapaxes(1, 2)
            chance = pairwise(log_skills)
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
