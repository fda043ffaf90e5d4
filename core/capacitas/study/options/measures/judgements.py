"""Statements that are held out."""

from contextlib import suppress

import numpy as np

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.folds import Fold
from capacitas._util.progress import Progress
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.data.statements import Statements
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.settings.params import Params
from capacitas.study.options.evaluation import Accuracy
from capacitas.study.options.measures.base import Measure
from capacitas.study.rejection import rejection_curve
from capacitas.study.significance import by_unit

# Fewer statements that one option is better are not worth holding any out.
_LEAST_STATEMENTS = 10


class OfJudgements(Measure):
    """Only statements of "better" are held out."""

    def shortfall(self, statements: Statements) -> str | None:
        if (~statements.tied).sum() >= _LEAST_STATEMENTS:
            return None
        return (
            f"There are too few statements to measure accuracy. It takes {_LEAST_STATEMENTS} of "
            "the form 'A is better than B'."
        )

    def predict(
        self, params: Params, data: Rows, fold: Fold, progress: Progress
    ) -> tuple[Floats, Floats]:
        known, unseen = data.split(fold)
        scores: Floats = np.zeros(len(data.merit))
        with collect_warnings(), suppress(InputError):
            scores = fit_model(params, known, progress).scores(data.options)
        return unseen.statements.gaps(scores), unseen.statements.credit(scores)

    def summarise(self, folds: list[tuple[Floats, Floats]], tests: list[Rows]) -> Accuracy:
        gaps, right = zip(*folds, strict=True)
        curve = rejection_curve(np.abs(np.concatenate(gaps)), np.concatenate(right))
        credit = np.concatenate([(hits - 0.5) / len(hits) / len(folds) for hits in right])
        pieces = by_unit(credit, np.arange(len(credit)))
        return Accuracy(np.array([hits.mean() for hits in right]), None, curve, pieces=pieces)

    def chance_deviation(self, data: Rows, tested: Ints) -> float:
        return float(0.5 / len(tested) ** 0.5)
