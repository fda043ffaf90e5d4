"""Matching the names of columns and levels as people retype them."""

import difflib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence

from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted

#: Marks that keyboards and word processors write differently.
TYPOGRAPHY = str.maketrans("’‘`´“”–—", "''''\"\"--")


def as_text(value: object) -> str:
    """A cell as a user would type it: the number 4.0 is ``4``."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def folded(value: object) -> str:
    """A key for the same text, despite case, spaces, underscores, typography and a full stop."""
    text = unicodedata.normalize("NFKC", as_text(value).translate(TYPOGRAPHY)).casefold()
    key = re.sub(r"[\s_\u00ad\u200b]+", "", text)
    return key.rstrip(".,;") or key


def find(name: object, names: Sequence[str]) -> int | None:
    """The position of ``name``: an exact match, or else the only one up to case and spaces."""
    if as_text(name) in names:
        return names.index(as_text(name))
    key = folded(name)
    matches = [i for i, other in enumerate(names) if folded(other) == key]
    return matches[0] if len(matches) == 1 else None


def find_column(name: object, columns: Sequence[str]) -> int:
    """As `find`, with an error that suggests the likely column."""
    position = find(name, columns)
    if position is not None:
        return position
    close = difflib.get_close_matches(as_text(name), columns, n=1)
    hint = f"Did you mean {quoted(close[0])}?" if close else "Check its spelling, or add it."
    raise InputError(
        f"There is no column {quoted(name)}; the columns are {listed(columns, most=12)}. {hint}"
    )


def shared_start(names: Sequence[str]) -> str:
    """What all the names start with."""
    return os.path.commonprefix(list(names))  # noqa: RUF071 (these are no paths)


def misspelt(level: str, levels: Iterable[str]) -> str | None:
    """The other level that this one looks like a typo of, if any."""
    key = folded(level)
    others = {folded(other): other for other in levels if abs(len(folded(other)) - len(key)) < 2}
    others.pop(key, None)
    if len(key) < 4 or not key.isalpha():  # The likes of BBB+ and Tier 2 differ on purpose.
        return None
    swapped = (key[:i] + key[i + 1] + key[i] + key[i + 2 :] for i in range(len(key) - 1))
    close = [*difflib.get_close_matches(key, others, cutoff=0.83), *filter(others.get, swapped)]
    return next((others[other] for other in close if other[0] == key[0]), None)
