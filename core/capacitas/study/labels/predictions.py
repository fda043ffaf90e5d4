"""What a label ranker says of each row of a table, and of one case."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Ints
from capacitas._util.errors import blame, collect_warnings, warn
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.label_ranking import abstention
from capacitas.label_ranking.label_sets import SET_PREFIX, chosen, has_split, without_split
from capacitas.label_ranking.learned import Forecast, model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.preferences import PREFIX
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels.figures import wins_heatmap
from capacitas.study.names import with_names
from capacitas.study.scoring import rows_to_score
from capacitas.study.section import Section
from capacitas.tables.reader import Table
from capacitas.values.frames import empty_rows
from capacitas.values.statements import SPLIT

# With more labels than this, a pair that follows from others is not listed.
_ALL_PAIRS_UP_TO = 20


def position_table(positions: Ints, labels: list[str], index: pd.Index) -> pd.DataFrame:
    """A ``rank_<label>`` column a label; for label sets, also a 0/1 ``label_<label>`` column."""
    if not has_split(labels):
        return pd.DataFrame(positions, index, [PREFIX + label for label in labels])
    columns = [prefix + label for prefix in (SET_PREFIX, PREFIX) for label in labels[:-1]]
    return pd.DataFrame(np.hstack([chosen(positions), without_split(positions)]), index, columns)


def without_empty_rows(table: pd.DataFrame, model: LabelRanker, rows: pd.DataFrame) -> pd.DataFrame:
    """The results of these rows, blank for each that has no values."""
    if not (empty := empty_rows(model_of(model).columns_of(rows))).any():
        return table
    warn(f"No prediction for {in_rows(rows.index[empty])}, with no values.", "no_score")
    return table.convert_dtypes().mask(np.broadcast_to(empty[:, None], table.shape))


@dataclass(frozen=True, eq=False)
class CasePrediction:
    """All that a model says of one case, with the labels in their predicted order."""

    pairwise: pd.DataFrame
    first: pd.Series
    confidence: float

    @property
    def sentences(self) -> list[str]:
        """Any predicted set, and the confidence."""
        order = list(self.pairwise.index)
        sure = (
            f"The model expects {self.confidence:.0%} of the pairs in this ranking to be right "
            "(its confidence)."
        )
        if SPLIT not in order:
            return [sure]
        ahead = listed(order[: order.index(SPLIT)], most=12) or "no label"
        return [f"Predicted to apply: {ahead}. Those are the labels ahead of the cut-off.", sure]

    @property
    def by_label(self) -> Section:
        """Each label's chance of coming first, or for sets that of applying."""
        if SPLIT in self.pairwise:
            chances = self.pairwise[SPLIT].drop(SPLIT).rename("chance")
            name, title, axis = "relevance", "Label by label", "Chance that it applies"
            finding = "The chance that each is ahead of the cut-off."
        else:
            chances, best = self.first, quoted(self.first.idxmax())
            name, title, axis = "first_choice", "First choice", "Chance of coming first"
            finding = f"{best} is the likeliest first choice ({chances.max():.0%})."
        draw = partial(named_bars, chances, axis)
        return Section(name, title, finding, table=chances.to_frame(), draw=draw)

    @property
    def by_pair(self) -> Section:
        """Each pair's chance, and the pair that the model is least sure of."""
        chances, labels = self.pairwise.to_numpy(), self.pairwise.index
        first, second = np.triu_indices(len(labels), 1)
        closest = np.abs(chances[first, second] - 0.5).argmin()
        a, b = int(first[closest]), int(second[closest])
        return Section(
            "pairwise_chances",
            "Pair by pair",
            f"The closest call is {quoted(labels[a])} before {quoted(labels[b])} "
            f"({chances[a, b]:.0%}).",
            table=self.pairwise,
            draw=partial(wins_heatmap, self.pairwise),
        )

    def partial_order(self, threshold: float) -> tuple[Bools, str]:
        """As the model's ``predict_partial``, and how much that says."""
        strengths = abstention.order_strengths(self.pairwise.to_numpy()[None])[0]
        order = abstention.above(strengths, threshold)
        pairs = counted(len(order) * (len(order) - 1) // 2, "pair")
        finding = f"The model is more than {threshold:.0%} sure of {order.sum()} of the {pairs}."
        return order, finding


@dataclass(frozen=True, eq=False)
class Predictions:
    """A forecast for some rows. For the fitted ones, ``is_held_out`` says which it has not seen."""

    labels: list[str]
    rows: pd.Index
    names: pd.Series | None
    forecast: Forecast
    warnings: list[str]
    #: The positions of the rows to list: a person's tasks would only repeat each other.
    cases: Ints
    is_held_out: Bools | None = None
    #: Blanks the results of a file's rows that have no values.
    blanked: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame.copy

    @classmethod
    def of(cls, model: LabelRanker, rows: pd.DataFrame, names: pd.Series | None = None) -> Self:
        """For new cases."""
        with collect_warnings() as warnings:
            forecast = model_of(model).whole_forecast(rows)
        return cls(model.labels_, rows.index, names, forecast, warnings, np.arange(len(rows)))

    @classmethod
    def of_file(cls, model: LabelRanker, table: Table) -> Self:
        """For the rows of an upload."""
        with collect_warnings() as warnings, blame(table.source):
            rows, names = rows_to_score(model_of(model), table)
            predictions = cls.of(model, rows, names)
        predictions.warnings.extend(warnings)
        return replace(predictions, blanked=partial(without_empty_rows, model=model, rows=rows))

    def case(self, row: int) -> CasePrediction:
        """By its position."""
        labels, one = pd.Index(self.labels, name="(label)"), self.forecast.take(np.array([row]))
        order = labels[np.argsort(one.positions[0])]
        pairwise = pd.DataFrame(one.pairwise[0], labels, labels).loc[order, order]
        first = pd.Series(one.first[0], labels, name="first")
        return CasePrediction(pairwise, first, float(one.confidence[0]))

    def table(self, threshold: float) -> pd.DataFrame:
        """Each row's name or number, confidence, positions and sure pairs; for sets, chances."""
        forecast = self.forecast
        table = position_table(forecast.positions, self.labels, self.rows)
        table.insert(0, "confidence", forecast.confidence)
        if has_split(self.labels):
            table[[f"chance_{label}" for label in self.labels[:-1]]] = forecast.pairwise[:, :-1, -1]
        table[f"pairs surer than {threshold:.0%}"] = self._sure_pairs(threshold)
        if self.is_held_out is not None:
            table["prediction"] = np.where(self.is_held_out, "held out", "seen in the fit")
        names = self.rows.to_series(name="row") if self.names is None else self.names
        with collect_warnings():
            return with_names(self.blanked(table), names).iloc[self.cases]

    def _sure_pairs(self, threshold: float) -> list[str]:
        orders = abstention.above(abstention.order_strengths(self.forecast.pairwise), threshold)
        if len(self.labels) > _ALL_PAIRS_UP_TO:
            orders = abstention.covering_pairs(orders)
        pairs = np.array([[f"{a} > {b}" for b in self.labels] for a in self.labels], dtype=object)
        by_place = (np.ix_(o, o) for o in np.argsort(self.forecast.positions, axis=1))
        return ["; ".join(pairs[at][sure[at]]) for sure, at in zip(orders, by_place, strict=True)]
