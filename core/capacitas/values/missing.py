"""The ways of writing that a cell has no value."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from capacitas._util.arrays import Bools
from capacitas.values.vocabulary import WORDS

#: What Qualtrics writes for a question that was seen, but not answered.
UNANSWERED = "-99"
_AMONG_NUMBERS = [*WORDS["missing_among_numbers"], *WORDS["ballot_marks"], *WORDS["conflicts"]]
_ALWAYS, _MAYBE = (
    pa.array([*marks, *(mark.replace("'", "’") for mark in marks)])
    for marks in (WORDS["missing"], WORDS["missing"] + _AMONG_NUMBERS)
)
_AS_SPELLED = pa.array(WORDS["missing_as_spelled"])


def always_missing(texts: pd.Series) -> Bools:
    """Which texts mark a missing value in any column."""
    return _one_of(texts, _ALWAYS)


def maybe_missing(texts: pd.Series) -> Bools:
    """Also those that are missing among numbers but may be values in text: ``NA``, ``None``."""
    return _one_of(texts, _MAYBE)


def _one_of(texts: pd.Series, marks: pa.Array) -> Bools:
    cells = pa.array(texts, pa.large_string())
    return np.array(pc.or_(pc.is_in(pc.utf8_lower(cells), marks), pc.is_in(cells, _AS_SPELLED)))
