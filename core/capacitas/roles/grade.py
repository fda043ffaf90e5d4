"""Which column is the grade, and which end of it is best."""

import re
from collections.abc import Sequence
from itertools import islice

import pandas as pd

from capacitas.roles.columns import reason_to_ignore
from capacitas.roles.names import direction_by_name, is_called, words_of
from capacitas.values.frames import distinct_levels, holds_numbers
from capacitas.values.known_scales import are_amounts, are_verdicts

_GRADE_NAMES = (
    "grade|class|target|label|rating|overall|evaluation|assessment|verdict|decision|outcome",
    "rank|ranking|tier|category|result|score|quality|y",
)
_VERDICT = re.compile(
    r"(.* )?(status|approved|accepted|awarded|hired|selected|shortlisted|chosen|passed|won)"
)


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
    is_good_or_bad = len(levels) == 2 and are_verdicts(levels) and not direction_by_name(words)
    return is_good_or_bad or bool(_VERDICT.fullmatch(words))


def holds_places(cells: pd.Series) -> bool:
    """Whether a column is called a rank, and has a 1 for the best."""
    is_called_so = is_called_grade(str(cells.name), "rank|ranking|place|position|rang|platz")
    return is_called_so and holds_numbers(cells) and cells.astype(float).min() == 1


def is_best_when_lowest(cells: pd.Series) -> bool:
    """Whether a grade holds places, or says how much there is of something to avoid."""
    if holds_places(cells) or re.search(r"\b1 (is )?best", words_of(cells.name)):
        return holds_numbers(cells)
    if not _is_to_avoid(cells.name):
        return False
    return holds_numbers(cells) or are_amounts(distinct_levels(cells))


def order_of_outcomes(levels: Sequence[str]) -> tuple[str, ...] | None:
    """Of two grades such as churned and stayed, the worse and the better, if their words tell."""
    if len(levels) != 2 or sum(map(_is_to_avoid, levels)) != 1:
        return None
    return tuple(sorted(levels, key=_is_to_avoid, reverse=True))


def _is_to_avoid(words: object) -> bool:
    return is_called(words, "event_to_avoid") and not is_called(words, "negation")
