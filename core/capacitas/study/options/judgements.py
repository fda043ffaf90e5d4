"""Statements about a table's options, read from a file."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, blame
from capacitas._util.wording import in_rows
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import read_cells
from capacitas.tables.text import decode, unpack
from capacitas.values.judgements import IN_A_CELL, Judgement, StatementReader, once_each
from capacitas.values.names import folded
from capacitas.values.statements import OPEN_RELATIONS, RELATION, RELATIONS

MOST_JUDGEMENTS = 100_000
_MOST_TITLE_ROWS = 10
_BETTER, _WORSE = {"better", "winner", "preferred"}, {"worse", "loser", "other"}
_RANK = {"rank", "ranking", "place", "position"}
_RELATED = {*IN_A_CELL, *map(folded, OPEN_RELATIONS)}
# A cell that holds only a relation, or a known header.
_IS_TABLE = re.compile(
    "(^|[,;\t])[\"' ]*("
    + "|".join([*RELATIONS, *OPEN_RELATIONS, *_BETTER, *_WORSE, *_RANK, "equal"])
    + ')[" ]*([,;\t]|$)',
    re.IGNORECASE | re.MULTILINE,
)
_FORMS = (
    "Use lines such as 'A > B = C'; or the columns 'better' and 'worse'; or three columns with >, "
    "= or < in the middle; or a column of options and a column 'rank'."
)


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
        if RELATION.search(top) and not _IS_TABLE.search(top):
            return lines.str.replace('^"([^"]*)"$', r"\1", regex=True).to_frame()
    cells = read_cells(content, ReadOptions())
    return cells.loc[:, cells.ne("").any()]


class JudgementReader(StatementReader):
    """Also reads files."""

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
        elif rows.shape[1] >= 3 and (stating := top.iloc[:, 1].isin(_RELATED)).any():
            rows = rows.iloc[int(stating.argmax()) :, :3]
        elif rows.shape[1] == 1 and (stating := rows.iloc[:, 0].map(RELATION.search).notna()).any():
            rows = rows.iloc[int(stating.argmax()) :]
        else:
            raise InputError(f"No statements were found. {_FORMS}")
        stated = []
        for row, parts in zip(rows.index, rows.to_numpy().tolist(), strict=True):
            with blame(in_rows([row])):
                stated += self.from_text(parts[0]) if len(parts) == 1 else self._chain(parts)
        if not stated:
            raise InputError("There is a header but no statement under it. Add some.")
        return once_each(stated) if rows.shape[1] == 1 else stated  # A table's rows may be votes.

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
