"""Statements that one option is better than another, or as good, with no grades."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError
from capacitas._util.folds import Fold
from capacitas.choquet.data.dataset import Dataset, Evidence, Rows
from capacitas.choquet.data.likelihood import Likelihood
from capacitas.choquet.data.oracles import Features, Oracle, StatementOracle
from capacitas.choquet.data.outcome import AnyData, Outcome
from capacitas.choquet.settings.solvers import Solver
from capacitas.choquet.shapes.likelihood import StatementLikelihood


class Judgements(Outcome):
    """The statements are what is held out and measured. A given capacity has none."""

    noun, case, source = "judgement", "statement", "the judgements or weights it was given"
    has_merit = False

    def oracle(self, data: Dataset[Any], features: Features) -> Oracle:
        return StatementOracle(features, data.statements)

    def likelihood(self, data: Rows) -> Likelihood:
        return StatementLikelihood(data.statements)

    def sample(self, data: Rows, positions: Sequence[Floats], most: int) -> tuple[Ints, Rows]:
        return np.arange(len(data.merit)), data

    def row_count(self, data: Dataset[Any]) -> int:
        return len(data.merit)

    def concordance(self, data: Dataset[Any], scores: Floats) -> float:
        return float(data.statements.credit(scores).mean())

    def credit(self, data: Dataset[Any], scores: Floats) -> Floats:
        credit = data.statements.credit(scores)
        return (credit - 0.5) / len(credit)

    def folds(self, data: Dataset[Any], seed: int, count: int | None) -> list[Fold]:
        return data.statements.folds(count or 5, seed)

    def split(self, data: AnyData, fold: Fold) -> tuple[AnyData, AnyData]:
        known, unseen = (replace(data, statements=data.statements[part]) for part in fold)
        return known, unseen

    def check(self, data: Evidence, solver: Solver) -> None:
        super().check(data, solver)
        if solver.needs_grades:
            raise InputError(
                f"{solver.title.capitalize()} needs numeric scores. Give some, or use another "
                "method."
            )
        if not len(data.statements) if solver.obeys_statements else data.statements.tied.all():
            raise InputError(
                "There is nothing to learn from. Give grades, or at least one statement that an "
                "option is better than another."
            )

    def no_signal(self, data: Evidence, names: Sequence[str]) -> InputError:
        return InputError(
            "The statements cancel out or run against the criteria, so no capacity can be learned. "
            "Check them and the directions, raise k, or leave C to be chosen."
        )
