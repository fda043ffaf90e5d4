"""Cross-validated predictions of a Choquet ranker, beside those of the weighted mean."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, collect_warnings, warn_again
from capacitas._util.folds import Fold
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import seed_of
from capacitas.choquet.dataset import Rows
from capacitas.choquet.fitting import fit_model
from capacitas.choquet.metrics import concordance
from capacitas.choquet.ordinal_link import MANY_GRADES
from capacitas.choquet.params import Params
from capacitas.choquet.solvers import DEFAULT_SOLVER
from capacitas.study.rejection import pair_rejection_curve, rejection_curve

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
    weights: Floats | None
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

    ``additive`` is the model at k = 1, and ``unconstrained`` the model without its knowledge. The
    ``rival`` of an automatic model is the classic one, and the other way round.
    """

    model: Accuracy
    additive: Accuracy
    weighted_mean: Accuracy
    unconstrained: Accuracy
    #: Whether grades were held out, and not statements.
    graded: bool = True
    rival: Accuracy | None = None


def evaluate(
    params: Params,
    data: Rows,
    progress: Progress = silent,
    rival: tuple[Params, Rows] | None = None,
) -> Evaluation:
    """Repeat the whole fit on each fold, so that no figure comes from rows that made a choice.

    Where there are no grades, statements of "better" are held out.
    """
    graded = len(data.graded) > 0
    if not graded and (~data.statements.tied).sum() < LEAST_STATEMENTS:
        raise InputError(
            f"There are too few statements to measure accuracy. It takes {LEAST_STATEMENTS} of the "
            "form 'A is better than B'."
        )
    if not (folds := data.folds(seed_of(params.random_state), FOLDS)):
        raise InputError(
            "There are too few rows to hold any out, so accuracy cannot be measured. "
            "It takes at least two rows, in different groups, in each of two grades."
        )

    def measure(
        start: float, end: float, activity: str, own: Params, rows: Rows = data
    ) -> Accuracy:
        work = partial(_predict_fold if graded else _judge_fold, own.changed(n_jobs=1), rows)
        report = part(progress, start, end, activity)
        found: list[Any] = run_each(work, folds, n_jobs=params.n_jobs, progress=report)
        return _summarise(found) if graded else _summarise_statements(found)

    split = 0.25 if params.knowledge else 0.5
    model = free = additive = measure(0, split, "Measuring held-out accuracy", params)
    if params.knowledge:
        free = measure(
            split, 0.5, "Measuring it without the knowledge", params.changed(knowledge=None)
        )
    # A baseline must bear noise, and owes nothing to the knowledge.
    solver = DEFAULT_SOLVER if params.method.obeys_grades else params.solver
    baseline = params.changed(k=1, knowledge=None, solver=solver)
    if params.k != 1:
        additive = measure(0.5, 0.65, "Measuring it without interactions", baseline)
    mean, other = additive, None
    if params.learns_shapes or params.scaling not in ("minmax", "none"):
        mean = measure(
            0.65, 0.75, "Measuring the weighted mean", baseline.monotone(scaling="minmax")
        )
    if rival is not None:
        kind = "automatic" if rival[0].learns_shapes else "classic"
        other = measure(0.75, 1, f"Measuring the {kind} model", *rival)
    return Evaluation(model, additive, mean, free, graded, other)


def _judge_fold(
    params: Params, data: Rows, fold: Fold, progress: Progress
) -> tuple[Floats, Floats]:
    known, unseen = data.split(fold)
    scores: Floats = np.zeros(len(data.merit))  # A fold that gives no model counts as chance.
    with collect_warnings(), suppress(InputError):
        scores = fit_model(params, known, progress).scores(data.options)
    return unseen.statements.gaps(scores), unseen.statements.credit(scores)


def _summarise_statements(folds: list[tuple[Floats, Floats]]) -> Accuracy:
    gaps, right = zip(*folds, strict=True)
    curve = rejection_curve(np.abs(np.concatenate(gaps)), np.concatenate(right))
    return Accuracy(np.array([own.mean() for own in right]), None, curve)


def _predict_fold(params: Params, data: Rows, fold: Fold, progress: Progress) -> FoldPrediction:
    (known, unseen), truth = data.split(fold), data.grades[fold.test]
    with collect_warnings():  # Clipped values and constant columns are to be expected in a fold.
        try:
            model = fit_model(params, known, progress)
        except InputError as error:  # Such a fold counts as chance; skipping it would flatter.
            flat = np.zeros(len(truth))
            commonest = np.full(len(truth), np.bincount(data.grades[fold.train]).argmax())
            return FoldPrediction(
                truth, flat, commonest, flat, unseen.weights, f"A fold counts as chance: {error}"
            )
        scores = model.scores(unseen.options)
    assert model.link is not None
    predicted = np.unique(data.grades[fold.train])[model.link.grades(scores)]
    is_short = model.training.gap > params.tol
    trouble = "In some folds the solver stopped short of the tolerance." if is_short else None
    return FoldPrediction(
        truth, scores, predicted, model.link.confidence(scores), unseen.weights, trouble
    )


def _summarise(folds: list[FoldPrediction]) -> Accuracy:
    warn_again(fold.trouble for fold in folds if fold.trouble)
    grade_curve = None
    if max(fold.grades.max() for fold in folds) < MANY_GRADES:
        grade_curve = rejection_curve(
            np.concatenate([fold.confidence for fold in folds]),
            np.concatenate([fold.predicted == fold.grades for fold in folds]).astype(float),
            None
            if folds[0].weights is None
            else np.concatenate([np.asarray(fold.weights) for fold in folds]),
        )
    return Accuracy(
        np.array([concordance(fold.grades, fold.scores, weights=fold.weights) for fold in folds]),
        grade_curve,
        pair_rejection_curve(
            [(fold.grades, fold.scores) for fold in folds], [fold.weights for fold in folds]
        ),
    )
