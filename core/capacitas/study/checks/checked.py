"""A fitted model measured on later rows, for the app, the library and the command line alike."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError, blame, collect_warnings, warn
from capacitas._util.wording import listed
from capacitas.choquet.data.sets import Sets, varies_within
from capacitas.choquet.fitted.decisions import ACTIONS
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.reading import read_weights
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.preferences import Preferences
from capacitas.roles.time import as_times
from capacitas.study.checks import groups, outcomes, shifts
from capacitas.study.checks.verdict import Judged
from capacitas.study.labels.description import LabelDescription
from capacitas.study.matching import ReadsColumns, columns_known
from capacitas.study.options.measures import measure_of
from capacitas.study.scoring import rows_to_score
from capacitas.tables.rankings.answers import RankingChoices
from capacitas.tables.reader import Table
from capacitas.values.frames import one_a_row
from capacitas.values.names import find, find_column


@dataclass(frozen=True, eq=False)
class Checked:
    """``rows`` have the model's columns. Their ``truth`` is grades, choices or rankings, if known.

    ``times`` and ``by`` are columns to split the results by.
    """

    model: ChoquetModel | LabelRanker
    rows: pd.DataFrame
    truth: pd.Series | Preferences | None = None
    sets: Sets | None = None
    weights: pd.Series | None = None
    times: pd.Series | None = None
    by: pd.Series | None = None
    source: str = "your table"

    @classmethod
    def of_table(
        cls, model: ChoquetModel | LabelRanker, table: Table, target: str | None = None
    ) -> "Checked":
        """For a `matched` table. A ``target`` names the grades, if not as the model does."""
        with blame(table.source):
            checked = cls(model, rows_to_score(columns_known(model), table)[0], source=table.title)
            if isinstance(model, LabelRanker):
                return checked._with_rankings(model, table)
            schema = model.table_schema
            truth = checked.column(target or model.outcome.column, must=target is not None)
            return replace(
                checked,
                truth=truth if truth is not None and truth.count() else None,
                sets=model.outcome.sets_in(checked.rows),
                weights=checked.column(schema.weight if schema else None),
                times=checked.column(schema.time if schema else None),
            )

    @property
    def known(self) -> ReadsColumns:
        """What the model knows of its columns."""
        return columns_known(self.model)

    def column(self, name: str | None, *, must: bool = False) -> pd.Series | None:
        """That of the rows, if they have it."""
        names = list(map(str, self.rows.columns))
        place = None if not name else (find_column if must else find)(name, names)
        return None if place is None else self.rows.iloc[:, place]

    def typed(self, table: Table, name: str | None) -> pd.Series | None:
        """A column of the table for these rows, with any codes as the file has them."""
        if name is None:
            return None
        name = table.frame.columns[find_column(name, list(table.frame.columns))]
        is_few = table.frame[name].nunique() <= groups.MOST_VALUES
        return table.as_categories([name] if is_few else [])[name].loc[self.rows.index]

    def split_by(self, cells: pd.Series | None) -> "Checked":
        """The same, also by each value of a column. What has been measured is kept."""
        if cells is not None and len(cells) != len(self.rows):
            raise InputError(
                f"There are {len(self.rows)} rows but {len(cells)} values to split by."
            )
        other = replace(self, by=cells)
        for name in vars(self).keys() & {"judged", "_scores"}:
            vars(other)[name] = vars(self)[name]
        return other

    @cached_property
    def judged(self) -> Judged:
        """The verdict and its figures."""
        model, known = self.model, self.known
        if (schema := known.table_schema) is None:
            raise InputError(
                "This is a bare capacity, which knows no table. Apply it to one first."
            )
        if not len(frame := known.columns_of(self.rows)):
            raise InputError("There are no rows to check. Give at least one.")
        if self.times is not None and len(self.times) != len(frame):
            raise InputError(f"There are {len(frame)} rows but {len(self.times)} times.")
        if isinstance(model, ChoquetModel):
            if np.isnan(self._scores).all():
                raise InputError("No row has a score, so there is nothing to check. Fill them in.")
            came = self._of_options(model)
            with collect_warnings():  # Scoring has told of these rows' faults.
                moved = shifts.of_options(model, schema, frame, self._scores)
        else:
            came = None
            if isinstance(self.truth, Preferences):
                came = outcomes.of_rankings(model, frame, self.truth)
            with collect_warnings():
                moved = shifts.of_labels(model, schema, frame)
        return Judged(schema, len(frame), moved, came, is_fitted_table(known, frame))

    @cached_property
    def periods(self) -> pd.DataFrame | None:
        """A `group_table` by time, if there are two."""
        if self.times is None or self.times.nunique() < 2:
            return None
        return self._table(groups.by_period(self.times), self.times)

    @cached_property
    def groups(self) -> pd.DataFrame | None:
        """The same by the column ``by``."""
        return None if self.by is None else self._table(groups.by_value(self.by), self.by)

    @property
    def roles(self) -> dict[str, str]:
        """What each column was used as."""
        roles = dict.fromkeys(map(str, self.rows.columns), "ignored")
        used_as = "criterion" if isinstance(self.model, ChoquetModel) else "feature"
        roles |= dict.fromkeys(self.known.inputs, used_as)
        roles |= {name: "set" for name in self._sets.keys if name in roles}
        used = {"grade": self.truth, "time": self.times, "weight": self.weights}
        return roles | {
            str(cells.name): role for role, cells in used.items() if isinstance(cells, pd.Series)
        }

    def as_data(self) -> dict[str, Any]:
        """The verdict, figures and tables, as JSON holds them."""
        judged = self.judged
        tables = {"shifts": judged.shifts, "periods": self.periods, "groups": self.groups}
        tables["chances"] = judged.chances if judged.outcomes else None
        return judged.as_data() | {
            name: None if table is None else json.loads(table.to_json(orient="index"))
            for name, table in tables.items()
        }

    def renewed(self) -> ChoquetModel | LabelRanker:
        """The model with the same scores and ranking, and chances that hold on these rows."""
        if self.judged.outcomes is None:
            raise InputError("Chances are renewed from grades or choices. Add them to these rows.")
        with collect_warnings():
            return self.judged.outcomes.renewed()

    @cached_property
    def _scores(self) -> Floats:
        assert isinstance(self.model, ChoquetModel)
        return self.model.scores(self.rows)

    @cached_property
    def _accepted(self) -> Floats | None:
        if not isinstance(model := self.model, ChoquetModel) or self._sets.numbers.any():
            return None
        if model.decision is not None:
            is_accepted = model.decision.actions(self._scores) == ACTIONS.index("accept")
        else:
            is_accepted = self._scores >= np.nanmedian(self._scores)
        return np.where(np.isnan(self._scores), np.nan, is_accepted)

    def _table(self, split: pd.Categorical, cells: pd.Series) -> pd.DataFrame:
        table = groups.group_table(split, self._accepted, self.outcomes_by(cells))
        return table.rename_axis(str(cells.name))

    def outcomes_by(self, cells: pd.Series) -> outcomes.Outcomes | None:
        """A column that differs within a set, such as a brand, splits options and not sets."""
        of_cases = self.judged.outcomes
        varies = varies_within(pd.factorize(cells)[0], self._sets.numbers).any()
        return of_cases.of_options if of_cases and of_cases.of_options and varies else of_cases

    def _of_options(self, model: ChoquetModel) -> outcomes.Outcomes | None:
        if not isinstance(truth := self.truth, pd.Series):
            return None
        truth = one_a_row(truth, len(self.rows), "grade")
        weights: Floats = np.ones(len(truth))
        if self.weights is not None:
            weights = read_weights(self.weights, self.rows.index, truth)
        times = None if self.times is None else pd.Series(as_times(self.times))
        filled = None if times is None else times.fillna(times.median()).to_numpy()
        later = outcomes.Later(self._scores, truth, weights, self._sets.numbers, filled)
        return measure_of(model.outcome).later(model, later)

    @cached_property
    def _sets(self) -> Sets:
        return self.sets or Sets.one(self.rows.index)

    def _with_rankings(self, model: LabelRanker, table: Table) -> "Checked":
        """The question whose labels are the model's, in any order, or some of them."""
        said = schema.answers if (schema := model_of(model).table_schema) else {}
        described = LabelDescription(table, RankingChoices(unranked=model.unranked))
        title, layout = said.get("question"), said.get("layout")
        asked = [(question.columns, question.layout) for question in described.questions]
        if layout is not None:  # As it was read for the fit, where the table has those columns.
            same = [question.columns for question in described.questions if question.title == title]
            if {*said["columns"]} <= {*table.frame.columns}:
                same.append(tuple(said["columns"]))
            asked = [(columns, layout) for columns in same] + asked
        for columns, layout in asked:
            try:
                with collect_warnings():
                    reread = described.edited(
                        ranking=columns,
                        layout=layout,
                        zero=said.get("zero"),
                        labels=said.get("labels", {}),
                        write_ins=said.get("write_ins", "pool"),
                    )
                    given, index = reread.preferences, reread.problem.features.index
            except InputError:
                continue
            if (truth := _about_labels(given, model.labels_)) is not None:
                rows = self.rows[~self.rows.index.duplicated()].loc[index]
                return replace(self, rows=rows, truth=truth)
        if described.questions:
            warn(f"No answers about {listed(model.labels_)} could be read.", "no_outcomes")
        return self


def _about_labels(given: Preferences, labels: list[str]) -> Preferences | None:
    """The answers in a model's order of labels; None if they are about others."""
    places = [find(label, given.labels) for label in labels]
    if sum(place is not None for place in places) < 2:
        return None
    if has_split(given.labels) != has_split(labels):
        kinds = ["rankings", "ticked labels"]
        raise InputError(
            f"The model was fitted on {kinds[has_split(labels)]}, but this table holds "
            f"{kinds[has_split(given.labels)]}. Give answers of its kind, or leave them out."
        )
    if absent := [label for label, place in zip(labels, places, strict=True) if place is None]:
        warn(
            f"There are no answers about {listed(absent)}, so only the rest is checked.", "no_label"
        )
    at = [-1 if place is None else place for place in places]
    wins = np.pad(given.wins, ((0, 0), (0, 1), (0, 1)))[:, at][:, :, at]
    return replace(given, labels=tuple(labels), wins=wins)


def is_fitted_table(model: ReadsColumns, frame: pd.DataFrame) -> bool:
    """Whether a model was fitted on these very rows. An older one goes by their count."""
    if (schema := model.table_schema) is None or schema.rows != len(frame):
        return False
    return schema.fingerprint in (None, schema.fingerprint_of(frame))
