"""An analysis of options as plain data: the body of its file."""

from dataclasses import fields, replace
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
import pandas as pd
from pydantic import Field, TypeAdapter

from capacitas._util.model_file import Record
from capacitas._util.wording import quoted
from capacitas.choquet.bootstrap import Bootstrap, BootstrapRecord
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.record import plain_settings, settings_from
from capacitas.choquet.settings import check_settings
from capacitas.formats.table_record import FrameRecord, TableRecord
from capacitas.study.options.analysis import Analysis, Compared
from capacitas.study.options.columns import Choice, Column
from capacitas.study.options.comparison import Comparison
from capacitas.study.options.comparison_tables import verdict
from capacitas.study.options.description import Description
from capacitas.study.options.held_out import Accuracy, Evaluation
from capacitas.study.options.judgements import Judgement
from capacitas.study.options.settings import Settings

_Measure: TypeAlias = Literal["model", "additive", "weighted_mean", "unconstrained"]


class _Accuracy(Record):
    c_indices: list[float] = Field(min_length=1)
    grade_curve: FrameRecord | None
    pair_curve: FrameRecord

    @classmethod
    def of(cls, accuracy: Accuracy) -> Self:
        grades = accuracy.grade_curve
        return cls(
            c_indices=accuracy.c_indices.tolist(),
            grade_curve=None if grades is None else FrameRecord.of(grades),
            pair_curve=FrameRecord.of(accuracy.pair_curve),
        )

    def accuracy(self) -> Accuracy:
        grades = self.grade_curve.frame() if self.grade_curve else None
        return Accuracy(np.array(self.c_indices), grades, self.pair_curve.frame())


class _Compared(Record):
    """A C-index a split, for each method and for each k from 1."""

    by_method: dict[str, list[float]]
    by_k: list[list[float]] = Field(min_length=1)
    chosen_k: list[int]
    columns: list[Column]
    settings: dict[str, Any]
    warnings: list[str]

    @classmethod
    def of(cls, run: Compared) -> Self:
        found = run.comparison
        return cls(
            by_method={str(name): column.tolist() for name, column in found.by_method.items()},
            by_k=found.by_k.T.to_numpy().tolist(),
            chosen_k=found.chosen_k,
            columns=run.columns,
            settings=plain_settings(vars(run.settings)),
            warnings=run.warnings,
        )

    def compared(self) -> Compared:
        settings, by_k = _settings(self.settings), pd.DataFrame(dict(enumerate(self.by_k, 1)))
        found = Comparison(pd.DataFrame(self.by_method), by_k, self.chosen_k, settings.scaling)
        verdict(found)  # Damage shows here, and not later.
        return Compared(found, self.columns, settings, self.warnings)


class AnalysisRecord(Record):
    """``evaluation`` gives, for each of its fields, a position in ``accuracies``."""

    table: TableRecord
    choices: dict[str, Choice]
    columns: list[Column]
    graded: bool
    judgements: list[Judgement]
    settings: dict[str, Any]
    groups: dict[str, str]
    model: Any
    warnings: list[str]
    accuracies: list[_Accuracy]
    evaluation: dict[_Measure, int]
    bootstrap: BootstrapRecord | None
    comparison: _Compared | None

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        """For an analysis that has its table."""
        description, evaluation = analysis.description, analysis.evaluation
        assert description is not None and analysis.settings is not None
        measured = {name: getattr(evaluation, name) for name in get_args(_Measure) if evaluation}
        accuracies = list(dict.fromkeys(measured.values()))
        return cls(
            table=TableRecord.of(description.table),
            choices=dict(description.choices),
            columns=description.columns,
            graded=description.graded,
            judgements=list(description.judgements),
            settings=plain_settings(vars(analysis.settings)),
            groups=analysis.groups,
            model=analysis.model._record.model_dump(),
            warnings=list(analysis.warnings),
            accuracies=[_Accuracy.of(accuracy) for accuracy in accuracies],
            evaluation={name: accuracies.index(accuracy) for name, accuracy in measured.items()},
            bootstrap=analysis.refits._to_record() if analysis.refits else None,
            comparison=_Compared.of(analysis.compared) if analysis.compared else None,
        )

    def analysis(self) -> Analysis:
        """The inverse of `of`. Damage raises `ValueError`."""
        table = self.table.table()
        if [column.name for column in self.columns] != list(table.frame.columns):
            raise ValueError("the columns' description does not match the table")
        if not all(0 <= row < len(table.frame) for j in self.judgements for row in j[:2]):
            raise ValueError("a statement names a row that is not in the table")
        description = Description(
            table, self.choices, self.graded, tuple(self.judgements), tuple(self.columns)
        )
        check_settings(description.ranker(settings := _settings(self.settings)))
        accuracies = [record.accuracy() for record in self.accuracies]
        measured: dict[str, Any] = {name: accuracies[i] for name, i in self.evaluation.items()}
        model = ChoquetRanker._from_plain(self.model)
        return Analysis(
            model,
            table.source,
            description,
            settings,
            self.warnings,
            Evaluation(**measured, graded=self.graded) if measured else None,
            self.groups,
            Bootstrap._from_record(model, self.bootstrap) if self.bootstrap else None,
            self.comparison.compared() if self.comparison else None,
        )


def _settings(data: dict[str, Any]) -> Settings:
    if unknown := set(data) - {field.name for field in fields(Settings)}:
        raise ValueError(f"there is no setting {quoted(unknown.pop())}")
    given = settings_from(data)
    knowledge = TypeAdapter(tuple[str, ...]).validate_python(given.get("knowledge", ()))
    return replace(Settings(**given), knowledge=knowledge)
