"""Telling a corrected table from another one, so that what the user has said carries over."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.wording import listed
from capacitas.study.contract import Description
from capacitas.tables.reader import Table
from capacitas.values.frames import distinct_levels
from capacitas.values.names import find, misspelt


def kept_columns(before: Table, table: Table) -> dict[str, str] | None:
    """Each column's name in the new table; None unless the two share most of their columns."""
    old, new = list(before.frame.columns), list(table.frame.columns)
    kept = {name: new[place] for name in old if (place := find(name, new)) is not None}
    return kept if 2 * len(set(kept.values())) > max(len(old), len(new)) else None


def correction_note(before: Table, table: Table, renamed: Mapping[str, str]) -> str:
    """That the choices were kept, and which columns have come or gone."""
    gone = [name for name in before.frame.columns if name not in renamed]
    new = [name for name in table.frame.columns if name not in renamed.values()]
    if not gone and not new:
        return "Kept your choices and settings, since the columns are the same."
    told = [f" {how}: {listed(names)}." for how, names in (("New", new), ("Gone", gone)) if names]
    return f"Kept your choices and settings, since most columns are the same.{''.join(told)}"


def changed_guesses(before: Description, after: Description) -> str:
    """A warning of the columns that are now taken otherwise, if any are."""
    with suppress(InputError):
        old = {view.name: view[:4] for view in before.column_views()}
        if changed := [v.name for v in after.column_views() if old.get(v.name, v[:4]) != v[:4]]:
            return f" But check {listed(changed)}: the role, direction or order has changed."
    return ""


def without_typos(levels: Sequence[str], before: pd.Series, now: pd.Series) -> tuple[str, ...]:
    """An order of levels, less any misspelt one that has been corrected in the table."""
    present = distinct_levels(now)
    gone = {old for old in set(distinct_levels(before)) - set(present) if misspelt(old, present)}
    return tuple(level for level in levels if level not in gone)
