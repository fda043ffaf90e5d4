"""The exports of survey tools and voting systems: their header rows, previews and records.

What is known of each tool is in ``values/vocabulary.toml``.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

import numpy as np
import pandas as pd

from capacitas._util.errors import warn
from capacitas._util.wording import counted, in_rows
from capacitas.tables.grid import filled, spread_right
from capacitas.values.names import folded, shared_start
from capacitas.values.numbers import read_numbers
from capacitas.values.vocabulary import TOOLS, Tool

_DATE = r"(?:\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}.*)"
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:\s*["']([^"']*)""")
_QUESTION_CODE = re.compile(r"Q(ID)?\d+([._#].*)?|V\d+")
_QUALTRICS, _SURVEYMONKEY, _BALLOTS = (
    TOOLS[name] for name in ("Qualtrics", "SurveyMonkey", "a voting system")
)
_SAMPLE_ROWS = 50


@dataclass
class Export:
    """A tool's table. ``codes`` are each column's other names, such as ``Q2_1``."""

    tool: Tool
    names: list[str]
    body: pd.DataFrame
    codes: Sequence[Sequence[str]] = ()

    def __post_init__(self) -> None:
        self.codes = self.codes or [[name] for name in self.names]

    def records(self) -> list[str | None]:
        """For each column, why it is no answer; None if it may be one."""
        tool, codes = self.tool, self.codes
        opening = _opening(tool, self.body)
        closing = next((i for i, c in enumerate(codes) if _any(tool.records_from, c)), len(codes))
        closing = min(closing, self._first_timing()) if tool.ends_with_timings else closing

        def reason(i: int) -> str | None:
            if _any(tool.identifier, codes[i]) or i == 0 < opening:
                return "an identifier"
            if _any(tool.display_orders, codes[i]):
                return "a display order"
            if _any(tool.timings, [*codes[i], self.names[i]]):
                return "a timing"
            is_record = not opening <= i < closing or _any("|".join(tool.records), codes[i])
            return "record keeping" if is_record else None

        return list(map(reason, range(len(self.names))))

    def _first_timing(self) -> int:
        """Timings come last: a total, and then its parts, called ``Group time: …`` or the like."""
        parts = takewhile(re.compile(r"^[^:?]{1,40}: .|\wTime$").search, self.names[::-1])
        start = len(self.names) - len(list(parts)) - 1
        head = self.body.head(_SAMPLE_ROWS).iloc[:, start:]
        times = np.array([read_numbers(column).values(".") for _, column in head.items()])
        are_times = (np.isnan(times) == (head == "").to_numpy().T).all() and np.any(times % 1 > 0)
        has_total = len(times) > 1 and are_times and not (times > times[0]).any()
        return start if has_total else len(self.names)


def header_start(rows: list[list[str]]) -> int | None:
    """Which of a table's first rows names the columns of an export with several header rows."""
    for i, names in enumerate(rows[:-1][:5]):
        below = rows[i + 1 : i + 4]
        is_survey = _qualtrics_rows(names, below) or _is_surveymonkey(names, below)
        if sum(map(bool, names)) > 1 and (is_survey or _is_signed(_BALLOTS, names)):
            return i
    return None


def read_export(
    names: list[str], body: pd.DataFrame, above: list[list[str]], notes: list[str]
) -> Export | None:
    """The table under the header ``names``, if a tool wrote it. ``above`` are the rows before."""
    rows = body.head(3).to_numpy(dtype=object).tolist()
    if not rows:
        return None
    if count := _qualtrics_rows(names, rows):
        export = _from_qualtrics(names, rows[:count], body.iloc[count:])
    elif _is_surveymonkey(names, rows):
        export = _condensed(_two_rows_as_one(names, rows[0]), body.iloc[1:])
    elif tool := next((t for t in TOOLS.values() if _is_from(t, names, body)), None):
        export = Export(tool, names, body)
    else:
        return None
    if export.tool is _BALLOTS and len(above) > 1:
        export = _from_marks(export, *above[-2:])
    return _announced(export, notes)


