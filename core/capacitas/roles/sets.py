"""Guessing that a table's rows are the options of choice sets, and what its columns then are."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Ints
from capacitas.roles.columns import is_whole
from capacitas.roles.grade import holds_places
from capacitas.roles.names import is_called
from capacitas.values.frames import filled_down
from capacitas.values.names import folded
from capacitas.values.ticks import UNTICKED
from capacitas.values.vocabulary import NO_AND_YES, WORDS

# So many sets must have just one chosen, and they must be this share of all.
_LEAST_SETS, _LEAST_SHARE = 6, 0.8
_MOST_KEYS = 40


def is_called_chosen(name: str) -> bool:
    """Whether a header says which option was taken."""
    return is_called(name, "chosen")


def guess_sets(frame: pd.DataFrame, flags: Sequence[str]) -> tuple[str, list[str]] | None:
    """The first of the ``flags`` that marks one row of each set, and the columns of those sets.

    Sets may be numbered anew for each person, whose column then comes first.
    """
    for flag in flags:
        if (picked := _picked(frame[flag])) is None or picked.sum() < _LEAST_SETS:
            continue
        others = [str(name) for name in frame.columns if name != flag]
        names = sorted(others, key=lambda name: not is_called(name, "choice_set"))[:_MOST_KEYS]
        names = [name for name in names if is_whole(frame[name].head(1_000))]
        people = [name for name in others if is_called(name, "unit")]
        people = people or (others[:1] if is_called_chosen(flag) else [])
        tasks = [name for name in names if is_called(name, "task", "choice_set")] + others[:4]
        pairs = [[a, b] for a in people for b in dict.fromkeys(tasks) if a != b]
        for key in [[name] for name in names] + pairs:
            if _has_one_each(numbers_of(frame[key]), picked):
                return flag, key
    return None


def holds_choices(frame: pd.DataFrame) -> bool:
    """Whether a column that is called so, or else the last, marks one row of each set."""
    flags = list(filter(is_called_chosen, frame.columns)) or [frame.columns[-1]]
    return guess_sets(frame, flags) is not None


def named_keys(names: Sequence[str]) -> list[str]:
    """By their headers alone, the column of sets, after that of any people."""
    sets, people = ([n for n in names if is_called(n, kind)][:1] for kind in ("choice_set", "unit"))
    return people + sets if sets else []


def offer_column(frame: pd.DataFrame) -> str | None:
    """The one that says with a yes or a no whether an option was on offer."""
    called = (str(name) for name in frame.columns if is_called(name, "on_offer"))
    return next((name for name in called if _holds_ticks(frame[name])), None)


def _holds_ticks(cells: pd.Series) -> bool:
    words = {folded(value).removesuffix(".0") for value in cells.dropna().unique()[:10]}
    return words <= {"", *map(folded, [*UNTICKED, *WORDS["ticked"]]), *chain(*NO_AND_YES)}


def says_no(cells: pd.Series) -> Bools:
    """Which cells are a 0 or a no."""
    noes = {"0.0", *map(folded, UNTICKED)}
    return cells.isin([v for v in cells.dropna().unique() if folded(v) in noes]).to_numpy()


def numbers_of(keys: pd.DataFrame) -> Ints:
    """A number for each combination of values."""
    keys = keys.apply(filled_down)
    groups = keys.groupby(list(keys.columns), dropna=False, sort=False, observed=True)
    return groups.ngroup().to_numpy()


def _picked(cells: pd.Series) -> Bools | None:
    """The rows with the rarer of two values, or with the first place."""
    if holds_places(cells):
        return np.asarray(cells.astype(float) == 1)
    if cells.head(1_000).nunique() > 2 or len(counts := cells.value_counts()) > 2:
        return None
    marks = counts.index[counts > 0]
    return np.asarray(cells.isin(marks[-1:])) if len(marks) else None


def _has_one_each(numbers: Ints, picked: Bools) -> bool:
    is_choice = (np.bincount(numbers, picked) == 1) & (np.bincount(numbers) > 1)
    return bool(is_choice.sum() >= _LEAST_SETS and is_choice.mean() >= _LEAST_SHARE)


def set_keys(frame: pd.DataFrame, column: str, group: str | None) -> pd.DataFrame:
    """The column of sets; with the group's before it, if each group numbers its sets anew."""
    if group is None:
        return frame[[column]]
    sizes = np.bincount(numbers_of(both := frame[[group, column]]))
    is_split = len(sizes) > 1.5 * frame[column].nunique() and np.median(sizes) > 1
    return both if is_split else frame[[column]]
