"""Which column weighs a survey's rows, and what its weights are."""

import re

import pandas as pd

from capacitas.roles.names import words_of

_COUNT = re.compile(r"voters|respondents|count|(sample|survey|case) weight")
# A plain "weight" is as likely to be a person's, unless its mean is near 1.
_WEIGHT = re.compile(r"(.* )?(weights?|wt|wgt|gewicht)( .*)?")
_PLAIN_WEIGHT = re.compile(r"((final|pop|population|design) )?(weights?|wt|wgt)( final)?")


def guess_weights(cases: pd.DataFrame) -> list[str]:
    """The columns that seem to be weights, the plainest first."""
    numbers = [str(name) for name, cells in cases.items() if cells.dtype.kind in "if"]
    called = [name for name in numbers if _COUNT.fullmatch(words_of(name))]
    return called + [name for name in numbers if name not in called and _weighs(cases[name])]


def _weighs(cells: pd.Series) -> bool:
    """With a mean near 1; or too large for a person's weight, and with no unit in its name."""
    if not _WEIGHT.fullmatch(words_of(cells.name)) or cells.min() < 0:
        return False
    return 0.5 < cells.mean() < 2 or (cells.median() > 400 and is_called_weight(str(cells.name)))


def is_called_weight(name: str) -> bool:
    """Whether a header may be that of survey weights."""
    return bool(_PLAIN_WEIGHT.fullmatch(words_of(name)))


def are_counts(weights: pd.Series) -> bool:
    """Whole numbers count people; but large ones that are called weights stand for a population."""
    is_grossed_up = _WEIGHT.fullmatch(words_of(weights.name)) and weights.median() > 20
    return not (weights % 1).any() and not is_grossed_up
