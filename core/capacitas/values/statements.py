"""Preferences written as text: ``A > B > C``, ``A>B, C>D``, ``A > B = C`` or ``A;B;C;``."""

import re
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from capacitas._util.arrays import Floats

#: Tiers of labels, best first; the labels in one tier are tied.
Chain: TypeAlias = list[list[str]]

#: The most labels in a ranking.
MOST_LABELS = 100
#: The artificial label that stands behind the relevant ones and ahead of the rest.
SPLIT = "⟨cut-off⟩"
BETTER = re.compile("[>≻]")


def parse_chains(text: str) -> list[Chain]:
    """The chains in one cell. Without a ``>``, the cell is one list from best to worst."""
    pieces = [piece for piece in re.split("[;\n]", text) if piece.strip()]
    if not all(map(BETTER.search, pieces)):  # A > in some items of a list is part of their names.
        separator = next((mark for mark in ";\n|," if mark in text), ";")
        labels = [label.strip() for label in text.split(separator) if label.strip()]
        if all(re.match(rf"{place}[.)] ?\D", label) for place, label in enumerate(labels, 1)):
            labels = [re.sub(r"^\d+[.)] ?", "", label) for label in labels]
        return [[[label] for label in labels]] if labels else []
    # A comma starts a new chain only if both sides state something: labels may hold commas.
    pieces = [
        part
        for piece in pieces
        for part in (piece.split(",") if all(map(BETTER.search, piece.split(","))) else [piece])
    ]
    chains = []
    for piece in pieces:
        tiers = [
            [label.strip() for label in re.split("[=~]", tier)] for tier in BETTER.split(piece)
        ]
        chains.append([kept for tier in tiers if (kept := [label for label in tier if label])])
    return chains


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
