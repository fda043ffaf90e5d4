"""Guessing that a table's rows are the options of choice sets, and what its columns then are."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Ints
from capacitas.roles.columns import MOST_CATEGORIES, is_whole
from capacitas.roles.grade import holds_places
from capacitas.roles.guess import Guess
from capacitas.roles.names import is_called, words_of
from capacitas.values.frames import filled_down

_CHOSEN = re.compile(
    r"(is |was )?(chosen|choice|chose|picked|selected|won|winner|awarded|hired|bought|purchased)"
)
_SET = re.compile(
    r"(choice )?(set|task|tender|lot|post|vacancy|job|race|trip|case|situation|occasion|ch ?id)"
    r"( (id|no|nr|num|number))?"
)
_OPTION = re.compile(r"(option|alt|alternative|concept|mode|brand)( ?(id|no|nr|num|number))?")
# So many sets must have just one chosen, and they must be this share of all.
_LEAST_SETS, _LEAST_SHARE = 6, 0.8
_MOST_KEYS = 40


def is_called_chosen(name: str) -> bool:
    """Whether a header says which option was taken."""
    return bool(_CHOSEN.fullmatch(words_of(name)))


def guess_sets(frame: pd.DataFrame, flags: Sequence[str]) -> tuple[str, str] | None:
    """The first of the ``flags`` that marks one row of each set, and the column of those sets.

    Sets may be numbered anew for each person.
    """
    for flag in flags:
        if (picked := _picked(frame[flag])) is None or picked.sum() < _LEAST_SETS:
            continue
        names = [str(name) for name in frame.columns[:_MOST_KEYS] if name != flag]
        names.sort(key=lambda name: not _SET.fullmatch(words_of(name)))
        keys = [[name] for name in names if is_whole(frame[name].head(1_000))]
        keys += [
            [a, b] for a in names if is_called(a, "unit") for b in names if is_called(b, "task")
        ]
        for key in keys:
            if _has_one_each(numbers_of(frame[key]), picked):
                return flag, key[-1]
    return None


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


def roles_beside(
    frame: pd.DataFrame, column: str, free: Sequence[str], group: str | None
) -> dict[str, Guess]:
    """Roles, with reasons, for those ``free`` columns that the sets in ``column`` tell of."""
    roles: dict[str, Guess] = {}
    people = (
        name
        for name in free
        if is_called(name, "unit")
        and numbers_of(frame[[name, column]]).max()
        == numbers_of(set_keys(frame, column, name)).max()
    )
    if group is None and (group := next(people, None)) is not None:
        roles[group] = Guess("group")
    sets = numbers_of(set_keys(frame, column, group))
    first = np.unique(sets, return_index=True)[1][sets]
    for name in (name for name in free if name not in roles):
        codes, values = pd.factorize(frame[name])
        if len(values) > 1 and sets.max() + 1 < len(sets) and (codes == codes[first]).all():
            roles[name] = Guess("ignored", "the same throughout each set")
        elif _OPTION.fullmatch(words_of(name)) and 1 < len(values) <= MOST_CATEGORIES:
            roles[name] = Guess("category")
    return roles
