"""A table's scores under the current model, worked out once."""

from dataclasses import dataclass

import pandas as pd

from capacitas.base.errors import collect_warnings
from capacitas.data.reader import Table
from capacitas.export.scoring import score_table
from capacitas.export.tables import ranked_table
from pages.components.state import Fit, workspace


@dataclass(frozen=True, eq=False)
class Scored:
    """``results`` are in the file's order; ``ranked`` is best first, with the file's columns."""

    results: pd.DataFrame
    ranked: pd.DataFrame
    warnings: list[str]


def own_table(fit: Fit) -> Table | None:
    """The table that the model was fitted on, unless it came from a model file."""
    return None if fit.description is None else fit.description.table


def scored(fit: Fit, table: Table) -> Scored:
    """Score a table. Raises `InputError` if it does not suit the model."""

    def compute() -> Scored:
        names = fit.description.with_role("name") if fit.description else []
        with collect_warnings() as warnings:
            results = score_table(fit.model, table, names[0].name if names else None)
        ranked = ranked_table(fit.model, results, table.frame)
        return Scored(results, ranked, warnings)

    slot = "own_scores" if table is own_table(fit) else "other_scores"
    return workspace().kept(slot, (fit, table), compute)
