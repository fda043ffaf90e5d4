"""Guessing who gave the answers: the column of people, and that of weights and what they are."""

import re

import numpy as np
import pandas as pd

from capacitas.tables.roles import words_of

_PERSON = re.compile(
    r"(respondent|resp|participant|person|panell?ist|teilnehmer)( ?(id|no|nr|num|number))?"
    r"|(response|subject|user|case|voter|judge|rater) ?id|p?id|uu?id|sys resp num"
)
_TASK = re.compile(r"(task|set|block|screen|round|trial|question|version)( (id|no|nr|num|number))?")
_COUNT = re.compile(r"voters|respondents|count|(sample|survey|case) weight")
# A plain "weight" is as likely to be a person's, unless its mean is near 1.
_WEIGHT = re.compile(r"(.* )?(weights?|wt|wgt|gewicht)( .*)?")
_PLAIN_WEIGHT = re.compile(r"((final|pop|population|design) )?(weights?|wt|wgt)( final)?")


def guess_person(cases: pd.DataFrame, *, are_tasks: bool) -> str | None:
    """The column that tells whose a row is, if people have several."""
    repeated = [str(n) for n, cells in cases.items() if 1 < cells.nunique() <= cells.count() / 1.5]
    called = list(filter(is_called_person, repeated))
    runs = (name for name in repeated if are_tasks and _comes_in_equal_runs(cases[name]))
    return called[0] if called else next((name for name in runs if not numbers_tasks(name)), None)


def is_called_person(name: str) -> bool:
    """Whether a header says that the column tells people apart."""
    return bool(_PERSON.fullmatch(words_of(name)))


def _comes_in_equal_runs(cells: pd.Series) -> bool:
    sizes = np.bincount(codes := pd.factorize(cells, use_na_sentinel=False)[0])
    is_even = np.mean(sizes == sizes.max()) >= 0.8
    return bool(len(sizes) >= 8 and is_even and (np.diff(codes) >= 0).all())


def numbers_tasks(name: str) -> bool:
    """Whether a column, by its name, only tells a person's tasks apart."""
    return bool(_TASK.fullmatch(words_of(name)))


def guess_weights(cases: pd.DataFrame) -> list[str]:
    """The columns that seem to be weights, the plainest first."""
    numbers = [str(name) for name, cells in cases.items() if cells.dtype.kind in "if"]
    called = [name for name in numbers if _COUNT.fullmatch(words_of(name))]
    return called + [
        name
        for name in numbers
        if name not in called
        and _WEIGHT.fullmatch(words_of(name))
        and (0.5 < cases[name].mean() < 2 or _is_grossed_up(cases[name]))
        and cases[name].min() >= 0
    ]


def _is_grossed_up(cells: pd.Series) -> bool:
    """Too large for a person's weight, and with no unit in its name."""
    return bool(cells.median() > 400 and _PLAIN_WEIGHT.fullmatch(words_of(cells.name)))


def is_called_weight(name: str) -> bool:
    """Whether a header may be that of survey weights."""
    return bool(_PLAIN_WEIGHT.fullmatch(words_of(name)))


def are_counts(weights: pd.Series) -> bool:
    """Whole numbers count people; but large ones that are called weights stand for a population."""
    is_grossed_up = _WEIGHT.fullmatch(words_of(weights.name)) and weights.median() > 20
    return not (weights % 1).any() and not is_grossed_up
