"""A table's scores under the current model, worked out once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from capacitas.analysis.analysis import Analysis
from capacitas.base.arrays import Ints
from capacitas.base.errors import blame, collect_warnings
from capacitas.data.problem import option_labels
from capacitas.data.reader import Table
from capacitas.results.scoring import rows_to_score
from capacitas.results.tables import ranked_table, ranking_table, with_names
from pages.components.state import workspace


@dataclass(frozen=True, eq=False)
class Scored:
    """``results`` are in the file's order; ``ranked`` is best first, with the file's columns.

    ``rows`` are what was scored, ``labels`` their names, and ``order`` the scored ones' positions,
    best first.
    """

    results: pd.DataFrame
    ranked: pd.DataFrame
    warnings: list[str]
    rows: pd.DataFrame
    labels: pd.Index
    order: Ints


def own_table(fit: Analysis) -> Table | None:
    """The table that the model was fitted on, unless it came from a model file."""
    return None if fit.description is None else fit.description.table


def scored(fit: Analysis, table: Table) -> Scored:
    """Score a table. Raises `InputError` if it does not suit the model."""

    def compute() -> Scored:
        names = fit.description.with_role("name") if fit.description else []
        with collect_warnings() as warnings, blame(table.source):
            rows, called = rows_to_score(fit.model, table, names[0].name if names else None)
            results = with_names(ranking_table(fit.model, rows), called)
        order = np.argsort(-results["score"].to_numpy(), kind="stable")[: results["score"].count()]
        ranked = ranked_table(fit.model, results, table.frame)
        return Scored(results, ranked, warnings, rows, option_labels(rows.index, called), order)

    slot = "own_scores" if table is own_table(fit) else "other_scores"
    return workspace().kept(slot, (fit, table), compute)
