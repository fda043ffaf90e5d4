"""The baseline: one ranking for everybody."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from capacitas._util.arrays import Floats, Ints
from capacitas._util.progress import Progress
from capacitas.label_ranking import luce_likelihood
from capacitas.label_ranking.kemeny import kemeny_positions
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.mallows import EXACT_LABELS
from capacitas.label_ranking.preferences import Preferences


@dataclass(kw_only=True, eq=False, repr=False)
class ConsensusRanker(LabelRanker):
    """Predicts the one ranking that agrees most with all training rows, whatever the features.

    Parameters
    ----------
    unranked : "unseen" or "lower"

    Attributes
    ----------
    positions_ : array, (labels,)
    """

    _needs_features = False

    unranked: str = "unseen"

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        pairwise = overall_pairwise(examples.preferences)
        positions = kemeny_positions(pairwise[None], exact_up_to=EXACT_LABELS)[0]
        return {"pairwise": pairwise, "positions": positions}

    def _completed(self, learned: Learned) -> Learned:
        self.positions_ = learned.arrays["positions"].astype(np.intp)
        forecast = partial(_forecast, learned.arrays["pairwise"], self.positions_)
        return replace(learned, forecast=forecast)


def _forecast(pairwise: Floats, positions: Ints, rows: Floats) -> Forecast:
    one = replace(Forecast.from_pairwise(pairwise[None]), ranking=positions[None])
    return one.take(np.zeros(len(rows), dtype=int))


def overall_pairwise(preferences: Preferences) -> Floats:
    """P(a before b) over all rows. Plackett-Luce speaks for pairs that are rarely compared."""
    log_skills = luce_likelihood.pooled_log_skills(preferences)
    return smoothed(preferences.totals, luce_likelihood.pairwise(log_skills), 1)


def smoothed(support: Floats, fallback: Floats, weight: float) -> Floats:
    """P(a before b) from (…, n, n) weighted wins, and this weight of ``fallback`` probabilities."""
    return (support + weight * fallback) / (support + support.swapaxes(-1, -2) + weight)
