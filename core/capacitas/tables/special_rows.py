"""Rows in a table that are not options: directions, weights, units, totals and footnotes."""

import re

import numpy as np
import pandas as pd

from capacitas._util.errors import warn
from capacitas._util.wording import in_rows, quoted
from capacitas.tables.grid import filled
from capacitas.tables.header import FirstRows
from capacitas.values.numbers import ORDINAL, bare_numbers, read_numbers
from capacitas.values.suggestions import Direction

_DIRECTIONS: dict[Direction, str] = {
    "benefit": r"max(imi[sz]e|imum)?|benefit|beneficial|gain|profit|\+|↑|(higher|more) is better",
    "cost": r"min(imi[sz]e|imum)?|cost|non-beneficial|loss|-|↓|(lower|less) is better",
}
_DIRECTION_LABEL = (
    r"(directions?|objectives?|impacts?|sense|goal|(criteri(on|a) )?type|min ?/ ?max):?"
)
_WEIGHT_LABEL = r"((criteri(on|a) )?weight(s|ing)?|importance):?"
_TOTAL_WORD = r"((grand|sub) ?)?(totals?|sum|summe|gesamt|somme|totale|average|avg|mean|median):?"
_MOST_SUBTOTALS = 100


def take_leading_rows(
    body: pd.DataFrame, notes: list[str]
) -> tuple[pd.DataFrame, dict[str, Direction]]:
    """Remove direction, weight and unit rows under the header; return the directions."""
    sample = FirstRows(body)
    directions: dict[str, Direction] = {}
    taken = 0
    for i, row in enumerate(sample.rows[: min(4, len(body) - 1)]):
        cells = dict(zip(body.columns, map(str.lower, sample.texts[i]), strict=True))
        has_numbers = bool((sample.numeric_columns & sample.filled[i]).any())
        if stated := _stated_directions(cells, has_numbers=has_numbers):
            directions |= stated
            notes.append(f"Row {row} gives the directions.")
        elif re.fullmatch(_WEIGHT_LABEL, next(filter(None, cells.values()))):
            notes.append(f"Skipped the weights in row {row}: they are learned from the grades.")
        elif _gives_units(sample, i):
            notes.append(f"Skipped row {row}, which has words, such as units, above the numbers.")
        else:
            break
        taken += 1
    return body.iloc[taken:], directions


def _gives_units(sample: FirstRows, i: int) -> bool:
    """Words above most of the numbers, or above any if the row has no other content."""
    words, numeric = sample.words[i], sample.numeric_columns
    if sample.numbers[i].any() or not (sample.filled[i] & numeric).any():
        return False
    if (read_numbers(pd.Series(sample.texts[i], dtype="str")).units == ORDINAL).any():
        return False
    return bool(not (words & ~numeric).any() or (words & numeric).sum() * 2 > max(numeric.sum(), 2))


def _stated_directions(cells: dict[str, str], *, has_numbers: bool) -> dict[str, Direction]:
    given = [(name, cell) for name, cell in cells.items() if cell]
    labelled = bool(re.fullmatch(_DIRECTION_LABEL, given[0][1]))
    stated: dict[str, Direction] = {}
    for name, cell in given:
        sign = {"1": "+", "+1": "+", "-1": "-"}.get(cell, cell) if labelled else cell
        for direction, words in _DIRECTIONS.items():
            if re.fullmatch(words, sign):
                stated[name] = direction
    only_dashes = all(cells[name] == "-" for name in stated)  # Those are missing values.
    complete = all(name in stated for name, _ in given[1:])
    return stated if labelled or (complete and has_numbers and not only_dashes) else {}


