"""A study of options."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat

from capacitas._util.bounds import Count, TwoOrMore
from capacitas._util.errors import InputError, collect_warnings
from capacitas.choquet.analysis.bootstrap import Bootstrap, saved_form
from capacitas.choquet.analysis.refits import Refits
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.fit import spreads_of
from capacitas.choquet.links.ordinal import OrdinalLink
from capacitas.choquet.settings.params import Params, SavedCapacity
from capacitas.formats.v3.table import Figures, Saved, SavedFrame, SavedTable, Source
from capacitas.study.options.asked import Asked
from capacitas.study.options.columns import Choice, Column
from capacitas.study.options.comparison import Comparison
from capacitas.study.options.comparison_tables import verdict
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.evaluation import Accuracy, Evaluation, FoldPrediction
from capacitas.study.options.fits import Compared, OptionFit
from capacitas.study.options.held_out import chance_of, held_out_folds
from capacitas.study.options.study import OptionStudy
from capacitas.study.workspace import tables_of
from capacitas.tables.reader import Table
from capacitas.values.judgements import Judgement

_Measure: TypeAlias = Literal[
    "model",
    "additive",
    "baseline",
    "unconstrained",
    "rival",
    "otherwise",
    "known",
    "known_baseline",
    "unedited",
    "learned",
    "agreed",
]
# The chance margin of one case that is a toss of a coin. It falls with the root of their number.
_MARGIN_OF_ONE = 1.1


class _Description(Saved):
    """``table`` is a position among the study's. Guesses are settled, unless one is at fault."""

    table: int
    choices: dict[str, Choice]
    columns: list[Column] | None
    graded: bool
    judgements: list[Judgement]
    automatic: bool
    independent: bool

    @classmethod
    def capture(cls, described: OptionDescription, tables: list[Table]) -> Self:
        settled = None
        with suppress(InputError):
            settled = described.columns
        return cls.read_from(described, table=tables.index(described.table), columns=settled)

    def restore(self, tables: list[Table]) -> OptionDescription:
        table = tables[self.table]
        if self.columns and [column.name for column in self.columns] != list(table.frame.columns):
            raise ValueError("the columns' description does not match the table")
        if not all(0 <= row < len(table.frame) for j in self.judgements for row in j[:2]):
            raise ValueError("a statement names a row that is not in the table")
        judgements, settled = tuple(self.judgements), tuple(self.columns or ()) or None
        return OptionDescription(
            table, self.choices, self.graded, judgements, settled, self.automatic, self.independent
        )


class _Fold(Saved):
    """Held-out rows: their grades' positions, their scores and any weights."""

    grades: list[Annotated[int, Field(ge=0)]] = Field(min_length=1)
    scores: Figures
    weights: Figures | None
    link: OrdinalLink

    @classmethod
    def capture(cls, fold: FoldPrediction) -> Self:
        weights = None if (fold.weights == 1).all() else fold.weights.tolist()
        grades, scores = fold.grades.tolist(), fold.scores.tolist()
        return cls(grades=grades, scores=scores, weights=weights, link=fold.link)

    def restore(self, classes: int) -> FoldPrediction:
        weights = self.weights or [1.0] * len(self.grades)
        if not len(self.grades) == len(self.scores) == len(weights):
            raise ValueError("each held-out row needs a grade, a score and a weight")
        if not max(self.grades) < classes == len(self.link.thresholds) + 1:
            raise ValueError("the held-out grades are not the model's")
        return FoldPrediction(
            np.array(self.grades), np.array(self.scores), np.array(weights), self.link
        )


class _Accuracy(Saved):
    c_indices: Figures
    grade_curve: SavedFrame | None
    pair_curve: SavedFrame
    choices: SavedFrame | None
    pieces: Figures | None

    def restore(self) -> Accuracy:
        pieces = None if self.pieces is None else np.array(self.pieces)
        curves = self.grade_curve, self.pair_curve
        return Accuracy(np.array(self.c_indices), *curves, choices=self.choices, pieces=pieces)


class _Question(Saved):
    """What an evaluation's figures are of."""

    is_later: bool
    units: str | None
    disputed: tuple[str, ...]
    uses_disputed: bool


