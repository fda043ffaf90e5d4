"""The ways of writing that a cell has no value."""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas.values.vocabulary import WORDS

#: What Qualtrics writes for a question that was seen, but not answered.
UNANSWERED = "-99"
_ALWAYS = WORDS["missing"]
_AMONG_NUMBERS = [*WORDS["missing_among_numbers"], *WORDS["ballot_marks"]]


def always_missing(texts: pd.Series) -> Bools:
    """Which texts mark a missing value in any column."""
    return _one_of(texts, _ALWAYS)


def maybe_missing(texts: pd.Series) -> Bools:
    """Also those that are missing among numbers but may be values in text: ``NA``, ``None``."""
    return _one_of(texts, _ALWAYS + _AMONG_NUMBERS)


def _one_of(texts: pd.Series, marks: list[str]) -> Bools:
    lowered = texts.str.lower()
    return np.asarray(
        lowered.isin([*marks, *(mark.replace("'", "’") for mark in marks)]).to_numpy()
        | texts.isin(WORDS["missing_as_spelled"]).to_numpy()
    )
