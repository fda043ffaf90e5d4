"""Carrying what the user has said over to a corrected table."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.wording import counted, listed
from capacitas.study.options.columns import Choice
from capacitas.study.options.description import Description
from capacitas.study.options.judgements import Judgement
from capacitas.tables.reader import Table
from capacitas.values.frames import distinct_levels
from capacitas.values.names import misspelt


def moved_to(before: Description, table: Table) -> tuple[Description, str]:
    """The same choices for a table of the same columns, and a note on what was kept."""
    choices = {
        name: _without_typos(choice, before.table.frame[name], table.frame[name])
        for name, choice in before.choices.items()
    }
    moved = Description(table, choices, before.graded)
    note, changed = "Kept your choices and settings", _changes(before, moved)
    if not before.judgements:
        return moved, f"{note}, since the columns are the same.{changed}"
    places = np.full(len(before.table.frame), -1)
    with suppress(InputError):
        if before.options.names is not None or len(table.frame) == len(places):
            new = dict(zip(moved.labels, range(len(table.frame)), strict=True))
            places = np.array([new.get(label, -1) for label in before.labels])
    kept = [Judgement(int(places[a]), int(places[b]), tied) for a, b, tied in before.judgements]
    kept = [judgement for judgement in kept if min(judgement[:2]) >= 0]
    count = f"{len(kept):,} of {counted(len(before.judgements), 'statement')}"
    note += f", and {count}: those whose options are still there."
    return replace(moved, judgements=tuple(kept)), note + changed


def _changes(before: Description, other: Description) -> str:
    with suppress(InputError):
        if changed := [
            new.name
            for old, new in zip(before.columns, other.columns, strict=True)
            if (old.role, old.direction, old.levels) != (new.role, new.direction, new.levels)
        ]:
            return f" But check {listed(changed)}: the role, direction or order has changed."
    return ""


def _without_typos(choice: Choice, before: pd.Series, now: pd.Series) -> Choice:
    """The choice, less any misspelt level that has been corrected in the table."""
    if choice.levels is None:
        return choice
    present = distinct_levels(now)
    gone = {
        level for level in set(distinct_levels(before)) - set(present) if misspelt(level, present)
    }
    return replace(choice, levels=tuple(level for level in choice.levels if level not in gone))
