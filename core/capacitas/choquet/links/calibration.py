"""A link whose probabilities hold on new rows.

A model's own rows flatter it, so their link is too steep. Its slope is measured on rows that were
held out; or where the excess is slight, shrunk as by van Houwelingen and le Cessie (1990).
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import ndtri

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.folds import Fold, stratified_folds
from capacitas._util.progress import Progress, part
from capacitas.choquet.data.dataset import Evidence
from capacitas.choquet.data.outcome import Fitted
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


def calibrated_link(fitted: Fitted, progress: Progress) -> OrdinalLink:
    """From the graded rows' scores to their grades."""
    evidence, parameters = fitted.evidence, fitted.degrees_of_freedom
    grades, weights, excess = evidence.grades, evidence.pair_weights, evidence.design_effect
    scores = _as_of_last_period(fitted.scores, evidence)
    apparent, rows = fit_link(scores, grades, weights), evidence.graded_weights.sum() / excess
    gain = likelihood_ratio(apparent, scores, grades, weights) / excess
    kept = _kept(parameters, gain) * (1 - parameters / rows)

    def standardised(scores: Floats, train: Ints) -> Floats:
        scores = _as_of_last_period(scores, evidence)
        centre, spread = _moments(scores[train], evidence.graded_weights[train])
        return (scores - centre) / spread

    if rows <= _MANY_ROWS or kept < _LEAST_KEPT:
        if not (folds := _folds(evidence, fitted.seed)):
            return apparent
        unseen = _held_out_scores(fitted, folds, standardised, progress)
        tested = np.sort(np.concatenate([fold.test for fold in folds]))
        weights_tested = None if weights is None else weights[tested]
        sample = unseen[tested], dense_grades(grades[tested]), weights_tested
        held_out = fit_link(*sample)
        slope = held_out.slope * _kept(1, likelihood_ratio(held_out, *sample) / excess)
        slope /= _moments(scores, weights)[1]
        kept = min(slope / apparent.slope, 1) if apparent.slope else 0
    return fit_link(scores, grades, _evened(evidence), slope=kept * apparent.slope, near=apparent)


def calibrated_slope(fitted: Fitted, sets: Ints, progress: Progress) -> float:
    """The same for choice sets, whose link has only a slope."""
    grades, weights = fitted.evidence.grades, fitted.evidence.row_weights
    apparent, chi_square = fit_slope(fitted.scores, grades, sets, weights)
    kept, count = _kept(fitted.degrees_of_freedom, chi_square), int(sets.max()) + 1
    if count > _MANY_ROWS and kept >= _LEAST_KEPT:
        return kept * apparent
    if count < _LEAST_ROWS or not (folds := fitted.evidence.folds(fitted.seed, _FOLDS)):
        return kept * apparent

    def standardised(scores: Floats, train: Ints) -> Floats:
        return scores / spread_within(scores[train], sets[train])

    folds = folds[: 1 + _FOLDS * _MANY_ROWS // count]
    unseen = _held_out_scores(fitted, folds, standardised, progress)
    rows = np.concatenate([fold.test for fold in folds])
    slope, chi_square = fit_slope(unseen[rows], grades[rows], sets[rows], weights[rows])
    return min(slope * _kept(1, chi_square) / spread_within(fitted.scores, sets), apparent)


def _held_out_scores(
    fitted: Fitted,
    folds: list[Fold],
    standardised: Callable[[Floats, Ints], Floats],
    progress: Progress,
) -> Floats:
    """Each is ``standardised`` by its fold's training rows, so that the folds compare."""
    unseen = np.zeros(len(fitted.scores))
    for i, fold in enumerate(folds):
        report = part(progress, i / len(folds), (i + 1) / len(folds), "Calibrating the chances")
        with suppress(InputError), collect_warnings():  # A fold without a model counts as chance.
            unseen[fold.test] = standardised(fitted.refit(fold, report), fold.train)[fold.test]
    return unseen


def _kept(degrees_of_freedom: float, chi_square: float) -> float:
    """The share of an effect that is not due to chance. A little always stays, to break ties."""
    return max(1 - degrees_of_freedom / max(chi_square, 1e-9), 0.1)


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
    levels = trend * _kept(1, sizes @ trend**2 / noise)
    levels += rest * _kept(len(sizes), sizes @ rest**2 / noise)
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


def _moments(scores: Floats, weights: Floats | None) -> tuple[float, float]:
    centre = float(np.average(scores, weights=weights))
    return centre, max(float(np.average((scores - centre) ** 2, weights=weights)) ** 0.5, 1e-9)
