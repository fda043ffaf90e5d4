"""Numbers as people write them: decimal commas, thousands, currencies, units, marks and hours."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.values.vocabulary import UNITS

#: The one unit of 1st, 2nd and 3rd.
ORDINAL = "th"
_LOOKALIKES = str.maketrans(
    "０１２３４５６７８９．，％－−–’\u00a0\u2009\u202f", "0123456789.,%---'   "
)
_BARE_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SIGNS = "[$€£¥₹₽₩₺₪¢%]"
_CURRENCY = rf"(?:US|[ACR])?{_SIGNS}|EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł"
_TIMES, _MEASURES = UNITS["magnitude"], ("m", "b", "B")
_NUMBER_LIKE = re.compile(rf"(?:[^a-zA-Z]|{_CURRENCY}){{0,8}}(?:[0-9０-９∞]|[iI][nN][fF]).{{0,40}}")
_INFINITE = re.compile("[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_TIDYING = (
    # A spreadsheet marks a number that it keeps as text with '12 or ="12"; a shared place is =2.
    (re.compile(r"""^'|^="?|["=]$"""), ""),
    (re.compile(r"([0-9][.,])[-—]{1,2}( ?\D{0,3})$"), r"\g<1>00\2"),  # CHF 950.-
    (re.compile(r"([0-9])(?:st|nd|rd)$"), rf"\1{ORDINAL}"),
)
# A mark's unit is its denominator: 4/5 is 4 "/5". A month such as 03/24 or 3/2024 is none.
_MARK = re.compile(
    r"'?((?:0|[1-9][0-9]{0,3})(?:[.,][0-9]{1,2})?) ?(?:/|out of|of) ?([1-9][0-9]{0,2}|1000)"
)
DURATION = re.compile(r"([-+]?)([0-9]{1,4}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?(?: ?h)?")
_UNTIDY = frozenset("'=\"-—")
_SIGNED = {"": 1, "+": 1, "-": -1, "()": -1}
_NO_NUMBER = np.nan, np.nan, "", ""
_DIGITS = r"[0-9][0-9.,' ]*?|[.,][0-9]+"
_DRESSED = re.compile(
    rf"^(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+(]?)"
    rf"(?P<digits>(?:{_DIGITS})(?:[eE][+-]?[0-9]+)?)"
    rf"(?: ?(?P<times>(?i:{'|'.join(filter(None, _TIMES))}))\.?(?=[ $€£)]|$))?"
    rf"(?: ?(?P<after>{_CURRENCY}|[a-zA-Zµ°][a-zA-Z°²³/]{{0,9}}))?(?P<end>[-)]?)$"
)


def _convention(decimal: str, group: str) -> tuple[re.Pattern[str], dict[int, int | None]]:
    """The form of a number's digits, and what turns them into Python's."""
    indian = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if group == "," else ""
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}' ][0-9]{{3}})+{indian}"
    form = rf"(?:{whole})(?:[{decimal}][0-9]*)?(?:[eE][+-]?[0-9]+)?"
    return re.compile(form), str.maketrans(decimal, ".", f"{group}' ")


_CONVENTIONS = _convention(".", ","), _convention(",", ".")
# Beyond so many texts, Arrow is quicker than a loop.
_MANY = 1_000


@dataclass(frozen=True)
class Readings:
    """What some texts mean with a decimal point and with a decimal comma; NaN for no number.

    ``units`` holds the currency, per-cent sign or unit that came with each, and ``times`` any
    word for thousands or millions, which has been applied.
    """

    point: Floats
    comma: Floats
    units: pd.Series
    times: tuple[str, ...] = ()

    @cached_property
    def valid(self) -> Bools:
        """Which texts are numbers at all."""
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @cached_property
    def ambiguous(self) -> Bools:
        """Which texts, such as ``1,234``, are a different number either way."""
        return np.asarray((self.point < self.comma) | (self.point > self.comma))

    @cached_property
    def evidence(self) -> set[str]:
        """The decimal marks that some text cannot be read without."""
        sides = ((".", self.comma), (",", self.point))
        return {mark for mark, other in sides if (self.valid & np.isnan(other)).any()}

    def values(self, decimal: str) -> Floats:
        """The numbers, with ``decimal`` settling the ambiguous ones."""
        first, second = (self.point, self.comma) if decimal == "." else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


def read_numbers(texts: pd.Series, *, has_measures: bool | None = None) -> Readings:
    """Both readings of each text. ``has_measures`` settles whether an m is metres, or millions."""
    values, units = np.full((2, len(texts)), np.nan), np.full(len(texts), "", dtype=object)
    rest = ~_read_plain(texts, values) if len(texts) > _MANY else np.ones(len(texts), dtype=bool)
    parts = np.array(list(map(_reading, texts[rest].tolist())), dtype=object).reshape(-1, 4)
    numbers, rest_units, times = parts[:, :2].astype(float), parts[:, 2], parts[:, 3]
    has_times = times != ""
    # An m may be metres, and a B bytes, unless they are money or stand beside other magnitudes.
    if has_measures is None:
        has_measures = set(times[has_times]) <= set(_MEASURES) and not any(rest_units[has_times])
    if has_measures:
        is_measure = np.isin(times, _MEASURES) & (rest_units == "")
        rest_units, has_times = np.where(is_measure, times, rest_units), has_times & ~is_measure
    words = tuple(dict.fromkeys(times[has_times]))
    factors = np.array([_TIMES[word.lower()] for word in times[has_times]])
    numbers[has_times] = np.round(numbers[has_times] * factors[:, None], 3)
    values[:, rest], units[rest] = numbers.T, rest_units
    return Readings(values[0], values[1], pd.Series(units, dtype="str"), words)


