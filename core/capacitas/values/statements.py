"""The one grammar of statements, for options and for labels.

A chain is names with relations between them: ``A > B = C``, ``C < A``, ``A is better than B``.
A line, a semicolon or a comma starts another. A sign inside a name stays part of it.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import quoted

#: Tiers of labels, best first; the labels in one tier are tied.
Chain: TypeAlias = list[list[str]]

#: The most labels in a ranking.
MOST_LABELS = 100
#: The artificial label that stands behind the relevant ones and ahead of the rest.
SPLIT = "⟨cut-off⟩"
#: Each way to write a relation, and whether the first is better (1), as good (0) or worse (−1).
RELATIONS = {
    **dict.fromkeys([">", "≻", "is better than", "better than", "is preferred to", "beats"], 1),
    **dict.fromkeys(["=", "~", "is as good as", "as good as"], 0),
    **dict.fromkeys(["<", "≺", "is worse than", "worse than"], -1),
}
#: These leave open whether two are equal, which no fit can use. They are read only to be named.
OPEN_RELATIONS = (">=", "<=", "≥", "≤", "≽", "≼", "⪰", "⪯", "is at least as good as")
_SPELLINGS = (f" {r} " if r[0].isalpha() else r for r in (*OPEN_RELATIONS, *RELATIONS))
RELATION = re.compile(f"({'|'.join(_SPELLINGS)})", re.I)
ORDER_SIGN = re.compile("[>≻<≺]")
# What follows a < that is part of a name, as in "BMI < 25" or "wait <5min".
_BOUND = re.compile(r"\s*[$€£]?\d+\b|[$€£]?\d|\s*$")
IsName: TypeAlias = Callable[[str], bool]


def read_chains(text: str, is_name: IsName | None = None) -> list[list[str]]:
    """Each chain's names and relations in turn. ``is_name`` knows the names, if anything does."""

    def split(piece: str, separators: str) -> list[list[str]]:
        if not separators:
            return [_names_and_relations(piece, is_name)]
        whole = split(piece, separators[1:])
        if separators[0] not in piece:
            return whole
        parts = [
            c for p in piece.split(separators[0]) if p.strip() for c in split(p, separators[1:])
        ]
        # Names may hold separators, so each part must state something, about names that exist.
        is_better = is_name is None or unknown(parts) <= unknown(whole) > 0
        return parts if parts and is_better and all(len(chain) > 1 for chain in parts) else whole

    def unknown(chains: list[list[str]]) -> int:
        return sum(not is_name(name) for chain in chains for name in chain[::2]) if is_name else 0

    return [chain for line in text.splitlines() if line.strip() for chain in split(line, ";,")]


def _names_and_relations(text: str, is_name: IsName | None) -> list[str]:
    tokens, parts = RELATION.split(text), list[str]()
    has_signs = bool(ORDER_SIGN.search(text))

    def is_in_name(at: int) -> bool:
        before, relation, after = tokens[at - 1 : at + 2]
        if relation != "<" and relation not in OPEN_RELATIONS:
            return has_signs and len(relation) > 1
        return not before.strip() or (bool(_BOUND.match(after)) and not before.strip().isdigit())

    while tokens:
        ends = range(1, len(tokens) + 1, 2)
        if is_name is None:
            end = next(e for e in ends if e == len(tokens) or not is_in_name(e))
        else:
            end = next((e for e in reversed(ends) if is_name("".join(tokens[:e]).strip())), 1)
        parts += [part.strip() for part in ("".join(tokens[:end]), *tokens[end : end + 1])]
        tokens = tokens[end + 1 :]
    return parts


def check_relations(parts: Sequence[str]) -> None:
    """Refuse a chain with one of the `OPEN_RELATIONS`."""
    for i in range(1, len(parts), 2):
        if parts[i].casefold() in OPEN_RELATIONS:
            raise InputError(
                f"In {quoted(' '.join(parts[i - 1 : i + 2]))}, {quoted(parts[i])} leaves open "
                "whether the two are equal. Write > or < if one is better, or else =."
            )


def states_order(text: str) -> bool:
    """Whether a sign in the text puts one name before another."""
    return any(
        ORDER_SIGN.fullmatch(chain[i]) and chain[i - 1] and chain[i + 1]
        for chain in read_chains(text)
        for i in range(1, len(chain), 2)
    )


def is_statement(text: str, is_name: IsName | None = None) -> bool:
    """Whether a cell states relations. If a list's item holds "=" or "beats", the others do not."""
    items = re.split("[;\n]" if ORDER_SIGN.search(text) else "[;\n|,]", text)
    return all(len(_names_and_relations(item, is_name)) > 1 for item in items if item.strip())


def parse_chains(text: str, is_name: IsName | None = None) -> list[Chain]:
    """The chains of labels in one cell. A cell that states nothing is a list, best first."""
    if not is_statement(text, is_name):
        return _as_list(text)
    return [chain for parts in read_chains(text, is_name) for chain in _as_tiers(parts)]


def _as_list(text: str) -> list[Chain]:
    separator = next((mark for mark in ";\n|," if mark in text), ";")
    labels = [label.strip() for label in text.split(separator) if label.strip()]
    if all(re.match(rf"{place}[.)] ?\D", label) for place, label in enumerate(labels, 1)):
        labels = [re.sub(r"^\d+[.)] ?", "", label) for label in labels]
    return [[[label] for label in labels]] if labels else []


def _as_tiers(parts: list[str]) -> list[Chain]:
    """One chain, or more where it turns, as ``A > B < C`` does."""
    check_relations(parts)
    runs, signs = [[[parts[0]]]], [0]
    for relation, name in zip(parts[1::2], parts[2::2], strict=True):
        if (sign := RELATIONS[relation.casefold()]) == 0:
            runs[-1][-1].append(name)
        elif sign == -signs[-1]:
            runs, signs = [*runs, [runs[-1][-1], [name]]], [*signs, sign]
        else:
            runs[-1], signs[-1] = [*runs[-1], [name]], sign
    return [
        [named for tier in run[:: sign or 1] if (named := list(filter(None, tier)))]
        for run, sign in zip(runs, signs, strict=True)
    ]


def stated_pairs(chains: list[Chain]) -> list[tuple[str, str]]:
    """(better, worse) for each two labels in neighbouring tiers."""
    return [
        (better, worse)
        for chain in chains
        for upper, lower in pairwise(chain)
        for better in upper
        for worse in lower
    ]


def around_split(ticks: Floats) -> Floats:
    """From 1 for relevant, 0 for not and NaN for unknown, to positions; `SPLIT` is added last."""
    return np.column_stack([3 - 2 * ticks, np.full(len(ticks), 2.0)])
