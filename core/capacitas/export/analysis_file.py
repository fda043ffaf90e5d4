"""A whole analysis as one file: gzipped JSON with the table as read, the choices and the models.

The table is stored typed, and with every guess settled, so a later reader cannot change it.
"""

import gzip
from dataclasses import fields, replace
from typing import Annotated, Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from pydantic import Field, StrictBool, StrictFloat, StrictInt, StrictStr, TypeAdapter

from capacitas.base import model_file
from capacitas.base.errors import InputError
from capacitas.base.model_file import Record
from capacitas.base.suggestions import Direction
from capacitas.base.wording import quoted
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.record import plain_settings, settings_from
from capacitas.choquet.settings import check_settings
from capacitas.data.columns import Choice, Column
from capacitas.data.grid import ReadOptions
from capacitas.data.judgements import Judgement
from capacitas.data.ranking_problem import RankingChoices
from capacitas.data.reader import Table
from capacitas.data.text import unpack
from capacitas.evaluation.bootstrap import Bootstrap, BootstrapRecord
from capacitas.evaluation.held_out import Accuracy, Evaluation
from capacitas.evaluation.label_comparison import LabelAccuracy
from capacitas.export.analysis import Analysis, Description, Settings
from capacitas.export.label_analysis import LabelAnalysis, LabelDescription
from capacitas.label_ranking.learners.catalogue import LEARNERS, learner_from_plain

FORMAT = "capacitas-analysis"
_Measure: TypeAlias = Literal["model", "additive", "weighted_mean", "unconstrained"]
_Cell: TypeAlias = StrictBool | StrictInt | StrictFloat | StrictStr | None


class _Series(Record):
    """A categorical has ``categories``. Missing cells are null, and infinite ones "inf"."""

    name: str | None
    dtype: Annotated[str, Field(pattern="^((u?int|float)(8|16|32|64)|bool|str|category|ordered)$")]
    categories: list[_Cell]
    values: list[_Cell]

    @classmethod
    def of(cls, cells: pd.Series) -> "_Series":
        dtype, categories = str(cells.dtype) if cells.dtype.kind in "biuf" else "str", []
        if isinstance(cells.dtype, pd.CategoricalDtype):
            dtype = "ordered" if cells.dtype.ordered else "category"
            categories = cells.dtype.categories.tolist()
        values = cells.astype(object).where(cells.notna(), None)
        if cells.dtype.kind == "f":
            values = values.mask(np.isinf(cells), cells[np.isinf(cells)].map(str))
        name = None if cells.name is None else str(cells.name)
        return cls.model_construct(
            name=name, dtype=dtype, categories=categories, values=values.tolist()
        )

    def series(self) -> pd.Series:
        dtype: Any = self.dtype
        if dtype in ("category", "ordered"):
            dtype = pd.CategoricalDtype(pd.Index(self.categories), ordered=dtype == "ordered")
        return pd.Series(self.values, dtype=object, name=self.name).astype(dtype)


class _Frame(Record):
    index: _Series
    columns: list[_Series]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "_Frame":
        columns = [_Series.of(cells) for _, cells in frame.items()]
        return cls(index=_Series.of(frame.index.to_series()), columns=columns)

    def frame(self) -> pd.DataFrame:
        columns = {column.name: column.series() for column in self.columns}
        return pd.DataFrame(columns).set_axis(pd.Index(self.index.series()))


class _Table(Record):
    source: str
    frame: _Frame
    directions: dict[str, Direction]
    notes: list[str]
    warnings: list[str]
    options: ReadOptions

    @classmethod
    def of(cls, table: Table) -> "_Table":
        return cls.model_validate(vars(table) | {"frame": _Frame.of(table.frame)})

    def table(self) -> Table:
        return Table(
            self.source,
            self.frame.frame(),
            self.directions,
            self.notes,
            self.warnings,
            self.options,
        )


class _Measured(Record):
    """An accuracy of either kind: a figure a fold, and its tables."""

    folds: list[float] = Field(min_length=1)
    curves: list[_Frame | None]

    @classmethod
    def of(cls, accuracy: Accuracy | LabelAccuracy) -> "_Measured":
        folds, *tables = vars(accuracy).values()
        curves = [None if table is None else _Frame.of(table) for table in tables]
        return cls(folds=folds.tolist(), curves=curves)

    def parts(self) -> list[Any]:
        return [np.array(self.folds), *(curve and curve.frame() for curve in self.curves)]


class _Options(Record):
    """``evaluation`` gives, for each of its fields, a position in ``accuracies``."""

    table: _Table
    choices: dict[str, Choice]
    columns: list[Column]
    graded: bool
    judgements: list[Judgement]
    settings: dict[str, Any]
    groups: dict[str, str]
    model: Any
    warnings: list[str]
    accuracies: list[_Measured]
    evaluation: dict[_Measure, int]
    bootstrap: BootstrapRecord | None