def _announced(export: Export, notes: list[str]) -> Export:
    if export.tool.is_certain:
        notes.append(f"Read as an export from {export.tool.name}.")
    if export.tool is _QUALTRICS:
        export.body = _without_previews(export, notes)
    return export


def read_variables(
    names: list[str], codes: list[str], body: pd.DataFrame, notes: list[str]
) -> Export | None:
    """As `read_export`, for a file whose variables have ``codes`` besides their ``names``."""
    signed = (t for t in TOOLS.values() if _is_from(t, codes, body) or _is_signed(t, names))
    if not codes or "V1" in codes or (tool := next(signed, None)) is None:
        return None
    return _announced(Export(tool, names, body, list(zip(codes, names, strict=True))), notes)


def _any(pattern: str, texts: Iterable[str]) -> bool:
    return any(re.fullmatch(pattern, text, re.IGNORECASE) for text in texts)


def _is_signed(tool: Tool, names: list[str]) -> bool:
    keys = set(map(folded, names))
    return any(keys.issuperset(map(folded, sign)) for sign in tool.signs)


def _is_from(tool: Tool, names: list[str], body: pd.DataFrame) -> bool:
    # V1 and V2 are also what R calls unnamed columns.
    is_signed = _is_signed(tool, names) and "V1" not in names
    least = 0 if _any(tool.header_form, names) else len(tool.opening)
    return is_signed or _opening(tool, body) > least


def _opening(tool: Tool, body: pd.DataFrame) -> int:
    """How many of the first columns hold what this tool puts there."""
    if not tool.opening:
        return 0
    columns = body.iloc[:_SAMPLE_ROWS, : len(tool.opening) + 4].to_numpy(dtype=object).T

    def holds(pattern: str, cells: np.ndarray) -> bool:
        form = re.compile(pattern.replace("DATE", _DATE))
        fits = [bool(form.fullmatch(cell)) for cell in cells if cell]
        return sum(fits) > 0.9 * len(fits)

    count = len(tool.opening)
    if count >= len(columns) or not all(map(holds, tool.opening, columns)):
        return 0
    # A seed differs in every row, unlike a postcode or an income.
    further = (
        holds(tool.then, cells) and len(set(cells)) > 0.9 * len(cells) for cells in columns[count:]
    )
    return count + len(list(takewhile(bool, further)))


def _qualtrics_rows(codes: list[str], rows: list[list[str]]) -> int:
    """The number of header rows under the codes: the questions' texts, and any import ids."""
    for count, row in enumerate(rows[:2], 1):
        if any(map(_IMPORT_ID.match, row)):
            return count
    texts = rows[0]
    has_codes = "StartDate" in codes or any(map(_QUESTION_CODE.fullmatch, codes))
    has_data = any(
        re.fullmatch(rf"[\d.,-]*|{_DATE}", t) for c, t in zip(codes, texts, strict=True) if c
    )
    is_legacy = (
        "V1" not in codes
        or any(code.startswith("Q") for code in codes)
        or folded(texts[0]) == "responseid"
    )
    return int(_is_signed(_QUALTRICS, codes) and has_codes and is_legacy and not has_data)


def _from_qualtrics(codes: list[str], rows: list[list[str]], body: pd.DataFrame) -> Export:
    ids = [match[1] if (match := _IMPORT_ID.match(cell)) else "" for cell in rows[-1]]
    texts = codes if any(map(_IMPORT_ID.match, rows[0])) else rows[0]
    names: list[str] = []
    for _, columns in groupby(zip(codes, texts, strict=True), lambda c: c[0].partition("_")[0]):
        asked = [text or code for code, text in columns]
        # The older form joins question and item by a bare hyphen.
        stem = (start := shared_start(asked)).rpartition("-")[0]
        is_joined = len(asked) > 1 and stem and not stem.endswith(" ") and " - " not in start
        names += [f"{stem} - {name[len(stem) + 1 :]}" for name in asked] if is_joined else asked
    # The older form's V7 is known only by its text.
    keys = [
        (c, i, t if c.startswith("V") else "") for c, i, t in zip(codes, ids, texts, strict=True)
    ]
    return Export(_QUALTRICS, names, body, keys)


