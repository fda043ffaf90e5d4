"""Tick boxes that are empty when not ticked, and lists in one cell: each is a yes or a no."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from capacitas._util.arrays import Bools
from capacitas._util.errors import Finding, warn
from capacitas._util.validation import Record
from capacitas._util.wording import listed, quoted
from capacitas.values.frames import as_texts, factorized, holds_numbers
from capacitas.values.names import as_text, find, folded
from capacitas.values.vocabulary import NO_AND_YES, WORDS

#: How a column is taken, where that is the reason beside its role.
TICK_BOX, LIST = "a tick box", "a list"
ANSWERS = pd.CategoricalDtype(["no", "yes"], ordered=True)
UNTICKED = [*WORDS["unticked"], *(w for steps in NO_AND_YES for w in steps if not steps[w])]
_UNTICKED, _NO_ITEMS = set(map(folded, UNTICKED)), {"", *map(folded, WORDS["no_choice"])}
# Never inside brackets.
_SEPARATOR = re.compile(r"[,;|\n](?![^()]*\))")
_MOST_ITEMS, _LEAST_ROWS, _MOST_TEXTS = 30, 3, 5_000


def kind_of(cells: pd.Series) -> str | None:
    """`TICK_BOX`, `LIST` or neither."""
    if cells.hasnans and (values := cells.dropna().iloc[:_MOST_TEXTS].unique()).size == 1:
        return TICK_BOX if cells.nunique() == 1 and folded(values[0]) not in _UNTICKED else None
    return LIST if not holds_numbers(cells) and items_in(cells) else None


def items_in(cells: pd.Series) -> tuple[str, ...]:
    """The commonest items; none unless the cells are lists of varying length from a few items."""
    which, values = factorized(cells)
    totals = np.bincount(which[which >= 0][:_MOST_TEXTS])
    counts = {values[i]: int(totals[i]) for i in np.argsort(-totals, kind="stable")}
    if not any(_SEPARATOR.search(as_text(text)) for text in islice(counts, 100)):
        return ()
    rows, texts, spelt, sizes = Counter[str](), Counter[str](), dict[str, str](), set()
    for text, count in counts.items():
        sizes.add(len(parts := _parts(text)))
        rows.update(dict.fromkeys(parts, count))
        texts.update(parts.keys())
        spelt = parts | spelt
    common = [key for key, count in rows.most_common(_MOST_ITEMS) if count >= _LEAST_ROWS]
    shared = sum(rows[key] for key in common if texts[key] > 1)
    is_list = len(sizes - {0}) > 1 and shared >= 0.8 * rows.total() and len(common) < len(counts)
    return tuple(spelt[key] for key in common) if is_list else ()


def as_answers(cells: pd.Series) -> pd.Series:
    """Yes for any text but one that says no, and no for an empty cell."""
    which, values = pd.factorize(cells)
    ticked = np.array([*(folded(value) not in _UNTICKED for value in values), False])[which]
    return _yes_or_no(ticked, cells)


def _yes_or_no(ticked: Bools, cells: pd.Series) -> pd.Series:
    answers = pd.Categorical.from_codes(ticked.astype(int), dtype=ANSWERS)
    return pd.Series(answers, cells.index, name=cells.name)


def item_name(column: object, item: str) -> str:
    """That of an item's own column."""
    return f"{column}: {item}"


def _item_columns(cells: pd.Series, items: Sequence[str]) -> dict[str, pd.Series]:
    """By name, whether each row lists an item. It warns of any others."""
    which, texts = pd.factorize(as_texts(cells))
    parts, keys = [*map(_parts, texts), {}], set(map(folded, items))
    if others := {key: item for some in parts for key, item in some.items() if key not in keys}:
        text = f"too few fitted rows list {listed(others.values())} to count."
        warn(f"In {quoted(cells.name)}, {text}", "rare_items", [cells.name])
    ticks = {item: np.array([folded(item) in some for some in parts])[which] for item in items}
    return {item_name(cells.name, item): _yes_or_no(ticks[item], cells) for item in items}


class Ticks(Record):
    """A table's ``boxes``, and its ``lists`` with their items."""

    boxes: tuple[str, ...] = ()
    lists: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    @classmethod
    def among(cls, frame: pd.DataFrame, kinds: Mapping[str, str | None]) -> Self:
        """Of the columns that have been found to be of these kinds."""
        return cls(
            boxes=tuple(name for name, kind in kinds.items() if kind == TICK_BOX),
            lists={name: items_in(frame[name]) for name, kind in kinds.items() if kind == LIST},
        )

    @property
    def sources(self) -> dict[str, str]:
        """For each column of yes and no, the table's own that it comes from."""
        items = {
            item_name(name, item): name for name, names in self.lists.items() for item in names
        }
        return {name: name for name in self.boxes} | items

    def applied(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With each list that it has as a column an item, in its place; and all as yes or no."""
        if not (sources := self.sources):
            return frame
        columns: dict[str, pd.Series] = {}
        for name, cells in frame.items():
            if (place := find(name, lists := list(self.lists))) is not None:
                columns |= _item_columns(cells.rename(lists[place]), self.lists[lists[place]])
            elif str(name) not in columns:
                is_box = find(name, list(sources)) is not None
                columns[str(name)] = as_answers(cells) if is_box else cells
        expanded = pd.DataFrame({name: cells.array for name, cells in columns.items()}, frame.index)
        expanded.attrs = frame.attrs
        return expanded

    def findings(self) -> Iterator[Finding]:
        """How they are taken, in words."""
        if self.boxes:
            text = "an empty cell counts as no, and a tick as yes."
            yield Finding(f"In {listed(self.boxes, most=12)}, {text}", "tick_box", self.boxes)
        for name, items in self.lists.items():
            text = f"holds lists, so each of {listed(items)} counts as a yes or a no."
            yield Finding(f"{quoted(name)} {text}", "list", [name])


def _parts(text: object) -> dict[str, str]:
    parts = (part.strip() for part in _SEPARATOR.split(as_text(text)))
    return {key: part for part in parts if (key := folded(part)) not in _NO_ITEMS}
