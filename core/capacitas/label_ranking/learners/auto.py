"""Blending label rankers by their out-of-fold pairwise probabilities (Breiman 1996)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.base import clone

from capacitas._util.arrays import Floats, chunks
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.folds import Fold
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part
from capacitas._util.validation import seed_of
from capacitas._util.wording import listed
from capacitas.label_ranking.calibration import Calibration, Calls
from capacitas.label_ranking.kemeny import kemeny_positions
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned, model_of
from capacitas.label_ranking.learners.base import LabelRanker, fit_encoded
from capacitas.label_ranking.learners.boosted import BoostedRanker
from capacitas.label_ranking.learners.consensus import ConsensusRanker
from capacitas.label_ranking.learners.linear import LinearPlackettLuce
from capacitas.label_ranking.learners.network import NetworkRanker
from capacitas.label_ranking.learners.pairwise import PairwiseRanker
from capacitas.label_ranking.preferences import Preferences

_MOST_SELECTION_ROWS = 4_000
_MOST_LABELS_FOR_PAIRWISE, _MOST_LABELS_FOR_LARGE_MODELS = 8, 20
# A smaller weight is not worth a fit to all rows.
_LEAST_WEIGHT = 0.03
# A learner whose τ is so much higher on its own rows than on others has learned them by heart.
_MOST_RECALL = 0.2
# Chances of pairs that a fold keeps of each candidate, to calibrate the blend.
_MOST_KEPT = 250_000
# With many labels, ranking a row is slow and its τ is steady. A fold's τ then needs only so many.
_ENOUGH_RANKED = 200


@dataclass(eq=False, repr=False)
class AutoLabelRanker(LabelRanker):
    """A weighted mean of several learners' probabilities, with weights from cross-validation.

    Parameters
    ----------
    candidates : list of LabelRanker, or None
        By default the consensus, two linear models, boosted trees and a network. None of those
        stores a row, and one that learns its rows by heart is left out.
    unranked : "unseen" or "lower"
    random_state : int, generator or None
    n_jobs : int or None

    Attributes
    ----------
    best_ : LabelRanker
        Of those not left out, the candidate with the best τ alone, fitted to all rows. On a tie
        the earlier wins. Its probabilities are calibrated only as a part of the blend.
    scores_ : Series, (candidates,)
        Each one's τ. These rows made the blend, so measure accuracy on others.
    weights_ : Series, (candidates,)
        Each one's share in the blend.
    """

    _needs_features = False
    _learning_share = 1
    _slopes = (1.0,)

    candidates: Sequence[LabelRanker] | None = None
    _: KW_ONLY
    unranked: str = "unseen"
    random_state: Any = 0
    n_jobs: int | None = None

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        seed, rows = seed_of(self.random_state), len(examples.rows)
        candidates = _usual(examples, seed) if self.candidates is None else list(self.candidates)
        if not candidates or not all(isinstance(c, LabelRanker) for c in candidates):
            raise InputError("candidates must be a list of label rankers, or None.")
        sample = examples.take(np.random.default_rng(seed).permutation(rows)[:_MOST_SELECTION_ROWS])
        sample, folds = sample.dealt(5 if rows < 1_000 else 3, seed)
        report = part(progress, 0, 0.7, "Weighing the learners by cross-validation")
        work = partial(_try, candidates, sample)
        trials = run_each(work, folds, n_jobs=self.n_jobs, progress=report)
        taus = sum((trial.taus for trial in trials), np.zeros((2, len(candidates))))
        scores, on_seen_rows = taus / max(len(folds), 1)
        is_flexible = np.array([isinstance(c, BoostedRanker | NetworkRanker) for c in candidates])
        recalls = is_flexible & (on_seen_rows - scores > _MOST_RECALL) & (self.candidates is None)
        best = int(np.argmax(np.where(recalls, -np.inf, scores)))
        # One that cannot be saved must not keep a model from being saved, unless it is the best.
        may_join = np.array([i == best or _can_be_saved(c) for i, c in enumerate(candidates)])
        may_join &= ~recalls
        weights = blend_weights([trial.products for trial in trials], may_join, best)
        used, fitted = sorted({best, *np.flatnonzero(weights).tolist()}), {}
        for step, i in enumerate(used):
            report = part(progress, *(0.7 + 0.3 * np.array([step, step + 1]) / len(used)))
            learner = clone(candidates[i]).set_params(unranked=self.unranked)
            fitted[i] = fit_encoded(learner, examples, report, calibrated=False)
        names = [" ".join(repr(c).split()) for c in candidates]
        self.scores_ = pd.Series(scores, names, name="tau")
        self.weights_ = pd.Series(weights, names, name="weight")
        self.best_: LabelRanker = fitted[best]
        self._members = [(float(weights[i]), fitted[i]) for i in used if weights[i]]
        self._of_trials = _calibration(trials, may_join, best)
        return {}

    def _calibrate(self, examples: Examples, progress: Progress) -> Calibration:
        return self._of_trials

    def _completed(self, learned: Learned) -> Learned:
        members = learned.members or self._members  # A file gives them, and a fit leaves them.
        learners = [self.best_, *(member for _, member in members)]
        holds = dict.fromkeys(filter(None, (model_of(x).training_data for x in learners)))
        return replace(
            learned,
            members=members,
            forecast=partial(_forecast, members),
            training_data=listed(holds, quote=False),
        )

    def _tables(self) -> list[pd.DataFrame]:
        return [pd.concat([self.scores_, self.weights_], axis=1)]


def _forecast(members: Sequence[tuple[float, LabelRanker]], rows: Floats) -> Forecast:
    if len(members) == 1:
        return model_of(members[0][1]).calibrated_forecast(rows)
    pairwise, first = np.zeros(1), np.zeros(1)
    for weight, member in members:
        forecast = model_of(member).calibrated_forecast(rows)
        pairwise, first = pairwise + weight * forecast.pairwise, first + weight * forecast.first
    return Forecast(pairwise, partial(kemeny_positions, pairwise, exact_up_to=0), first)


def blend_weights(products: Sequence[Floats], may_join: np.ndarray, best: int) -> Floats:
    """Weights, summing to 1, that minimise the squared error of the blended probabilities.

    Each of ``products`` is Eᵀ E for some rows, where E has a column of errors for each candidate.
    """
    weights = np.eye(len(may_join))[best]
    total = np.sum(products, axis=0)[np.ix_(may_join, may_join)] if products else np.zeros(1)
    if total.any():
        # Scaled to sum to 1, the least squares of E w = 0 and Σ w = 1 is the constrained minimum.
        values, vectors = np.linalg.eigh(total / total.max())
        design = np.vstack([(vectors * np.sqrt(np.maximum(values, 0))).T, np.ones(len(total))])
        weights[may_join] = nnls(design, np.eye(len(design))[-1])[0]
        weights[weights < min(_LEAST_WEIGHT * weights.sum(), weights.max())] = 0
    return np.asarray(weights / weights.sum())


def _usual(examples: Examples, seed: int) -> list[LabelRanker]:
    """The default candidates, simplest first."""
    if examples.rows.shape[1] == 0:
        return [ConsensusRanker()]
    labels = len(examples.preferences.labels)
    usual: list[LabelRanker] = [ConsensusRanker(), LinearPlackettLuce()]
    if labels <= _MOST_LABELS_FOR_PAIRWISE:
        usual.append(PairwiseRanker())
    for trees, leaves in ((8, 3), (30, 6)):
        usual.append(BoostedRanker(n_estimators=trees, max_leaves=leaves, random_state=seed))
    if labels <= _MOST_LABELS_FOR_LARGE_MODELS:
        usual += [NetworkRanker(random_state=seed), BoostedRanker(random_state=seed)]
    return usual


def _can_be_saved(candidate: LabelRanker) -> bool:
    inner = getattr(candidate, "candidates", None) or ()
    return getattr(candidate, "classifier", None) is None and all(map(_can_be_saved, inner))


class _Trial(NamedTuple):
    """Each candidate's τ, the products of their errors, and some rows' forecasts, on a fold.

    ``taus`` is (2, candidates): on held-out rows, and on as many of the training rows.
    """

    taus: Floats
    products: Floats
    pairwise: Floats
    truth: Preferences


def _calibration(trials: Sequence[_Trial], may_join: np.ndarray, best: int) -> Calibration:
    """Each fold is blended with the weights that the other folds give.

    At a slope of 1 the map is linear, so the members can apply it, and save it, for the blend.
    """
    calls = []
    for trial in trials:
        weights = blend_weights([t.products for t in trials if t is not trial], may_join, best)
        blended = Forecast.from_pairwise(np.tensordot(weights, trial.pairwise, 1))
        calls.append(Calls.of(blended.pairwise, blended.positions, trial.truth))
    return Calibration.fit(calls, slopes=[1.0])


def _try(
    candidates: Sequence[LabelRanker], examples: Examples, fold: Fold, progress: Progress
) -> _Trial:
    training, test = examples.take(fold.train), examples.take(fold.test)
    cells, models = len(test.preferences.labels) ** 2, []
    kept, products = slice(_MOST_KEPT // cells), np.zeros((len(candidates), len(candidates)))
    pairwise, ranked = [], []
    with collect_warnings():  # The final fit gives those that matter.
        for i, candidate in enumerate(candidates):
            report = part(progress, i / len(candidates), (i + 1) / len(candidates))
            fitted = fit_encoded(clone(candidate), training, report, calibrated=False)
            models.append(model_of(fitted))
        for batch in chunks(len(fold.test), cells):
            progress(1, "")
            forecasts = [model.forecast(test.rows[batch]) for model in models]
            products += _error_products(forecasts, test.preferences.take(batch))
            if batch.start == 0:
                pairwise = [forecast.pairwise[kept] for forecast in forecasts]
            if batch.start < _ENOUGH_RANKED:
                ranked.append([forecast.positions for forecast in forecasts])
        on_new = np.hstack(ranked)
        seen = training.take(
            np.random.default_rng(0).permutation(len(fold.train))[: len(on_new[0])]
        )
        batches = [seen.rows[batch] for batch in chunks(len(seen.rows), cells)]
        on_seen = [np.vstack([m.forecast(rows).positions for rows in batches]) for m in models]
    truth = test.preferences.take(slice(len(on_new[0])))
    taus = [list(map(truth.mean_tau, on_new)), list(map(seen.preferences.mean_tau, on_seen))]
    return _Trial(np.array(taus), products, np.array(pairwise), test.preferences.take(kept))


def _error_products(forecasts: Sequence[Forecast], truth: Preferences) -> Floats:
    errors = np.array([1 - forecast.pairwise[truth.wins] for forecast in forecasts])
    pairs = truth.beaten.sum(axis=1)
    # As in τ, a row counts the same however many pairs it states.
    return np.asarray(errors * np.repeat(truth.weights / pairs, pairs) @ errors.T)
