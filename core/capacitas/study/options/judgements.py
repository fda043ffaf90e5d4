"""Statements about a table's options, typed as text or read from a file."""

import difflib
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, blame
from capacitas._util.wording import in_rows, listed, quoted
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import read_cells
from capacitas.tables.text import decode, unpack
from capacitas.values.names import folded

MOST_JUDGEMENTS = 100_000
_MOST_TITLE_ROWS = 10
# Each way to write a relation, and whether the first is better (1), as good (0) or worse (−1).
_RELATIONS = {
    **dict.fromkeys([">", "≻", "is better than", "better than", "is preferred to", "beats"], 1),
    **dict.fromkeys(["=", "~", "is as good as", "as good as"], 0),
    **dict.fromkeys(["<", "≺", "is worse than", "worse than"], -1),
}
_RELATION = re.compile(
    "(" + "|".join(r if len(r) == 1 else f" {r} " for r in _RELATIONS) + ")", re.IGNORECASE
)
_IN_A_CELL = {folded(r): s for r, s in _RELATIONS.items()} | {"better": 1, "equal": 0, "worse": -1}
_BETTER, _WORSE = {"better", "winner", "preferred"}, {"worse", "loser", "other"}
_RANK = {"rank", "ranking", "place", "position"}
# A cell that holds only a relation, or a known header.
_IS_TABLE = re.compile(
    "(^|[,;\t])[\"' ]*("
    + "|".join([*_RELATIONS, *_BETTER, *_WORSE, *_RANK, "equal"])
    + ')[" ]*([,;\t]|$)',
    re.IGNORECASE | re.MULTILINE,
)
_FORMS = (
    "Use lines such as 'A > B = C'; or the columns 'better' and 'worse'; or three columns with >, "
    "= or < in the middle; or a column of options and a column 'rank'."
)


class Judgement(NamedTuple):
    """The option at position ``first`` is better than that at ``second``, or as good."""

    first: int
    second: int
    tied: bool = False

    def in_words(self, labels: pd.Index) -> str:
        """As a sentence."""
        relation = "is as good as" if self.tied else "is better than"
        return f"{labels[self.first]} {relation} {labels[self.second]}"


def joined(known: Sequence[Judgement], new: Iterable[Judgement]) -> tuple[Judgement, ...]:
    """The known judgements, and those of the new that they do not hold yet."""
    seen = {*known, *(Judgement(j.second, j.first, True) for j in known if j.tied)}
    return (*known, *(judgement for judgement in new if judgement not in seen))


def _cells(content: bytes) -> pd.DataFrame:
    """A file's cells by row number. Lines of statements stay whole, whatever commas they hold."""
    if not (content := unpack(content)).startswith(b"PK"):
        lines = pd.Series(decode(content, None, []).splitlines(), dtype="str").str.strip(" \t,;")
        lines = lines.set_axis(lines.index + 1)[lambda line: line != ""]
        top = "\n".join(lines[:_MOST_TITLE_ROWS])
        if _RELATION.search(top) and not _IS_TABLE.search(top):
            return lines.str.replace('^"([^"]*)"$', r"\1", regex=True).to_frame()
    cells = read_cells(content, ReadOptions())
    return cells.loc[:, cells.ne("").any()]


