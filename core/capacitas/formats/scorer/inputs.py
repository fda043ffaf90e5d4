"""Formulas that read a typed cell as `capacitas score` reads a file's, and give its utility."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.errors import collect_warnings
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.spellings import (
    CORRECTED,
    GAPS,
    LEVEL,
    LOOKALIKES,
    after_corrections,
    corrected_values,
    field_of,
    spellings_of,
)
from capacitas.choquet.scales.kinds import Scale
from capacitas.formats.scorer.sheets import Sheets, place_in
from capacitas.values.fields import Field
from capacitas.values.names import folded
from capacitas.values.numbers import read_numbers
from capacitas.values.ticks import ANSWERS, UNTICKED
from capacitas.values.units import sizes_beside
from capacitas.values.vocabulary import UNITS

#: What a cell can be, besides a number, a gap, or one of the meanings in `spellings`.
CHECK, NEW = "check", "new"
_SPACES = "\u00a0\u202f"
_LONGEST_NUMBER = 30


class Input(NamedTuple):
    """A criterion's formulas. ``kind`` is its number, one of the words above, or "" for a gap."""

    kind: str
    utility: str


class Inputs:
    """Writes the tables and first steps that a model's criteria need."""

    def __init__(self, sheets: Sheets, model: ChoquetModel) -> None:
        self._sheets, self._model = sheets, model
        self._ticks = model.table_schema.ticks.sources if model.table_schema else {}
        (self._gaps,) = sheets.table({"marks for a gap": GAPS})

    def of(self, criterion: Scale, typed: str, kind: str) -> Input:
        """``typed`` is the user's cell, and ``kind`` the one that will hold `Input.kind`."""
        if not criterion.varies:
            return Input('""', "0")
        field, text = field_of(self._model, criterion), f'{typed}&""'
        for space in _SPACES:
            text = f'SUBSTITUTE({text},"{space}"," ")'
        text = self._sheets.step(f"{criterion.name}, as text", f"TRIM({text})")
        if criterion.name in self._ticks:
            return self._of_ticks(criterion, text)
        if criterion.levels:
            return self._of_levels(criterion, text, kind)
        return self._of_numbers(criterion, self._number(field, typed, text), kind)

    def _of_ticks(self, criterion: Scale, text: str) -> Input:
        (words,) = self._sheets.table({f"{criterion.name}, no": UNTICKED})
        no, yes = map(_constant, criterion.apply(pd.Series(ANSWERS.categories)).tolist())
        is_no = f'OR({text}="",{place_in(words, f"EXACT({words},LOWER({text}))")}>0)'
        return Input(f'"{LEVEL}"', f"IF({is_no},{no},{yes})")

    def _of_levels(self, criterion: Scale, text: str, kind: str) -> Input:
        """An exact spelling goes before any other."""
        spellings = self._spellings(criterion)
        keys = Counter(folded(word) for word, (_, meaning) in spellings.items() if meaning == LEVEL)
        texts, known, utilities, kinds = self._sheets.table(
            {
                f"{criterion.name}, as typed": list(spellings),
                "in any spelling": [
                    key
                    if keys[key := folded(spelling)] == (meaning == LEVEL) and meaning != CORRECTED
                    else " "
                    for spelling, (_, meaning) in spellings.items()
                ],
                "utility": [utility for utility, _ in spellings.values()],
                "kind": [meaning for _, meaning in spellings.values()],
            }
        )
        key = text
        for old, new in LOOKALIKES.items():
            key = f'SUBSTITUTE({key},"{old}","{new}")'
        key = self._sheets.step(f"{criterion.name}, in any spelling", f"LOWER({key})")
        exact = place_in(texts, f"EXACT({texts},{text})")
        loose = place_in(known, f'(EXACT({known},{key})+EXACT({known}&".",{key})>0)')
        place = self._sheets.step(
            f"{criterion.name}, its place", f'IF({text}="",0,IF({exact}>0,{exact},{loose}))'
        )
        other = f'IF({kind}="",{_constant(criterion.fill)},{_constant(criterion.unseen)})'
        return Input(
            f'IF({place}>0,INDEX({kinds},{place})&"",IF({text}="","","{NEW}"))',
            f"IF({place}>0,INDEX({utilities},{place}),{other})",
        )

    def _spellings(self, criterion: Scale) -> dict[str, tuple[float | str, str]]:
        """`spellings_of`, in which what the model refuses is left to be checked."""
        levels, known = criterion.levels or (), spellings_of(self._model, criterion)
        spellings = {text: (_or_check(u), meaning) for text, (u, meaning) in known.items()}
        numbers = read_numbers(pd.Series(levels, dtype="str")).point
        for level, number in zip(levels, numbers.tolist(), strict=True):
            if level.endswith("%") and level in spellings and not np.isnan(number):
                as_held = f"{number / 100:.12g}"  # By a cell that shows per cents.
                spellings.setdefault(as_held, spellings[level])
        return spellings

    def _number(self, field: Field, typed: str, text: str) -> str:
        """The cell of its number in the fitted unit; "" for a gap, or `CHECK`."""
        sheets, name = self._sheets, field.name
        places = f"ROW(Scales!$A$1:$A${_LONGEST_NUMBER})"
        is_digit = (
            f'ISNUMBER(FIND(MID({text}&REPT("x",{_LONGEST_NUMBER}),{places},1),"0123456789"))'
        )
        end = sheets.step(
            f"{name}, last digit", f"IF(ISTEXT({typed}),SUMPRODUCT(MAX({is_digit}*{places})),0)"
        )
        known = {unit: field.size_of(unit) for unit in ("%", *(field.units or ()))}
        beside = sizes_beside(field.unit or "")
        sizes = UNITS["magnitude"] | {f"{word}.": n for word, n in UNITS["magnitude"].items()}
        sizes |= beside | {f"{unit}s": size for unit, size in beside.items()}
        sizes |= {unit.lower(): size for unit, size in known.items() if size}
        units, factors = sheets.table(
            {f"{name}, unit": [f"1{unit}" for unit in sizes], "counts as": [*sizes.values()]}
        )
        unit = f"LOWER(TRIM(MID({text},{end}+1,20)))"
        place = place_in(units, f'EXACT({units},"1"&{unit})')
        is_word = f'AND(LEN({unit})<=10,{unit}>="a",{unit}<"zzz")'
        unknown = "NA()" if field.unit else f"IF({is_word},1,NA())"
        digits = f"LEFT({text},{end})"
        for fitted_unit in field.units or ():
            digits = f'SUBSTITUTE({digits},{_quoted(fitted_unit)},"")'
        written = f'_xlfn.NUMBERVALUE({digits},"{field.decimal or "."}","\'")'
        written += f"*IF({place}>0,INDEX({factors},{place}),{unknown})"
        is_gap = f'OR({text}="",{place_in(self._gaps, f"EXACT({self._gaps},LOWER({text}))")}>0)'
        # A cell that shows 95% holds 0.95, and is read as a file's 95% is.
        form = sheets.step(f"{name}, its format", f'IFERROR(LEFT(CELL("format",{typed})),"")')
        shown = f'{typed}*IF({form}="P",{100 * (known["%"] or 1):g},1)'
        shown = f'IF({form}="D","{CHECK}",{shown})'  # A date or a duration is no plain number.
        of_text = f'IF({is_gap},"",IF({end}>0,IFERROR({written},"{CHECK}"),"{CHECK}"))'
        number = sheets.step(
            f"{name}, as read", f"IF(OR(ISNUMBER({typed}),ISLOGICAL({typed})),{shown},{of_text})"
        )
        if not field.takes_fractions:
            return number
        is_bare = f'{form}<>"P",ISERROR(FIND("%",{text}))'
        is_fraction = f"AND(ISNUMBER({number}),{number}>0,{number}<=1,{is_bare})"
        return sheets.step(f"{name}, in per cent", f"IF({is_fraction},100*{number},{number})")

    def _of_numbers(self, criterion: Scale, number: str, kind: str) -> Input:
        at, heights = zip(*criterion.points(), strict=True)
        slopes = [*np.diff(heights) / np.diff(at), 0]
        curve = self._sheets.table(
            {f"{criterion.name}, value": at, "utility": heights, "slope": slopes}
        )
        x = f"MEDIAN({number},MIN({curve[0]}),MAX({curve[0]}))"
        knot, height, slope = (f"LOOKUP({x},{curve[0]},{column})" for column in curve)
        other = f'IF({number}="",{_constant(criterion.fill)},"{CHECK}")'
        utility = f"IF(ISNUMBER({number}),{height}+{slope}*({x}-{knot}),{other})"
        odd = [*corrected_values(self._model, criterion), *(code.value for code in criterion.codes)]
        if not odd:
            return Input(number, utility)
        with collect_warnings():
            cells = (after_corrections(self._model, criterion, value) for value in odd)
            odd_utilities = [_or_check(float(criterion.apply(cell)[0])) for cell in cells]
        values, utilities = self._sheets.table(
            {f"{criterion.name}, code or correction": odd, "utility": odd_utilities}
        )
        place = place_in(values, f"({values}={number})")
        return Input(
            f'IF({place}>0,"{CORRECTED}",{number})',
            f'IF({kind}="{CORRECTED}",INDEX({utilities},{place}),{utility})',
        )


def _or_check(utility: float) -> float | str:
    return CHECK if np.isnan(utility) else utility


def _constant(utility: float | None) -> str:
    return f'"{CHECK}"' if utility is None else repr(utility).upper()


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
