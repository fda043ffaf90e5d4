"""Label-ranking results as tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.errors import blame, collect_warnings
from capacitas._util.wording import listed
from capacitas.label_ranking import abstention
from capacitas.label_ranking.label_sets import SET_PREFIX, chosen, has_split, without_split
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import LEARNERS
from capacitas.label_ranking.preferences import PREFIX
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.names import with_names
from capacitas.study.scoring import rows_to_score
from capacitas.tables.reader import Table
from capacitas.values.statements import SPLIT


def prediction_table(model: LabelRanker, rows: pd.DataFrame) -> pd.DataFrame:
    """A ``rank_<label>`` column a label; for label sets, also a 0/1 ``label_<label>`` column."""
    positions, labels = model.predict(rows), model.labels_
    if not has_split(labels):
        return pd.DataFrame(positions, rows.index, [PREFIX + label for label in labels])
    columns = [prefix + label for prefix in (SET_PREFIX, PREFIX) for label in labels[:-1]]
    return pd.DataFrame(
        np.hstack([chosen(positions), without_split(positions)]), rows.index, columns
    )


def detailed_predictions(
    model: LabelRanker, rows: pd.DataFrame, names: pd.Series | None
) -> pd.DataFrame:
    """Each row's name or number, confidence and `prediction_table`; for sets, also chances."""
    table = prediction_table(model, rows)
    table.insert(0, "confidence", model.predict_confidence(rows))
    if has_split(model.labels_):
        chances = model.collect(rows, lambda forecast: forecast.pairwise[:, :-1, -1])
        table[[f"chance_{label}" for label in model.labels_[:-1]]] = chances
    return with_names(table, rows.index.to_series(name="row") if names is None else names)


def sets_table(comparison: Mapping[str, LabelAccuracy]) -> pd.DataFrame:
    """Each learner's held-out measures of label sets, by ranking loss."""
    rows = {
        LEARNERS[name].title: a.sets.mean() for name, a in comparison.items() if a.sets is not None
    }
    return pd.DataFrame(rows).T.sort_values("ranking loss", kind="stable").rename_axis("learner")


def comparison_table(comparison: Mapping[str, LabelAccuracy]) -> pd.DataFrame:
    """Each learner's held-out τ, best first."""
    rows = {
        LEARNERS[name].title: (a.taus.mean(), a.taus.std(ddof=1)) for name, a in comparison.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["tau", "sd"])
    return table.sort_values("tau", ascending=False, kind="stable").rename_axis("learner")


def best_learner(comparison: Mapping[str, LabelAccuracy]) -> str:
    """The one with the highest held-out τ."""
    return max(comparison, key=lambda name: comparison[name].taus.mean())


@dataclass(frozen=True, eq=False)
class CasePrediction:
    """All that a model says of one case, with the labels in their predicted order."""

    pairwise: pd.DataFrame
    first: pd.Series
    confidence: float

    @property
    def relevance(self) -> pd.Series | None:
        """For label sets, the chance that each real label applies."""
        return self.pairwise[SPLIT].drop(SPLIT).rename("chance") if SPLIT in self.pairwise else None

    def set_finding(self) -> str:
        """The labels ahead of the split."""
        ahead = self.pairwise.index[: list(self.pairwise.index).index(SPLIT)]
        return f"Predicted to apply: {listed(ahead, most=12) or 'no label'}."

    def partial_order(self, threshold: float) -> Bools:
        """As the model's ``predict_partial``."""
        strengths = abstention.order_strengths(self.pairwise.to_numpy()[None])
        return abstention.above(strengths[0], threshold)


def predict_case(model: LabelRanker, case: pd.DataFrame) -> CasePrediction:
    """For a table of one row."""
    labels = pd.Index(model.labels_, name="(label)")
    order = labels[np.argsort(model.predict(case)[0])]
    return CasePrediction(
        pd.DataFrame(model.predict_pairwise(case)[0], labels, labels).loc[order, order],
        pd.Series(model.predict_first(case)[0], labels, name="first"),
        float(model.predict_confidence(case)[0]),
    )


def predict_table(
    model: LabelRanker, table: Table
) -> tuple[pd.DataFrame, pd.Series | None, pd.DataFrame, list[str]]:
    """A file's rows, their names, their `detailed_predictions`, and any warnings."""
    with collect_warnings() as warnings, blame(table.source):
        rows, names = rows_to_score(model.fitted, table)
        return rows, names, detailed_predictions(model, rows, names), warnings
