"""A link whose probabilities hold on new rows.

A model's own rows flatter it, so their link is too steep. Its slope is measured on rows that were
held out; or where the excess is slight, shrunk as by van Houwelingen and le Cessie (1990).
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import ndtri

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.folds import Fold, stratified_folds
from capacitas._util.progress import Progress, part
from capacitas.choquet.data.dataset import Evidence
from capacitas.choquet.data.pairs import dense_grades
from capacitas.choquet.links.choice import fit_slope, spread_within
from capacitas.choquet.links.ordinal import OrdinalLink, fit_link, likelihood_ratio
from capacitas.values.suggestions import centred

_FOLDS, _LEAST_ROWS = 5, 8
# With so many rows, two thirds of them teach nearly as much as four fifths.
_FEWER_FOLDS, _ROWS_FOR_FEWER = 3, 150
# Shrinking stands in for folds only with more rows than this, and if it keeps this much of a slope.
_MANY_ROWS, _LEAST_KEPT = 400, 0.65
# Of that many rows, only so many folds are refitted as hold out this many that tell.
_ENOUGH_TESTED = 150


def calibrated_link(
    evidence: Evidence,
    scores: Floats,
    freedom: float,
    refit: Callable[[Fold, Progress], Floats],
    seed: int,
    progress: Progress,
) -> OrdinalLink:
    """For the graded rows' ``scores``, from a model with this many free parameters.

    ``refit`` gives their scores under a model that has seen only a fold's training rows.
    """
    grades, weights, rows = evidence.grades, evidence.pair_weights, evidence.graded_weights.sum()
    scores, excess = _as_of_last_period(scores, evidence), evidence.design_effect
    own, rows = fit_link(scores, grades, weights), rows / excess
    gain = likelihood_ratio(own, scores, grades, weights) / excess
    kept = _kept(freedom, gain) * (1 - freedom / rows)
    if rows <= _MANY_ROWS or kept < _LEAST_KEPT:
        if not (folds := _folds(evidence, seed)):
            return own
        unseen = np.zeros(len(scores))
        for i, fold in enumerate(folds):
            report = part(progress, i / len(folds), (i + 1) / len(folds), "Calibrating the chances")
            unseen[fold.test] = _standard_scores(refit, fold, evidence, report)
        tested = np.sort(np.concatenate([fold.test for fold in folds]))
        found = (
            unseen[tested],
            dense_grades(grades[tested]),
            None if weights is None else weights[tested],
        )
        held_out = fit_link(*found)
        slope = held_out.slope * _kept(1, likelihood_ratio(held_out, *found) / excess)
        kept = min(slope / _moments(scores, weights)[1] / own.slope, 1) if own.slope else 0
    return fit_link(scores, grades, _evened(evidence), slope=kept * own.slope, near=own)


def calibrated_slope(
    evidence: Evidence,
    scores: Floats,
    freedom: float,
    refit: Callable[[Fold, Progress], Floats],
    seed: int,
    progress: Progress,
) -> float:
    """The same for choice sets, whose link has only a slope."""
    grades, sets, weights = evidence.grades, evidence.sets, evidence.row_weights
    assert sets is not None
    own, chi_square = fit_slope(scores, grades, sets, weights)
    kept, count = _kept(freedom, chi_square), int(sets.max()) + 1
    if count > _MANY_ROWS and kept >= _LEAST_KEPT:
        return kept * own
    if count < _LEAST_ROWS or not (folds := evidence.folds(seed, _FOLDS)):
        return kept * own
    folds, unseen = folds[: 1 + _FOLDS * _MANY_ROWS // count], np.zeros(len(scores))
    for i, fold in enumerate(folds):
        report = part(progress, i / len(folds), (i + 1) / len(folds), "Calibrating the chances")
        with suppress(InputError), collect_warnings():  # A fold without a model counts as chance.
            found = refit(fold, report)
            unseen[fold.test] = found[fold.test] / spread_within(
                found[fold.train], sets[fold.train]
            )
    rows = np.concatenate([fold.test for fold in folds])
    slope, chi_square = fit_slope(unseen[rows], grades[rows], sets[rows], weights[rows])
    return min(slope * _kept(1, chi_square) / spread_within(scores, sets), own)


def _kept(freedom: float, chi_square: float) -> float:
    """The share of an effect that is not due to chance. A little always stays, to break ties."""
    return max(1 - freedom / max(chi_square, 1e-9), 0.1)


def _as_of_last_period(scores: Floats, evidence: Evidence) -> Floats:
    """The scores that would get the graded rows their grades in the last period.

    Each period's level is its mean grade less what the scores explain. Their trend, and their
    departures from it, count as far as they are more than chance.
    """
    if evidence.periods is None:
        return scores
    periods = dense_grades(evidence.periods[evidence.graded])
    merit = ndtri(pd.Series(evidence.grades).rank().to_numpy() / (len(scores) + 1))
    apart = centred(scores, periods)
    if (slope := apart @ merit / max(apart @ apart, 1e-12)) <= 0:
        return scores
    left, sizes = merit - slope * scores, np.bincount(periods)
    noise = max(float(centred(left, periods).var()), 1e-9)
    levels = np.bincount(periods, left) / sizes
    steps = np.arange(len(sizes)) - periods.mean()
    trend = steps * ((sizes * steps) @ levels / (sizes @ steps**2))
    rest = levels - left.mean() - trend
    levels = trend * _kept(1, sizes @ trend**2 / noise) + rest * _kept(
        len(sizes), sizes @ rest**2 / noise
    )
    return np.asarray(scores + (levels - levels[-1])[periods] / slope)


def _evened(evidence: Evidence) -> Floats:
    """Row weights that take out of the grades' unequal shares what chance would give."""
    sizes = np.bincount(evidence.grades, evidence.graded_weights)
    excess = sizes - sizes.mean()
    evened = sizes.mean() + excess * _kept(len(sizes) - 1, excess @ excess / sizes.mean())
    return np.asarray(evidence.graded_weights * (evened / sizes)[evidence.grades])


