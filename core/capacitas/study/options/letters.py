"""Letters in place of judges' names."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import count, islice, product
from string import ascii_uppercase

import numpy as np
import pandas as pd

from capacitas.study.options.columns import Choice
from capacitas.study.options.description import OptionDescription
from capacitas.tables.reader import Table
from capacitas.values.frames import key_numbers
from capacitas.values.names import folded


def letters_of(table: Table, person: str, known: Mapping[str, str] | None = None) -> pd.Series:
    """Each row's. Their order comes from the marks, and so tells nothing of the names.

    Judges who are ``known``, as by `key_of`, keep theirs.
    """
    judges, marks = key_numbers(names := table.as_typed(person)), table.frame.drop(columns=person)
    hashes = pd.util.hash_pandas_object(marks.select_dtypes("number").assign(one=1), index=False)
    order = hashes[judges >= 0].groupby(judges[judges >= 0]).sum().sort_values().index
    words = ("".join(word) for size in count(1) for word in product(ascii_uppercase, repeat=size))
    known, first = known or {}, names.groupby(judges).first()
    unused = islice(words, len(known), None)
    letters = {judge: known.get(folded(first[judge])) or next(unused) for judge in order}
    return pd.Series(judges, table.frame.index, name=person).map(letters).astype("str")


def key_of(table: Table, person: str) -> dict[str, str]:
    """The letters by folded name."""
    letters = letters_of(table, person).groupby(table.as_typed(person)).first()
    return {folded(name): letter for name, letter in letters.items()}


def with_letters(
    table: Table, person: str, emptied: Collection[str] = (), known: Mapping[str, str] | None = None
) -> Table:
    """Without the notes that name a judge, and without the cells of the ``emptied`` columns."""
    names = [
        name.strip() for name in table.frame[person].dropna().unique() if isinstance(name, str)
    ]
    naming = re.compile("|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in names) or "$^")
    changed = dict.fromkeys(emptied, np.nan) | {person: letters_of(table, person, known)}
    notes, warnings = (
        [n for n in said if not naming.search(n)] for said in (table.notes, table.warnings)
    )
    return replace(
        table,
        frame=table.frame.assign(**changed),
        notes=[*notes, "Letters stand for the judges, and columns that are not used are emptied."],
        warnings=warnings,
        texts=table.texts.drop(columns=list(changed), errors="ignore"),
        corrections=tuple(one for one in table.corrections if one.column not in changed),
        originals=table.originals.drop(columns=list(changed), errors="ignore"),
    )


def person_of(described: OptionDescription | None) -> str | None:
    """The judges' column."""
    views = described.column_views() if described else ()
    return next((view.name for view in views if view.role == "person"), None)


def lettered(
    described: OptionDescription | None, person: str | None = None
) -> OptionDescription | None:
    """Columns that are ignored are emptied, since an address or a remark may tell who judged.

    Where no column has the judges' role any more, it is the ``person`` that had it.
    """
    if described is None or (person := person_of(described) or person) not in described.table.frame:
        return described
    roles = {view.name: view.role for view in described.column_views()}
    emptied = [name for name in roles if roles[name] == "ignored" and name != person]
    choices = dict(described.choices) | dict.fromkeys(emptied, Choice("ignored"))
    choices[str(person)] = Choice("person" if person_of(described) else "ignored")
    table = with_letters(described.table, str(person), emptied)
    settled = tuple(described.columns) if described.is_panel else None
    return replace(described, table=table, choices=choices, settled=settled)
