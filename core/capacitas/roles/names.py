"""What a header suggests."""

import re
import unicodedata

from capacitas.values.suggestions import Direction
from capacitas.values.vocabulary import HEADERS

_USUALLY_COSTS = re.compile(
    r"\b(price|cost|fee|rent|expense|delay|day|time|minute|distance|risk|error|defect|complaint"
    r"|loss|debt|emission|noise)s?\b"
)
_USUALLY_BENEFITS = re.compile(
    r"\b(quality|rating|score|satisfaction|reliability|safety|experience|skill|income|profit|revenue"
    r"|saving|warranty|support|service|comfort|efficiency|accuracy|on time|up ?time)s?\b"
)
_NO_COSTS = re.compile(r"\b(on time|in time|up time|free|saving|savings|reduction|protection)\b")


def words_of(name: object) -> str:
    """A header as lower-case words: ``supplierID`` and ``Supplier_id`` are ``supplier id``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.sub(r"[^\w#]|_", " ", spaced).lower().split())


def unaccented(text: str) -> str:
    """``année`` is ``annee``."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def is_called(name: object, *kinds: str) -> bool:
    """Whether a header is of one of these kinds among the vocabulary's headers."""
    words = unaccented(words_of(name))
    return any(HEADERS[kind].fullmatch(words) for kind in kinds)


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
