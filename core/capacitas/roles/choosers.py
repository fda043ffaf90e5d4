"""Among choice sets: who chose, and which columns describe that person and not an option."""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas.roles.columns import reason_to_ignore
from capacitas.roles.guess import Guess
from capacitas.roles.names import is_called
from capacitas.roles.tally import Tally
from capacitas.roles.time import guess_time
from capacitas.roles.units import is_id
from capacitas.values.frames import key_numbers, people_numbers


def roles_of_choosers(
    frame: pd.DataFrame, sets: Ints, people: pd.Series | None, *, finds_person: bool
) -> dict[str, Guess]:
    """A trait is the same in all of a person's sets. Without people, each set is one's."""
    fixed = [Tally.of(cells) for _, cells in frame.items() if _is_same(cells, sets)]
    roles, time = dict[str, Guess](), guess_time(fixed)
    if people is None and finds_person:
        named = [c for c in fixed if is_called(c.name, "unit") and is_id(c, None, of_people=True)]
        recurring = [c for c in named if key_numbers(c.cells).max() < sets.max()]
        if recurring:
            people = max(recurring, key=lambda column: len(column.values)).cells
            roles[str(people.name)] = Guess("person")
    whose = sets if people is None else people_numbers(people, len(frame))
    first = np.unique(whose, return_index=True)[1]
    for column in fixed:
        each = column.cells.groupby(whose).first()
        is_key = is_called(column.name, "unit", "task", "numbering") or column.name in (
            time,
            *roles,
        )
        is_serial = len(column.values) == len(first) > 20 and (
            not column.is_number or (column.is_whole and np.ptp(column.values) < 2 * len(first))
        )
        if (
            not (is_key or is_serial)
            and _is_same(column.cells, whose)
            and reason_to_ignore(each, as_it_comes=True) is None
        ):
            roles[column.name] = Guess("trait")
    return roles if len(roles) < frame.shape[1] else {}


def _is_same(cells: pd.Series, keys: Ints) -> bool:
    """Whether the rows of each key have one value, or it and gaps. Keys' values must differ."""
    codes = pd.Series(pd.factorize(cells)[0]).replace(-1, np.nan).groupby(keys).agg(["min", "max"])
    return bool(codes["max"].max() > 0 and not (codes["max"] > codes["min"]).any())
