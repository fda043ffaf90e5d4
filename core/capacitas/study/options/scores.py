"""What ``capacitas score`` prints. Nothing here may import scikit-learn, which is slow."""

import pandas as pd

from capacitas._util.errors import InputError, warn, warn_again
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import NO_TYPICAL_OPTION
from capacitas.study.options.scored import Scored
from capacitas.study.options.standings import Standings
from capacitas.tables.reader import Table


def scores_of(
    model: ChoquetModel,
    table: Table,
    name: str | None,
    top: int | None,
    probabilities: bool,
    reasons: int,
) -> pd.DataFrame:
    """A row an option, or for a panel's sheets a row an entry."""
    scored = Scored.of_table(model, table, name)
    warn_again(scored.warnings)
    if standings := Standings.of_table(model, table, name):
        if probabilities:
            raise InputError("A panel's entries have no chances of a grade. Drop --probabilities.")
        entries = standings.for_export(top, reasons)
        warn_again(standings.cautions)
        return entries
    if reasons and model.spreads is None:
        warn(NO_TYPICAL_OPTION, "no_typical_option")
    return scored.for_export({}, probabilities=probabilities, reasons=reasons)
