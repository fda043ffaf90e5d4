"""A study of cases that rank labels."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from capacitas._util.errors import InputError
from capacitas._util.wording import quoted
from capacitas.formats.v3.label_model import restored_ranker
from capacitas.formats.v3.table import Figures, Saved, SavedFrame, SavedTable, Source
from capacitas.label_ranking.learners.catalogue import LEARNERS
from capacitas.label_ranking.model_file import SavedLabelModel
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.labels.study import LabelFit, LabelSettings, LabelStudy
from capacitas.study.workspace import tables_of
from capacitas.tables.rankings.answers import CaseRole, RankingChoices, Rankings
from capacitas.tables.rankings.problem import CaseRoles
from capacitas.tables.rankings.question import Layout, Question
from capacitas.tables.reader import Table
from capacitas.values.statements import Chain


class _Rankings(Saved):
    """The answers as they were understood. Without ``cases``, they are the other columns."""

    title: str
    layout: Layout
    columns: tuple[str, ...]
    cases: SavedFrame | None
    positions: SavedFrame | None
    chains: list[list[Chain]] | None
    notes: list[str]
    warnings: list[str]

    @classmethod
    def capture(cls, rankings: Rankings, rows: pd.Index) -> Self:
        question = rankings.question
        are_rows = question.layout != "long" and rankings.cases.index.equals(rows)
        chains = None if rankings.chains is None else rankings.chains.tolist()
        asked = {"title": question.title, "layout": question.layout, "columns": question.columns}
        cases = None if are_rows else rankings.cases
        return cls.read_from(rankings, **asked, cases=cases, chains=chains)

    def restore(self, frame: pd.DataFrame) -> Rankings:
        cases = frame.drop(columns=list(self.columns)) if self.cases is None else self.cases
        chains = None if self.chains is None else pd.Series(self.chains, cases.index, object)
        if (self.positions is None) == (chains is None):
            raise ValueError("the rankings must be either positions or statements")
        if self.positions is not None and len(self.positions) != len(cases):
            raise ValueError("each case needs its ranking")
        question = Question(self.title, self.layout, self.columns)
        return Rankings(question, cases, self.positions, chains, self.notes, self.warnings)


class _Description(Saved):
    """``table`` is a position among the study's. Guesses are settled, unless one is asked."""

    table: int
    choices: RankingChoices
    rankings: _Rankings | None
    roles: dict[str, tuple[CaseRole, str]]
    marks: tuple[str, ...]
    codes: dict[str, tuple[float, ...]]

    @classmethod
    def capture(cls, described: LabelDescription, tables: list[Table]) -> Self:
        settled: dict[str, Any] = {"rankings": None, "roles": {}, "marks": (), "codes": {}}
        with suppress(InputError):
            rankings = _Rankings.capture(described.rankings, described.table.frame.index)
            settled = {"rankings": rankings, **described.case_roles._asdict()}
        return cls(table=tables.index(described.table), choices=described.choices, **settled)

    def restore(self, tables: list[Table]) -> LabelDescription:
        table = tables[self.table]
        roles = CaseRoles(self.roles, self.marks, self.codes)
        settled = (self.rankings.restore(table.frame), roles) if self.rankings else None
        if settled and not {*self.marks, *self.codes} <= self.roles.keys() == {*settled[0].cases}:
            raise ValueError("the columns' roles do not match the table")
        return LabelDescription(table, self.choices, settled)


class _Accuracy(Saved):
    taus: Figures
    rejection: SavedFrame
    partial_orders: SavedFrame
    sets: SavedFrame | None
    pieces: Figures | None
    loss_pieces: Figures | None


class _Fit(Saved):
    source: Source
    description: _Description | None
    settings: LabelSettings | None
    warnings: tuple[str, ...]
    models: dict[str, SavedLabelModel] = Field(min_length=1)
    comparison: dict[str, _Accuracy] | None
    experiment: SavedFrame | None

    @classmethod
    def capture(cls, fit: LabelFit, tables: list[Table]) -> Self:
        models = {name: SavedLabelModel.capture(model) for name, model in fit.models.items()}
        description = fit.description and _Description.capture(fit.description, tables)
        return cls.read_from(fit, models=models, description=description)

    def restore(self, tables: list[Table]) -> LabelFit:
        measured: dict[str, Any] = {
            name: {key: np.array(value) if isinstance(value, list) else value for key, value in a}
            for name, a in (self.comparison or {}).items()
        }
        if not measured.keys() <= self.models.keys() <= LEARNERS.keys():
            raise ValueError("it names a learner that it does not hold")
        restored: dict[str, Any] = {
            "description": self.description.restore(tables) if self.description else None,
            "models": {name: restored_ranker(model) for name, model in self.models.items()},
            "comparison": {name: LabelAccuracy(**one) for name, one in measured.items()} or None,
        }
        return LabelFit(**dict(self) | restored)


class SavedLabelStudy(Saved):
    """What the user has now, and apart from it the last fit with what made that."""

    tables: list[SavedTable]
    description: _Description | None
    settings: LabelSettings
    fit: _Fit | None
    picked: str | None

    @classmethod
    def capture(cls, study: LabelStudy) -> Self:
        """Only a model that was opened from a file is without a table."""
        tables = tables_of(study)
        description = study.description and _Description.capture(study.description, tables)
        fit = study.fit and _Fit.capture(study.fit, tables)
        return cls.read_from(study, tables=tables, description=description, fit=fit)

    def restore(self) -> LabelStudy:
        """The inverse of `capture`. Damage raises `ValueError`."""
        if self.picked not in (None, *LEARNERS):
            raise ValueError(f"there is no learner {quoted(self.picked)}")
        if self.description is None and self.fit is None:
            raise ValueError("it has neither a table nor a model")
        tables = [Table(**dict(table)) for table in self.tables]
        fit = self.fit.restore(tables) if self.fit else None
        description = self.description.restore(tables) if self.description else None
        return LabelStudy(
            description=description, settings=self.settings, fit=fit, picked=self.picked
        )