def _without_previews(export: Export, notes: list[str]) -> pd.DataFrame:
    body, previews = export.body, np.zeros(len(export.body), dtype=bool)
    for (_, cells), keys in zip(body.items(), export.codes, strict=True):
        values = [value for value in cells.unique() if value]
        if _any("distribution ?channel", keys):
            previews |= cells.isin(["preview", "test"])
        elif _any("status|response type", keys):
            real = [value for value in values if _any(_QUALTRICS.real_status, [value])]
            tried = [value for value in values if _any(_QUALTRICS.preview_status, [value])]
            # Where none is known as real, the words are unknown, or the column is the user's.
            unreal = [value for value in values if value not in real] if real else []
            previews |= cells.isin(tried + unreal)
            if len(spam := body.index[~previews & cells.str.contains("(?i)spam|^(?:8|12)$")]):
                warn(
                    f"Qualtrics marked {in_rows(spam)} as spam. Delete any that should not count.",
                    "spam",
                )
    if previews.any():
        skipped = counted(int(previews.sum()), "preview or test", "previews or tests")
        notes.append(f"Skipped {skipped}, in {in_rows(body.index[previews])}.")
    return body[~previews]


def _is_surveymonkey(names: list[str], rows: list[list[str]]) -> bool:
    items = rows[0]
    if not names[0] or items[0] or not any(items):
        return False
    if _any(_SURVEYMONKEY.identifier, names[:1]) or _any("(open-ended )?response", items):
        return True
    return not any(items[:4]) and _opening(_SURVEYMONKEY, pd.DataFrame(rows[1:])) > 0


def _two_rows_as_one(questions: list[str], items: list[str]) -> list[str]:
    return [
        name
        if name and (not item or _any(_SURVEYMONKEY.single_answer, [item]))
        else f"{question} - {item}"
        for name, question, item in zip(questions, spread_right(questions), items, strict=True)
    ]


def _condensed(names: list[str], body: pd.DataFrame) -> Export:
    """SurveyMonkey's expanded form has a column for each answer to each item: ``Q - Tea - 2``."""
    merged: list[tuple[str, pd.Series]] = []
    for stem, run in groupby(range(len(names)), lambda i: names[i].rpartition(" - ")[0]):
        cells = body.iloc[:, (places := list(run))]
        if " - " in stem and len(places) > 1 and filled(cells).sum(axis=1).max(initial=0) == 1:
            merged.append((stem, cells.iloc[:, 0].str.cat(cells.iloc[:, 1:])))
        else:
            merged += [(names[i], body.iloc[:, i]) for i in places]
    columns = {i: cells for i, (_, cells) in enumerate(merged)}
    return Export(_SURVEYMONKEY, [name for name, _ in merged], pd.DataFrame(columns))


def _from_marks(export: Export, contests: list[str], choices: list[str]) -> Export:
    """Dominion's form has a 0/1 column for each contest, candidate and place: ``Ann Lee(2)``."""
    columns: dict[str, pd.Series] = {}
    for name, contest, choice, (_, cells) in zip(
        export.names, contests, choices, export.body.items(), strict=True
    ):
        contest = re.sub(r"\s*\((Vote For|Number of).*\)$", "", contest)
        if not (match := re.fullmatch(r"(.+?)\s*\((\d\d?)\)", choice)):
            columns[f"{contest} - {choice}" if contest and choice else name] = cells
            continue
        place = f"{contest} - Choice {match[2]}"
        marked = cells.map({"1": f"|{match[1]}"}).fillna("")
        columns[place] = (columns.get(place, "") + marked.astype("str")).str.lstrip("|")
    return Export(_BALLOTS, list(columns), pd.DataFrame(dict(enumerate(columns.values()))))
