"""Scales of words whose order everybody knows."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeAlias

from capacitas.values.vocabulary import AMOUNTS, NO_AND_YES, UNITS, VERDICTS

_AMOUNT = r"[$€£]?(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?(%|[$€£]|(?!more|over|up)[a-z]+)??(?: old)?"
_BARE_NUMBER = re.compile(r"[$€£]?(\d{1,3}(,\d{3})+|\d+(\.\d+)?)")
_INFINITY = float("inf")
# Each form, and what stands for the end that it leaves open.
_RANGES = (
    (rf"(?:<=?|≤|under|below|less than|up to|within) ?{_AMOUNT}", -_INFINITY),
    (rf"{_AMOUNT} ?(?:or|and) (?:less|fewer|under|below|younger)", -_INFINITY),
    (rf"(?:>=?|≥|over|above|more than) ?{_AMOUNT}", _INFINITY),
    (
        rf"{_AMOUNT} ?(?:\+|(?:or |and )?(?:more|over|above|older|up))(?: ([a-z]+)(?: old)?|%)?",
        _INFINITY,
    ),
    (rf"{_AMOUNT} ?(?:-|to) ?{_AMOUNT}", None),
    (_AMOUNT, None),
)
_CAPTIONED = re.compile(r"(\d+)(?: ?[-=:.)] | ?= ?| \(| (?=stars?$))([a-z][a-z ]*)\)?")
# With more bare numbers than this, a lone ">100" is a stray cell in a numeric column.
_MOST_BARE_NUMBERS = 7
_Keys: TypeAlias = dict[str, tuple[float, float]]


def known_steps(values: Iterable[str]) -> dict[str, int] | None:
    """Each value's step on a known scale, from 0 for the least; None if no scale holds them all.

    Spellings of one level, such as ``med`` and ``Medium``, share a step.
    """
    words = {value: _normalised(value) for value in values}
    distinct = set(words.values())
    keys = _on_word_scale(distinct) or _on_number_line(distinct)
    if keys is None:
        return None
    steps = {key: step for step, key in enumerate(sorted(set(keys.values())))}
    return {value: steps[keys[word]] for value, word in words.items()}


def other_steps(levels: Iterable[str]) -> list[str]:
    """The words of the levels' known scale that are not among them."""
    words = set(map(_normalised, levels))
    scales = (steps for steps in (*AMOUNTS, *VERDICTS) if words <= steps.keys())
    return [
        word for word in dict.fromkeys(w for steps in scales for w in steps) if word not in words
    ]


def are_verdicts(levels: Iterable[str]) -> bool:
    """Whether the words themselves say which is better, as good and bad do."""
    words = set(map(_normalised, levels))
    return any(words <= steps.keys() for steps in VERDICTS)


def are_amounts(levels: Iterable[str]) -> bool:
    """Whether the words say how much or whether, as low and high or no and yes do."""
    words = set(map(_normalised, levels))
    is_known = any(words <= steps.keys() for steps in (*AMOUNTS, *NO_AND_YES))
    return is_known and not any(re.fullmatch(r"[a-f]+[-+*]*", word) for word in words)


def are_letters(levels: Iterable[str]) -> bool:
    """Whether levels are A, B, C and the like, which may be marks or only names."""
    return all(re.fullmatch("[a-f]", _normalised(level)) for level in levels)


def _normalised(value: str) -> str:
    text = unicodedata.normalize("NFKC", value).casefold().replace("_", " ")
    text = re.sub(r"(?<=[a-z])\.$", "", re.sub("[–—−]", "-", text))
    return " ".join(re.sub(r"(?<=[a-z])-(?=[a-z])", " ", text).split())


def _on_word_scale(words: set[str]) -> _Keys | None:
    for steps in (*AMOUNTS, *VERDICTS, *NO_AND_YES):
        if words <= steps.keys():
            return {word: (steps[word], 0) for word in words}
    return None


def _on_number_line(words: set[str]) -> _Keys | None:
    """Order ranges (``10-14``), open ends (``<5``, ``60+``) and captions (``1 - poor``)."""
    if sum(bool(_BARE_NUMBER.fullmatch(word)) for word in words) > _MOST_BARE_NUMBERS:
        return None
    captions = {word: match[2] for word in words if (match := _CAPTIONED.fullmatch(word))}
    if len(set(captions.values())) == len(words) and (by := _on_word_scale(set(captions.values()))):
        return {word: by[caption] for word, caption in captions.items()}
    ends = {"none": (-_INFINITY, 0.0), "more": (_INFINITY, _INFINITY)}
    spans = {word: span for word in words - ends.keys() if (span := _span(word))}
    if len(spans) < len(words - ends.keys()):
        return None
    units = {unit for span in spans.values() for _, unit in span if unit}
    if len(units) < 2:
        sizes: dict[str, float] | None = UNITS["magnitude"] if units == {"k"} else {}
    else:
        sizes = next((sizes for sizes in UNITS.values() if units <= sizes.keys()), None)
    # Plain amounts are numbers, unless their units differ: 6 months, 2 years.
    is_plain = all(
        re.fullmatch(_AMOUNT, word) and word not in captions for word in words - {"none"}
    )
    if sizes is None or (is_plain and (len(units) < 2 or sizes is UNITS["magnitude"])):
        return None
    keys = {word: ends[word] for word in words & ends.keys()}
    for word, span in spans.items():
        low, high = (round(number * sizes.get(unit, 1), 9) for number, unit in span)
        lacks_unit = sizes and any(n and abs(n) < _INFINITY and u not in sizes for n, u in span)
        if lacks_unit or low > high > -_INFINITY:
            return None
        keys[word] = low, high
    return keys


def _span(word: str) -> tuple[tuple[float, str], tuple[float, str]] | None:
    """Both ends of a range, each as a number and its unit."""
    if match := _CAPTIONED.fullmatch(word):
        return (float(match[1]), ""), (float(match[1]), "")
    for pattern, end in _RANGES:
        if match := re.fullmatch(pattern, word):
            numbers = [float(g.replace(",", "")) for g in match.groups() if g and g[0].isdigit()]
            units = [g.removesuffix("s") or g for g in match.groups() if g and g.isalpha()] or [""]
            return (numbers[0], units[0]), (numbers[-1] if end is None else end, units[-1])
    return None
