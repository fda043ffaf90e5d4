"""A table of options under a Choquet model, ready for showing and explaining."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas._util.errors import blame, collect_warnings
from capacitas._util.wording import THIS_FORM
from capacitas.choquet.analysis.bootstrap import Bootstrap
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import sub_scores
from capacitas.study.names import names_in, option_labels, with_names
from capacitas.study.options.measures import measure_of
from capacitas.study.options.reasons import reason_table
from capacitas.study.options.tables import (
    details,
    has_probabilities,
    ranking_table,
    with_columns,
    with_set_columns,
)
from capacitas.study.scoring import rows_to_score
from capacitas.tables.reader import Table


@dataclass(frozen=True)
class Option:
    """One scored row. It has a ``grade`` and a ``decision`` if the model gives them."""

    name: str
    row: pd.DataFrame = field(compare=False)
    position: int
    score: float
    rank: int
    grade: object
    decision: str | None = None


@dataclass(frozen=True, eq=False)
class Scored:
    """``rows`` are what was scored, ``labels`` their names, and ``results`` a `ranking_table`.

    ``order`` has the positions of the rows that have a score, best first.
    """

    model: ChoquetModel
    rows: pd.DataFrame
    labels: pd.Index
    results: pd.DataFrame
    order: Ints
    warnings: list[str]
    sets: Sets

    @classmethod
    def of(cls, model: ChoquetModel, rows: pd.DataFrame, names: pd.Series | None) -> Self:
        """Raises `InputError` if the rows do not suit the model."""
        with collect_warnings() as warnings:
            sets = model.outcome.sets_in(rows)
            if names is None:
                names = measure_of(model.outcome).names(model, rows, sets)
            results = with_names(ranking_table(model, rows), names)
        ranks = results["rank"].to_numpy(dtype=float, na_value=np.nan)
        order = np.argsort(ranks, kind="stable")[: results["score"].count()]
        return cls(
            model,
            rows,
            option_labels(rows.index, names),
            results,
            order,
            list(dict.fromkeys(warnings)),
            sets,
        )

    @classmethod
    def of_table(cls, model: ChoquetModel, table: Table) -> Self:
        """For a table as it was read."""
        with collect_warnings() as warnings, blame(table.source):
            found = cls.of(model, *rows_to_score(model, table))
        return replace(found, warnings=warnings + found.warnings)

    def finding(self, source: str) -> str:
        """Who comes first, or how clear the sets' favourites are."""
        if not len(self.order):
            return f"No row of {source} could be scored."
        return measure_of(self.model.outcome).ranking_finding(self.results, self.sets, source)

    def rank_ranges(self, refits: Bootstrap, top: int) -> pd.DataFrame:
        """See `Bootstrap.ranks`."""
        return refits.ranks(self.rows, top, sets=self.sets.numbers)

    def of_set(self, number: int) -> Self:
        """The rows of one choice set."""
        if not self.sets.numbers.any():
            return self
        own, names = self.sets.numbers == number, names_in(self.results)
        return self.of(self.model, self.rows[own], None if names is None else names[own])

    def reasons(self, option: Option) -> pd.DataFrame:
        """Its `reason_table`."""
        return reason_table(self.model, self.rows, option.position)

    def option(self, place: int) -> Option:
        """The option at this place from the top, counting from 0."""
        row = int(self.order[place])
        own = self.results.iloc[row]
        grade = own["grade"] if len(self.model.classes) else None
        name, score, rank = str(self.labels[row]), float(own["score"]), int(own["rank"])
        decision = own["decision"] if self.model.decision else None
        return Option(name, self.rows.iloc[[row]], row, score, rank, grade, decision)

    def what_if(self, option: Option, values: dict[str, object]) -> tuple[Option | None, list[str]]:
        """The option with other values, ranked among the rest, unless it then has no score."""
        changed = self.of(self.model, pd.DataFrame([values], pd.Index([THIS_FORM])), None)
        warnings = changed.warnings
        if not len(changed.order):
            return None, warnings
        new, others = changed.option(0), self.results["score"].drop(option.row.index)
        rank = 1 + int((others > new.score + self.model.tie).sum())
        return replace(new, name=option.name, rank=rank), warnings

    def with_sub_scores(self, table: pd.DataFrame, groups: Mapping[str, str]) -> pd.DataFrame:
        """A table of some of these rows, with each group's sub-score after the score."""
        if not groups.keys() & set(self.model.inputs):
            return table
        with collect_warnings():
            found = sub_scores(self.model, self.rows.loc[table.index], groups)
        return with_columns(table, found.round(3).add_prefix("sub-score: "), after="score")

    def with_details(self, table: pd.DataFrame) -> pd.DataFrame:
        """The same with any probabilities and the largest reasons, for a download."""
        with collect_warnings():
            found = details(
                self.model, self.rows, probabilities=has_probabilities(self.model), reasons=3
            )
        return with_columns(table, found)

    def for_export(self, groups: Mapping[str, str]) -> pd.DataFrame:
        """All results in the rows' own order, with their sets, sub-scores and details."""
        results = self.with_details(self.with_sub_scores(self.results, groups))
        return with_set_columns(results, self.sets)

    def top_contributions(self, count: int) -> pd.DataFrame:
        """(options, criteria) contributions of the best options, in rank order."""
        best = self.order[:count]
        with collect_warnings():  # Scoring has told of these rows' gaps.
            parts = self.model.capacity.contributions(self.model.utilities(self.rows.iloc[best]))
        shapley = self.model.capacity.shapley()
        by_importance = shapley.sort_values(ascending=False, kind="stable").index
        return parts[by_importance].set_axis(self.labels[best].rename("(option)"))
