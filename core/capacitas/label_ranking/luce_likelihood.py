"""The Plackett-Luce likelihood of preferences, in the log-skills u = log v.

In a sequential row, each label a is chosen out of itself and the labels it beats, which gives
Π_a v_a / (v_a + Σ_{b beaten by a} v_b). That covers complete, incomplete and top-k rankings. Any
other row has the composite likelihood of its pairs, Π v_a / (v_a + v_b).
"""

import numpy as np
from scipy.special import expit, log_expit

from capacitas._util.arrays import Bools, Floats
from capacitas.label_ranking.preferences import Preferences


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
        sequential = preferences.sequential[:, None, None]
        self._beaten = preferences.wins & sequential
        self._weights = preferences.weights[:, None]
        self._pairs = PairLoss(preferences.wins & ~sequential, preferences.weights)

    def __call__(self, log_skills: Floats) -> tuple[float, Floats]:
        skills = skills_of(log_skills)
        totals = skills + np.einsum("rab,rb->ra", self._beaten, skills)
        exposure = 1 / totals + np.einsum("ra,rab->rb", 1 / totals, self._beaten)
        loss, gradient = self._pairs(log_skills)
        loss += float((self._weights * np.log(totals / skills)).sum())
        return loss, gradient + self._weights * (skills * exposure - 1)
