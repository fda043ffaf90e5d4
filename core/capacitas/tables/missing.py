"""The ways of writing that a cell has no value."""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools

_ALWAYS = (
    *("", "?", "-", "--", "---", "–", "—", ".", "..", "...", "\\n", "<na>", "(blank)", "(null)"),
    *("n/a", "n.a.", "n.a", "n/d", "n.d.", "k.a.", "missing", "not available", "not applicable"),
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"),
    *("don't know", "dont know", "do not know", "i don't know", "not sure", "no answer"),
    *("no opinion", "prefer not to say", "prefer not to answer"),
)
# In other cases these are names: Nan, Null.
_AS_SPELLED = ("NaN", "nan", "NAN", "NULL", "null", "NaT")
_AMONG_NUMBERS = ("na", "none", "nil", "unknown", "dk", "tbd", "nan", "null")


def always_missing(texts: pd.Series) -> Bools:
    """Which texts mark a missing value in any column."""
    return _one_of(texts, _ALWAYS)


def maybe_missing(texts: pd.Series) -> Bools:
    """Also those that are missing among numbers but may be values in text: ``NA``, ``None``."""
    return _one_of(texts, _ALWAYS + _AMONG_NUMBERS)


def _one_of(texts: pd.Series, marks: tuple[str, ...]) -> Bools:
    lowered = texts.str.lower().str.replace("’", "'")
    return np.asarray(lowered.isin(marks).to_numpy() | texts.isin(_AS_SPELLED).to_numpy())
