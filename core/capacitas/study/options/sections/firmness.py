"""How firm the first place is, or the first few ``places``, among the options ``scored``."""

from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.wording import listed, quoted, quoted_apart
from capacitas.capacity.themes import By
from capacitas.choquet.analysis.firmness import least_changes
from capacitas.study.options.figures.weights import firmness_plot
from capacitas.study.options.scored import Scored
from capacitas.study.options.sections.ranking import first_set
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section

_NOTE = (
    "One weight, a Shapley value, moves at a time, and the others make room in proportion. The "
    "ends are rounded outwards, so that at each the change has happened."
)


def firmness(
    results: Worked, *, scored: Scored | None = None, places: int | None = None
) -> Section | None:
    """The range of each criterion's weight within which nothing changes."""
    return _section(results, scored, places or results.asked.top or 1, "criterion")


def theme_firmness(
    results: Worked, *, scored: Scored | None = None, places: int | None = None
) -> Section | None:
    """The same for themes."""
    has_themes = bool(results.model.themes)
    return (
        _section(results, scored, places or results.asked.top or 1, "theme") if has_themes else None
    )


def _section(results: Worked, scored: Scored | None, places: int, by: By) -> Section | None:
    if len((model := results.model).inputs) < 2 or results.standings:
        return None
    if (scored := scored or first_set(results)) is None:
        return None
    what = "the first place" if places == 1 else f"the top {places}"
    name, title = "firmness", f"How firm is {what}?"
    if by == "theme":
        name, title = "theme_firmness", f"How firm is {what}, by theme?"
    if len(scored.order) <= places:
        return Section(name, title, f"There are too few options for {what} to change.")
    table = least_changes(model, model.utilities(scored.rows).set_axis(scored.labels), places, by)
    changes = pd.DataFrame(
        {end: (table[end] - table["weight"]).abs() for end in ("lower", "upper")}
    )
    table["lower"], table["upper"] = (
        np.floor(1e3 * table["lower"]) / 1e3,
        np.ceil(1e3 * table["upper"]) / 1e3,
    )
    order = changes.min(axis=1).sort_values(kind="stable")
    table, finding = table.loc[order.index], f"No change of one weight changes {what}."
    if order.count():
        least, end = table.iloc[0], str(changes.loc[order.index[0]].idxmin())
        way, among = "falls" if end == "lower" else "rises", f" in {what}" if places > 1 else ""
        new, old = quoted_apart([least[f"enters at {end}"], least[f"leaves at {end}"]])
        finding = (
            f"The least change is in {quoted(least.name)}: if its weight {way} from "
            f"{least['weight']:.1%} to {least[end]:.1%}, {new} takes the place of {old}{among}."
        )
    firm = list(order.index[order.isna()]) if order.count() else []
    return Section(
        name,
        title,
        finding,
        f"In the set {scored.sets.names()[0]}." if scored.sets.keys.shape[1] else "",
        _NOTE,
        table,
        partial(firmness_plot, table, what),
        ".1%",
        is_shown=True,
        more=[f"No weight of {listed(firm)} changes it."] if len(firm) else [],
    )