def _read_plain(texts: pd.Series, values: Floats) -> Bools:
    """Fill in both readings of digits with at most one mark. Tells which texts are settled."""
    is_plain = _matches(texts, r"-?[0-9]{1,20}(?:[.,][0-9]{1,20})?")
    plain, is_grouped = texts[is_plain], _matches(texts, _GROUPED.pattern)[is_plain]
    numbers = plain.str.replace(",", ".").astype("float64[pyarrow]").to_numpy(dtype=float)
    as_thousands = np.where(is_grouped, np.round(numbers * 1000), np.nan)
    for side, other in zip(values, ",.", strict=True):
        side[is_plain] = np.where(plain.str.contains(other, regex=False), as_thousands, numbers)
    return is_plain | ~_matches(texts, f"{_BARE_NUMBER.pattern}|{_NUMBER_LIKE.pattern}")


def _reading(text: str) -> tuple[float, float, str, str]:
    """With a point, with a comma, the unit, and any word for thousands, not yet applied."""
    if _BARE_NUMBER.fullmatch(text):
        if _GROUPED.fullmatch(text):
            return float(text), float(text.replace(".", "")), "", ""
        return float(text), np.nan if "." in text else float(text), "", ""
    if not _NUMBER_LIKE.fullmatch(text):
        return _NO_NUMBER
    if _INFINITE.fullmatch(text := text if text.isascii() else text.translate(_LOOKALIKES)):
        return (end := -np.inf if text[0] == "-" else np.inf), end, "", ""
    if mark := _MARK.fullmatch(text):
        points = float(mark[1].replace(",", "."))
        return (points, points, f"/{mark[2]}", "") if points <= int(mark[2]) else _NO_NUMBER
    if duration := DURATION.fullmatch(text):
        minus, *parts = duration.groups("0")
        hours = _SIGNED[minus] * sum(float(part) / 60**i for i, part in enumerate(parts))
        return hours, hours, "h", ""
    if not _UNTIDY.isdisjoint(text) or text.endswith(("st", "nd", "rd")):
        for pattern, tidy in _TIDYING:
            text = pattern.sub(tidy, text)
    if not (match := _DRESSED.match(text)):
        return _NO_NUMBER
    first, before, inner, digits, times, after, last = match.groups("")
    if (sign := _SIGNED.get(first + inner + last)) is None:
        return _NO_NUMBER
    point, comma = [
        sign * float(digits.translate(to_python)) if form.fullmatch(digits) else np.nan
        for form, to_python in _CONVENTIONS
    ]
    return point, comma, before + after, times


def lists_codes(texts: pd.Series, counts: Ints) -> bool:
    """Whether distinct texts such as ``1,3`` and ``2 4 1`` list the codes of answers."""
    if not _matches(texts, r"[1-9][0-9]?(?:[ ,;|]+[1-9][0-9]?)*[,;]?").all():
        return False
    lists = [list(map(int, re.findall(r"\d+", text))) for text in texts]
    if any(len(set(codes)) < len(codes) for codes in lists):
        return False
    is_pair = _matches(texts, r"\d+,\d+")
    if sum(len(codes) > 1 for codes in lists) - is_pair.sum() > 1:
        return True
    # Unlike decimals, pairs of ticks always rise, and draw on one short list.
    pairs = np.array([codes for codes, pair in zip(lists, is_pair, strict=True) if pair])
    used = {code for codes in lists for code in codes}
    return bool(
        counts[is_pair].sum() >= 6
        and (pairs[:, 0] < pairs[:, 1]).all()
        and min(len(set(side)) for side in pairs.T) > 1
        and len(used) >= 0.8 * max(used)
    )


def is_currency(units: pd.Series) -> Bools:
    """Which units are a currency or a per-cent sign, and not just letters."""
    return _matches(units, _CURRENCY)


def bare_numbers(texts: pd.Series) -> Bools:
    """Which texts are numbers, with at most a currency or a per-cent sign."""
    codes, distinct = pd.factorize(texts)
    readings = read_numbers(pd.Series(distinct))
    return np.asarray(readings.valid & _matches(readings.units, f"|{_CURRENCY}"))[codes]


def _matches(texts: pd.Series, pattern: str) -> Bools:
    if len(texts) > _MANY:
        return texts.str.fullmatch(f"(?:{pattern})").to_numpy(dtype=bool)
    return np.array(list(map(re.compile(pattern).fullmatch, texts.tolist())), dtype=bool)
