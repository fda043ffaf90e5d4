"""First guesses at what each column is for."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from capacitas._util.wording import counted, listed
from capacitas.values.frames import holds_numbers
from capacitas.values.known_scales import are_verdicts
from capacitas.values.suggestions import Direction

#: A text column with more distinct values than this is not taken for a scale or a category.
MOST_CATEGORIES = 30
#: With more than this, it cannot be one even if the user says so.
MOST_LEVELS = 200

_GRADE_NAMES = (
    "grade|class|target|label|rating|overall|evaluation|assessment|verdict|decision|outcome",
    "rank|ranking|tier|category|result|score|quality|y",
)
_IDENTIFIER = re.compile(r"(.* )?(id|uuid|guid)|id .*|no|nr|#|index|row|key|code|serial|unnamed 0")
_VERDICT = re.compile(
    r"(.* )?(status|approved|accepted|awarded|hired|selected|shortlisted|chosen|passed|won)"
)
_NUMBERING = re.compile(r".+ (no|nr|num|number|#|code|ref|key)")
_CODES = re.compile(r"(.* )?(code|zip|postcode|type|region|branch|department|sector|store|site)")
_NAME = re.compile(r"(.* )?name|option|alternative|title|item|supplier|vendor|candidate|product")
_RECORD_KEEPING = re.compile(
    r"time ?stamp|(start|end|recorded|completion|submission|last modified) (date|time)"
    r"|e ?mail( address)?|ip( address)?|duration in seconds|location (latitude|longitude)"
    r"|response type|distribution channel|user language|recipient .*"
    r"|external (data )?reference"
)
_USUALLY_COSTS = re.compile(
    r"\b(price|cost|fee|rent|expense|delay|day|time|minute|distance|risk|error|defect|complaint"
    r"|loss|debt|emission|noise)s?\b"
)
_USUALLY_BENEFITS = re.compile(
    r"\b(quality|rating|score|satisfaction|reliability|safety|experience|skill|income|profit|revenue"
    r"|saving|warranty|support|service|comfort|efficiency|accuracy|on time|up ?time)s?\b"
)
_NO_COSTS = re.compile(r"\b(on time|in time|up time|free|saving|savings|reduction|protection)\b")
_CONTENTS = {
    "dates or times": r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T,].*)?|\d\d?:\d\d.*",
    "e-mail addresses": r"[^@\s]+@[^@\s]+\.\w+",
    "web addresses": r"https?://\S+",
    "IP addresses": r"\d{1,3}(\.\d{1,3}){3}|[0-9a-fA-F]{0,4}(:[0-9a-fA-F]{0,4}){3,7}",
}


def sounds_like_a_cost(name: str) -> bool:
    """Whether less is usually better in a column of this name."""
    words = words_of(name)
    return bool(_USUALLY_COSTS.search(words)) and not _NO_COSTS.search(words)


def direction_by_name(name: str) -> Direction | None:
    """What a column of this name usually is, if the name is plain."""
    words = words_of(name)
    if _USUALLY_BENEFITS.search(words):
        return None if sounds_like_a_cost(name) else "benefit"
    return "cost" if sounds_like_a_cost(name) else None


def words_of(name: object) -> str:
    """A header as lower-case words: ``supplierID`` and ``Supplier_id`` are ``supplier id``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.sub(r"[^\w#]|_", " ", spaced).lower().split())


def is_ordered(column: pd.Series) -> bool:
    """Whether a column is numbers, or levels in a known order."""
    declared = isinstance(column.dtype, pd.CategoricalDtype) and bool(column.dtype.ordered)
    return declared or holds_numbers(column)


