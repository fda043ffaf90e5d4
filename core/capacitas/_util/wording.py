"""Small pieces of English for messages."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from math import ceil, floor, isfinite, log10

#: A longer name loses its middle in a sentence.
LONGEST_QUOTED = 60


def quoted(value: object) -> str:
    """A user's name or value in quotes, on one line and cut to a readable length."""
    text = " ".join(str(value).split())
    return f"'{text if len(text) <= LONGEST_QUOTED else text[:39] + '…' + text[-20:]}'"


def quoted_apart(values: Iterable[object]) -> list[str]:
    """Each `quoted`; but whole, where cutting would make two different ones alike."""
    texts = [" ".join(str(value).split()) for value in values]
    counts = Counter(map(quoted, set(texts)))
    return [quoted(text) if counts[quoted(text)] == 1 else f"'{text}'" for text in texts]


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """``1 row``, ``1,200 rows``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Collection[object], *, quote: bool = True, most: int = 6) -> str:
    """``'a', 'b' and 'c'``; a long list ends in ``and 12 more``."""
    shown = islice(items, most)
    words = quoted_apart(shown) if quote else list(map(str, shown))
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


#: The label of a row that is typed in, and is in no table.
THIS_FORM = "this form"


def in_rows(labels: Collection[object]) -> str:
    """``row 5``, ``rows 5, 8 and 13``; or just `THIS_FORM`."""
    if len(labels) == 1 and str(next(iter(labels))) == THIS_FORM:
        return THIS_FORM
    return f"{'row' if len(labels) == 1 else 'rows'} {listed(labels, quote=False, most=5)}"


def capitalised(text: str) -> str:
    """With the first letter in upper case, and the rest as they are."""
    return text[:1].upper() + text[1:]


def plain(value: float, digits: int = 7, *, grouped: bool = False) -> str:
    """A number to so many significant digits, with its whole part in full and no exponent."""
    if not isfinite(value) or value == 0:
        return f"{value:zg}"
    decimals = max(digits - 1 - floor(log10(abs(value))), 0)
    text = f"{value:{',' if grouped else ''}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def roughly(value: float) -> str:
    """A number to three significant digits, also in its whole part."""
    return plain(float(f"{value:.3g}"), grouped=True)


def per_cent(share: float) -> str:
    """Near the top, rounding must not promise perfection."""
    return f"{floor(share * 1000 + 1e-6) / 10:g}%" if share > 0.98 else f"{share:.0%}"


def rounded_up(count: float) -> int:
    """A rough number of rows: the next with one significant digit."""
    unit = 10 ** int(log10(max(count, 10)))
    return int(ceil(count / unit) * unit)
