"""A table's scores under the current model, worked out once."""

from capacitas._util.errors import blame, collect_warnings
from capacitas.study.options.analysis import Analysis
from capacitas.study.options.scored import Scored
from capacitas.study.scoring import rows_to_score
from capacitas.tables.reader import Table
from pages.components.state import workspace


def own_table(fit: Analysis) -> Table | None:
    """The table that the model was fitted on, unless it came from a model file."""
    return None if fit.description is None else fit.description.table


def scored(fit: Analysis, table: Table) -> Scored:
    """Score a table. Raises `InputError` if it does not suit the model."""

    def compute() -> Scored:
        names = fit.description.with_role("name") if fit.description else []
        with collect_warnings() as warnings, blame(table.source):
            rows, called = rows_to_score(fit.model, table, names[0].name if names else None)
            found = Scored.of(fit.model, rows, called)
        found.warnings[:0] = warnings
        return found

    slot = "own_scores" if table is own_table(fit) else "other_scores"
    return workspace().kept(slot, (fit, table), compute)