class _Fit(Saved):
    """``evaluation`` gives, for each of its fields, a position in ``accuracies``.

    Its ``question``, ``size`` and ``chance_margin`` are None without one, or in an older file.
    """

    source: Source
    description: _Description | None
    settings: Params | None
    warnings: tuple[str, ...]
    model: ChoquetModel
    accuracies: list[_Accuracy]
    evaluation: dict[_Measure, int]
    refits: Refits | None
    sides: dict[Literal["learned", "agreed"], ChoquetModel]
    folds: list[_Fold]
    question: _Question | None
    size: Count | None
    chance_margin: NonNegativeFloat | None

    @classmethod
    def capture(cls, fit: OptionFit, tables: list[Table]) -> Self:
        evaluation = fit.evaluation
        measured = {n: one for n in get_args(_Measure) if (one := getattr(evaluation, n, None))}
        accuracies = list(dict.fromkeys(measured.values()))
        return cls.read_from(
            fit,
            description=fit.description and _Description.capture(fit.description, tables),
            accuracies=accuracies,
            evaluation={name: accuracies.index(one) for name, one in measured.items()},
            refits=fit.refits and saved_form(fit.refits),
            folds=list(map(_Fold.capture, evaluation.model.folds)) if evaluation else [],
            question=evaluation,
            size=evaluation and evaluation.size,
            chance_margin=evaluation and evaluation.chance_margin,
        )

    def restore(self, tables: list[Table]) -> OptionFit:
        accuracies = [accuracy.restore() for accuracy in self.accuracies]
        if self.folds:
            folds = tuple(fold.restore(len(self.model.classes)) for fold in self.folds)
            place = self.evaluation["model"]
            accuracies[place] = replace(accuracies[place], folds=folds)
        measured: dict[str, Any] = {name: accuracies[i] for name, i in self.evaluation.items()}
        description = self.description.restore(tables) if self.description else None
        if refits := Bootstrap(self.model, self.refits) if self.refits else None:
            refits.shapley()  # Damage shows here, and not later.
        model = self.model
        if description is not None and model.spreads is None:  # Format version 1 has none.
            with collect_warnings(), suppress(InputError):
                data = description.dataset(model.params)
                evidence = data.with_utilities(model.utilities(data.options).to_numpy())
                model = model.model_copy(update={"spreads": spreads_of(evidence)})
        if measured:
            measured["size"], measured["chance_margin"] = self._chance(description)
            measured |= dict(self.question or {})
        return OptionFit(
            source=self.source,
            description=description,
            settings=self.settings,
            warnings=self.warnings,
            model=model,
            evaluation=Evaluation(model.outcome, **measured) if measured else None,
            refits=refits,
            sides={str(side): one for side, one in self.sides.items()},
        )

    def _chance(self, description: OptionDescription | None) -> tuple[int, float]:
        """As saved; else from the table; or roughly, if the table would now be refused."""
        if self.size is not None and self.chance_margin is not None:
            return self.size, self.chance_margin
        model = self.model
        if description is not None:
            with collect_warnings(), suppress(InputError):
                data = description.dataset(model.params)
                if folds := held_out_folds(model.params, data):
                    return chance_of(data, folds)
        cases = model.training.rows if model.outcome.has_merit else model.training.statements
        size = model.outcome.counts["sets"] or cases
        return size, _MARGIN_OF_ONE / math.sqrt(size)


class _Compared(Saved):
    """A C-index a split, by method and by k from 1. The table at hand has no fingerprint."""

    title: Source
    fingerprint: str | None
    by_method: dict[str, Figures]
    by_k: list[Figures] = Field(min_length=1)
    chosen_k: list[int]
    columns: list[Column]
    settings: Params
    warnings: list[str]

    @classmethod
    def capture(cls, run: Compared, at_hand: Table) -> Self:
        result, fields = run.comparison, {k: v for k, v in vars(run).items() if k != "comparison"}
        fields |= {"by_method": result.by_method.to_dict("list"), "chosen_k": result.chosen_k}
        fields |= {"fingerprint": None} if run.fingerprint == at_hand.fingerprint else {}
        return cls(**fields, by_k=result.by_k.T.to_numpy().tolist())

    def restore(self, at_hand: Table) -> Compared:
        by_k = pd.DataFrame(dict(enumerate(self.by_k, 1)))
        comparison = Comparison(
            pd.DataFrame(self.by_method), by_k, self.chosen_k, self.settings.scaling
        )
        verdict(comparison)  # Damage shows here, and not later.
        fingerprint = self.fingerprint or at_hand.fingerprint
        return Compared(
            self.title, fingerprint, comparison, self.columns, self.settings, self.warnings
        )


class SavedOptionStudy(Saved):
    """What the user has now, and apart from it the last fit with what made that."""

    tables: list[SavedTable]
    description: _Description | None
    settings: Params
    fit: _Fit | None
    given: SavedCapacity | None
    earlier: tuple[tuple[str, SavedCapacity], ...]
    comparisons: list[_Compared]
    splits: TwoOrMore
    max_k: Count | None
    offers_automatic: bool
    asked: Asked

    @classmethod
    def capture(cls, study: OptionStudy) -> Self:
        """Only a model that was opened from a file is without a table."""
        tables = tables_of(study)
        return cls.read_from(
            study,
            tables=tables,
            description=study.description and _Description.capture(study.description, tables),
            fit=study.fit and _Fit.capture(study.fit, tables),
            comparisons=[_Compared.capture(run, tables[0]) for run in study.comparisons],
        )

    def restore(self) -> OptionStudy:
        """The inverse of `capture`. Damage raises `ValueError`."""
        if self.description is None and self.fit is None:
            raise ValueError("it has neither a table nor a model")
        tables = [Table(**dict(table)) for table in self.tables]
        restored: dict[str, Any] = {
            "description": self.description.restore(tables) if self.description else None,
            "fit": self.fit.restore(tables) if self.fit else None,
            "comparisons": tuple(run.restore(tables[0]) for run in self.comparisons),
        }
        return OptionStudy(**{name: value for name, value in self if name != "tables"} | restored)