class _Labels(Record):
    table: _Table
    choices: RankingChoices
    learners: tuple[str, ...]
    models: dict[str, Any] = Field(min_length=1)
    picked: str | None
    warnings: list[str]
    comparison: dict[str, _Measured]
    experiment: _Frame | None


def analysis_bytes(analysis: Analysis | LabelAnalysis) -> bytes:
    """The file's content. It holds the whole table."""
    if isinstance(analysis, Analysis):
        content = model_file.wrap("options", _options_record(analysis), FORMAT)
    else:
        content = model_file.wrap("labels", _labels_record(analysis), FORMAT)
    return gzip.compress(content, 5, mtime=0)


def analysis_from_bytes(content: bytes) -> Analysis | LabelAnalysis:
    """The inverse of `analysis_bytes`. Opening a file runs no code."""
    kind, data = model_file.unwrap(unpack(content), FORMAT)
    with model_file.checked_for_damage(FORMAT):
        if kind == "options":
            return _options(_Options.model_validate(data))
        if kind == "labels":
            return _labels(_Labels.model_validate(data))
    raise InputError(
        f"This Capacitas does not know analyses of the kind {quoted(kind)}. Upgrade it."
    )


def _options_record(analysis: Analysis) -> _Options:
    description, evaluation = analysis.description, analysis.evaluation
    assert description is not None and analysis.settings is not None
    measured = {name: getattr(evaluation, name) for name in get_args(_Measure) if evaluation}
    accuracies = list(dict.fromkeys(measured.values()))
    return _Options(
        table=_Table.of(description.table),
        choices=dict(description.choices),
        columns=description.columns,
        graded=description.graded,
        judgements=list(description.judgements),
        settings=plain_settings(vars(analysis.settings)),
        groups=analysis.groups,
        model=analysis.model._record.model_dump(),
        warnings=list(analysis.warnings),
        accuracies=[_Measured.of(accuracy) for accuracy in accuracies],
        evaluation={name: accuracies.index(accuracy) for name, accuracy in measured.items()},
        bootstrap=analysis.refits._to_record() if analysis.refits else None,
    )


def _options(record: _Options) -> Analysis:
    table = record.table.table()
    if [column.name for column in record.columns] != list(table.frame.columns):
        raise ValueError("the columns' description does not match the table")
    if not all(0 <= row < len(table.frame) for j in record.judgements for row in j[:2]):
        raise ValueError("a statement names a row that is not in the table")
    description = Description(
        table, record.choices, record.graded, tuple(record.judgements), tuple(record.columns)
    )
    if unknown := set(record.settings) - {field.name for field in fields(Settings)}:
        raise ValueError(f"there is no setting {quoted(unknown.pop())}")
    given = settings_from(record.settings)
    knowledge = TypeAdapter(tuple[str, ...]).validate_python(given.get("knowledge", ()))
    settings = replace(Settings(**given), knowledge=knowledge)
    check_settings(description.ranker(settings))
    accuracies, evaluation = [Accuracy(*a.parts()) for a in record.accuracies], None
    if record.evaluation:
        measured: dict[str, Any] = {name: accuracies[i] for name, i in record.evaluation.items()}
        evaluation = Evaluation(**measured, graded=record.graded)
    model = ChoquetRanker._from_plain(record.model)
    refits = Bootstrap._from_record(model, record.bootstrap) if record.bootstrap else None
    return Analysis(
        model,
        table.source,
        description,
        settings,
        record.warnings,
        evaluation,
        record.groups,
        refits,
    )


def _labels_record(analysis: LabelAnalysis) -> _Labels:
    description, comparison = analysis.description, analysis.comparison
    assert description is not None
    return _Labels(
        table=_Table.of(description.table),
        choices=description.choices,
        learners=analysis.learners,
        models={name: model._record().model_dump() for name, model in analysis.models.items()},
        picked=analysis.picked,
        warnings=list(analysis.warnings),
        comparison={name: _Measured.of(a) for name, a in (comparison or {}).items()},
        experiment=None if analysis.experiment is None else _Frame.of(analysis.experiment),
    )


def _labels(record: _Labels) -> LabelAnalysis:
    named = {*record.learners, *record.models}
    if not named <= set(LEARNERS) or not {record.picked, *record.comparison} <= {
        None,
        *record.models,
    }:
        raise ValueError("it names a learner that it does not hold")
    description = LabelDescription(record.table.table(), record.choices)
    description.check()
    return LabelAnalysis(
        {name: learner_from_plain(data) for name, data in record.models.items()},
        record.table.source,
        description,
        record.learners,
        record.warnings,
        {name: LabelAccuracy(*a.parts()) for name, a in record.comparison.items()} or None,
        None if record.experiment is None else record.experiment.frame(),
        record.picked,
    )
