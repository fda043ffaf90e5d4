"""The usual cures for findings about a table of options."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from capacitas._util.errors import Finding
from capacitas._util.wording import quoted
from capacitas.study.cure import Cure
from capacitas.study.options.columns import Column
from capacitas.values.corrections import Correction, builtin
from capacitas.values.frames import holds_numbers
from capacitas.values.names import as_text, misspelt

IGNORE = Cure("Ignore it", {"role": "ignored"})
AS_CATEGORY = Cure("Mark it as a category", {"role": "category"})


def attached(finding: Finding, cure: Cure | None) -> Finding:
    """The same finding, with this cure."""
    return Finding(finding, finding.code, finding.columns, cure)


def reversal(column: Column, label: str | None = None) -> Cure:
    """Its best end becomes its worst."""
    if column.levels:
        return Cure(label or "Reverse the order", {"levels": column.worst_to_best[::-1]})
    way = "benefit" if column.direction == "cost" else "cost"
    return Cure(label or f"Make it a {way}", {"direction": way})


def learned_shape(column: Column) -> Cure:
    """An automatic fit, in which nothing holds the column to one direction."""
    changes = AS_CATEGORY.changes if column.levels else {"direction": "learned"}
    return Cure("Learn its shape", changes, needs_shapes=True)


def replacement(column: str, old: Iterable[Any], new: Any = None) -> Cure:
    """Some values count as another, or as missing."""
    values = tuple(dict.fromkeys(map(builtin, old)))
    these = quoted(as_text(values[0])) if len(values) == 1 else "them"
    label = f"Count {these} as {'missing' if new is None else quoted(as_text(new))}"
    return Cure(label, correction=Correction(column, values, None if new is None else builtin(new)))


def typos_in(cells: pd.Series) -> dict[str, str]:
    """Each rare level that looks like a slip for a common one, with that one."""
    if holds_numbers(cells):
        return {}
    counts = cells.value_counts()
    return {
        str(level): meant
        for level, count in counts[counts.between(1, 2)].items()
        if (meant := misspelt(str(level), map(str, counts.index[counts >= 4 * count])))
    }
