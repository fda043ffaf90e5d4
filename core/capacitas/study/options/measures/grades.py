"""Grades that are held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import Finding, InputError, collect_warnings, warn_again
from capacitas._util.folds import Fold
from capacitas._util.progress import Progress
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.links.ordinal import MANY_GRADES, OrdinalLink, fit_link
from capacitas.choquet.settings.params import Params
from capacitas.study.checks.outcomes import Later, Outcomes, of_grades
from capacitas.study.options import shapes
from capacitas.study.options.audit import OF_GRADES
from capacitas.study.options.evaluation import CONFIDENCES, DECIMALS, Accuracy, FoldPrediction
from capacitas.study.options.measures.base import Measure
from capacitas.study.options.problem import Problem
from capacitas.study.rejection import pair_rejection_curve, rejection_curve
from capacitas.study.significance import by_unit, chance_deviation
from capacitas.values.names import as_text

_MOST_ROWS_IN_CURVE = 10_000
_NO_LINK = OrdinalLink(slope=0, thresholds=())


class OfGrades(Measure):
    """Pairs are formed within any periods."""

    hits, checks = "grades are right", OF_GRADES

    def linked(self, data: Rows) -> Rows:
        """Grades are predicted only if they are few enough to hit."""
        return data if data.grades.max() < MANY_GRADES else data.unlinked

    def predict(self, params: Params, data: Rows, fold: Fold, progress: Progress) -> FoldPrediction:
        (known, unseen), link, trouble = data.split(fold), None, None
        scores: Floats = np.zeros(len(fold.test))
        with collect_warnings():  # A fold is likely to clip values, and have constant columns.
            try:
                model = fit_model(params, known, progress)
            except InputError as error:  # Such a fold counts as chance; skipping it would flatter.
                trouble = f"A fold counts as chance: {error}"
            else:
                scores, link = model.scores(unseen.options), model.link
                if model.training.gap > params.tol:
                    trouble = "In some folds the solver stopped short of the tolerance."
        if data.outcome.column is None:
            link = _NO_LINK
        else:
            link = link or fit_link(0.0 * known.grades, known.grades, known.pair_weights, 0)
            link = link.among_more(np.unique(data.grades[fold.train]), data.grades.max() + 1)
        return FoldPrediction(data.grades[fold.test], scores, unseen.row_weights, link, trouble)

    def summarise(self, folds: list[FoldPrediction], tests: list[Rows]) -> Accuracy:
        warn_again(Finding(fold.trouble, "fold_failed") for fold in folds if fold.trouble)
        credits = [test.credit(fold.scores) for fold, test in zip(folds, tests, strict=True)]
        c_indices = [test.concordance(fold.scores) for fold, test in zip(folds, tests, strict=True)]
        units = np.concatenate([np.asarray(test.groups) for test in tests])
        pairs, weights = [], list[Floats | None]()
        for fold, test in zip(folds, tests, strict=True):
            periods = np.zeros(len(fold.scores)) if test.periods is None else test.periods
            some = np.random.default_rng(0).permutation(len(periods)) < _MOST_ROWS_IN_CURVE
            for within in (some & (periods == period) for period in np.unique(periods[some])):
                pairs.append((fold.grades[within], fold.scores[within]))
                weights.append(None if test.weights is None else fold.weights[within])
        pieces = by_unit(np.concatenate(credits) / len(folds), units)
        by_pairs = pair_rejection_curve(pairs, weights)
        accuracy = Accuracy(np.array(c_indices), None, by_pairs, pieces=pieces)
        if folds[0].link == _NO_LINK:
            return accuracy
        accuracy = replace(accuracy, folds=tuple(folds))
        curve = rejection_curve(*accuracy.predictions[CONFIDENCES].to_numpy().T)
        return replace(accuracy, grade_curve=curve)

    def chance_deviation(self, data: Rows, tested: Ints) -> float:
        return chance_deviation(data.grades[tested], data.graded_weights[tested])

    def confidences(self, accuracy: Accuracy) -> pd.DataFrame | None:
        return accuracy.predictions if accuracy.folds else None

    def confidence(self, model: ChoquetModel, scores: Floats) -> Floats | None:
        return None if model.link is None else model.link.confidence(scores).round(DECIMALS)

    def probabilities(self, model: ChoquetModel, scores: Floats) -> dict[str, Floats]:
        if model.link is None or len(model.classes) > MANY_GRADES:
            return super().probabilities(model, scores)
        names = [f"P({as_text(grade)})" for grade in model.classes.tolist()]
        return dict(zip(names, model.link.probabilities(scores).T, strict=True))

    def class_edges(self, model: ChoquetModel) -> Sequence[float]:
        return (model.grades and model.grades.edges) or ()

    def surprises(self, model: ChoquetModel, problem: Problem) -> list[str]:
        if model.grades is None or problem.grades is None:
            return []
        return shapes.surprises(model, problem, model.grades.merit(problem.grades))

    def later(self, model: ChoquetModel, rows: Later) -> Outcomes:
        return of_grades(model, rows)
