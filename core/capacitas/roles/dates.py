"""Dates as people write them: days, months and quarters."""

import re

import pandas as pd

from capacitas._util.arrays import Floats
from capacitas.roles.names import unaccented
from capacitas.values.vocabulary import WORDS

YEAR, _MONTH = r"(?:19|20)\d\d", rf"(?:{'|'.join(WORDS['months'])})[a-z]*\.?"
_DAY_OR_MONTH_FIRST = r"(\d\d?)[-/.](\d\d?)[-/.]\d\d(?:\d\d)?"
# A quarter, half or week of a year.
_QUARTER = rf"(?=.*?({YEAR}))(?=.*?[qthsw] ?(\d\d?)(?!\d))(?:fy)?[-/ \dqthskw]+"
_RESPELLINGS = (
    (r"(\d)\s?[年月년월]\s?(?=\d)", r"\1-"),
    (r"\s?[月日월일]$", ""),
    (r"^(\d\d?)([a-z]{3})(\d+)(:\d\d:.*)?$", r"\1 \2 \3"),
    (rf"^({_MONTH})(?:/| ?')?(\d\d|{YEAR})$", r"\1 \2"),
    (rf"^({YEAR})[-/ ]?({_MONTH})$", r"\2 \1"),
    (rf"^({YEAR}) ?m(\d\d?)$", r"\1-\2"),
    (r"^(fy|[qh]\d[- /]) ?'?(\d\d)$", r"\1 20\2"),
    (
        rf"^(?:fy ?({YEAR})(?:[-/]\d+)?|({YEAR})(?:[-/](?:1[3-9]|[2-9]\d|{YEAR})|年度?))$",
        r"\1\2-1",
    ),
)
_DATE = re.compile(
    rf"{YEAR}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]{YEAR}|{_DAY_OR_MONTH_FIRST}|{_QUARTER}"
    rf"|(\w+,? )?(\d\d?\w*[-. ]+)?(de )?{_MONTH}[- ]+(de )?(\d\d?\w*,? )?(\d\d|{YEAR})"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_TIME_OF_DAY = re.compile(r"[ t,]+\d\d?:\d\d.*")


def is_date(value: object) -> bool:
    """Whether a text names a day, a month or a quarter."""
    return bool(_DATE.fullmatch(date_alone(value)))


def date_alone(value: object) -> str:
    """In lower case and a usual spelling, without any time of day."""
    text = _TIME_OF_DAY.sub("", str(value).strip().lower())
    for pattern, tidy in () if _ISO.fullmatch(text) else _RESPELLINGS:
        text = re.sub(pattern, tidy, text)
    return text if text.isascii() else unaccented(text)


def days_first(texts: pd.Index) -> list[bool]:
    """Whether the day may come first: 13/02 says that it does, and 02/13 that it does not."""
    fields = texts.str.extract(f"^{_DAY_OR_MONTH_FIRST}$").astype(float).max()
    if fields.isna().all() or fields[1] > 12:
        return [False]
    return [True] if fields[0] > 12 else [True, False]


def in_years(texts: pd.Series, day_first: bool) -> Floats:
    """Each `date_alone` as a number of years; NaN for no date."""
    quarters = texts.str.extract(f"^{_QUARTER}$").astype(float)
    for starts in WORDS["months"] if texts.str.contains("[a-z]{3}").any() else ():
        texts = texts.str.replace(rf"\b(de )?({starts})[a-z]*\.?( de\b)?", starts[:3], regex=True)
    # Without a day, Jan-24 is a month of 2024, and Jan-98 one of 1998.
    texts = texts.str.replace(r"^([a-z]{3})[-/ ]'?(\d\d)$", r"1 \1 \2", regex=True)
    for century, decades in (("20", "0-4"), ("19", "5-9")):
        short = rf"^(\d\d?[- ][a-z]{{3}}[- ])([{decades}]\d)$"
        texts = texts.str.replace(short, rf"\g<1>{century}\2", regex=True)
    dates = pd.to_datetime(texts, errors="coerce", format="mixed", dayfirst=day_first)
    years = dates.dt.year + dates.dt.day_of_year / 367
    return (quarters[0] + quarters[1] / 54).fillna(years).to_numpy(dtype=float)
