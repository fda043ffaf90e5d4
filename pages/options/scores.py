"""A table's scores under the model in use, worked out once."""

from capacitas.study.options.fits import OptionFit
from capacitas.study.options.scored import Scored
from capacitas.tables.reader import Table
from pages.components.state import workspace


def own_table(fit: OptionFit) -> Table | None:
    """The table that the model was fitted on, unless it came from a model file."""
    return None if fit.description is None else fit.description.table


def scored(fit: OptionFit, table: Table) -> Scored:
    """Raises `InputError` if the table does not suit the model."""
    slot = "own_scores" if table is own_table(fit) else "other_scores"
    return workspace().cached(slot, (fit.model, table), lambda: Scored.of_table(fit.model, table))
