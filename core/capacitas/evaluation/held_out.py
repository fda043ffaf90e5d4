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
from capacitas.base.metrics import concordance
from capacitas.base.parallel import run_each
from capacitas.base.progress import Progress, part, silent
from capacitas.base.settings import seed_of
from capacitas.choquet.fitting import usable_rows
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
    """Both on the same folds. They are one object if the model is itself the weighted mean."""

    model: Accuracy
    weighted_mean: Accuracy


def evaluate(fitted: ChoquetRanker, problem: Problem, progress: Progress = silent) -> Evaluation:
    """Repeat a fit on each fold, from scaling and suggested directions to the choice of C."""
    options, directions = problem.without_suggestions()
    with collect_warnings():  # The fit has given these already.
        usable = usable_rows(options, problem.grades, fitted.missing)
    # The classes are the question, not part of the answer, so they are the same in every fold.
    options, grades = options[usable], fitted._record.grades.label(problem.grades[usable])
    codes = grades.cat.codes.to_numpy(dtype=np.intp)
    folds = graded_folds(codes, FOLDS, seed_of(fitted.random_state))
    if not folds:
        raise InputError(
            "There are too few rows to hold any out, so accuracy cannot be measured. "
            "It takes at least two rows in each of two grades."
        )
    settings: dict[str, Any] = {"directions": directions, "bins": None, "best_grade": "highest"}

    def accuracy(changes: Mapping[str, Any], report: Progress) -> Accuracy:
        ranker = clone(fitted).set_params(**settings, **changes)
        work = partial(_predict_fold, ranker, options, codes)
        return _summarise(run_each(work, folds, n_jobs=fitted.n_jobs, progress=report))

    if fitted.k_ == 1:
        only = accuracy({}, part(progress, 0, 1, "Measuring accuracy on held-out rows"))
        return Evaluation(only, only)
    return Evaluation(
        accuracy({}, part(progress, 0, 0.75, "Measuring accuracy on held-out rows")),
        accuracy({"k": 1}, part(progress, 0.75, 1, "Measuring the weighted mean on the same rows")),
    )


def _predict_fold(
    ranker: ChoquetRanker, options: pd.DataFrame, grades: Ints, fold: Fold, progress: Progress
) -> FoldPrediction:
    truth = grades[fold.test]
    with collect_warnings():  # Clipped values and constant columns are to be expected in a fold.
        try:
            model = clone(ranker).fit(
                options.iloc[fold.train], grades[fold.train], progress=progress
            )
        except InputError as error:  # Such a fold counts as chance; skipping it would flatter.
            flat = np.zeros(len(truth))
            commonest = np.full(len(truth), np.bincount(grades[fold.train]).argmax())
            return FoldPrediction(truth, flat, commonest, flat, f"A fold counts as chance: {error}")
        scores = model.decision_function(options.iloc[fold.test])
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
