"""Finding the header among title lines, and naming the columns."""

import re

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.errors import Ambiguity, InputError, warn
from capacitas._util.wording import in_rows, quoted
from capacitas.tables.grid import Grid
from capacitas.tables.missing import maybe_missing
from capacitas.tables.numbers import bare_numbers

_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 40


class Sample:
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


def split_header(grid: Grid, header_row: int | None, notes: list[str]) -> pd.DataFrame:
    """The rows under the header, with its names on their columns."""
    cells = grid.cells
    if grid.header is not None:
        return _named(cells, grid.header, notes)
    sample = Sample(cells)
    if header_row is None:
        header_row = _survey_header(sample) or _find_header(sample)
    elif header_row and header_row not in cells.index:
        raise InputError(f"Row {header_row} is empty, so it cannot be the header. Choose another.")
    first = header_row or _first_wide_row(sample)
    if len(titles := cells.index[cells.index < first]):
        example = quoted(next(filter(None, sample.texts[0])))
        notes.append(f"Skipped {in_rows(titles)} above the table: {example}.")
    body = cells[cells.index >= first + bool(header_row)]
    names = [str(cell) for cell in cells.loc[header_row]] if header_row else [""] * cells.shape[1]
    names, body = _merge_header_rows(names, body, notes)
    if grid.lengths is not None and len(body):
        lengths = grid.lengths[body.index]
        expected = int(grid.lengths[header_row] if header_row else lengths.mode()[0])
        names = _check_lengths(names, body, lengths, expected)
    return _named(body, names, notes if header_row else [])


def _first_wide_row(sample: Sample) -> int:
    widths = sample.filled.sum(axis=1)
    wide = (widths * 2 > np.median(widths)) | (sample.numbers.sum(axis=1) > 1)
    return int(sample.rows[int(np.argmax(wide))])


def _find_header(sample: Sample) -> int:
    """The fullest row that looks like a header and is fuller than all above it; 0 for none."""
    widths = sample.filled.sum(axis=1)
    usual = np.median(widths[len(widths) // 2 :])
    found = None
    for i in range(min(len(widths), _MOST_TITLE_ROWS)):
        stands_out = widths[i] > widths[:i].max(initial=0) and widths[i] * 2 >= usual
        if stands_out and sample.is_like_header(i):
            found = i
            if widths[i] >= max(usual - 1, 3):  # At most the corner cell is empty.
                break
    if found is not None:
        return int(sample.rows[found])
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
        "are numbered. If it does name the columns, give it as the header row."
    )
    return 0


def _survey_header(sample: Sample) -> int | None:
    """The first row, if the next ones show a Qualtrics or SurveyMonkey export."""
    names, *below = sample.texts[:3].tolist()
    is_survey = len(below) and (_is_surveymonkey(names, below[0]) or _is_qualtrics(below[-1]))
    return int(sample.rows[0]) if is_survey else None


def _is_qualtrics(row: list[str]) -> bool:
    return any(cell.startswith('{"ImportId"') for cell in row)


def _is_surveymonkey(names: list[str], row: list[str]) -> bool:
    marked = "Respondent ID" in names or {"Response", "Open-Ended Response"} & set(row)
    return bool(marked and names[0] and not row[0] and any(row))


def _is_second_header(names: list[str], below: Sample) -> bool:
    """Whether the next row names columns that a merged heading above it spans."""
    unnamed = np.array([not name for name in names]) & below.numeric_columns
    spanned = any(names) and unnamed[1:].any() and below.words[0][unnamed].all()
    return bool(spanned and not below.numbers[0].any())


def _merge_header_rows(
    names: list[str], body: pd.DataFrame, notes: list[str]
) -> tuple[list[str], pd.DataFrame]:
    """Fold further header rows into the names; a survey's become ``question - item``."""
    rows = body.head(2).to_numpy(dtype=object).tolist()
    if len(rows) == 2 and _is_qualtrics(rows[1]):
        notes.append("Read as a Qualtrics export: the questions' texts name the columns.")
        previews = (body == "Survey Preview").any(axis=1)
        if previews.any():
            notes.append(f"Skipped the survey's previews in {in_rows(body.index[previews])}.")
        return [text or code for code, text in zip(names, rows[0], strict=True)], body[
            ~previews
        ].iloc[2:]
    if rows and _is_surveymonkey(names, rows[0]):
        notes.append("Read as a SurveyMonkey export: its two header rows name the columns.")
        questions = pd.Series(names).replace("", None).ffill()
        merged = [
            name if item in ("", "Response", "Open-Ended Response") else f"{question} - {item}"
            for name, question, item in zip(names, questions, rows[0], strict=True)
        ]
        return merged, body.iloc[1:]
    if len(rows) == 2 and _is_second_header(names, Sample(body)):
        notes.append(f"Row {body.index[0]} is the second row of the header.")
        return [item or name for name, item in zip(names, rows[0], strict=True)], body.iloc[1:]
    return names, body


def _check_lengths(
    names: list[str], body: pd.DataFrame, lengths: pd.Series, expected: int
) -> list[str]:
    """Rows longer or shorter than the header may have their cells in the wrong columns."""
    spill = (body.iloc[:, expected:] != "").any(axis=1)
    if spill.all() and (lengths == expected + 1).all() and body.iloc[:, 0].is_unique:
        warn("The header has one name too few, as R writes it: the first column names the rows.")
        return ["", *names[:-1]]
    if spill.any():
        raise InputError(
            f"There are more cells in {in_rows(body.index[spill])} than the {expected} columns. "
            "Most likely a cell holds the separator: put it in double quotes, or name the column."
        )
    named = max((i + 1 for i, name in enumerate(names) if name), default=expected)
    short = (lengths < named) & ((body != "").sum(axis=1) > 1)
    if short.any():
        warn(
            f"There are fewer cells in {in_rows(body.index[short])} than the {named} columns; "
            "the last ones were read as missing. Check that no cell was skipped or cut off."
        )
    return names


def _named(body: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Give every column a name of its own, and drop those with neither name nor content."""
    names = [" ".join(name.split()) for name in names]
    kept = [i for i, name in enumerate(names) if name or (body.iloc[:, i] != "").any()]
    taken, unique = set(names), dict[str, None]()
    for place, i in enumerate(kept, 1):
        name, number = names[i] or f"column {place}", 1
        while name in unique or (name != names[i] and name in taken):
            number += 1
            name = f"{names[i] or f'column {place}'} ({number})"
        if name != names[i]:
            cause = f"repeats the name {quoted(names[i])}" if names[i] else "has no name"
            notes.append(f"Column {place} {cause}, and is called {quoted(name)}.")
        unique[name] = None
    return body.iloc[:, kept].set_axis(list(unique), axis="columns")
