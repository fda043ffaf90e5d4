"""Cells that list labels: splitting them, and telling ticks from rankings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Self, TypeVar

import pandas as pd

from capacitas._util.wording import counted, listed
from capacitas.values.names import folded
from capacitas.values.statements import MOST_LABELS
from capacitas.values.vocabulary import TITLES, WORDS

Item = TypeVar("Item")
OTHER = "Other"
# In order of precedence. None splits inside brackets, nor a comma inside 1,000.
_SEPARATORS = {
    mark: re.compile(rf"({pattern})(?![^()]{{0,200}}\))")
    for mark, pattern in (
        ("\n", r"\r?\n"),
        (";", ";#?"),
        ("|", r"\|"),
        (",", r"(?<!\d),|,(?!\d{3}\b)"),
        (" / ", " / "),
        (" ", " +"),
    )
}
_NUMBERED = r"(?:(?:[.):]| [-–]) +|[.):](?=\D))"
_JSON_LIST = re.compile(r"""\[\s*["'](.*)["']\s*\]""", re.DOTALL)


def one_spelling(labels: Iterable[str]) -> dict[str, str]:
    """For each label, the first that differs from it only in case or spaces."""
    first: dict[str, str] = {}
    return {label: first.setdefault(folded(label), label) for label in dict.fromkeys(labels)}


@dataclass(frozen=True)
class Lists:
    """The labels of each distinct cell, and the ``counts`` of those cells."""

    cells: list[list[str]]
    counts: list[int]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """In the order of `pandas.factorize`. One separator serves all; labels may hold others."""
        counts = column.value_counts(sort=False).reindex(column.dropna().unique())
        texts = [_without_json(text).replace("\u00a0", " ") for text in counts.index]
        if all(text.startswith("/ ") for text in texts):  # Typeform puts one before each label.
            texts = [f" {text}".replace(" / ", "\n") for text in texts]
        having = {mark: sum(mark in text for text in texts) for mark in _SEPARATORS if mark != " "}
        least = max(max(having.values()) / 4, len(texts) / 20)
        mark = next((mark for mark, count in having.items() if count and count >= least), " ")
        pieces = [_SEPARATORS[mark].split(text) for text in texts]
        parts = cls([[part.strip() for part in cell[::2]] for cell in pieces], counts.tolist())
        pairs = parts._inseparable(mark) if mark in (",", " ", " / ") else set()
        cells = [_labels(cell, pairs) for cell in pieces]
        spelling = one_spelling(label for cell in cells for label in cell)
        whole = [label for label in dict.fromkeys(spelling.values()) if "," in label and pairs]
        note = f"Taken as one label each, as their parts never occur apart: {listed(whole)}."
        cells = [[spelling[label] for label in cell] for cell in cells]
        lists = cls(cells, parts.counts, (note,) if whole else ())
        if mark == " " and not lists._are_codes():
            return cls([[text] for text in texts], parts.counts)
        return lists

    @cached_property
    def totals(self) -> Counter[str]:
        """How many rows list each label."""
        return self._tally(self.cells)

    def _tally(self, cells: Iterable[Iterable[Item]]) -> Counter[Item]:
        tally = Counter[Item]()
        for cell, count in zip(cells, self.counts, strict=True):
            tally.update(dict.fromkeys(cell, count))
        return tally

    @cached_property
    def is_reordered(self) -> bool:
        """Whether labels change places, as they do not when a form lists what was ticked."""
        pairs = self._tally(combinations(cell[:MOST_LABELS], 2) for cell in self.cells)
        turned = sum(min(count, pairs[b, a]) for (a, b), count in pairs.items() if a < b)
        list_the_same = len({*map(frozenset, self.cells)}) == 1
        return turned > 0.02 * pairs.total() or (turned > 0 and list_the_same)

    @property
    def is_full(self) -> bool:
        """Whether most cells are as long as the longest."""
        sizes = self._tally([len(cell)] for cell in self.cells)
        return bool(sizes[max(sizes)] * 2 > sizes.total())

    @property
    def recurrence(self) -> float:
        """How often a label occurs, on average."""
        return self.totals.total() / max(len(self.totals), 1)

    @property
    def could_be_ticks(self) -> bool:
        """Whether labels come in varying company. Those of "Paris, France" keep their places."""
        places = {(label, place) for cell in self.cells for place, label in enumerate(cell)}
        several = sum(n for cell, n in zip(self.cells, self.counts, strict=True) if len(cell) > 1)
        moving = len(places) > len(self.totals) and len(self.cells) > 2
        recurs = self.recurrence >= (2 if sum(self.counts) >= 8 else 3)
        return moving and recurs and several > 0.1 * sum(self.counts)

    def _are_codes(self) -> bool:
        """Whether words between spaces are answers, and not phrases such as "very good"."""
        words = [word for cell in self.cells for word in cell]
        if all(word.isdecimal() for word in words):
            return True
        has_repeats = any(len({*cell}) < len(cell) for cell in self.cells)
        is_list = len(words) >= 2 * len(self.totals) and not has_repeats
        alone = {cell[0] for cell in self.cells if len(cell) == 1}
        are_pairs = len(alone) >= 0.8 * len(self.totals) and not any(w[0].isupper() for w in words)
        is_long = max(map(len, self.cells)) > 2 or are_pairs
        endings = {cell[-1] for cell in self.cells if cell}
        is_free = len(endings) >= 0.6 * len(self.totals) or (self.is_full and self.is_reordered)
        return is_list and is_long and is_free

    def _inseparable(self, mark: str) -> set[tuple[str, str]]:
        """The neighbouring parts that make one label."""
        after, before = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        places = defaultdict[str, set[tuple[int, int]]](set)
        for cell in self.cells:
            for place, (first, second) in enumerate(pairwise(["", *cell, ""])):
                after[first].add(second)
                before[second].add(first)
                places[first].add((place, len(cell)))
        has_capitals = any(cell and cell[0][:1].isupper() for cell in self.cells)

        def are_one(first: str, second: str, count: int) -> bool:
            # Either may be shared: "Lee, Ann" and "Ito, Ann"; "Tea, hot" and "Tea, iced".
            ends = all(x and after[x] == {second} for x in before[second])
            starts = all(x and before[x] == {first} for x in after[first])
            goes_on = has_capitals and not second[0].isupper() and count > 1
            moves = mark != " " and count >= 5 and len(places[first]) > 1
            return (ends or starts) and (goes_on or moves)

        pairs = self._tally(pairwise(cell) for cell in self.cells)
        return {pair for pair, count in pairs.items() if all(pair) and are_one(*pair, count)}

    def as_ticks(self, *, pool: bool = True) -> "Lists":
        """Without "none of these"; and with what was typed under "Other" as one label."""
        nothing = [label for label in self.totals if label.lower() in WORDS["no_choice"]]
        cells = [[label for label in cell if label not in nothing] for cell in self.cells]
        notes = self.notes
        if nothing:
            notes += (f"Taken as nothing ticked: {listed(nothing)}.",)
        if pool and (typed := self._write_ins()):
            other = next((x for x in self.totals if x.lower() == OTHER.lower()), OTHER)
            cells = [
                list(dict.fromkeys(other if x in typed else x for x in cell)) for cell in cells
            ]
            count = counted(sum(typed.values()), "write-in")
            notes += (f"Pooled {count} as '{other}': {listed(typed, most=4)}.",)
        return Lists(cells, self.counts, notes)

    def _write_ins(self) -> dict[str, int]:
        """The rare labels that only come after the form's own."""
        most = max(1, 0.03 * sum(self.counts))
        no_choice = WORDS["no_choice"]
        rare = {x: n for x, n in self.totals.items() if n <= most and x.lower() not in no_choice}
        early = {a for cell in self.cells for a, b in pairwise(cell) if a in rare and b not in rare}
        late = {x: n for x, n in rare.items() if x not in early and not x.isdecimal()}
        has_capitals = not all(label[0].islower() for label in self.totals)
        stand_out = sum(self.counts) >= 20 or (has_capitals and any(x[0].islower() for x in late))
        are_many = len(late) > 2 or (len(late) == 2 == sum(late.values()) and stand_out)
        is_form = len(late) >= 0.8 * len(rare) and 2 * sum(rare.values()) < self.totals.total()
        called = {x: n for x, n in self.totals.items() if TITLES["write_in"].match(x)}
        return called | (late if are_many and is_form else {})


def _without_json(text: str) -> str:
    """``["a", "b"]`` as a line a label."""
    match = _JSON_LIST.fullmatch(text)
    return re.sub(r"""["']\s*,\s*["']""", "\n", match[1]) if match else text


def _labels(pieces: list[str], inseparable: set[tuple[str, str]]) -> list[str]:
    """From parts with the separators between them. Numbers before the items of a list go."""
    labels = pieces[:1]
    for last, mark, part in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        if (last.strip(), part.strip()) in inseparable:
            labels[-1] += mark + part
        else:
            labels.append(part)
    labels = [label.strip() for label in labels if label.strip()]
    if all(re.match(rf"#?{place}{_NUMBERED}", label) for place, label in enumerate(labels, 1)):
        return [re.sub(rf"^#?\d+{_NUMBERED}", "", label) for label in labels]
    return labels