def drop_other_rows(
    body: pd.DataFrame, notes: list[str], *, keeps_names: bool = False
) -> pd.DataFrame:
    """Remove repeated headers and comments anywhere, and totals and footnotes at the end.

    If it ``keeps_names``, a lone cell right under the rows is not taken for a footnote.
    """
    if body.shape[1] < 2:
        return body
    repeats, comments = body.iloc[:, 0] == body.columns[0], body.iloc[:, 0].str.startswith("#")
    if repeats.any():
        repeats &= (body == body.columns.to_numpy()).all(axis=1)
    if comments.any():
        comments &= _stand_alone(body, comments)
    kinds = (
        (repeats, "the repeated header"),
        (comments, "the comment"),
        (_subtotals(body), "the subtotal"),
    )
    for rows, what in kinds:
        if rows.any():
            notes.append(f"Skipped {what} in {in_rows(body.index[rows])}.")
    if (skipped := np.any([rows for rows, _ in kinds], axis=0)).any():
        body = body[~skipped]
    for _ in range(min(10, len(body) - 2)):
        if (kind := _trailing_row(body, keeps_names)) is None:
            break
        notes.append(f"Skipped row {body.index[-1]}, {kind}.")
        body = body.iloc[:-1]
    return body


def _stand_alone(body: pd.DataFrame, rows: pd.Series) -> pd.Series:
    """Which of the rows hold just a first cell, and not one that recurs, as a ballot's does."""
    cells = filled(body)
    alone = cells[:, 0] & (cells.sum(axis=1) == 1)
    fuller = body.iloc[:, :20][~alone].head(5_000).to_numpy(dtype=object)
    return (rows & ~body.iloc[:, 0].isin(set(fuller.ravel()))).where(alone, False)


def _subtotals(body: pd.DataFrame) -> pd.Series:
    """The rows before the last that are called a total, and sum up those since the one before."""
    called = np.flatnonzero(body.iloc[:-1, 0].str.contains(r"(?i)\b(?:sub ?-?)?total\b"))
    is_subtotal, start = pd.Series(False, index=body.index), 0
    for end in called[:_MOST_SUBTOTALS].tolist():
        block = body.iloc[start : end + 1, 1:10]
        if any(_sums_up(column)[0] for _, column in block.items()):
            is_subtotal.iloc[end], start = True, end + 1
    return is_subtotal


def _trailing_row(body: pd.DataFrame, keeps_names: bool) -> str | None:
    """What the last row is, if not an option."""
    last = body.iloc[-1]
    if (given := last[last != ""]).empty:
        return None
    label = given.iloc[0]
    if len(given) == 1 and last.iloc[0] and not bare_numbers(given).any():
        tail = _stand_alone(body, pd.Series(body.index >= body.index[-10:][0], body.index))
        start = len(body) - int(tail[::-1].cumprod().sum())
        block = body.iloc[start:, 0]
        apart = 0 < start < len(body) and body.index[-1] - body.index[start - 1] > len(block)
        is_prose = any(":" in t or len(t.split()) > 3 or not t[0].isalnum() for t in block)
        if (is_prose and (apart or not keeps_names)) or (apart and body.shape[1] > 2):
            return f"a note under the table: {quoted(label)}"
    labelled = bool(re.fullmatch(_TOTAL_WORD + r"( .{1,12})?", label.lower()))
    if not labelled and (last.iloc[0] or (body.iloc[:-1, 0] == "").any()):
        return None
    # Other rows of totals just above are no part of this one's sum.
    labels = body[given.index[0]].iloc[-10:-1].str.lower()
    rows = body.drop(labels.index[labels.str.fullmatch(_TOTAL_WORD)])
    sums, means = zip(*(_sums_up(rows[name]) for name in given.index), strict=True)
    if not labelled:
        return "which holds totals" if all(sums) else None
    named_only = bool(re.fullmatch(_TOTAL_WORD, label.lower()))
    if any(sums) or sum(means) > 1 or (named_only and len(given) < len(last)):
        return f"which holds totals ({quoted(label)})"
    if named_only:
        warn(
            f"Row {body.index[-1]} is called {quoted(label)}, but its numbers are not the totals "
            "of the rows above, so it was kept. Delete it if it is not an option.",
            "may_be_total",
        )
    return None


def _sums_up(column: pd.Series) -> tuple[bool, bool]:
    """Whether the last cell is the sum of those above, and whether it is their mean."""
    readings = read_numbers(column)
    is_sum = is_mean = False
    for values in (readings.values("."), readings.values(",")):
        above = values[:-1][np.isfinite(values[:-1])]
        if len(above) > 1 and np.ptp(above) > 0:
            is_sum |= bool(np.isclose(values[-1], above.sum(), rtol=1e-3))
            is_mean |= bool(np.isclose(values[-1], above.mean(), rtol=5e-3))
    return is_sum, is_mean
