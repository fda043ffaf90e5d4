"""Qualtrics' conjoint export: a row a person, who saw the attributes in an order of their own.

``F-2-3`` names the third attribute of task 2, and ``F-2-1-3`` is its level in the first profile.
"""

import re
from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd

from capacitas._util.errors import warn
from capacitas._util.wording import counted, listed
from capacitas.roles.names import is_called
from capacitas.tables.layouts.answers import places_of
from capacitas.tables.layouts.blocks import Blocks
from capacitas.tables.layouts.option_rows import Known
from capacitas.tables.layouts.stacking import Draft, making_way, stacked
from capacitas.tables.layouts.task_rows import stack_options
from capacitas.values.numbers import bare_numbers

_CODE = re.compile(r"[A-Za-z]((?:[-._]\d+){2,3})")
_CHOSEN = "chosen"


def stack_conjoint(draft: Draft, known: Known) -> Draft | None:
    """A row an option; None for any other table."""
    cells = draft.cells
    matches = filter(None, map(_CODE.fullmatch, cells.columns))
    codes = {tuple(map(int, re.findall(r"\d+", match[1]))): match[0] for match in matches}
    tasks, profiles, slots = (sorted({c[i] for c in codes if len(c) == 3}) for i in range(3))
    if len(profiles) < 2 or not {*product(tasks, slots), *product(tasks, profiles, slots)} <= {
        *codes
    }:
        return None
    named = cells[[codes[code] for code in product(tasks, slots)]].to_numpy(dtype=object)
    attributes = [name for name in pd.unique(named.ravel()) if name]
    if not 0 < len(attributes) <= 3 * len(slots) or bare_numbers(pd.Series(attributes)).any():
        return None
    labels = list(map(str, profiles))
    others = [name for name in cells.columns if name not in codes.values()]
    asked = _questions(cells[[n for n in others if n not in draft.records]], labels, len(tasks))
    beside = making_way([name for name in others if name not in asked], ["task", _CHOSEN])
    people = cells[list(beside)].rename(columns=beside)
    if not any(is_called(name, "unit") for name in beside):
        people.insert(0, "respondent", cells.index.astype("str"))
    parts = []
    for i, task in enumerate(tasks):
        columns: dict[str, object] = {"task": str(task)}
        columns |= {_CHOSEN: cells[asked[i]]} if asked else {}
        for attribute, profile in product(attributes, profiles):
            is_it = [(cells[codes[task, slot]] == attribute).to_numpy() for slot in slots]
            levels = [cells[codes[task, profile, slot]].to_numpy(dtype=object) for slot in slots]
            columns[f"{attribute} [{profile}]"] = np.select(is_it, levels, "")
        parts.append(pd.concat([people, pd.DataFrame(columns, cells.index)], axis=1))
    size = counted(len(cells), "person", "people")
    note = f"Read as a conjoint study of {size}, with {counted(len(tasks), 'task')} each."
    if asked:
        note += f" {_CHOSEN!r} has the answers to {listed(asked, most=2)}."
    elif not known.is_later:
        warn(
            "No columns answer the tasks. Keep one for each, with the profile chosen.", "no_answers"
        )
    blocks = Blocks(labels, {a: [f"{a} [{label}]" for label in labels] for a in attributes})
    by_task = draft.changed(stacked(parts), note, beside)
    return stack_options(by_task, blocks, _CHOSEN if asked else "", known)


def _questions(cells: pd.DataFrame, labels: list[str], count: int) -> list[str]:
    """One for each task: those that profiles answer, and that are worded or answered alike."""
    alike = defaultdict[object, list[str]](list)
    for name in cells.columns:
        if (places := places_of(cells[name], labels)) is not None and places.max() >= 0:
            for key in (re.sub(r"\W|\d", "", name), frozenset(cells[name].unique()) - {""}, None):
                alike[key].append(name)
    return next((names for names in alike.values() if len(names) == count), [])
