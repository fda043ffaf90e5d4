"""A panel's standings in the user's units, and its rule where there is no overall grade."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import Finding, InputError, collect_warnings, warn
from capacitas._util.wording import listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.analysis.standings import Panel
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import reasons
from capacitas.choquet.fitting.reading import read_weights
from capacitas.roles.panel import is_panel
from capacitas.roles.units import unit_noun
from capacitas.study.matching import matched
from capacitas.study.names import option_labels
from capacitas.study.options.cures import typos_in
from capacitas.study.options.problem import Problem
from capacitas.tables.reader import Table
from capacitas.values.frames import filled_down, key_numbers
from capacitas.values.names import as_text, find

# Marks are of one scale if the highest of each are no further apart than this factor.
_ONE_SCALE = 2
# Among more, names are alike by chance.
_FEW_JUDGES = 200


@dataclass(frozen=True, eq=False)
class Standings:
    """The sheets of a table. ``names`` call the entries, where another column tells them apart."""

    model: ChoquetModel
    marks: pd.DataFrame
    grades: pd.Series | None
    entries: pd.Series
    judges: pd.Series
    weights: pd.Series | None = None
    names: pd.Series | None = None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, model: ChoquetModel, problem: Problem) -> Self:
        """Those of the fitted table."""
        assert problem.groups is not None and problem.people is not None
        keys = problem.groups, problem.people
        return cls(model, problem.options, problem.grades, *keys, problem.weights, problem.names)

    @classmethod
    def of_table(cls, model: ChoquetModel, table: Table, name: str | None = None) -> Self | None:
        """Those of a later table, if the model is a panel's and the table has its sheets."""
        if (schema := model.table_schema) is None or schema.entry is None:
            return None
        table = matched(model, table)
        columns = list(table.frame.columns)
        wanted = (
            schema.entry,
            schema.person,
            name or model.name_column,
            model.outcome.column,
            schema.weight,
        )
        entry, person, name, grade, weight = (
            None if one is None or (i := find(one, columns)) is None else columns[i]
            for one in wanted
        )
        if (
            entry is None
            or person is None
            or not is_panel(*(key_numbers(table.frame[n]) for n in (entry, person)))
        ):
            warn(
                f"Standings take several people's sheets on an entry, by {listed(wanted[:2])}. "
                "This table has none, so each row is scored alone, and no judge is allowed for.",
                "no_panel",
            )
            return None
        grades, weights = (None if one is None else table.frame[one] for one in (grade, weight))
        keys = table.as_typed(entry), table.as_typed(person)
        return cls(
            model,
            table.frame,
            grades,
            *keys,
            weights,
            None if name is None else table.as_typed(name),
        )

    @cached_property
    def panel(self) -> Panel:
        """Asking for it fills the ``warnings``."""
        weights = (
            None
            if self.weights is None
            else read_weights(self.weights, self.marks.index, self.grades)
        )
        with collect_warnings(self.warnings):
            return Panel.of(self.model, self.marks, self.grades, self.entries, self.judges, weights)

    @property
    def noun(self) -> str:
        """What the entries are called, in the plural."""
        return unit_noun(self.entries.name) or "entries"

    @cached_property
    def labels(self) -> pd.Index:
        """What to call each entry."""
        first = pd.Series(self.panel.rows).groupby(self.panel.entries).min().to_numpy()
        cells = self.entries if self.names is None else self.names
        names = filled_down(cells).iloc[first]
        return option_labels(names.index, names).rename(as_text(cells.name or "entry"))

    @cached_property
    def unit(self) -> tuple[str, float, float]:
        """What a score is called, and the values that stand for the scores 0 and 1."""
        model = self.model
        if model.grades is not None:
            if model.grades.levels is None and model.grades.edges is None:
                return "grade", float(model.classes[0]), float(model.classes[-1])
        elif model.capacity.k == 1 and all(
            s.levels is None and not s.is_curved for s in model.scales
        ):
            ends = np.array([s.span[:: -1 if s.direction == "cost" else 1] for s in model.scales])
            by_point = model.capacity.shapley().to_numpy() / (ends[:, 1] - ends[:, 0])
            if len(set(model.directions.values())) == 1 and np.isfinite(by_point).all():
                worst, best = by_point @ ends / by_point.sum()
                return "mark", worst, best
        return "score", 0.0, 1.0

    @property
    def cautions(self) -> list[str]:
        """Of sheets that were left out, of misspelt judges, and of those whom nothing links."""
        count, are_few = self.panel.circles.max() + 1, len(self.panel.judge_names) <= _FEW_JUDGES
        said = [*self.warnings]
        for name, meant in typos_in(self.judges).items() if are_few else ():
            text = f"{quoted(name)} counts as another judge than {quoted(meant)}."
            said.append(Finding(f"{text} If that is a typo, correct the file.", "typo"))
        if count == 1:
            return said
        of_entries = (
            pd.Series(self.panel.circles[self.panel.judges]).groupby(self.panel.entries).first()
        )
        text = (
            f"The judges fall into {count:,} sets that share no entry; the largest has "
            f"{of_entries.value_counts().max():,} of the {len(of_entries):,} {self.noun}. Judges "
            "of different sets cannot be compared, so ranks across sets assume that each set is "
            "about as harsh as the others. A few shared entries would settle it."
        )
        return [*said, Finding(text, "unlinked_judges")]

    def in_units(self, scores: Floats | pd.Series) -> Floats:
        """Scores as the judges would give them."""
        _, worst, best = self.unit
        return np.asarray(worst + (best - worst) * scores)

    def table(self, top: int | None) -> pd.DataFrame:
        """For reading: a row an entry, the best first."""
        panel, what = self.panel, self.unit[0]
        options = panel.options(top).set_axis(self.labels)
        scores = options[["score"]].to_numpy()  # An interval ends where the scale does.
        within = np.minimum(scores, 0), np.maximum(scores, 1)
        ends = self.in_units(options[["lower", "upper"]].to_numpy().clip(*within))
        best, worst = (options[end].astype("str") for end in ("best_rank", "worst_rank"))
        chances = options["chance_top"]  # Rounding must not promise certainty.
        columns = {
            "rank": options["rank"],
            f"fair {what}": self.in_units(options["score"]),
            "from": ends.min(axis=1),
            "to": ends.max(axis=1),
            "rank range": best.where(best == worst, best + " to " + worst),
            f"chance of top {panel.places(top)}": chances.mask(
                chances.between(0.99, 1, "left"), 0.99
            ),
            f"mean {what}": self.in_units(panel.plain_means),
            "rank by mean": options["plain_rank"],
            "sheets": np.bincount(panel.entries),
        }
        return pd.DataFrame(columns, options.index).sort_values("rank", kind="stable")

    def for_export(self, top: int | None, count: int = 0) -> pd.DataFrame:
        """For programs: the same with the library's columns, and so many of the largest reasons."""
        options, what = self.panel.options(top), self.unit[0]
        options["sheets"] = np.bincount(self.panel.entries)
        if what != "score":
            options[f"fair_{what}"] = self.in_units(options["score"])
            options[f"mean_{what}"] = self.in_units(self.panel.plain_means)
        keys = {as_text(self.entries.name): options.index} | {self.labels.name: self.labels}
        for place, names in enumerate(self.largest_reasons().T[:count], 1):
            options[f"reason {place}"] = names
        keys = {f"{name} (in the file)" if name in options else name: v for name, v in keys.items()}
        table = pd.concat([pd.DataFrame(keys), options.reset_index(drop=True)], axis=1)
        return table.sort_values("rank", kind="stable")

    def largest_reasons(self) -> np.ndarray:
        """(entries, criteria), such as "strong on 'Pitch'", by the mean of an entry's sheets."""
        with collect_warnings():
            by_sheet = reasons(self.model, self.marks.iloc[self.panel.rows])
        means = by_sheet.groupby(self.panel.entries).mean().fillna(0)
        texts = np.where(means > 0, "strong on ", "weak on ") + np.array(
            list(map(quoted, means)), dtype=object
        )
        texts[means.abs().to_numpy() < 0.0005] = None
        return np.take_along_axis(texts, np.argsort(-means.abs().to_numpy(), kind="stable"), axis=1)


def mean_of_marks(marks: pd.DataFrame, weights: Mapping[str, float]) -> Capacity:
    """Marks of one scale count by the point, as in a plain mean; any others by their range."""
    shares = pd.Series({name: weights.get(name, 1.0) for name in marks.columns})
    if shares.min() < 0 or not shares.sum() > 0:
        raise InputError("A weight cannot be negative, and at least one must be above 0.")
    if all(cells.dtype.kind in "iuf" for _, cells in marks.items()):
        tops = marks.abs().max()
        shares *= marks.max() - marks.min() if tops.max() <= _ONE_SCALE * tops.min() else 1
    return Capacity.from_mobius(
        {(str(name),): share / shares.sum() for name, share in shares.items()}
    )
