"""Numbers as people write them: decimal commas, thousands, currencies, per cents and units."""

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
_BARE_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_SIGNS = "[$€£¥₹₽₩₺₪¢%]"
_CURRENCY = rf"(?:US|[ACR])?{_SIGNS}|EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł"
_TIMES = UNITS["magnitude"]
_NUMBER_LIKE = rf"(?:[^a-zA-Z]|{_CURRENCY}){{0,8}}(?:[0-9０-９∞]|[iI][nN][fF]).{{0,40}}"
_DIGITS = r"[0-9][0-9.,' ]*?|[.,][0-9]+"
_DRESSED = (
    rf"^(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+(]?)"
    rf"(?P<digits>(?:{_DIGITS})(?:[eE][+-]?[0-9]+)?)"
    rf"(?: ?(?P<times>(?i:{'|'.join(filter(None, _TIMES))}))\.?(?=[ $€£)]|$))?"
    rf"(?: ?(?P<after>{_CURRENCY}|[a-zA-Zµ°][a-zA-Z°²³/]{{0,9}}))?(?P<end>[-)]?)$"
)


def _convention(decimal: str, group: str) -> str:
    indian = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}' ][0-9]{{3}})+" + f"|{indian}" * (group == ",")
    return rf"(?:{whole})(?:[{decimal}][0-9]*)?(?:[eE][+-]?[0-9]+)?"


_CONVENTIONS = {".": (_convention(".", ","), "[,' ]"), ",": (_convention(",", "."), "[.' ]")}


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


def read_numbers(texts: pd.Series) -> Readings:
    """Both readings of each text."""
    texts = texts.reset_index(drop=True)
    point, comma = np.full(len(texts), np.nan), np.full(len(texts), np.nan)
    units = pd.Series("", index=texts.index, dtype="str")

    is_bare = _matches(texts, _BARE_NUMBER)
    point[is_bare] = texts[is_bare].astype(float)
    whole = is_bare & ~texts.str.contains(".", regex=False).to_numpy(dtype=bool)
    comma[whole] = point[whole]
    grouped = _matches(texts, r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}", among=is_bare & ~whole)
    comma[grouped] = np.round(point[grouped] * 1000)

    unsettled = _matches(texts, _NUMBER_LIKE, among=~is_bare)
    if not unsettled.any():
        return Readings(point, comma, units)
    rest = texts[unsettled]
    if not rest.str.isascii().all():
        rest = rest.str.translate(_LOOKALIKES)
    infinite = rest[_matches(rest.str.lower(), "[+-]?(?:inf|infinity|∞)")]
    point[infinite.index] = comma[infinite.index] = np.where(
        infinite.str[0] == "-", -np.inf, np.inf
    )

    # A spreadsheet marks a number that it keeps as text with '12 or ="12"; a shared place is =2.
    rest = rest.str.replace(r"""^'|^="?|["=]$""", "", regex=True)
    rest = rest.str.replace(
        r"([0-9][.,])[-—]{1,2}( ?\D{0,3})$", r"\g<1>00\2", regex=True
    )  # CHF 950.-
    rest = rest.str.replace(r"([0-9])(?:st|nd|rd|th)$", rf"\1{ORDINAL}", regex=True)
    parts = rest.str.extract(_DRESSED).dropna(subset="digits").fillna("")
    signs = parts["sign"] + parts["inner"] + parts["end"]
    parts = parts[signs.isin(["", "+", "-", "()"])]
    factor = pd.Series(np.where(signs.isin(["-", "()"]), -1.0, 1.0), index=signs.index)
    # An m may be metres, and a B bytes, unless they are money or stand beside other magnitudes.
    times = parts["times"].str.lower()
    is_doubtful = parts["times"].isin(["m", "b", "B"]) & (parts["before"] + parts["after"] == "")
    if not (times[~is_doubtful] != "").any():
        parts["after"], times = parts["after"].mask(is_doubtful, parts["times"]), times * 0
    factor *= times.map(_TIMES).astype(float)
    for mark, readings in ((".", point), (",", comma)):
        pattern, grouping = _CONVENTIONS[mark]
        digits = parts["digits"][_matches(parts["digits"], pattern)]
        bare = digits.str.replace(grouping, "", regex=True).str.replace(",", ".")
        found, by = bare.astype(float), factor[digits.index]
        readings[digits.index] = (found * by).mask(by.abs() > 1, (found * by).round(3))
    units[parts.index] = parts["before"] + parts["after"]
    return Readings(point, comma, units, tuple(parts["times"][times != ""].unique()))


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
    return _matches(units, _CURRENCY, among=units.to_numpy() != "")


def bare_numbers(texts: pd.Series) -> Bools:
    """Which texts are numbers, with at most a currency or a per-cent sign."""
    readings = read_numbers(texts)
    return np.asarray(readings.valid & ((readings.units == "") | is_currency(readings.units)))


def _matches(texts: pd.Series, pattern: str, among: Bools | None = None) -> Bools:
    among = np.ones(len(texts), dtype=bool) if among is None else among
    if not among.any():  # On a short column, compiling the pattern is most of the work.
        return among
    return among & texts.str.fullmatch(f"(?:{pattern})").to_numpy(dtype=bool)