def reason_to_ignore(column: pd.Series, *, as_it_comes: bool = False) -> str | None:
    """Why a column should not be learned from unless the user says so; None if it should.

    A model that takes a table ``as_it_comes`` can use gaps, and many more categories.
    """
    known = column.dropna()
    distinct = known.nunique()
    if distinct == 0:
        return "empty"
    if distinct == 1 and not (as_it_comes and column.hasnans):
        return "constant"
    if is_identifier(column):
        return "an identifier"
    if (kind := _record_keeping(known)) is not None:
        return kind
    if len(known) * 2 < len(column) and not as_it_comes:
        return "mostly empty"
    most = max(MOST_CATEGORIES, min(MOST_LEVELS, len(known) // 4) * as_it_comes)
    if not is_ordered(column) and (distinct > most or _mostly_distinct(known)):
        return "free text"
    return None


def is_identifier(column: pd.Series) -> bool:
    """Whether a column only numbers the rows, by its name or by counting up."""
    words = words_of(column.name)
    if _IDENTIFIER.fullmatch(words) and (words.endswith("id") or _mostly_distinct(column.dropna())):
        return True
    is_whole = column.dtype.kind != "f" or not (column.dropna() % 1).any()
    if _NUMBERING.fullmatch(words) and is_whole and _mostly_distinct(column.dropna(), 0.95):
        return column.count() >= 5
    if column.dtype.kind != "i" or len(column) < 3:
        return False
    unnamed = words == "column 1"
    if column.iloc[0] in (0, 1) and (np.diff(column.to_numpy()) == 1).all():
        return unnamed or len(column) >= 20
    return unnamed and column.min() >= 10_000 and _mostly_distinct(column)


def holds_codes(column: pd.Series) -> bool:
    """Whether a column's whole numbers, by its name, may only stand for categories."""
    if not (holds_numbers(column) and _CODES.fullmatch(words_of(column.name))):
        return False
    return 2 < column.nunique() <= MOST_LEVELS and not (column.dropna() % 1).any()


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


def is_called_grade(name: str, words: str = _GRADE_NAMES[0]) -> bool:
    """Whether a header is one of these words for a grade; by default, of the plainest."""
    pattern = rf"((final|overall|total) )?({words})"
    return bool(re.fullmatch(pattern, words_of(name.partition("(")[0])))


def guess_grade(frame: pd.DataFrame, candidates: list[str]) -> str | None:
    """The column that is called a grade, or else the last one that could be."""
    usable = [name for name in candidates if frame[name].count()]
    plain, weak = ([n for n in usable if is_called_grade(n, words)] for words in _GRADE_NAMES)
    last = list(islice((n for n in usable[::-1] if reason_to_ignore(frame[n]) is None), 1))
    # "Supplier rating" says more than "Quality", but need not be the grade if nothing else speaks.
    ending = [name for name in usable if is_called_grade(name, f".+ ({_GRADE_NAMES[0]})")]
    at_the_end = [name for name in last if name in ending + weak]
    elsewhere = ending if weak and len(ending) == 1 else weak[::-1]
    verdicts = [name for name in usable if _is_verdict(frame[name])]
    # A lone good-or-bad column is likelier than a last one that measures something.
    is_measure = any(frame[n].nunique() > 10 or direction_by_name(n) for n in last)
    verdict = verdicts if len(verdicts) == 1 and is_measure else []
    return next(iter(plain[::-1] + at_the_end + verdict + elsewhere + last), None)


def _is_verdict(column: pd.Series) -> bool:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return False
    levels, words = column.dtype.categories, words_of(column.name)
    is_called_so = bool(_VERDICT.fullmatch(words))
    return (
        is_called_so
        if len(levels) != 2
        else is_called_so or (are_verdicts(levels) and not direction_by_name(words))
    )


def _mostly_distinct(known: pd.Series, share: float = 0.8) -> bool:
    return known.nunique() > share * len(known)


def _record_keeping(known: pd.Series) -> str | None:
    if _RECORD_KEEPING.fullmatch(words_of(known.name)):
        return "record keeping"
    if holds_numbers(known):
        return None
    head = list(map(str, known.head(100).tolist()))
    for kind, form in _CONTENTS.items():
        if sum(bool(re.fullmatch(form, text)) for text in head) > 0.8 * len(head):
            return kind
    return None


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
