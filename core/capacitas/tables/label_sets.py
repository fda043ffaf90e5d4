"""Sets of labels in a table: a 0/1 or tick-box column a label, or "tick all that apply" cells."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import counted, in_rows, quoted
from capacitas.tables.ranking_cells import NO_CHOICE, check_label_count, one_spelling
from capacitas.values.frames import holds_numbers
from capacitas.values.names import as_text, folded
from capacitas.values.statements import SPLIT, around_split

_TICKS = {
    **dict.fromkeys(["1", "yes", "y", "true", "checked", "selected", "x", "✓"], 1.0),
    **dict.fromkeys(["0", "no", "n", "false", "unchecked", "notselected"], 0.0),
}


def is_tick_box(column: pd.Series) -> bool:
    """Whether a column is yes or no; or else empty, or one text that stands for a tick."""
    values = column.dropna().unique()
    if len(values) == 1 and not holds_numbers(column):
        return bool(column.hasnans) or folded(values[0]) in _TICKS
    return 0 < len(values) <= 4 and all(folded(value) in _TICKS for value in values)


def lists_labels(column: pd.Series) -> bool:
    """Whether cells list varying numbers of the same few labels."""
    if holds_numbers(column) or not column.count():
        return False
    lists = [labels for labels in _split(column.dropna()) if labels]
    sizes, distinct = np.array([*map(len, lists)]), {label for labels in lists for label in labels}
    in_company = {label for labels in lists if len(labels) > 1 for label in labels}
    # "Paris, France" is no list: its parts never stand alone.
    alone = {labels[0] for labels in lists if len(labels) == 1}
    return bool(
        len(alone & in_company) > 1
        and (sizes > 1).mean() > 0.1
        and 3 * len(distinct) <= sizes.sum()
    )


def positions_of_sets(cells: pd.DataFrame, labels: Sequence[str], notes: list[str]) -> pd.DataFrame:
    """The relevant labels tied first, then the split, then the others."""
    if cells.shape[1] == 1:
        labels, ticks = _from_lists(cells.iloc[:, 0], notes)
    else:
        check_label_count([*labels, SPLIT])
        ticks = np.column_stack([_ticks(column) for _, column in cells.items()])
        # Where no cell says no, an empty one does.
        if not (ticks == 0).any():
            ticks = np.nan_to_num(ticks)
            notes.append("An empty cell is taken as not ticked.")
        elif unknown := int(np.isnan(ticks).sum()):
            notes.append(f"Taken as unknown, not as no: {counted(unknown, 'empty cell')}.")
    return pd.DataFrame(around_split(ticks), cells.index, [*labels, SPLIT])


def _ticks(column: pd.Series) -> Floats:
    codes, values = pd.factorize(column)
    meanings = [_TICKS.get(folded(value), 1.0 if len(values) == 1 else None) for value in values]
    if None in meanings:
        stray = meanings.index(None)
        raise InputError(
            f"Column {quoted(column.name)} has {quoted(as_text(values[stray]))} in "
            f"{in_rows(column.index[codes == stray])}. Write 1 if the label applies, and 0 if not."
        )
    return np.array([*meanings, np.nan], dtype=float)[codes]


def _from_lists(column: pd.Series, notes: list[str]) -> tuple[list[str], Floats]:
    codes, texts = pd.factorize(column)
    lists = _split(pd.Series(texts))
    spelling = one_spelling([label for labels in lists for label in labels])
    names = list(dict.fromkeys(spelling.values()))
    check_label_count([*names, SPLIT])
    ticks = np.zeros((len(lists) + 1, len(names)))
    for row, labels in zip(ticks, lists, strict=False):
        row[[names.index(spelling[label]) for label in labels]] = 1
    if empty := int(column.isna().sum()):
        notes.append(f"Taken as nothing ticked: {counted(empty, 'empty cell')}.")
    return names, ticks[codes]


def _split(cells: pd.Series) -> list[list[str]]:
    """One separator serves the whole column, so a label may hold another, or any in brackets."""
    texts = cells.astype(object).map(as_text).tolist()
    separator = next((mark for mark in ";|\n" if any(mark in text for text in texts)), ",")
    outside_brackets = re.compile(re.escape(separator) + r"(?![^()]{0,200}\))")
    lists = ([part.strip() for part in outside_brackets.split(text)] for text in texts)
    return [
        [label for label in labels if label and label.lower() not in NO_CHOICE] for labels in lists
    ]
