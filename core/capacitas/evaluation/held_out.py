"""Cross-validated predictions of a Choquet ranker, beside those of the weighted mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from capacitas.base.arrays import Floats, Ints
from capacitas.base.errors import InputError, collect_warnings, warn
from capacitas.base.folds import Fold, graded_folds
from capacitas.base.frames import group_numbers
from capacitas.base.metrics import concordance
from capacitas.base.pairs import dense_grades
from capacitas.base.parallel import run_each
from capacitas.base.progress import Progress, part, silent
from capacitas.base.settings import seed_of
from capacitas.choquet.fitting import usable_rows
from capacitas.choquet.grades import learn_grades
from capacitas.choquet.ordinal_link import MANY_GRADES
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.data.problem import Problem
from capacitas.evaluation.rejection import pair_rejection_curve, rejection_curve

FOLDS = 5


@dataclass(frozen=True, eq=False)
class FoldPrediction:
    """One model's view of the rows it did not see. Grades are positions from 0, the worst."""

    grades: Ints
    scores: Floats
    predicted: Ints
    confidence: Floats
    trouble: str | None = None


@dataclass(frozen=True, eq=False)
class Accuracy:
    """A C-index a fold, and accuracy by share rejected. Many grades have no ``grade_curve``."""

    c_indices: Floats
    grade_curve: pd.DataFrame | None
    pair_curve: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Evaluation:
    """All on the same folds. ``additive`` is the model at k = 1; equal models are one object."""

    model: Accuracy
    additive: Accuracy
    weighted_mean: Accuracy


@dataclass(frozen=True, eq=False)
class Graded:
    """A problem's usable rows, and a ranker set to learn all it needs from any part of them.

    The grades are integers from 0. The classes of a cut target are the question, not part of the
    answer, so they are the same in every part.
    """

    ranker: ChoquetRanker
    options: pd.DataFrame
    grades: Ints
    groups: Ints | None

    def fit(self, rows: Ints, progress: Progress, **settings: object) -> ChoquetRanker:
        """A model of these rows alone: its directions, level orders, scaling, k and C."""
        ranker: ChoquetRanker = clone(self.ranker).set_params(**settings)
        groups = None if self.groups is None else self.groups[rows]
        return ranker.fit(
            self.options.iloc[rows], self.grades[rows], groups=groups, progress=progress
        )


def graded_rows(ranker: ChoquetRanker, problem: Problem) -> Graded:
    """Prepare a problem for being split."""
    options, directions = problem.without_suggestions()
    usable = usable_rows(options, problem.grades, ranker.missing)
    target = problem.grades[usable]
    scale = learn_grades(target, bins=ranker.bins, binning=ranker.binning, best=ranker.best_grade)
    inner = clone(ranker).set_params(
        directions=directions, bins=None, best_grade="highest", n_jobs=1
    )
    groups = None if problem.groups is None else group_numbers(problem.groups, len(usable))[usable]
    return Graded(inner, options[usable], dense_grades(scale.merit(target)), groups)


def evaluate(ranker: ChoquetRanker, problem: Problem, progress: Progress = silent) -> Evaluation:
    """Repeat the whole fit on each fold, so that no figure comes from rows that made a choice."""
    data = graded_rows(ranker, problem)
    folds = graded_folds(data.grades, FOLDS, seed_of(ranker.random_state), data.groups)
    if not folds:
        raise InputError(
            "There are too few rows to hold any out, so accuracy cannot be measured. "
            "It takes at least two rows, in different groups, in each of two grades."
        )

    def accuracy(settings: Mapping[str, Any], start: float, end: float, activity: str) -> Accuracy:
        work, report = partial(_predict_fold, data, settings), part(progress, start, end, activity)
        return _summarise(run_each(work, folds, n_jobs=ranker.n_jobs, progress=report))

    model = accuracy({}, 0, 0.7, "Measuring accuracy on held-out rows")
    additive = (
        model
        if ranker.k == 1
        else accuracy({"k": 1}, 0.7, 0.9, "Measuring it without interactions")
    )
    if ranker.scaling in ("minmax", "none"):
        return Evaluation(model, additive, additive)
    return Evaluation(
        model,
        additive,
        accuracy({"k": 1, "scaling": "minmax"}, 0.9, 1, "Measuring the weighted mean"),
    )


def _predict_fold(
    data: Graded, settings: Mapping[str, Any], fold: Fold, progress: Progress
) -> FoldPrediction:
    truth = data.grades[fold.test]
    with collect_warnings():  # Clipped values and constant columns are to be expected in a fold.
        try:
            model = data.fit(fold.train, progress, **settings)
        except InputError as error:  # Such a fold counts as chance; skipping it would flatter.
            flat = np.zeros(len(truth))
            commonest = np.full(len(truth), np.bincount(data.grades[fold.train]).argmax())
            return FoldPrediction(truth, flat, commonest, flat, f"A fold counts as chance: {error}")
        scores = model.decision_function(data.options.iloc[fold.test])
    link = model._record.link
    short = (
        "In some folds the solver stopped short of the tolerance."
        if model.gap_ > model.tol
        else None
    )
    return FoldPrediction(truth, scores, model._grades_at(scores), link.confidence(scores), short)


def _summarise(folds: list[FoldPrediction]) -> Accuracy:
    for fold in folds:
        if fold.trouble:
            warn(fold.trouble)
    grade_curve = None
    if max(fold.grades.max() for fold in folds) < MANY_GRADES:
        grade_curve = rejection_curve(
            np.concatenate([fold.confidence for fold in folds]),
            np.concatenate([fold.predicted == fold.grades for fold in folds]).astype(float),
        )
    return Accuracy(
        np.array([concordance(fold.grades, fold.scores) for fold in folds]),
        grade_curve,
        pair_rejection_curve([(fold.grades, fold.scores) for fold in folds]),
    )