class JudgementReader:
    """Finds options by their ``labels``, despite case and spaces."""

    def __init__(self, labels: pd.Index) -> None:
        self._labels = labels
        keys = labels.map(folded)
        unique = ~keys.duplicated(keep=False)
        self._exact = dict(zip(labels, range(len(labels)), strict=True))
        self._loose = dict(zip(keys[unique], unique.nonzero()[0].tolist(), strict=True))

    def from_text(self, text: str) -> list[Judgement]:
        """Lines such as ``A > B = C`` or ``A is better than B``."""
        lines = [line for line in text.splitlines() if line.strip()]
        return [judgement for line in lines for judgement in self._line(line)]

    def from_file(self, content: bytes) -> list[Judgement]:
        """Lines as in `from_text`, or a table in one of the other forms of docs/judgements.md."""
        rows = _cells(content)
        if len(rows) > MOST_JUDGEMENTS:
            raise InputError(f"The limit is {MOST_JUDGEMENTS:,} statements. Keep fewer.")
        top = rows.head(_MOST_TITLE_ROWS).map(lambda cell: folded(cell).lstrip("'"))
        better, worse, rank = (top.isin(names).to_numpy() for names in (_BETTER, _WORSE, _RANK))
        if (headers := better.any(axis=1) & worse.any(axis=1)).any():
            header = int(headers.argmax())
            rows = rows.iloc[header + 1 :, [better[header].argmax(), worse[header].argmax()]]
            rows.insert(1, "relation", ">")
        elif rank.any() and rows.shape[1] > 1:
            header, column = np.argwhere(rank)[0]
            body = rows.iloc[header + 1 :]
            known = body.head(100).map(self._find).count().drop(body.columns[column])
            return self._ranking(body[known.idxmax()], body.iloc[:, column])
        elif rows.shape[1] >= 3 and (stating := top.iloc[:, 1].isin(_IN_A_CELL)).any():
            rows = rows.iloc[int(stating.argmax()) :, :3]
        elif (
            rows.shape[1] == 1 and (stating := rows.iloc[:, 0].map(_RELATION.search).notna()).any()
        ):
            rows = rows.iloc[int(stating.argmax()) :]
        else:
            raise InputError(f"No statements were found. {_FORMS}")
        found = []
        for row, parts in zip(rows.index, rows.to_numpy().tolist(), strict=True):
            with blame(in_rows([row])):
                found += self._line(parts[0]) if len(parts) == 1 else self._chain(parts)
        if not found:
            raise InputError("There is a header but no statement under it. Add some.")
        return found

    def _line(self, line: str) -> list[Judgement]:
        pieces = [piece for piece in line.split(";") if piece.strip()]
        if not all(map(_RELATION.search, pieces)):
            pieces = [line]
        return [j for piece in pieces for j in self._chain(self._parts(piece))]

    def _parts(self, text: str) -> list[str]:
        """Options and relations in turn. A sign inside a name, as in 'A=1', stays part of it."""
        tokens, parts = _RELATION.split(text), list[str]()
        while tokens:
            ends = range(len(tokens), 0, -2)
            end = next((e for e in ends if self._find("".join(tokens[:e])) is not None), 1)
            parts += ["".join(tokens[:end]), *tokens[end : end + 1]]
            tokens = tokens[end + 1 :]
        if len(parts) < 3:
            raise InputError(f"{quoted(text)} compares nothing. Write A > B, or A = B.")
        return parts

    def _chain(self, parts: Sequence[str]) -> list[Judgement]:
        found = []
        options = [self._position(name) for name in parts[::2]]
        for (first, second), relation in zip(pairwise(options), parts[1::2], strict=True):
            if (sign := _IN_A_CELL.get(folded(relation).lstrip("'"))) is None:
                raise InputError(f"{quoted(relation)} is not a relation. Use >, = or <.")
            if first == second:
                name = quoted(self._labels[first])
                raise InputError(f"{name} is compared with itself. Name two different options.")
            found.append(Judgement(*((second, first) if sign < 0 else (first, second)), sign == 0))
        return found

    def _ranking(self, names: pd.Series, ranks: pd.Series) -> list[Judgement]:
        places = pd.to_numeric(ranks[ranks != ""].str.replace(",", "."), errors="coerce")
        if places.hasnans or len(places) < 2:
            where = f" ({in_rows(places.index[places.isna()])})" if places.hasnans else ""
            raise InputError(f"Two or more options need a number as their rank{where}; 1 is best.")
        places = places.sort_values(kind="stable")
        parts = [names[places.index[0]]]
        for name, step in zip(names[places.index[1:]], places.diff().iloc[1:], strict=True):
            parts += [">" if step else "=", name]
        return self._chain(parts)

    def _find(self, name: str) -> int | None:
        name = name.strip()
        for spelling in (name, name.strip("'\""), name.removesuffix(".")):
            if (found := self._exact.get(spelling, self._loose.get(folded(spelling)))) is not None:
                return found
        return None

    def _position(self, name: str) -> int:
        if (position := self._find(name)) is not None:
            return position
        close = difflib.get_close_matches(
            name.strip(), self._labels[:5_000].tolist(), n=2, cutoff=0.4
        )
        hint = f"Use names such as {listed(self._labels[:3])}."
        if close:
            hint = f"Did you mean {' or '.join(map(quoted, close))}?"
        raise InputError(f"There is no option {quoted(name)}. {hint}")