def _folds(evidence: Evidence, seed: int) -> list[Fold]:
    """They depend on the rows' values, and not on their order."""
    if len(evidence.graded) < _LEAST_ROWS:
        return []
    order = np.lexsort([*evidence.options[evidence.graded].round(4).T, evidence.grades])
    groups = evidence.graded_groups
    count = _FEWER_FOLDS if _ROWS_FOR_FEWER <= len(order) <= _MANY_ROWS else _FOLDS
    folds = stratified_folds(
        evidence.grades[order], count, seed, None if groups is None else groups[order]
    )
    if len(order) > _MANY_ROWS:
        # What a slope needs is rows outside the commonest grade.
        telling = evidence.grades[order] != np.bincount(evidence.grades).argmax()
        counts = np.cumsum([telling[fold.test].sum() for fold in folds])
        folds = folds[: np.searchsorted(counts, _ENOUGH_TESTED * evidence.design_effect) + 1]
    return [Fold(order[fold.train], order[fold.test]) for fold in folds]


def _standard_scores(
    refit: Callable[[Fold, Progress], Floats], fold: Fold, evidence: Evidence, progress: Progress
) -> Floats:
    """In standard deviations of the training rows' scores, so that the folds compare."""
    try:
        with collect_warnings():  # Clipped values and constant columns are to be expected.
            scores = _as_of_last_period(refit(fold, progress), evidence)
    except InputError:  # A fold that gives no model counts as chance.
        return np.zeros(len(fold.test))
    centre, spread = _moments(scores[fold.train], evidence.graded_weights[fold.train])
    return (scores[fold.test] - centre) / spread


def _moments(scores: Floats, weights: Floats | None) -> tuple[float, float]:
    centre = float(np.average(scores, weights=weights))
    return centre, max(float(np.average((scores - centre) ** 2, weights=weights)) ** 0.5, 1e-9)
