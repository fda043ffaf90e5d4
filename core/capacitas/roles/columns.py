"""What a column is by itself: a name, an identifier, a record, or something to learn from."""

import re

import numpy as np
import pandas as pd

from capacitas._util.wording import counted, listed
from capacitas.roles.dates import is_date
from capacitas.roles.names import direction_by_name, is_called, words_of
from capacitas.values.frames import holds_numbers

#: A text column with more distinct values than this is not taken for a scale or a category.
MOST_CATEGORIES = 30
#: With more than this, it cannot be one even if the user says so.
MOST_LEVELS = 200

#: Reasons to leave a column out.
IDENTIFIER, DATES, CONSTANT = "an identifier", "dates or times", "constant"

_IDENTIFIER = re.compile(r"(.* )?(id|uuid|guid)|id .*|no|nr|#|index|row|key|code|serial|unnamed 0")
_NUMBERING = re.compile(r".+ (no|nr|num|number|#|code|ref|key)")
_NAME = re.compile(r"(.* )?name|option|alternative|title|item|supplier|vendor|candidate|product")
_RECORD_KEEPING = re.compile(
    r"time ?stamp|(start|end|recorded|completion|submission|last modified) (date|time)"
    r"|e ?mail( address)?|ip( address)?|duration in seconds|location (latitude|longitude)"
    r"|response type|distribution channel|user language|recipient .*"
    r"|external (data )?reference"
)
_CONTENTS = {
    DATES: r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T,].*)?|\d\d?:\d\d.*",
    "e-mail addresses": r"[^@\s]+@[^@\s]+\.\w+",
    "web addresses": r"https?://\S+",
    "IP addresses": r"\d{1,3}(\.\d{1,3}){3}|[0-9a-fA-F]{0,4}(:[0-9a-fA-F]{0,4}){3,7}",
}


def is_ordered(column: pd.Series) -> bool:
    """Whether a column is numbers, or levels in a known order."""
    declared = isinstance(column.dtype, pd.CategoricalDtype) and bool(column.dtype.ordered)
    return declared or holds_numbers(column)


def is_whole(column: pd.Series) -> bool:
    """Whether a column has no fractions."""
    return column.dtype.kind != "f" or not (column.dropna() % 1).any()


def reason_to_ignore(column: pd.Series, *, as_it_comes: bool = False) -> str | None:
    """Why a column should not be learned from unless the user says so; None if it should.

    A model that takes a table ``as_it_comes`` can use gaps, and many more categories.
    """
    known = column.dropna()
    distinct = known.nunique()
    if distinct == 0:
        return "empty"
    if distinct == 1 and not (as_it_comes and column.hasnans):
        return CONSTANT
    if is_identifier(column):
        return IDENTIFIER
    if (kind := _record_keeping(known)) is not None:
        return kind
    if len(known) * 2 < len(column) and not as_it_comes:
        return "mostly empty"
    most = np.clip(
        len(known) // 4, MOST_CATEGORIES, MOST_LEVELS if as_it_comes else MOST_CATEGORIES
    )
    if not is_ordered(column) and (distinct > most or _mostly_distinct(known)):
        return "free text"
    return None


def is_identifier(column: pd.Series) -> bool:
    """Whether a column only numbers the rows, by its name or by counting up."""
    if is_called(words := words_of(column.name), "amount") and not words.endswith("id"):
        return False
    if _IDENTIFIER.fullmatch(words) and (words.endswith("id") or _mostly_distinct(column.dropna())):
        return True
    if _NUMBERING.fullmatch(words) and is_whole(column) and _mostly_distinct(column.dropna(), 0.95):
        return column.count() >= 5
    if column.dtype.kind != "i" or len(column) < 3:
        return False
    unnamed = words == "column 1"
    if column.iloc[0] in (0, 1) and (np.diff(column.to_numpy()) == 1).all():
        return unnamed or (len(column) >= 20 and direction_by_name(words) is None)
    return unnamed and column.min() >= 10_000 and _mostly_distinct(column)


def guess_name(frame: pd.DataFrame) -> str | None:
    """The column that names the rows: text that mostly differs, or else an identifier."""
    texts = [
        name
        for name in frame.columns
        if not holds_numbers(frame[name])
        and frame[name].count() * 2 > len(frame)
        and _record_keeping(frame[name].dropna()) is None
    ]
    called = [name for name in texts if _NAME.fullmatch(words_of(name))]
    distinct = [
        name
        for name in [*called, *texts]
        if _mostly_distinct(frame[name].dropna(), 0.5 if name in called else 0.8)
        and (name in called or not is_ordered(frame[name]) or name == frame.columns[0])
    ]
    identifiers = [name for name in frame.columns if is_identifier(frame[name])]
    return next(iter([n for n in distinct if n not in identifiers] + identifiers), None)


def _mostly_distinct(known: pd.Series, share: float = 0.8) -> bool:
    return known.nunique() > share * len(known)


def _record_keeping(known: pd.Series) -> str | None:
    if _RECORD_KEEPING.fullmatch(words_of(known.name)) or is_called(known.name, "survey_record"):
        return "record keeping"
    if holds_numbers(known):
        return None
    head = list(map(str, known.head(100).tolist()))
    for kind, form in _CONTENTS.items():
        if sum(bool(re.fullmatch(form, text)) for text in head) > 0.8 * len(head):
            return kind
    return DATES if sum(map(is_date, head[:20])) > 0.8 * len(head[:20]) else None


def contents_of(cells: pd.Series) -> str:
    """What a column holds, in a few words."""
    missing = f"; {gaps:,} missing" if (gaps := int(cells.isna().sum())) else ""
    if not cells.count():
        return "empty"
    if cells.dtype.kind in "iuf" and cells.min() < cells.max():
        form = ",.10g" if cells.abs().max() >= 10_000 else ".10g"  # A year is not 2 024.
        return f"{cells.min():{form}} to {cells.max():{form}}{missing}".replace(",", "\u202f")
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return counted(cells.nunique(), "level") + missing
    return listed(cells.dropna().unique(), quote=False, most=1) + missing
