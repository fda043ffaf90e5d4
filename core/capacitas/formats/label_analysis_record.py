"""An analysis of rankings as plain data: the body of its file."""

from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from capacitas._util.model_file import Record
from capacitas.formats.table_record import FrameRecord, TableRecord
from capacitas.label_ranking.learners.catalogue import LEARNERS, learner_from_plain
from capacitas.study.labels.analysis import LabelAnalysis
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.tables.ranking_problem import CaseRole, RankingChoices, Rankings
from capacitas.tables.ranking_questions import Layout, Question
from capacitas.values.statements import Chain


class _Accuracy(Record):
    taus: list[float] = Field(min_length=1)
    rejection: FrameRecord
    partial_orders: FrameRecord
    sets: FrameRecord | None

    @classmethod
    def of(cls, accuracy: LabelAccuracy) -> Self:
        return cls(
            taus=accuracy.taus.tolist(),
            rejection=FrameRecord.of(accuracy.rejection),
            partial_orders=FrameRecord.of(accuracy.partial_orders),
            sets=None if accuracy.sets is None else FrameRecord.of(accuracy.sets),
        )

    def accuracy(self) -> LabelAccuracy:
        curves = self.rejection.frame(), self.partial_orders.frame()
        return LabelAccuracy(np.array(self.taus), *curves, self.sets.frame() if self.sets else None)


class _Rankings(Record):
    """The answers as they were understood. Without ``cases``, they are the other columns."""

    title: str
    layout: Layout
    columns: tuple[str, ...]
    cases: FrameRecord | None
    positions: FrameRecord | None
    chains: list[list[Chain]] | None
    notes: list[str]
    warnings: list[str]

    @classmethod
    def of(cls, rankings: Rankings) -> Self:
        question, positions, chains = rankings.question, rankings.positions, rankings.chains
        assert question.layout is not None
        return cls(
            title=question.title,
            layout=question.layout,
            columns=question.columns,
            cases=FrameRecord.of(rankings.cases) if question.layout == "long" else None,
            positions=None if positions is None else FrameRecord.of(positions),
            chains=None if chains is None else chains.tolist(),
            notes=rankings.notes,
            warnings=rankings.warnings,
        )

    def rankings(self, frame: pd.DataFrame) -> Rankings:
        cases = self.cases.frame() if self.cases else frame.drop(columns=list(self.columns))
        positions = self.positions.frame() if self.positions else None
        chains = None if self.chains is None else pd.Series(self.chains, cases.index, object)
        if (positions is None) == (chains is None):
            raise ValueError("the rankings must be either positions or statements")
        question = Question(self.title, self.layout, self.columns)
        return Rankings(question, cases, positions, chains, self.notes, self.warnings)


class LabelAnalysisRecord(Record):
    """``roles`` gives each other column's role, and the reason if a guess left it out."""

    table: TableRecord
    choices: RankingChoices
    rankings: _Rankings
    roles: dict[str, tuple[CaseRole, str]]
    learners: tuple[str, ...]
    models: dict[str, Any] = Field(min_length=1)
    picked: str | None
    warnings: list[str]
    comparison: dict[str, _Accuracy]
    experiment: FrameRecord | None

    @classmethod
    def of(cls, analysis: LabelAnalysis) -> Self:
        """For an analysis that has its table."""
        description, comparison = analysis.description, analysis.comparison or {}
        assert description is not None
        return cls(
            table=TableRecord.of(description.table),
            choices=description.choices,
            rankings=_Rankings.of(description.rankings),
            roles=description.roles,
            learners=analysis.learners,
            models={name: model._record().model_dump() for name, model in analysis.models.items()},
            picked=analysis.picked,
            warnings=list(analysis.warnings),
            comparison={name: _Accuracy.of(accuracy) for name, accuracy in comparison.items()},
            experiment=None if analysis.experiment is None else FrameRecord.of(analysis.experiment),
        )

    def analysis(self) -> LabelAnalysis:
        """The inverse of `of`. Damage raises `ValueError`."""
        are_known = {*self.learners, *self.models} <= set(LEARNERS)
        if not are_known or not {self.picked, *self.comparison} <= {None, *self.models}:
            raise ValueError("it names a learner that it does not hold")
        table = self.table.table()
        settled = self.rankings.rankings(table.frame), self.roles
        description = LabelDescription(table, self.choices, settled)
        description.check()
        return LabelAnalysis(
            {name: learner_from_plain(data) for name, data in self.models.items()},
            table.source,
            description,
            self.learners,
            self.warnings,
            {name: record.accuracy() for name, record in self.comparison.items()} or None,
            self.experiment.frame() if self.experiment else None,
            self.picked,
        )
