"""Label rankers on the same folds: held-out τ, both reliability curves, and missing labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np
import pandas as pd
from sklearn.base import clone

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.folds import FOLDS, Fold
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part, silent
from capacitas.label_ranking import abstention
from capacitas.label_ranking.label_sets import has_split, ranking_losses, set_metrics
from capacitas.label_ranking.learned import Forecast, model_of
from capacitas.label_ranking.learners.base import LabelRanker, fit_checked
from capacitas.label_ranking.learners.catalogue import title_of
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.rejection import rejection_curve
from capacitas.study.significance import by_unit

THRESHOLDS = pd.Index(np.arange(50, 100) / 100, name="threshold")
MISSING_SHARES = pd.Index([0, 15, 30, 45, 60, 75], name="missing %")
# Chances of pairs in one fold's forecast.
_MOST_KEPT = 250_000


@dataclass(frozen=True, eq=False)
class LabelAccuracy:
    """A mean τ a fold; τ by share of rows rejected; and completeness and correctness by threshold.

    With C concordant and D discordant among the pairs that a partial order and the truth both
    order, correctness is (C − D) / (C + D), and completeness (C + D) / the pairs the truth orders.
    For label sets, ``sets`` has each fold's ranking loss, Hamming loss and F1. The folds'
    ``forecasts`` are at hand unless they are large, or this was opened from a file.

    ``pieces`` has each person's error in τ, and ``loss_pieces`` that in the ranking loss of sets,
    for paired tests. An analysis from an older file has neither.
    """

    taus: Floats
    rejection: pd.DataFrame
    partial_orders: pd.DataFrame
    sets: pd.DataFrame | None = None
    forecasts: tuple[Forecast | None, ...] = ()
    pieces: Floats | None = None
    loss_pieces: Floats | None = None


@dataclass(frozen=True, eq=False)
class _HeldOut:
    taus: Floats
    confidence: Floats
    weights: Floats
    #: The weight of concordant pairs, of discordant ones and of all stated ones, by threshold.
    pairs: Floats
    sets: pd.Series | None = None
    forecast: Forecast | None = None
    losses: Floats | None = None


def compare_learners(
    learners: Mapping[str, LabelRanker],
    features: pd.DataFrame,
    preferences: Preferences,
    *,
    seed: int = 0,
    deleted: float = 0.0,
    calibrated: bool = True,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> dict[str, LabelAccuracy]:
    """Cross-validate each learner, with the share ``deleted`` of its training labels unseen.

    τ is the same whether or not the learners are ``calibrated``.
    """
    rows, truth, folds = _dealt(features, preferences, seed)
    features = features.iloc[rows]
    if not folds:
        raise InputError("There are too few rows to hold any out, so accuracy cannot be measured.")
    seen, results = truth.with_labels_deleted(deleted, seed), {}
    people = truth.respondents.person[np.concatenate([fold.test for fold in folds])]
    are_dealt = len(np.unique(rows)) < len(rows)
    for i, (name, learner) in enumerate(learners.items()):
        activity = f"Measuring on held-out rows: {title_of(learner)}"
        report = part(progress, i / len(learners), (i + 1) / len(learners), activity)
        work = partial(_predict_fold, learner, features, seen, truth, calibrated)
        held_out = run_each(work, folds, n_jobs=n_jobs, progress=report)
        results[name] = _summarise(held_out, people, are_dealt)
    return results


def held_out_forecast(
    model: LabelRanker,
    features: pd.DataFrame,
    preferences: Preferences,
    seed: int,
    measured: LabelAccuracy | None = None,
) -> tuple[Forecast, Bools]:
    """For each fitted row, by a model that has not seen it; and where there is such a model.

    Folds whose forecasts were not kept when they were ``measured`` are fitted again.
    """
    rows, truth, folds = _dealt(features, preferences, seed)
    parts = [
        kept or _forecast(model, features.iloc[rows], truth, fold, True, silent)
        for fold, kept in zip_longest(folds, measured.forecasts if measured else ())
    ]
    tested = [row for fold in folds for row in rows[fold.test]]
    if len(rest := np.setdiff1d(np.arange(len(features)), tested)):
        with collect_warnings():
            parts.append(model_of(model).whole_forecast(features.iloc[rest]))
    joined, places = Forecast.joined(parts), np.empty(len(features), dtype=int)
    places[[*tested, *rest]] = np.arange(len(joined.first))
    person = preferences.respondents.person
    has_taught = np.isin(person, person[preferences.informative])
    return joined.take(places), ~has_taught | (preferences.informative & bool(folds))


def _dealt(
    features: pd.DataFrame, preferences: Preferences, seed: int
) -> tuple[Ints, Preferences, list[Fold]]:
    """The informative rows' positions, their preferences, and folds of those."""
    rows = np.flatnonzero(preferences.informative)
    kinds = len(features.iloc[rows].drop_duplicates()) if features.shape[1] else 1
    dealt, known, folds = preferences.usable().dealt(FOLDS, seed, kinds)
    return rows[dealt], known, folds


