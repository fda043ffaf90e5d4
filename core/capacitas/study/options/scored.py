"""A table of options under a Choquet model, ready for showing and explaining."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import Finding, blame, collect_warnings, warn
from capacitas._util.wording import THIS_FORM, in_rows, quoted
from capacitas.choquet.analysis.bootstrap import Bootstrap, shortfall_of
from capacitas.choquet.data.metrics import TIE
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import sub_scores
from capacitas.choquet.links.ordinal import MANY_GRADES
from capacitas.study.capacities import too_few
from capacitas.study.names import names_in, option_labels, with_names
from capacitas.study.options.measures import measure_of
from capacitas.study.options.reasons import reason_columns
from capacitas.study.options.tables import ranking_table, with_columns
from capacitas.study.scoring import on_offer, rows_to_score
from capacitas.tables.reader import Table

#: The share of refits that must agree for a call to be made: one side of a 95 % interval.
_AGREEING = 0.975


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

    ``order`` has the positions of the options that have a score, best first; None is no option.
    Where some are not on offer, ``listed`` has the sets and names of those and of the ``rows``.
    """

    model: ChoquetModel
    rows: pd.DataFrame
    labels: pd.Index
    results: pd.DataFrame
    order: Ints
    warnings: list[str]
    sets: Sets
    listed: pd.DataFrame | None = None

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
        order = order[~model.is_none(rows)[order]] if model.outcome.none is not None else order
        labels = option_labels(rows.index, names)
        return cls(model, rows, labels, results, order, list(dict.fromkeys(warnings)), sets)

    @classmethod
    def of_table(cls, model: ChoquetModel, table: Table, name: str | None = None) -> Self:
        """For a table as it was read. The column ``name`` names the rows in place of the usual."""
        with collect_warnings() as warnings, blame(table.source):
            rows, names = rows_to_score(model, table, name, offered_only=False)
            if (offered := on_offer(model, rows)).all():
                scored = cls.of(model, rows, names)
            else:
                scored = cls.of(model, rows[offered], None if names is None else names[offered])
                sets, off = model.outcome.sets_in(rows), rows.index[~offered]
                warn(f"Not on offer, and so with no chance: {in_rows(off)}.", "not_on_offer")
                if names is None:
                    names = measure_of(model.outcome).names(model, rows, sets)
                scored = replace(scored, listed=with_names(sets.keys, names))
        return replace(scored, warnings=warnings + scored.warnings)

    @property
    def confidence(self) -> Floats | None:
        """See `Measure.confidence`."""
        scores = self.results["score"].to_numpy()
        return measure_of(self.model.outcome).confidence(self.model, scores)

    def finding(self, source: str) -> str:
        """Who comes first, or how clear the sets' favourites are."""
        if not len(self.order):
            return f"No row of {source} could be scored."
        return measure_of(self.model.outcome).ranking_finding(self.results, self.sets, source)

    def of_set(self, number: int) -> Self:
        """The rows of one choice set."""
        if not self.sets.numbers.any():
            return self
        members, names = self.sets.numbers == number, names_in(self.results)
        return self.of(self.model, self.rows[members], None if names is None else names[members])

    def option(self, place: int) -> Option:
        """The option at this place from the top, counting from 0."""
        row = int(self.order[place])
        result = self.results.iloc[row]
        grade = result["grade"] if len(self.model.classes) else None
        name, score, rank = str(self.labels[row]), float(result["score"]), int(result["rank"])
        decision = result["decision"] if self.model.decision else None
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
            by_group = sub_scores(self.model, self.rows.loc[table.index], groups)
        return with_columns(table, by_group.round(3).add_prefix("sub-score: "), after="score")

    def with_details(
        self, table: pd.DataFrame, *, probabilities: bool | None = None, reasons: int = 3
    ) -> pd.DataFrame:
        """The same with the largest reasons, and by default the probabilities of a few grades."""
        model, scores = self.model, self.results["score"].to_numpy()
        if probabilities or (probabilities is None and 0 < len(model.classes) <= MANY_GRADES):
            columns = measure_of(model.outcome).probabilities(model, scores)
            table = with_columns(table, pd.DataFrame(columns, self.rows.index))
        with collect_warnings():  # Scoring has told of gaps and clipped values.
            return (
                with_columns(table, reason_columns(model, self.rows, reasons)) if reasons else table
            )

    def for_export(self, groups: Mapping[str, str], **details: Any) -> pd.DataFrame:
        """All results in the rows' own order, behind their sets. See `with_details`."""
        results, keys = self.with_sub_scores(self.results, groups), self.sets.keys
        results = self.with_details(results, **details).drop(columns=keys.columns, errors="ignore")
        results = pd.concat([keys, results], axis=1)
        if (listed := self.listed) is None:
            return results
        chances = results["chance"].reindex(listed.index, fill_value=0)
        known = {str(name): cells for name, cells in listed.items() if name in results}
        return results.reindex(listed.index).assign(**known, chance=chances)

    def ranked(self, values: pd.DataFrame) -> pd.DataFrame:
        """For reading: best first within each set, with confidences and the rows' ``values``."""
        model, results = self.model, self.results
        values = values if self.listed is None else values.loc[self.rows.index]
        if (names := names_in(results)) is None:
            names = results.index.to_series(name="row")
        table = results.filter(["rank", "score", "chance"])
        if (confidence := self.confidence) is not None:
            table["predicted grade"], table["confidence"] = results["grade"], confidence
        if model.decision is not None:
            table["decision"] = results["decision"]
        table.insert(1, "name" if names.name in table else names.name, names)
        rest = values.drop(columns=[str(names.name)], errors="ignore")
        known = [model.outcome.column, *model.directions]
        rest = rest[
            sorted(rest, key=lambda name: known.index(name) if name in known else len(known))
        ]
        rest = rest.rename(columns={name: f"{name} (in the file)" for name in table.columns})
        table = pd.concat([table, rest], axis=1)
        with collect_warnings():  # Scoring tells if the sets are lacking.
            sets = model.outcome.sets_in(values)
        keys = sets.keys.rename(
            columns={n: f"{n} (in the file)" for n in sets.keys if f"{n} (in the file)" in table}
        )
        table = pd.concat([keys, table.drop(columns=keys.columns)], axis=1)
        return table.iloc[
            np.lexsort([table["rank"].to_numpy(float, na_value=np.inf), sets.numbers])
        ]


def call_finding(refits: Bootstrap, a: Option, b: Option) -> Finding:
    """Whether the lead of one of two options survives resampling."""
    winner, loser = (a, b) if a.rank <= b.rank else (b, a)
    gaps = refits.scores(winner.row)[:, 0] - refits.scores(loser.row)[:, 0]
    ahead, behind, of = int((gaps > TIE).sum()), int((gaps < -TIE).sum()), f"of {len(gaps)} refits"
    first, second, ties = quoted(winner.name), quoted(loser.name), len(gaps) - ahead - behind
    if ties == len(gaps) and a.rank == b.rank:
        return Finding(f"A tie: {first} and {second} score the same in all {ties} refits.", "tie")
    count = f"{first} is ahead of {second} in {ahead} {of}"
    if ties:
        count += f", and they tie in {ties}"
    if a.rank == b.rank:
        return Finding(f"A tie: {count}.", "tie")
    if ahead < _AGREEING * len(gaps):
        return Finding(f"Too close to call: {count}.", "close_call")
    if shortfall := shortfall_of(refits):
        return Finding(f"{count}, but {too_few(shortfall, 'for sure')}.", "too_few_rows")
    return Finding(f"A clear call: {count}.", "clear_call")
