"""Sets of labels in a table: a 0/1 or tick-box column a label, or "tick all that apply" cells."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import counted, in_rows, quoted
from capacitas.tables.rankings.cells import check_label_count
from capacitas.tables.rankings.lists import Lists
from capacitas.values.frames import holds_numbers
from capacitas.values.missing import UNANSWERED
from capacitas.values.names import as_text, folded
from capacitas.values.statements import SPLIT, around_split
from capacitas.values.vocabulary import NO_AND_YES, WORDS

_TICKS = {
    **{folded(word): float(step) for steps in NO_AND_YES for word, step in steps.items()},
    **dict.fromkeys(map(folded, WORDS["ticked"]), 1.0),
    **dict.fromkeys(map(folded, WORDS["unticked"]), 0.0),
    UNANSWERED: np.nan,
}


def is_tick_box(column: pd.Series) -> bool:
    """Whether a column is yes or no; or else empty, or one text that stands for a tick."""
    if not 0 < len(values := column.dropna().unique()) <= 4:
        return False
    meanings = [_TICKS.get(folded(value)) for value in values]
    may_be_label = not holds_numbers(column) and (column.hasnans or len(values) > 1)
    return None not in meanings or (may_be_label and _ticks_by_name(meanings))


def _ticks_by_name(meanings: list[float | None]) -> bool:
    """Whether the one unknown text must be the tick: the label itself, or its code."""
    return meanings.count(None) == 1 and 1 not in meanings


def sets_from_boxes(
    cells: pd.DataFrame, unanswered: Bools, labels: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """From a column a label, to positions: the ticked ones tied first, the split, the others."""
    check_label_count([*labels, SPLIT])
    ticks = np.column_stack([_ticks(column) for _, column in cells.items()])
    if not (ticks == 0).any():  # Where no cell says no, an empty one does.
        ticks = np.where(unanswered, np.nan, np.nan_to_num(ticks))
        notes.append("An empty cell is taken as not ticked.")
    if unknown := int(np.isnan(ticks).sum()):
        notes.append(f"Taken as unknown, not as no: {counted(unknown, 'cell')} without an answer.")
    return pd.DataFrame(around_split(ticks), cells.index, [*labels, SPLIT])


def _ticks(column: pd.Series) -> Floats:
    codes, values = pd.factorize(column)
    meanings = [_TICKS.get(folded(value)) for value in values]
    if _ticks_by_name(meanings):
        meanings[meanings.index(None)] = 1.0
    if None in meanings:
        stray = meanings.index(None)
        raise InputError(
            f"Column {quoted(column.name)} has {quoted(as_text(values[stray]))} in "
            f"{in_rows(column.index[codes == stray])}. Write 1 if the label applies, and 0 if not."
        )
    return np.array([*meanings, np.nan], dtype=float)[codes]


def sets_from_lists(column: pd.Series, notes: list[str], *, pool: bool) -> pd.DataFrame:
    """As `sets_from_boxes`, from cells that list the ticked labels. ``pool`` is for write-ins."""
    lists = Lists.of(column).as_ticks(pool=pool)
    names = list(lists.totals)
    if all(name.isdecimal() for name in names):
        names.sort(key=int)
    check_label_count([*names, SPLIT])
    ticks = np.zeros((len(lists.cells) + 1, len(names)))
    for row, labels in zip(ticks, lists.cells, strict=False):
        row[list(map(names.index, labels))] = 1
    notes += lists.notes
    if lists.is_reordered:
        notes.append(
            "The order within a cell does not count. If it is a ranking, change the layout."
        )
    if empty := int(column.isna().sum()):
        notes.append(f"Taken as nothing ticked: {counted(empty, 'empty cell')}.")
    return pd.DataFrame(around_split(ticks[pd.factorize(column)[0]]), column.index, [*names, SPLIT])
