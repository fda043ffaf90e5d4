"""Letters in place of judges' names."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import count, islice, product
from string import ascii_uppercase

import numpy as np
import pandas as pd

from capacitas.study.options.columns import Choice
from capacitas.study.options.description import OptionDescription
from capacitas.tables.reader import Table
from capacitas.values.frames import key_numbers


def letters_of(table: Table, person: str) -> pd.Series:
    """Each row's. Their order comes from the marks, and so tells nothing of the names."""
    judges, marks = key_numbers(table.as_typed(person)), table.frame.drop(columns=person)
    hashes = pd.util.hash_pandas_object(marks.select_dtypes("number").assign(one=1), index=False)
    places = np.argsort(
        np.argsort(hashes[judges >= 0].groupby(judges[judges >= 0]).sum().to_numpy())
    )
    words = ("".join(word) for size in count(1) for word in product(ascii_uppercase, repeat=size))
    letters = np.array([*np.array(list(islice(words, len(places))))[places], None], dtype=object)
    return pd.Series(letters[judges], table.frame.index, "str", person)


def with_letters(table: Table, person: str, emptied: Collection[str] = ()) -> Table:
    """Without the notes that name a judge, and without the cells of the ``emptied`` columns."""
    names = [
        name.strip() for name in table.frame[person].dropna().unique() if isinstance(name, str)
    ]
    naming = re.compile("|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in names) or "$^")
    changed = dict.fromkeys(emptied, np.nan) | {person: letters_of(table, person)}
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


def lettered(described: OptionDescription | None) -> OptionDescription | None:
    """Columns that are ignored are emptied, since an address or a remark may tell who judged."""
    roles = {view.name: view.role for view in described.column_views()} if described else {}
    if described is None or "person" not in roles.values():
        return described
    (person,) = (name for name in roles if roles[name] == "person")
    emptied = [name for name in roles if roles[name] == "ignored"]
    choices = dict(described.choices) | dict.fromkeys(emptied, Choice("ignored"))
    table = with_letters(described.table, person, emptied)
    settled = tuple(described.columns) if described.is_panel else None
    return replace(
        described, table=table, choices=choices | {person: Choice("person")}, settled=settled
    )
