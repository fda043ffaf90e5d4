"""Statements about options whose names are known."""

import difflib
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.values.names import folded
from capacitas.values.statements import RELATIONS, check_relations, read_chains

#: The relations as a table's cell may hold them.
IN_A_CELL = {folded(r): s for r, s in RELATIONS.items()} | {"better": 1, "equal": 0, "worse": -1}


class Judgement(NamedTuple):
    """The option at position ``first`` is better than that at ``second``, or as good."""

    first: int
    second: int
    tied: bool = False

    def in_words(self, labels: pd.Index) -> str:
        """As a sentence."""
        relation = "is as good as" if self.tied else "is better than"
        return f"{labels[self.first]} {relation} {labels[self.second]}"


def once_each(judgements: Iterable[Judgement]) -> list[Judgement]:
    """Without repeats. ``B = A`` repeats ``A = B``."""
    distinct = dict[Judgement, None]()
    for one in judgements:
        if not (one.tied and (one.second, one.first, True) in distinct):
            distinct[one] = None
    return list(distinct)


class StatementReader:
    """Finds options by their ``labels``, despite case and spaces."""

    def __init__(self, labels: pd.Index) -> None:
        self._labels = labels
        keys = labels.map(folded)
        unique = ~keys.duplicated(keep=False)
        self._exact = dict(zip(labels, range(len(labels)), strict=True))
        self._loose = dict(zip(keys[unique], unique.nonzero()[0].tolist(), strict=True))

    def from_text(self, text: str) -> list[Judgement]:
        """Lines such as ``A > B = C`` or ``A is better than B``. A repeat counts once."""
        chains = read_chains(text, lambda name: self._find(name) is not None)
        if lone := [chain[0] for chain in chains if len(chain) == 1]:
            raise InputError(f"{quoted(lone[0])} compares nothing. Write A > B, or A = B.")
        return once_each(judgement for chain in chains for judgement in self._chain(chain))

    def _chain(self, parts: Sequence[str]) -> list[Judgement]:
        check_relations(parts)
        if not all(name.strip() for name in parts[::2]):
            raise InputError(
                f"{quoted(' '.join(parts))} lacks a name on one side of a relation. Put one of "
                ">, = and < between each two options."
            )
        judgements = []
        options = [self._position(name) for name in parts[::2]]
        for (first, second), relation in zip(pairwise(options), parts[1::2], strict=True):
            if (sign := IN_A_CELL.get(folded(relation).lstrip("'"))) is None:
                raise InputError(f"{quoted(relation)} is not a relation. Use >, = or <.")
            if first == second:
                name = quoted(self._labels[first])
                raise InputError(f"{name} is compared with itself. Name two different options.")
            better, worse = (second, first) if sign < 0 else (first, second)
            judgements.append(Judgement(better, worse, tied=sign == 0))
        return judgements

    def _find(self, name: str) -> int | None:
        name = name.strip()
        for spelling in (name, name.strip("'\""), name.removesuffix(".")):
            position = self._exact.get(spelling, self._loose.get(folded(spelling)))
            if position is not None:
                return position
        return None

    def _position(self, name: str) -> int:
        if (position := self._find(name)) is not None:
            return position
        close = difflib.get_close_matches(name.strip(), list(self._labels[:5_000]), n=2, cutoff=0.4)
        hint = f"Use names such as {listed(self._labels[:3])}."
        if close:
            hint = f"Did you mean {' or '.join(map(quoted, close))}?"
        raise InputError(f"There is no option {quoted(name)}. {hint}")
