"""Finding the header among title lines, and naming the columns."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.errors import Ambiguity, InputError, warn
from capacitas._util.wording import in_rows, quoted
from capacitas.tables.exports import Export, header_start, read_export, read_variables
from capacitas.tables.grid import Grid, filled, spread_right
from capacitas.values.missing import maybe_missing
from capacitas.values.numbers import bare_numbers

_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 40


class FirstRows:
    """The first rows of a table, with what kind of thing each cell and column holds."""

    def __init__(self, cells: pd.DataFrame) -> None:
        head = cells.head(_SAMPLE_ROWS)
        self.rows = head.index
        self.texts = head.to_numpy(dtype=object)
        flat = pd.Series(self.texts.ravel(), dtype="str")
        self.filled: Bools = self.texts != ""
        self.numbers: Bools = bare_numbers(flat).reshape(head.shape)
        self.words: Bools = ~self.numbers & ~maybe_missing(flat).reshape(head.shape)
        lower = slice(len(head) // 2, None)  # Titles and headers are in the upper half.
        self.numeric_columns: Bools = self.numbers[lower].sum(0) > self.words[lower].sum(0)

    def is_like_header(self, i: int) -> bool:
        """Whether a row has words above numbers, and words that do not recur in their columns."""
        below = self.texts[i + 1 :]
        below = below[(below != self.texts[i]).any(axis=1)]
        recurs = (below == self.texts[i]).any(axis=0) & self.words[i]
        over_numbers = self.words[i] & self.numeric_columns & ~recurs
        if self.numeric_columns.any() and not over_numbers.any():
            return False
        return bool(recurs.sum() * 2 < self.words[i].sum())


class Body(NamedTuple):
    """The rows under the header. ``records`` are a survey tool's columns, with what each is.

    It ``is_plain`` if a program wrote it, so that no row gives units or directions.
    """

    cells: pd.DataFrame
    records: dict[str, str]
    is_plain: bool


def split_header(grid: Grid, header_row: int | None, notes: list[str]) -> Body:
    """The rows under the header, with its names on their columns."""
    cells = grid.cells
    if grid.header is not None:
        export = read_variables(grid.header, grid.codes, cells, notes)
        return Body(*_named(export.body if export else cells, grid.header, notes, export), True)
    sample = FirstRows(cells)
    if header_row is None:
        start = header_start(sample.texts[:8].tolist())
        header_row = _find_header(sample) if start is None else int(sample.rows[start])
    elif header_row and header_row not in cells.index:
        raise InputError(f"Row {header_row} is empty, so it cannot be the header. Choose another.")
    first = header_row or _first_wide_row(sample)
    titles, above = cells.index[cells.index < first], sample.texts[sample.rows < first].tolist()
    body = _with_merged(
        cells.iloc[cells.index.searchsorted(first + bool(header_row)) :], grid.merged
    )
    names = [str(cell) for cell in cells.loc[header_row]] if header_row else [""] * cells.shape[1]
    if export := read_export(names, body, above, notes) if header_row else None:
        if len(export.names) < len(names):  # Its columns were put together from the rows above.
            return Body(*_named(export.body, export.names, notes, export), True)
        names, body = export.names, export.body
    elif above and (grouped := _under_groups(above[-1], names, must_repeat=True)):
        notes.append(f"Row {titles[-1]} is the first row of the header.")
        names, titles = grouped, titles[:-1]
    elif (
        len(body) > 1
        and _spanned(names).any()
        and _is_second_header(names, below := FirstRows(body))
    ):
        notes.append(f"Row {body.index[0]} is the second row of the header.")
        names, body = _under_groups(names, below.texts[0].tolist()), body.iloc[1:]
    if len(titles):
        example = quoted(next(filter(None, sample.texts[0])))
        notes.append(f"Skipped {in_rows(titles)} above the table: {example}.")
    if grid.lengths is not None and len(body):
        lengths = grid.lengths.iloc[-len(body) :]
        expected = int(grid.lengths[header_row] if header_row else lengths.mode()[0])
        names = _check_lengths(names, body, lengths, expected)
    is_plain = bool(export and export.tool.is_certain)
    return Body(*_named(body, names, notes if header_row else [], export), is_plain)


def _with_merged(body: pd.DataFrame, merged: list[tuple[int, int, int]]) -> pd.DataFrame:
    """A cell merged downwards holds for each of its rows, unless it belongs to the header."""
    rows = body.index.to_numpy()
    sources = defaultdict[int, np.ndarray](lambda: np.arange(len(body)))
    for column, first, last in merged:
        start, end = np.searchsorted(rows, [first, last + 1])
        if column < body.shape[1] and start < end and rows[start] == first:
            sources[column][start:end] = start
    body = body.copy(deep=False)
    for column, source in sources.items():
        body[column] = body[column].array.take(source)
    return body


def _first_wide_row(sample: FirstRows) -> int:
    widths = sample.filled.sum(axis=1)
    wide = (widths * 2 > np.median(widths)) | (sample.numbers.sum(axis=1) > 1)
    return int(sample.rows[int(np.argmax(wide))])


def _find_header(sample: FirstRows) -> int:
    """The fullest row that looks like a header and is fuller than all above it; 0 for none."""
    widths = sample.filled.sum(axis=1)
    usual = np.median(widths[len(widths) // 2 :])
    fullest = None
    for i in range(min(len(widths), _MOST_TITLE_ROWS)):
        stands_out = widths[i] > widths[:i].max(initial=0) and widths[i] * 2 >= usual
        if stands_out and sample.is_like_header(i):
            fullest = i
            if widths[i] >= max(usual - 1, 3):  # At most the corner cell is empty.
                break
    if fullest is not None:
        return int(sample.rows[fullest])
    first = _first_wide_row(sample)
    position = int(np.searchsorted(sample.rows, first))
    numbers = sample.texts[position][sample.numbers[position]].tolist()
    years = all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers)
    counting = numbers == [str(i) for i in range(len(numbers))] and len(numbers) > 2
    if len(set(numbers)) > 1 and (years or counting):
        raise Ambiguity(
            f"Row {first} holds numbers that may be the names of the columns, or data.",
            "header_row",
            {str(first): f"row {first} names the columns", "0": "there is no header"},
        )
    warn(
        f"Row {first} looks like data, so the file was read as having no header, and the columns "
        "are numbered. If it does name the columns, give it as the header row.",
        "no_header",
    )
    return 0


def _spanned(names: list[str]) -> Bools:
    """The columns to which the heading on their left extends, being merged or repeated."""
    started = np.cumsum([bool(name) for name in names]) > 0
    return np.asarray(started & np.array([False, *(b in ("", a) for a, b in pairwise(names))]))


def _is_second_header(names: list[str], below: FirstRows) -> bool:
    """Whether the next row names columns that a heading above it spans."""
    spanned, items = _spanned(names) & below.filled.any(axis=0), below.texts[0]
    if not (spanned.any() and below.filled[0][spanned].all()):
        return False
    if (over_numbers := spanned & below.numeric_columns).any() and not below.numbers[0].any():
        return bool(below.words[0][over_numbers].all())
    # Years, or words above words, show only by recurring, beside an empty corner.
    has_corner = not items[0] and below.filled[1:, 0].all()
    return bool(has_corner and _under_groups(names, items.tolist(), must_repeat=True))


def _under_groups(groups: list[str], items: list[str], *, must_repeat: bool = False) -> list[str]:
    """The items as names; with their groups', if some of them recur under different groups."""
    spanned, spread = _spanned(groups), spread_right(groups)
    in_group = spanned | np.append(spanned[1:], False)
    pairs = [
        (g, item)
        for g, item, inside in zip(spread, items, in_group, strict=True)
        if inside and item
    ]
    repeats = Counter(item for _, item in set(pairs))
    shared = {group for group, item in pairs if repeats[item] > 1}
    if must_repeat and not shared:
        return []
    # Above a full header, nothing shows where the last group ends.
    return [
        f"{group} - {item}"
        if group in shared and item and (repeats[item] > 1 or not must_repeat)
        else item or heading
        for group, heading, item in zip(spread, groups, items, strict=True)
    ]


