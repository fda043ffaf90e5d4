"""Among choice sets: who chose, and which columns describe that person and not an option."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas.roles.columns import MOST_CATEGORIES, reason_to_ignore
from capacitas.roles.guess import CHOSE, OF_SET, Guess
from capacitas.roles.names import is_called
from capacitas.roles.sets import numbers_of, set_keys
from capacitas.roles.tally import Tally
from capacitas.roles.time import guess_time
from capacitas.roles.units import are_serial, is_id
from capacitas.roles.weights import guess_weights
from capacitas.values.frames import people_numbers

_WEIGHT = "likely a weight, which counts once it is given that role"


def roles_beside(
    frame: pd.DataFrame, column: str, free: Sequence[str], person: str | None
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
    if person is None and (person := next(people, None)) is not None:
        roles[person] = Guess("person", CHOSE)
    sets = numbers_of(set_keys(frame, column, person))
    rest = frame[[name for name in free if name not in roles]]
    roles |= roles_of_choosers(rest, sets, None if person is None else frame[person])
    for name in (name for name in free if name not in roles):
        if sets.max() + 1 < len(sets) and is_same_within(frame[name], sets):
            roles[name] = Guess("ignored", OF_SET)
        elif is_called(name, "option_column") and 1 < frame[name].nunique() <= MOST_CATEGORIES:
            roles[name] = Guess("category")
    return roles


def roles_of_choosers(
    frame: pd.DataFrame, sets: Ints, people: pd.Series | None, *, finds_person: bool = True
) -> dict[str, Guess]:
    """A trait is the same in all of a person's sets. Without people, each set is one's."""
    if sets.max() + 1 == len(sets):
        return {}
    fixed = [Tally.of(cells) for _, cells in frame.items() if is_same_within(cells, sets)]
    roles, time = dict[str, Guess](), guess_time(fixed)
    if people is None and finds_person:
        recurring = (c for c in fixed if len(c.values) <= sets.max() and c.name != time)
        if ids := [c for c in recurring if is_id(c, None, of_people=True)]:
            people = max(ids, key=lambda c: (is_called(c.name, "unit"), len(c.values))).cells
            roles[str(people.name)] = Guess("person", CHOSE)
    whose = sets if people is None else people_numbers(people, len(frame))
    for column in fixed:
        each = column.cells.groupby(whose).first()
        is_key = is_called(column.name, "task", "numbering", "choice_set") or column.name in (
            time,
            *roles,
        )
        is_key |= len(column.values) == len(each) and (not column.is_number or are_serial(column))
        if guess_weights(each.to_frame()):
            roles[column.name] = Guess("ignored", _WEIGHT)
        elif (
            not is_key
            and is_same_within(column.cells, whose)
            and not reason_to_ignore(each, as_it_comes=people is not None or column.is_number)
        ):
            roles[column.name] = Guess("trait")
    return roles


def is_same_within(cells: pd.Series, keys: Ints) -> bool:
    """Whether a column has several values, but only one for each key. It may stand on one row."""
    codes = pd.Series(pd.factorize(cells)[0]).replace(-1, np.nan)
    by_key = codes.groupby(keys).agg(["min", "max", "count", "size"])
    is_whole = (by_key["count"] == by_key["size"]) | (by_key["count"] == 0)
    is_on_first = codes[pd.Series(keys).duplicated()].count() == 0
    is_same = codes.max() > 0 and not (by_key["max"] > by_key["min"]).any()
    return bool(is_same and (is_whole.mean() > 0.9 or is_on_first))
