"""Statements about pairs of options, by row position."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError
from capacitas._util.folds import Fold, shuffled_folds
from capacitas._util.wording import listed, quoted_apart
from capacitas.choquet.data.metrics import rounding_noise
from capacitas.values.judgements import StatementReader
from capacitas.values.names import as_text

#: A message names no more statements than this.
MOST_NAMED = 30


def option_names(index: pd.Index) -> list[str]:
    """What messages call the rows with these labels: a number is a row's."""
    return [f"row {name}" for name in index] if index.dtype.kind in "iu" else quoted_apart(index)


@dataclass(frozen=True, eq=False)
class Statements:
    """(statements, 2) row positions: the first is better, or where ``tied``, as good.

    ``names``, of the same shape, are for options that have a name beside their row's number.
    """

    pairs: Ints
    tied: Bools
    names: NDArray[np.object_] | None = None

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, which: Ints | Bools) -> "Statements":
        names = None if self.names is None else self.names[which]
        return Statements(self.pairs[which], self.tied[which], names)

    @classmethod
    def of(cls, judgements: Sequence[tuple[int, int, bool]]) -> "Statements":
        """From one (first, second, tied) each."""
        table = np.array(judgements, dtype=int).reshape(-1, 3)
        return cls(table[:, :2], table[:, 2] == 1)

    def named(self, names: pd.Index) -> "Statements":
        """The same, with a name for each row."""
        return replace(self, names=names.to_numpy(dtype=object)[self.pairs])

    def listed(self, rows: pd.Index) -> str:
        """``'A' > 'B' and 'B' = 'C'``. Options without names go by their labels in ``rows``."""
        shown, words = self[np.arange(min(len(self), MOST_NAMED))], []
        for i, pair in enumerate(shown.pairs):
            called = option_names(rows[pair] if shown.names is None else pd.Index(shown.names[i]))
            words.append((" = " if shown.tied[i] else " > ").join(called))
        if len(self) > len(shown):
            words.append(f"{len(self) - len(shown):,} more")
        return listed(words, quote=False, most=MOST_NAMED + 1)

    def among(self, rows: Ints) -> "Statements":
        """Those about two of these rows, renumbered to their places among them."""
        if not len(self):
            return self
        place = np.full(max(rows.max(initial=0), self.pairs.max()) + 1, -1)
        place[rows] = np.arange(len(rows))
        return replace(self, pairs=place[self.pairs])[place[self.pairs].min(axis=1) >= 0]

    def gaps(self, values: Floats) -> Floats:
        """First less second: of scores, or of (features, rows) as (statements, features)."""
        return (values[..., self.pairs[:, 0]] - values[..., self.pairs[:, 1]]).T

    def at_rows(self, amounts: Floats, rows: int) -> Floats:
        """The transpose of `gaps`: each amount for its first row, and negated for its second."""
        first, second = (np.bincount(side, amounts, rows) for side in self.pairs.T)
        return np.subtract(first, second, dtype=float)

    def credit(self, scores: Floats) -> Floats:
        """For each "better": 1 if the scores agree, ½ if they tie, else 0."""
        gaps = self[~self.tied].gaps(scores)
        return np.asarray((1 + np.sign(gaps) * (np.abs(gaps) > rounding_noise(scores))) / 2)

    def folds(self, count: int, seed: int) -> list[Fold]:
        """Only "better" is tested."""
        strict, ties = np.flatnonzero(~self.tied), np.flatnonzero(self.tied)
        folds = shuffled_folds(len(strict), count, seed)
        return [Fold(np.append(strict[train], ties), strict[test]) for train, test in folds]


NO_STATEMENTS = Statements.of([])


def read_statements(preferences: Data, indifferences: Data, index: pd.Index) -> Statements:
    """Each item lists row positions: from best to worst, or all equally good.

    A preference may instead be text, which calls the rows by their ``index``.
    """
    judgements, rows = list[tuple[int, int, bool]](), len(index)
    reader = cache(lambda: StatementReader(index.map(as_text)))
    for name, chains in (("preferences", preferences), ("indifferences", indifferences)):
        chains = chains.to_numpy() if isinstance(chains, pd.DataFrame) else chains
        is_one = isinstance(chains, str) or not isinstance(chains, Iterable)
        for chain in () if chains is None else [chains] if is_one else chains:
            if isinstance(chain, str) and name == "preferences":
                judgements += reader().from_text(chain)
                continue
            places = np.asarray(chain, dtype=object)
            whole = all(isinstance(place, int | np.integer) for place in places.flat)
            if not whole or places.ndim != 1 or len(set(places)) < max(2, len(places)):
                raise InputError(
                    f"{name} holds {chain!r}. Each item must list two or more different row "
                    "positions, as in [(0, 1), (4, 2, 3)]."
                )
            if not all(0 <= place < rows for place in places):
                raise InputError(f"{name} holds {chain!r}, but positions run from 0 to {rows - 1}.")
            judgements += [(*pair, name == "indifferences") for pair in pairwise(places)]
    return Statements.of(judgements)
