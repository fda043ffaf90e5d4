"""Headers that make a grid: a block of columns for each judge or option, with the same items."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from capacitas.roles.names import is_called, words_of
from capacitas.tables.layouts.stacking import making_way
from capacitas.values.names import folded

# Words and numbers, also where they are run together: altPrice2.
_TOKEN = re.compile(r"[^\W\d_](?:(?<![a-z])[^\W\d_]|[^\W\d_A-Z])*|\d+")
_NUMBERED = re.compile(r"(\D*?) ?0*(\d{1,3})|(?:(.+) )?([a-z])")
_LONGEST_LABEL, _MOST_GRIDS = 4, 12


@dataclass(frozen=True)
class Blocks:
    """``items`` has, for each item, its column in each block; None where a block lacks it."""

    labels: list[str]
    items: dict[str, list[str | None]]

    @property
    def complete(self) -> list[str]:
        """The items that every block has."""
        return [item for item, columns in self.items.items() if all(columns)]

    @property
    def size(self) -> int:
        """How many columns the `complete` items have."""
        return len(self.labels) * len(self.complete)

    @property
    def attributes(self) -> list[str]:
        """The items, but for what was on offer and what was chosen."""
        return [item for item in self.items if not is_called(item, "on_offer", "chosen")]

    @property
    def sources(self) -> dict[str, str]:
        """Each column's item."""
        return {name: item for item, names in self.items.items() for name in names if name}

    def beside(self, cells: pd.DataFrame, *new: str) -> dict[str, str]:
        """The other columns, each with its name beside the items and these ``new`` columns."""
        sources = self.sources
        return making_way([n for n in cells.columns if n not in sources], [*self.items, *new])

    def of(self, item: str | None, cells: pd.DataFrame) -> pd.DataFrame:
        """An item's cells, with a column for each block."""
        names = [None] * len(self.labels) if item is None else self.items[item]
        return pd.DataFrame({i: cells[n] if n else "" for i, n in enumerate(names)}, cells.index)

    def parts(self, cells: pd.DataFrame) -> list[pd.DataFrame]:
        """Each block's cells, under the items' names."""
        return [
            pd.DataFrame(
                {item: cells[n] if (n := names[i]) else "" for item, names in self.items.items()},
                cells.index,
            )
            for i in range(len(self.labels))
        ]


def numbered(label: str) -> tuple[str, int] | None:
    """The word and number of ``alt2``, ``Judge B`` or a bare ``2``."""
    if not (match := _NUMBERED.fullmatch(words_of(label))):
        return None
    return match[1] or match[3] or "", int(match[2]) if match[2] else ord(match[4]) - ord("a") + 1


def find_blocks(names: Sequence[str]) -> list[Blocks]:
    """The grids among these headers, the largest first. Only content tells which way one lies."""
    splits = {name: _splits(name, names) for name in names}
    keys_of = defaultdict[str, set[str]](set)
    for by_key in splits.values():
        for key, (_, item) in by_key.items():
            keys_of[folded(item)].add(key)
    shared = [keys for keys in keys_of.values() if len(keys) > 1]
    widths = {keys: sum(keys <= other for other in shared) for keys in map(frozenset, shared)}
    # Options that have an attribute more than the rest are no grid of their own.
    whole = [keys for keys in widths if not any(keys < k and n > 1 for k, n in widths.items())]
    whole.sort(key=lambda keys: -len(keys) * widths[keys])
    grids = filter(_has_items, (_grid(keys, splits) for keys in whole[:_MOST_GRIDS]))
    return sorted(grids, key=lambda b: (-b.size, len("".join(b.items))))


def _has_items(blocks: Blocks) -> bool:
    """Numbers label blocks, and name no items. Nor do a survey's codes, or ranks."""
    parts = [*blocks.complete, *blocks.labels]
    are_numbers = all(_is_bare_or_tagged(item) for item in blocks.complete)
    return not are_numbers and 2 * sum(is_called(p, "no_block") for p in parts) < min(
        len(blocks.complete), len(blocks.labels)
    )


def _is_bare_or_tagged(label: str) -> bool:
    word = (numbered(label) or [None])[0]
    return word == "" or (
        bool(word) and is_called(word, "judge_word", "judge_letter", "option_word")
    )


def _splits(name: str, names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The ways to read a header as a label and an item, by a key for the label."""
    text = f"{name} (1)" if f"{name} (2)" in names else name  # The first of a repeated header.
    splits: dict[str, tuple[str, str]] = {}
    for start, end in _label_spans(text):
        stop = end + ("(" in text[start:end] and text[end:].startswith(")"))
        label, rest = text[start:stop], f"{text[:start]} {text[stop:]}"
        item = " ".join(re.sub(r"[(\[]\W*[)\]]", "", rest).split()).strip(" _-–.:/|,#")
        if (number := numbered(label)) and _is_bare_or_tagged(label):
            splits[f"{number[1]:03}{'' if text[end - 1].isdigit() else 'a'}"] = label, item
        elif item:
            splits[folded(label)] = label, item
    return splits


def _label_spans(text: str) -> Iterator[tuple[int, int]]:
    """A header's first or last words, the fewest first; or the likes of ``alt 2`` within it."""
    spans = [match.span() for match in _TOKEN.finditer(text)]
    for count in range(min(len(spans), _LONGEST_LABEL)):
        yield from ((spans[0][0], spans[count][1]), (spans[-1 - count][0], spans[-1][1]))
    for (start, _), (_, end) in pairwise(spans[1:-1]):
        if _is_bare_or_tagged(text[start:end]):
            yield start, end


def _grid(keys: frozenset[str], splits: dict[str, dict[str, tuple[str, str]]]) -> Blocks:
    labels, spellings = dict[str, str](), dict[str, str]()
    columns = defaultdict[str, dict[str, str]](dict)
    for name, by_key in splits.items():
        if key := max((k for k in by_key if k in keys), key=len, default=None):
            label, item = by_key[key]
            labels[key] = max(labels.get(key, ""), label, key=len)
            columns[spellings.setdefault(folded(item), item)].setdefault(key, name)
    attributes = (by_key for item, by_key in columns.items() if not is_called(item, "on_offer"))
    order = list(dict.fromkeys([*max(attributes, key=len, default={}), *labels]))
    if all(key[:3].isdigit() for key in order):
        order.sort()
    items = {item: list(map(by_key.get, order)) for item, by_key in columns.items()}
    return Blocks([labels[key] for key in order], items)