def _check_lengths(
    names: list[str], body: pd.DataFrame, lengths: pd.Series, expected: int
) -> list[str]:
    """Rows longer or shorter than the header may have their cells in the wrong columns."""
    spill = np.asarray(filled(body.iloc[:, expected:]).any(axis=1))
    if spill.all() and (lengths == expected + 1).all() and body.iloc[:, 0].is_unique:
        warn(
            "The header has one name too few, as R writes it: the first column names the rows.",
            "row_names",
        )
        return ["", *names[:-1]]
    if spill.any():
        raise InputError(
            f"There are more cells in {in_rows(body.index[spill])} than the {expected} columns. "
            "Most likely a cell holds the separator: put it in double quotes, name the "
            "column, or name another separator."
        )
    named = max((i + 1 for i, name in enumerate(names) if name), default=expected)
    rows = np.flatnonzero(lengths < named)
    if len(rows) and len(short := body.iloc[rows[filled(body.iloc[rows]).sum(axis=1) > 1]]):
        warn(
            f"There are fewer cells in {in_rows(short.index)} than the {named} columns; "
            "the last ones were read as missing. Check that no cell was skipped or cut off.",
            "short_rows",
        )
    return names


def _named(
    body: pd.DataFrame, names: list[str], notes: list[str], export: Export | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give every column a name of its own, and drop those with neither name nor content."""
    names = [" ".join(name.split()) for name in names]
    kept = [i for i, name in enumerate(names) if name or (body.iloc[:, i] != "").any()]
    taken, unique = set(names), dict[str, None]()
    for place, i in enumerate(kept, 1):
        name, number = names[i] or f"column {place}", 1
        # A question that is asked twice keeps its items: Rank these (2) [Tea].
        question, *item = re.split(r"(?= \[.+\]$| - )", name, maxsplit=1)
        while name in unique or (name != names[i] and name in taken):
            number += 1
            name = f"{question} ({number}){''.join(item)}"
        if name != names[i]:
            cause = f"repeats the name {quoted(names[i])}" if names[i] else "has no name"
            notes.append(f"Column {place} {cause}, and is called {quoted(name)}.")
        unique[name] = None
    reasons = export.records() if export else [None] * len(names)
    records = {name: reason for name, i in zip(unique, kept, strict=True) if (reason := reasons[i])}
    return body.iloc[:, kept].set_axis(list(unique), axis="columns"), records
