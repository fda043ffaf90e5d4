"""Guessing that a table's rows are judges' sheets: who judged, and which entry."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas.roles.columns import is_ordered, is_whole, reason_to_ignore
from capacitas.roles.grade import is_called_grade
from capacitas.roles.guess import Guess
from capacitas.roles.names import is_called, words_of
from capacitas.roles.tally import Tally
from capacitas.roles.time import as_times, guess_time, holds_dates
from capacitas.values.frames import holds_numbers, key_numbers

#: Reasons to leave a column out.
OF_JUDGE, OF_ENTRY = "the same on all of a judge's sheets", "the same on all of an entry's sheets"
TOTAL, NO_MARK = "a total or a verdict, and no mark", "about the sheet, and no mark"
_MOST_COLUMNS, _MOST_TEXTS, _SAMPLE_ROWS = 60, 6, 2_000
# Marks have at most so many values, or else lie between 0 and 10.
_MOST_MARKS = 21
# The shares of sheets: whose entry has another; whose judge has another; that repeat no pair.
_LEAST_SHARED, _LEAST_RECURRING, _LEAST_UNIQUE = 0.3, 0.1, 0.5
# Chance would have a judge meet an entry twice at least so often, for it to tell that none does.
_LEAST_MEETINGS = 3
_LEAST_SIGNS = 2


def is_panel(entries: Ints, judges: Ints) -> bool:
    """Whether some entry has sheets of two people, and there is another entry. −1 is no name."""
    entries, judges = (side[(entries >= 0) & (judges >= 0)] for side in (entries, judges))
    return 1 < len(np.unique(entries)) < len(np.unique(entries * len(judges) * 2 + judges))


def guess_panel(
    frame: pd.DataFrame, entry: pd.Series | None, person: pd.Series | None
) -> tuple[pd.Series, pd.Series] | None:
    """The entries and the judges. What is not given is a column of the frame."""
    if entry is not None and person is not None:
        return (entry, person) if is_panel(key_numbers(entry), key_numbers(person)) else None
    columns = [cells for _, cells in frame.iloc[:, :_MOST_COLUMNS].items()]
    called = [c for c in columns if is_called(c.name, "judge") and is_whole(c.head(_SAMPLE_ROWS))]
    has_marks = _are_marks(frame.iloc[:_SAMPLE_ROWS, :_MOST_COLUMNS])
    if person is None and not called and not has_marks:
        return None
    texts = [cells for cells in columns if _may_name(cells)][:_MOST_TEXTS]
    named = [c for c in columns if is_called(c.name, "entry") and is_whole(c.head(_SAMPLE_ROWS))]
    people = [person] if person is not None else called or texts
    entries = [entry] if entry is not None else [*named, *texts]
    numbers = {id(cells): key_numbers(cells) for cells in (*entries, *people)}
    likeliest = []
    for of_entries, of_judges in product(entries, people):
        pair = numbers[id(of_entries)], numbers[id(of_judges)]
        if (signs := _signs_of_design(*pair)) is None:
            continue
        signs += has_marks + is_called(of_entries.name, "entry")
        # Any table of suppliers by products has this design, so something must tell of judges.
        if person is not None or (
            signs >= _LEAST_SIGNS and (called or _names_judges(of_judges, of_entries.name))
        ):
            order = pair[0].max(), signs, not holds_numbers(of_entries)
            likeliest.append((order, of_entries, of_judges))
    if not likeliest:
        return None
    _, of_entries, of_judges = max(likeliest, key=lambda one: one[0])
    is_history = person is None and _spans_periods(columns, numbers[id(of_entries)])
    return None if is_history else (of_entries, of_judges)


def guess_overall(frame: pd.DataFrame) -> str | None:
    """Beside other marks, the one that is called the whole verdict."""
    marks = [name for name in frame.columns if is_ordered(frame[name]) and frame[name].count()]
    called = _totals(marks)[::-1] if len(marks) > 1 else []
    return max(called, key=lambda n: (is_called_grade(n), "overall" in words_of(n)), default=None)


def _totals(marks: Sequence[str]) -> list[str]:
    """A header that only hints at one must follow the marks, and end otherwise than they do."""
    words = {name: words_of(name.partition("(")[0]) for name in marks}
    words = {name: text for name, text in words.items() if not is_called(text, "no_mark")}
    endings, totals, is_last = Counter(text.rpartition(" ")[2] for text in words.values()), [], True
    for name, text in reversed(words.items()):
        start, _, ending = text.rpartition(" ")
        is_plain = is_called_grade(name) or is_called(text, "overall_mark", "summary")
        is_hint = is_called(text, "overall") and (not start or (is_last and endings[ending] == 1))
        is_last = is_last and (is_plain or is_hint)
        totals += [name] if is_plain or is_hint else []
    return totals[::-1]


def roles_in_panel(frame: pd.DataFrame, entry: pd.Series, person: pd.Series) -> dict[str, Guess]:
    """For the columns that are no marks. The frame has neither the keys nor the grade."""
    entries, judges, roles = key_numbers(entry), key_numbers(person), dict[str, Guess]()
    of_entries, marks = [], []
    for name, cells in frame.items():
        is_text = not is_ordered(cells)
        if is_called(name, "no_mark") or (is_text and is_called(name, "remark")):
            roles[str(name)] = Guess("ignored", NO_MARK)
        elif (count := cells.nunique()) > 1 and _is_constant(cells, entries):
            of_entries.append(str(name))
            if count == entries.max() + 1 and is_text:
                roles[str(name)] = Guess("ignored" if "name" in dict(roles.values()) else "name")
        elif count > 1 and _is_constant(cells, judges):
            roles[str(name)] = Guess("ignored", OF_JUDGE)
        elif is_text and is_called(name, "overall"):
            roles[str(name)] = Guess("ignored", TOTAL)
        elif is_text and (reason_to_ignore(cells) or cells.isin(person.dropna()).mean() > 0.5):
            roles[str(name)] = Guess("ignored", NO_MARK)
        elif not is_text and reason_to_ignore(cells, as_it_comes=True) is None:
            marks.append(str(name))
    totals = _totals(marks)
    if has_marks := len(totals) < len(marks):
        roles |= dict.fromkeys(totals, Guess("ignored", TOTAL))
    # Without marks, what describes the entries is all there is to learn from.
    for name in of_entries:
        if roles.get(name, Guess("ignored" if has_marks else "")).role == "ignored":
            roles[name] = Guess("ignored", OF_ENTRY)
    return roles


def _is_constant(cells: pd.Series, keys: Ints) -> bool:
    """Whether a column has one value for each key, of which many recur."""
    counts = cells.groupby(keys).agg(["nunique", "count"]).drop(-1, errors="ignore")
    is_told = counts["count"].max() > 1 or (
        counts["count"].sum() * 2 <= len(cells) <= 10 * counts["count"].sum()
    )
    return bool(counts["nunique"].max() == 1 and is_told)


def _are_marks(frame: pd.DataFrame) -> bool:
    numbers = [
        c
        for _, c in frame.items()
        if c.dtype.kind in "iuf" and not is_called(c.name, "entry", "judge")
    ]
    distinct = (pd.unique(c.dropna().to_numpy(dtype=float)) for c in numbers)
    marks = sum(len(v) <= _MOST_MARKS or (v.min() >= 0 and v.max() <= 10) for v in distinct)
    return bool(marks >= max(2 * len(numbers) / 3, 1))


def _may_name(cells: pd.Series) -> bool:
    if is_ordered(cells) or is_called(cells.name, "judge", "year", "period", "task", "date"):
        return False
    return not holds_dates(Tally.of(cells.head(_SAMPLE_ROWS)))


def _names_judges(cells: pd.Series, entries: Hashable) -> bool:
    """Such as Judge A, Dr B or an address; or, beside entries so called, two names each."""
    values = [str(value).strip() for value in cells.dropna().head(20)]
    words = (words_of(value).rstrip("0123456789").split()[:1] for value in values)
    return (
        all(is_called("".join(first), "judge") for first in words)
        or all("@" in value or is_called(value, "titled_person") for value in values)
        or (is_called(entries, "entry_column") and all(map(_is_full_name, values)))
    )


def _is_full_name(text: str) -> bool:
    return " " in text and text[0].isupper() and text.split()[-1].istitle() and text[-1].isalpha()


def _signs_of_design(entries: Ints, judges: Ints) -> int | None:
    """None unless each judge marks an entry once. Else 1 if that is no chance, and 1 more if
    not all judges mark all entries, as a factorial design would have it.
    """
    if not is_panel(entries, judges):
        return None
    entries, judges = (side[(entries >= 0) & (judges >= 0)] for side in (entries, judges))
    sheets, loads = np.bincount(entries), np.bincount(judges)
    recurs, repeats = (
        loads[judges] > 1,
        len(entries) - len(np.unique(entries * len(loads) + judges)),
    )
    if (
        (sheets[entries] > 1).mean() < _LEAST_SHARED
        or recurs.mean() < _LEAST_RECURRING
        or repeats > (1 - _LEAST_UNIQUE) * recurs.sum()
    ):
        return None
    meetings = sheets @ (sheets - 1) / 2 * (loads @ loads) / len(judges) ** 2
    is_planned = bool(meetings >= max(_LEAST_MEETINGS, 5 * repeats))
    return is_planned + int(is_planned and len(entries) < 0.8 * len(sheets) * len(loads))


def _spans_periods(columns: Sequence[pd.Series], entries: Ints) -> bool:
    """A supplier that another person grades each year has a history, and not several sheets."""
    if (time := guess_time(map(Tally.of, columns))) is None:
        return False
    times = pd.Series(as_times(next(c for c in columns if c.name == time))).groupby(entries)
    return bool((times.max() - times.min())[times.size() > 1].median() >= 1)
