"""What judges' sheets hold, and the long table that they make."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.wording import counted, in_rows
from capacitas.roles.names import is_called
from capacitas.tables.layouts.stacking import Draft
from capacitas.values.known_scales import known_steps
from capacitas.values.missing import always_missing, maybe_missing
from capacitas.values.numbers import read_numbers
from capacitas.values.vocabulary import WORDS

_SAMPLE_CELLS = 100
_CONFLICT = rf"(?i)\W*(?:{'|'.join(WORDS['conflicts'])})\b"


def conflicts(texts: pd.Series) -> Bools:
    """Which cells say that a judge stood back, perhaps with the reason."""
    return texts.str.match(_CONFLICT).to_numpy(dtype=bool)


def holds_marks(texts: pd.Series, highest: float = 100) -> bool:
    """Whether a column has small numbers, or words of a known scale, but for its gaps."""
    if (given := texts[~maybe_missing(texts) & ~conflicts(texts)]).empty:
        return False
    given = given.iloc[:: 1 + len(given) // _SAMPLE_CELLS]
    is_small = np.abs(read_numbers(given).values(".")) <= highest
    return bool(is_small.mean() >= 0.8 or known_steps(given.unique().tolist()))


def may_name_judges(labels: Collection[str]) -> bool:
    """Whether they may be people's names: most are no periods, places or criteria."""
    others = sum(
        any(map(str.isdigit, label)) or is_called(label, "no_judge", "criterion")
        for label in labels
    )
    return 2 * others <= len(labels) and not any(is_called(x, "mark_word") for x in labels)


def with_sheets(
    draft: Draft, long: pd.DataFrame, marks: Sequence[str], note: str, renamed: Mapping[str, str]
) -> Draft:
    """With the ``long`` table, less the sheets that have none of their ``marks``."""
    is_empty = np.ones(len(long), dtype=bool)
    for name in marks:
        is_gap = conflicts(long[name]) | always_missing(long[name])
        long[name] = long[name].mask(is_gap, "")
        is_empty &= maybe_missing(long[name])
    draft = draft.changed(long, note, renamed)
    if is_empty.all() or not is_empty.any():
        return draft
    sheets, rows = counted(int(is_empty.sum()), "sheet"), in_rows(long.index[is_empty])
    return draft.changed(long[~is_empty], f"Left out {sheets} with no marks: {rows}.")
