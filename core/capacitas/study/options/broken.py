"""The statements about a table that a fitted model does not keep, as warnings and as a table."""

import numpy as np
import pandas as pd

from capacitas._util.errors import warn
from capacitas._util.wording import counted
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting import broken
from capacitas.study.options.description import OptionDescription
from capacitas.study.section import Section

LISTED_IN_FULL = "The app's Judgements page lists them all after a fit."


def broken_statements(model: ChoquetModel, description: OptionDescription) -> Section:
    """Those that the ranking goes against, the widest miss first; then any that it cannot judge."""
    stated, labels = description.statements, description.labels
    leads = broken.leads_under(model, description.problem.options, stated)
    rows = np.flatnonzero(broken.are_broken(stated, leads) | np.isnan(leads))
    rows = rows[np.argsort(-np.abs(leads[rows]), kind="stable")]
    first, second = (labels[side] for side in stated.pairs[rows].T)
    lead = leads[rows]
    outcome = np.select(
        [lead > 0, lead < 0, lead == 0],
        [first + " is ahead", second + " is ahead", "They are tied"],
        "One has no score",
    )
    words = [description.judgements[row].in_words(labels) for row in rows]
    table = pd.DataFrame({"statement": words, "in the model": outcome, "score gap": np.abs(lead)})
    told, count = ("broken", "What the last fit keeps"), counted(len(stated), "statement")
    if table.empty:
        return Section(*told, f"The last fit keeps its {count}.")
    finding = f"The last fit does not keep {len(table):,} of its {count}."
    return Section(*told, finding, table=table, style=".2g")


def warn_of_broken(model: ChoquetModel, description: OptionDescription) -> None:
    """Name them, and those about an option without a score."""
    options, stated = description.problem.options, description.statements
    broken.warn_of_broken(model, options, stated, LISTED_IN_FULL, description.labels)
    if len(unscored := stated[np.isnan(broken.leads_under(model, options, stated))]):
        warn(
            f"The model cannot keep {counted(len(unscored), 'statement')} about an option without "
            f"a score: {unscored.listed(options.index)}.",
            "statements_broken",
        )
