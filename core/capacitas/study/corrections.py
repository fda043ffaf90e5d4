"""Telling a corrected table from another one, so that what the user has said carries over."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.study.contract import Description
from capacitas.tables.reader import Table
from capacitas.values.frames import distinct_levels, find_level
from capacitas.values.names import as_text, find


def kept_columns(before: Table | None, table: Table) -> dict[str, str] | None:
    """Each column's name in the new table; None unless the two share most of their names."""
    old, new = list(before.frame.columns) if before else [], list(table.frame.columns)
    kept = {name: new[place] for name in old if (place := find(name, new)) is not None}
    if before is None or 2 * len(set(kept.values())) <= max(len(old), len(new)):
        return None
    for name, now in zip(old, new, strict=False):  # The same values in the same place are renamed.
        are_unmatched = name not in kept and now not in kept.values()
        if are_unmatched and before.frame[name].equals(table.frame[now]):
            kept[name] = now
    return kept


def kept_rows(before: pd.DataFrame, now: pd.DataFrame) -> list[int]:
    """Each row's position now, by its values in the same columns; −1 if it is gone.

    A row that has changed is the one in its place, if most rows are unchanged and none has moved.
    """

    def keys(frame: pd.DataFrame) -> list[tuple[str, int]]:
        rows = frame.astype(object).map(as_text).agg("\t".join, axis=1)
        return list(zip(rows, rows.groupby(rows).cumcount(), strict=True))

    place_of = {key: place for place, key in enumerate(keys(now))}
    places = [place_of.get(key, -1) for key in keys(before)]
    free = set(range(len(now))) - set(places)
    is_unmoved = all(place in (-1, row) for row, place in enumerate(places))
    is_unmoved &= len(before) == len(now) and 2 * places.count(-1) < len(places)
    return [row if is_unmoved and row in free else place for row, place in enumerate(places)]


def correction_note(before: Table, table: Table, renamed: Mapping[str, str]) -> str:
    """That the choices were kept, and which columns have come or gone."""
    gone = [name for name in before.frame.columns if name not in renamed]
    new = [name for name in table.frame.columns if name not in renamed.values()]
    changes = {"New": new, "Gone": gone, "Renamed": [n for old, n in renamed.items() if n != old]}
    reading = [
        f"{name.replace('_', ' ')} {quoted(str(value))}"
        for name, value in vars(table.options).items()
        if value is not None and value == getattr(before.options, name)
    ]
    how = f" It is read as before, with the {listed(reading, quote=False)}." if reading else ""
    if not (told := [f" {kind}: {listed(names)}." for kind, names in changes.items() if names]):
        return f"Kept your choices and settings, since the columns are the same.{how}"
    return f"Kept your choices and settings, since most columns are the same.{''.join(told)}{how}"


def changed_guesses(before: Description, after: Description) -> str:
    """A warning of the columns that are now taken otherwise, if any are."""
    with suppress(InputError):
        after.check()  # While there is a fault, nothing is guessed.
        old = {view.name: view[:4] for view in before.column_views()}
        if changed := [v.name for v in after.column_views() if old.get(v.name, v[:4]) != v[:4]]:
            return f" But check {listed(changed)}: the role, direction or order has changed."
    return ""


def without_gone_levels(
    levels: Sequence[str], before: pd.Series, now: pd.Series
) -> tuple[str, ...]:
    """An order of levels, less those that only the earlier table had, such as a misspelt one."""
    earlier, present = distinct_levels(before), distinct_levels(now)
    return tuple(
        level
        for level in levels
        if find_level(level, present) is not None or find_level(level, earlier) is None
    )


def without_idle_corrections(table: Table) -> Table:
    """With only the corrections of values that it has. Any other is a cell of an earlier table."""
    narrowed = table.as_read()
    for correction in table.corrections:
        cells = narrowed.frame[correction.column]
        present = set(cells[cells.isin(correction.old)])
        if old := tuple(value for value in correction.old if value in present):
            narrowed = narrowed.corrected(replace(correction, old=old))
    return table if narrowed.corrections == table.corrections else narrowed