def _forecast(
    learner: LabelRanker,
    features: pd.DataFrame,
    known: Preferences,
    fold: Fold,
    calibrated: bool,
    progress: Progress,
) -> Forecast:
    with collect_warnings():  # The fit on all rows gives those that matter.
        model = clone(learner)
        if "n_jobs" in model.get_params():  # The folds have the workers.
            model.set_params(n_jobs=1)
        training = features.iloc[fold.train], known.take(fold.train)
        fit_checked(model, *training, progress, calibrated=calibrated)
        return model_of(model).whole_forecast(features.iloc[fold.test])


def missing_label_experiment(
    learners: Mapping[str, LabelRanker],
    features: pd.DataFrame,
    preferences: Preferences,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """(per cent deleted, learners) held-out τ. Only training rows lose labels."""
    compare = partial(compare_learners, learners, features, preferences, calibrated=False)
    taus, steps = [], len(MISSING_SHARES)
    for i, share in enumerate(MISSING_SHARES):
        activity = f"Fitting with {share}% of labels missing"
        report = part(progress, i / steps, (i + 1) / steps, activity)
        comparison = compare(seed=seed, deleted=share / 100, progress=report)
        taus.append({name: accuracy.taus.mean() for name, accuracy in comparison.items()})
    return pd.DataFrame(taus, MISSING_SHARES)


def _predict_fold(
    learner: LabelRanker,
    features: pd.DataFrame,
    seen: Preferences,
    truth: Preferences,
    calibrated: bool,
    fold: Fold,
    progress: Progress,
) -> _HeldOut:
    test = truth.take(fold.test)
    progress(0, "")
    pairs = np.zeros((3, len(THRESHOLDS)))
    pairs[2] = test.totals.sum()
    if not seen.informative[fold.train].any():  # With nothing to learn from, τ is that of chance.
        return _HeldOut(np.zeros(len(test)), np.full(len(test), 0.5), test.weights, pairs)
    forecast = _forecast(learner, features, seen, fold, calibrated, progress)
    strengths = abstention.order_strengths(forecast.pairwise)
    row, better, worse = np.nonzero(test.wins)
    for side, strength in enumerate((strengths[row, better, worse], strengths[row, worse, better])):
        pairs[side] = [test.weights[row] @ abstention.above(strength, q) for q in THRESHOLDS]
    sets = set_metrics(test, forecast.positions) if has_split(test.labels) else None
    kept = forecast if forecast.pairwise.size <= _MOST_KEPT else None
    losses = None if sets is None else ranking_losses(test, forecast.positions)
    taus = test.taus(forecast.positions)
    return _HeldOut(taus, forecast.confidence, test.weights, pairs, sets, kept, losses)


def _summarise(folds: list[_HeldOut], people: Ints, are_dealt: bool) -> LabelAccuracy:
    taus = np.concatenate([fold.taus for fold in folds])
    weights = np.concatenate([fold.weights for fold in folds])
    losses = [fold.losses for fold in folds if fold.losses is not None]

    def pieces(values: Floats) -> Floats:
        """Each person's error in a weighted mean. A dealt row counts independent people."""
        errors = (values - np.average(values, weights=weights)) / weights.sum()
        return by_unit(errors * (np.sqrt(weights) if are_dealt else weights), people)

    concordant, discordant, stated = np.sum([fold.pairs for fold in folds], axis=0)
    sets = [fold.sets for fold in folds if fold.sets is not None]
    ordered = concordant + discordant
    curve = {
        "completeness": ordered / stated,
        "correctness": (concordant - discordant) / np.where(ordered > 0, ordered, np.nan),
    }
    return LabelAccuracy(
        np.array([np.average(fold.taus, weights=fold.weights) for fold in folds]),
        rejection_curve(np.concatenate([fold.confidence for fold in folds]), taus, weights),
        pd.DataFrame(curve, THRESHOLDS),
        pd.DataFrame(sets) if sets else None,
        tuple(fold.forecast for fold in folds),
        pieces(taus),
        pieces(np.concatenate(losses)) if len(losses) == len(folds) else None,
    )
