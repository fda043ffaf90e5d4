"""The Plackett-Luce likelihood of preferences, in the log-skills u = log v.

In a sequential row, each label a is chosen out of itself and the labels it beats, which gives
Π_a v_a / (v_a + Σ_{b beaten by a} v_b). That covers complete, incomplete and top-k rankings. Any
other row has the composite likelihood of its pairs, Π v_a / (v_a + v_b).
"""

import numpy as np
from scipy.special import expit, log_expit
from sklearn.exceptions import ConvergenceWarning

from capacitas.base.arrays import Bools, Floats
from capacitas.base.errors import warn
from capacitas.label_ranking.preferences import Preferences

_NEWTON_STEPS = 100
_LONGEST_STEP = 2.0


def pairwise(log_skills: Floats) -> Floats:
    """P(a before b) = v_a / (v_a + v_b): (…, n) → (…, n, n)."""
    return np.asarray(expit(log_skills[..., :, None] - log_skills[..., None, :]))


def _skills(log_skills: Floats) -> Floats:
    return np.exp(np.maximum(log_skills - log_skills.max(axis=-1, keepdims=True), -300))


class PairLoss:
    """Σ weight · −log σ(u_a − u_b) over the pairs that (rows, n, n) wins state, and its gradient."""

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
        sequential = preferences.sequential[:, None, None]
        self._beaten = preferences.wins & sequential
        self._weights = preferences.weights[:, None]
        self._pairs = PairLoss(preferences.wins & ~sequential, preferences.weights)

    def __call__(self, log_skills: Floats) -> tuple[float, Floats]:
        skills = _skills(log_skills)
        totals = skills + np.einsum("rab,rb->ra", self._beaten, skills)
        exposure = 1 / totals + np.einsum("ra,rab->rb", 1 / totals, self._beaten)
        loss, gradient = self._pairs(log_skills)
        loss += float((self._weights * np.log(totals / skills)).sum())
        return loss, gradient + self._weights * (skills * exposure - 1)


def fit_samples(
    wins: Bools, sequential: Bools, weights: Floats, *, prior: float, towards: Floats
) -> Floats:
    """The log-skills of many samples at once, by Newton's method.

    ``wins`` is (cases, rows, n, n); ``sequential`` and ``weights`` are (cases, rows). A normal prior
    with this precision around the (n,) log-skills ``towards`` makes every estimate exist.
    """
    cases, _, n, _ = wins.shape
    diagonal = np.arange(n)
    pairs = None if sequential.all() else np.einsum("cr,crab->cab", weights * ~sequential, wins)
    choices = (wins | np.eye(n, dtype=bool)).reshape(cases, -1, n).astype(float)
    counts = np.repeat(weights * sequential, n, axis=1)
    chosen = (weights * sequential).sum(axis=1, keepdims=True)

    # The start is each label's log-odds of winning a comparison, stretched towards the optimum.
    support = (weights[:, None, :] @ wins.reshape(cases, -1, n * n)).reshape(cases, n, n)
    now = np.log((support.sum(axis=2) + 0.5) / (support.sum(axis=1) + 0.5)) * 2
    result, moving = now.copy(), np.arange(cases)
    reach, last = np.full((cases, 1), _LONGEST_STEP), np.zeros((cases, n))
    for _ in range(_NEWTON_STEPS):
        skills = _skills(now)
        totals = (choices @ skills[:, :, None])[:, :, 0]
        shares = counts / totals
        expected = skills * (shares[:, None, :] @ choices)[:, 0]
        hessian = (choices * (shares / totals)[:, :, None]).swapaxes(1, 2) @ choices
        hessian *= -skills[:, :, None] * skills[:, None, :]
        gradient = expected - chosen + prior * (now - towards)
        hessian[:, diagonal, diagonal] += expected + prior
        if pairs is not None:
            met, chance = pairs + pairs.swapaxes(1, 2), pairwise(now)
            gradient += (met * chance - pairs).sum(axis=2)
            bend = met * chance * (1 - chance)
            hessian -= bend
            hessian[:, diagonal, diagonal] += bend.sum(axis=2)
        step = -np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        # Far from the optimum steps are cut short, and more so after overshooting it.
        length = np.abs(step).max(axis=1, keepdims=True)
        overshot = ((gradient * last).sum(axis=1, keepdims=True) > 0) & (length > reach / 2)
        reach = np.where(overshot, reach / 2, reach)
        last = step * np.minimum(1, reach / np.maximum(length, 1e-300))
        result[moving] = now = now + last
        # Convergence is quadratic, so the error after a step is about the step's square.
        if not (going := length[:, 0] > 3e-3).any():
            return result
        if going.mean() < 0.7:
            moving, now, reach, last = moving[going], now[going], reach[going], last[going]
            choices, counts, chosen = choices[going], counts[going], chosen[going]
            pairs = None if pairs is None else pairs[going]
    warn("Some Plackett-Luce estimates did not converge. Try a larger prior.", ConvergenceWarning)
    return result
