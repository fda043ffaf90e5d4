"""Scales of words whose order everybody knows."""

import re
import unicodedata
from collections.abc import Iterable

# Each scale runs from least to most. Spellings of one level are joined by "|".
_SCALES = (
    "none|no|nil|zero, minimal|negligible, very low|vlow, low|lo|minor|slight|mild,"
    " medium low, medium|med|mid|middle|moderate|average|normal, medium high,"
    " high|hi|major, very high|vhigh, severe, critical, extreme",
    "none, tiny|very small, small|little, medium|med|mid|middle, big|large,"
    " very big|very large|extra large, huge",
    "xxs, xs, s, m, l, xl, xxl",
    "l, m, h",
    "terrible|awful, very poor|very bad|vbad, poor|bad|weak, below average,"
    " fair|average|medium|neutral|ok|okay|satisfactory|adequate, above average, good|strong,"
    " very good|vgood, great, excellent, outstanding|exceptional",
    "unacceptable|unacc, acceptable|acc, good, very good|vgood, excellent",
    "much worse, worse, same|about the same, better, much better",
    "strongly disagree|completely disagree, disagree, somewhat disagree, slightly disagree,"
    " neutral|undecided|neither|neither agree nor disagree, slightly agree, somewhat agree,"
    " agree, strongly agree|completely agree",
    "extremely dissatisfied, very dissatisfied|very unsatisfied, dissatisfied|unsatisfied,"
    " somewhat dissatisfied, neutral|neither satisfied nor dissatisfied, somewhat satisfied,"
    " satisfied, very satisfied, extremely satisfied",
    "extremely unlikely, very unlikely, unlikely, somewhat unlikely,"
    " neutral|neither likely nor unlikely, somewhat likely, likely, very likely, extremely likely",
    "not at all important, not important|unimportant, slightly important,"
    " somewhat important|moderately important, important, very important, extremely important",
    "not at all, slightly|a little, somewhat|moderately, very|a lot, extremely",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, very often|usually, always",
    "never, yearly, quarterly, monthly, weekly, daily",
    "no|n|false, maybe|partly|partial, yes|y|true",
    "fail|failed, pass|passed, merit, distinction",
    "reject|rejected, weak reject, borderline, weak accept, accept|accepted|approved",
    "--, -, 0|o, +, ++",
    "bronze, silver, gold, platinum",
    "beginner|novice|basic, intermediate, advanced, expert",
    "f, e, d-, d, d+, c-, c, c+, b-, b, b+, a-, a, a+, a*|a++, a+++",
    "d, c, cc, ccc-, ccc, ccc+, b-, b, b+, bb-, bb, bb+, bbb-, bbb, bbb+, a-, a, a+,"
    " aa-, aa, aa+, aaa",
)
_STEPS = [
    {word: step for step, level in enumerate(scale.split(", ")) for word in level.split("|")}
    for scale in _SCALES
]

_NUMBER = r"[$€£]?(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)"
_UNIT = r"(?:%| [a-z]+(?: old)?)?"
_BARE_NUMBER = re.compile(_NUMBER)
_RANGE = re.compile(rf"{_NUMBER}%? ?(?:-|to) ?{_NUMBER}{_UNIT}")
_BELOW = re.compile(
    rf"(?:<=?|≤|under|below|less than|up to) ?{_NUMBER}{_UNIT}"
    rf"|{_NUMBER}{_UNIT} ?(?:or|and) (?:less|fewer|under|below|younger)"
)
_ABOVE = re.compile(
    rf"(?:>=?|≥|over|above|more than) ?{_NUMBER}{_UNIT}"
    rf"|{_NUMBER}{_UNIT} ?(?:\+|(?:or |and )?(?:more|over|above|older|up)){_UNIT}"
)
_CAPTIONED = re.compile(r"(\d+)(?: ?[-=:.)] | ?= ?| \(| (?=stars?$))([a-z][a-z ]*)\)?")
# With more bare numbers than this, a lone ">100" is a stray cell in a numeric column.
_MOST_BARE_NUMBERS = 7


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


def are_letters(levels: Iterable[str]) -> bool:
    """Whether levels are A, B, C and the like, which may be marks or only names."""
    return all(re.fullmatch("[a-f]", _normalised(level)) for level in levels)


def _normalised(value: str) -> str:
    text = unicodedata.normalize("NFKC", value).casefold().replace("_", " ")
    text = re.sub(r"(?<=[a-z])\.$", "", re.sub("[–—−]", "-", text))
    return " ".join(re.sub(r"(?<=[a-z])-(?=[a-z])", " ", text).split())


def _on_word_scale(words: set[str]) -> dict[str, tuple[float, float]] | None:
    for steps in _STEPS:
        if words <= steps.keys():
            return {word: (steps[word], 0) for word in words}
    return None


def _on_number_line(words: set[str]) -> dict[str, tuple[float, float]] | None:
    """Order ranges (``10-14``), open ends (``<5``, ``60+``) and captions (``1 - poor``)."""
    bare = sum(bool(_BARE_NUMBER.fullmatch(word)) for word in words)
    if bare > _MOST_BARE_NUMBERS or bare == len(words):
        return None
    captions = {word: match[2] for word in words if (match := _CAPTIONED.fullmatch(word))}
    if len(set(captions.values())) == len(words) and (by := _on_word_scale(set(captions.values()))):
        return {word: by[caption] for word, caption in captions.items()}
    keys = {word: key for word in words if (key := _place(word)) is not None}
    return keys if len(keys) == len(words) else None


def _place(word: str) -> tuple[float, float] | None:
    infinity = float("inf")
    if word == "more":
        return infinity, infinity
    if match := _CAPTIONED.fullmatch(word):
        return float(match[1]), float(match[1])
    for pattern, end in (
        (_BARE_NUMBER, None),
        (_BELOW, -infinity),
        (_ABOVE, infinity),
        (_RANGE, None),
    ):
        if match := pattern.fullmatch(word):
            numbers = [float(group.replace(",", "")) for group in match.groups() if group]
            if numbers[0] > numbers[-1]:
                return None
            return numbers[0], numbers[-1] if end is None else end
    return None
