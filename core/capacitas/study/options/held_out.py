"""Cross-validated predictions of a Choquet ranker, beside those of the weighted mean."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, collect_warnings, warn_again
from capacitas._util.folds import Fold, graded_folds
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import seed_of
from capacitas.choquet.evidence import NO_STATEMENTS, Statements
from capacitas.choquet.examples import usable_rows
from capacitas.choquet.grades import learn_grades
from capacitas.choquet.metrics import concordance
from capacitas.choquet.ordinal_link import MANY_GRADES
from capacitas.choquet.pairs import dense_grades
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.solvers.identification import METHODS
from capacitas.study.options.problem import Problem
from capacitas.study.rejection import pair_rejection_curve, rejection_curve
from capacitas.values.frames import group_numbers

FOLDS = 5
#: Fewer statements that one option is better are not worth holding any out.
LEAST_STATEMENTS = 10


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
    """All on the same folds; equal models are one object.

    ``additive`` is the model at k = 1, and ``unconstrained`` the model without its knowledge.
    """

    model: Accuracy
    additive: Accuracy
    weighted_mean: Accuracy
    unconstrained: Accuracy
    #: Whether grades were held out, and not statements.
    graded: bool = True


@dataclass(frozen=True, eq=False)
class Graded:
    """A problem's usable rows, and a ranker set to learn all it needs from any part of them.

    ``merit`` rises with the grade. The classes of a cut target are the question, not part of the
    answer, so they are the same in every part. With ``statements``, any options that have no grade
    follow the graded ones.
    """

    ranker: ChoquetRanker
    options: pd.DataFrame
    merit: Floats
    groups: Ints | None
    statements: Statements

    @cached_property
    def grades(self) -> Ints:
        """The grades as integers from 0."""
        return dense_grades(self.merit)

    def fit(self, rows: Ints, progress: Progress, **settings: object) -> ChoquetRanker:
        """A model of these rows alone: its directions, level orders, scaling, k and C."""
        ranker: ChoquetRanker = clone(self.ranker).set_params(**settings)
        grades = self.merit[rows]
        if len(ungraded := np.arange(len(self.grades), len(self.options))):
            rows, grades = np.append(rows, ungraded), np.append(grades, ungraded * np.nan)
        groups = None if self.groups is None else self.groups[rows]
        stated = self.statements.among(rows)  # One about a held-out row would give its grade away.
        return ranker._fit(self.options.iloc[rows], grades, groups, stated, progress)


def graded_rows(ranker: ChoquetRanker, problem: Problem, statements: Statements) -> Graded:
    """Prepare a problem for being split."""
    options, directions = problem.without_suggestions()
    usable = usable_rows(options, problem.grades, ranker.missing, keep_ungraded=len(statements) > 0)
    graded = usable & problem.grades.notna().to_numpy()
    rows, target = np.append(graded.nonzero(), (usable & ~graded).nonzero()), problem.grades[graded]
    scale = learn_grades(target, bins=ranker.bins, binning=ranker.binning, best=ranker.best_grade)
    inner = clone(ranker).set_params(
        directions=directions, bins=None, best_grade="highest", n_jobs=1
    )
    groups = None if problem.groups is None else group_numbers(problem.groups, len(usable))[rows]
    return Graded(inner, options.iloc[rows], scale.merit(target), groups, statements.among(rows))


def evaluate(
    ranker: ChoquetRanker,
    problem: Problem,
    progress: Progress = silent,
    statements: Statements = NO_STATEMENTS,
) -> Evaluation:
    """Repeat the whole fit on each fold, so that no figure comes from rows that made a choice."""
    data = graded_rows(ranker, problem, statements)
    groups = None if data.groups is None else data.groups[: len(data.grades)]
    if not (folds := graded_folds(data.grades, FOLDS, seed_of(ranker.random_state), groups)):
        raise InputError(
            "There are too few rows to hold any out, so accuracy cannot be measured. "
            "It takes at least two rows, in different groups, in each of two grades."
        )

    def measure(settings: Mapping[str, Any], report: Progress) -> Accuracy:
        work = partial(_predict_fold, data, settings)
        return _summarise(run_each(work, folds, n_jobs=ranker.n_jobs, progress=report))

    return _beside_baselines(ranker, measure, progress)


def evaluate_statements(
    ranker: ChoquetRanker,
    options: pd.DataFrame,
    statements: Statements,
    progress: Progress = silent,
) -> Evaluation:
    """As `evaluate`, where there are no grades: statements of "better" are held out."""
    if (~statements.tied).sum() < LEAST_STATEMENTS:
        raise InputError(
            f"There are too few statements to measure accuracy. It takes {LEAST_STATEMENTS} of the "
            "form 'A is better than B'."
        )
    folds = statements.folds(FOLDS, seed_of(ranker.random_state))

    def measure(settings: Mapping[str, Any], report: Progress) -> Accuracy:
        work = partial(_judge_fold, clone(ranker).set_params(**settings, n_jobs=1), options)
        gaps, right = zip(
            *run_each(work, folds, n_jobs=ranker.n_jobs, progress=report), strict=True
        )
        curve = rejection_curve(np.abs(np.concatenate(gaps)), np.concatenate(right))
        return Accuracy(np.array([own.mean() for own in right]), None, curve)

    return replace(_beside_baselines(ranker, measure, progress), graded=False)


def _beside_baselines(
    ranker: ChoquetRanker,
    measure: Callable[[Mapping[str, Any], Progress], Accuracy],
    progress: Progress,
) -> Evaluation:
    split = 0.35 if ranker.knowledge else 0.7
    model = free = additive = measure({}, part(progress, 0, split, "Measuring held-out accuracy"))
    if ranker.knowledge:
        report = part(progress, split, 0.7, "Measuring it without the knowledge")
        free = measure({"knowledge": None}, report)
    # A baseline must bear noise, and owes nothing to the knowledge.
    plain: dict[str, Any] = {"k": 1, "knowledge": None}
    if ranker.solver in METHODS and ranker.solver != "least_squares":
        plain["solver"] = "cutting_plane"
    if ranker.k != 1:
        additive = measure(plain, part(progress, 0.7, 0.9, "Measuring it without interactions"))
    if ranker.scaling in ("minmax", "none"):
        return Evaluation(model, additive, additive, free)
    report = part(progress, 0.9, 1, "Measuring the weighted mean")
    return Evaluation(model, additive, measure(plain | {"scaling": "minmax"}, report), free)


def _judge_fold(
    ranker: ChoquetRanker,
    options: pd.DataFrame,
    fold: tuple[Statements, Statements],
    progress: Progress,
) -> tuple[Floats, Floats]:
    known, unseen = fold
    scores = np.zeros(len(options))  # A fold that gives no model counts as chance.
    with collect_warnings(), suppress(InputError):
        model = clone(ranker)._fit(options, None, None, known, progress)
        scores = model.decision_function(options)
    unseen = unseen[~np.isnan(unseen.gaps(scores))]
    return (
        (unseen.gaps(scores), unseen.credit(scores))
        if len(unseen)
        else (np.zeros(1), np.full(1, 0.5))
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
    link = model._link
    short = (
        "In some folds the solver stopped short of the tolerance."
        if model.gap_ > model.tol
        else None
    )
    predicted = np.searchsorted(np.unique(data.merit), model._grades_at(scores))
    return FoldPrediction(truth, scores, predicted, link.confidence(scores), short)


def _summarise(folds: list[FoldPrediction]) -> Accuracy:
    warn_again(fold.trouble for fold in folds if fold.trouble)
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
