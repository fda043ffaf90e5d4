"""A ranker as an Excel workbook in which live formulas, and no macros, score new options.

Row r of the sheet "Steps" works out row r of the sheet "Score", from the sheet "Scales".
"""

import io
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from capacitas._util.errors import collect_warnings
from capacitas.choquet.decisions import ACTIONS
from capacitas.choquet.model import ChoquetModel
from capacitas.choquet.ordinal_link import ALWAYS
from capacitas.choquet.scales import Scale
from capacitas.study.options.findings import settings_summary
from capacitas.study.options.tables import class_spans
from capacitas.values.frames import level_codes
from capacitas.values.names import as_text

# Rows of both sheets, from 0: a hint or Möbius value, the hidden range, header and first option.
_HINT, _LOW, _HIGH, _HEADER, _FIRST = 3, 4, 5, 6, 7
_MOST_ROWS, _MOST_FORMULAS = 500, 100_000
_HOW = (
    "Type or paste one option a row into the yellow cells: numbers without units, and a gap as an "
    "empty cell. 95% counts as 95."
)
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "head": {"bold": True, "bg_color": "#1c6cab", "font_color": "white", "text_wrap": True},
    "hint": {"italic": True, "font_color": "#666666", "text_wrap": True, "valign": "top"},
    "number": {"bg_color": "#fffbe6", "border": 1, "border_color": "#dddddd"},
    # As text, a level such as 10-14 does not turn into a date.
    "text": {"bg_color": "#fffbe6", "border": 1, "border_color": "#dddddd", "num_format": "@"},
    "score": {"bold": True, "num_format": "0.000", "align": "center"},
    "result": {"align": "center"},
    "note": {"font_color": "#b35806"},
}


def workbook_bytes(model: ChoquetModel) -> bytes:
    """The xlsx file. It holds one made-up example, and none of the training rows."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        _Scorer(book, model).write()
    return file.getvalue()


class _Scorer:
    def __init__(self, book: Any, model: ChoquetModel) -> None:
        self._model, self._criteria = model, model.scales
        self._front, self._steps, self._scales = map(
            book.add_worksheet, ("Score", "Steps", "Scales")
        )
        self._look = {name: book.add_format(look) for name, look in _LOOKS.items()}
        self._terms = {
            members: value
            for members, value in zip(
                model.capacity.subsets.sets, model.capacity.coefficients.tolist(), strict=True
            )
            if value or len(members) == 1
        }
        self._rows = range(_FIRST, _FIRST + min(_MOST_ROWS, _MOST_FORMULAS // len(self._terms)))

    def write(self) -> None:
        for i, criterion in enumerate(self._criteria):
            self._write_input(i, criterion, self._write_scale(i, criterion))
        self._write_terms()
        self._write_results()
        front, look = self._front, self._look
        one_set = " Ranks and chances take all rows as one set." * bool(self._model.choice)
        front.write(0, 0, "Score new options", look["title"])
        front.write(1, 0, _HOW)
        front.write(2, 0, "A value beyond the fitted range counts as its nearer end." + one_set)
        front.write(_HEADER, 0, "Name", look["head"])
        front.set_column(0, 0, 24)
        front.write_column(
            _FIRST, 0, ["Example: overwrite this"] + [""] * (len(self._rows) - 1), look["text"]
        )
        front.set_row(_HINT, 32)
        for row in (_LOW, _HIGH):
            front.set_row(row, options={"hidden": True})
        for sheet in (front, self._steps):
            sheet.freeze_panes(_FIRST, 1)
        front.set_landscape()
        front.fit_to_pages(1, 0)
        self._steps.write(0, 0, "How each score comes about", look["title"])
        self._steps.write(1, 0, "The score adds up Möbius value × least utility over the sets.")
        self._steps.write(2, 0, f"Capacitas model: {settings_summary(self._model)}.")
        self._steps.write(_HINT, 0, "Möbius value", look["hint"])
        self._steps.set_column(0, len(self._terms) + len(self._criteria), 16)

    def _write_scale(self, i: int, criterion: Scale) -> list[str]:
        """Its levels or knots, their utilities and the slopes after them; returns their ranges."""
        at, utilities = zip(*criterion.points(), strict=True)
        slopes = [] if isinstance(at[0], str) else [*np.diff(utilities) / np.diff(at), 0]
        columns = [at, utilities, slopes]
        return self._write_table(4 * i, [criterion.name, "utility", "slope"], columns)

    def _write_corrections(self, i: int, criterion: Scale) -> list[str]:
        """Corrected values and codes, with their utilities; returns any ranges."""
        own = [one for one in self._model.corrections if one.column == criterion.name]
        values = [*(value for one in own for value in one.old), *(c.value for c in criterion.codes)]
        if not (old := list(dict.fromkeys(values))):
            return []
        with collect_warnings():
            rows = pd.DataFrame({c.name: [c.example()] * len(old) for c in self._criteria})
            rows[criterion.name] = old
            found = self._model.utilities(rows)[criterion.name]
        columns = [
            [as_text(value) if criterion.levels else value for value in old],
            ["check" if np.isnan(utility) else utility for utility in found],
        ]
        start = 4 * len(self._criteria) + 7 + 3 * i
        return self._write_table(
            start, [f"{criterion.name}, codes and corrections", "utility"], columns
        )

    def _write_table(self, start: int, headers: list[str], columns: list[Any]) -> list[str]:
        self._scales.set_column(start, start + 2, 16)
        ranges = []
        for column, (header, values) in enumerate(zip(headers, columns, strict=True), start):
            if len(values):
                self._scales.write_string(0, column, header, self._look["head"])
                for row, value in enumerate(values, 1):
                    _write_value(self._scales, row, column, value)
                ranges.append("Scales!" + xl_range_abs(1, column, len(values), column))
        return ranges

    def _write_input(self, i: int, criterion: Scale, scale: list[str]) -> None:
        front, look, column = self._front, self._look, i + 1
        front.set_column(column, column, 15)
        front.write_string(_HEADER, column, criterion.name, look["head"])
        has_weight = any(i in members and value for members, value in self._terms.items())
        hint = criterion.describe() if has_weight else "has no weight"
        front.write_string(_HINT, column, hint, look["hint"])
        typed = look["text" if criterion.levels else "number"]
        front.write_column(_FIRST, column, [""] * len(self._rows), typed)
        _write_value(front, _FIRST, column, criterion.example(), typed)
        if criterion.varies and criterion.levels:
            choices = {"validate": "list", "source": f"={scale[0]}", "error_type": "warning"}
            front.data_validation(_FIRST, column, self._rows[-1], column, choices)
        elif criterion.varies:
            front.write_column(_LOW, column, criterion.span)
        title = f"{criterion.name}, {'as a number' if criterion.unseen is None else 'if new'}"
        self._steps.write_string(_HEADER, len(self._terms) + column, title, look["head"])
        corrected = self._write_corrections(i, criterion)
        for row in self._rows:
            cell = f"Score!{xl_col_to_name(column)}{row + 1}"
            number = f"{xl_col_to_name(len(self._terms) + column)}{row + 1}"
            # A cell that shows 95% holds 0.95, and a table's is read as 95.
            factor = f'IF(IFERROR(LEFT(CELL("format",{cell}))="P",FALSE),100,1)'
            as_number = f'IF(OR(ISNUMBER({cell}),ISLOGICAL({cell})),{cell}*{factor},"")'
            value = f'TRIM({cell}&"")' if criterion.levels else as_number
            if criterion.unseen is not None:
                is_new = f"{_level_utility(criterion, cell, scale, '-1')}<0"
                as_number = f'IF(AND(TRIM({cell}&"")<>"",{is_new}),"new","")'
            formula = _utility(criterion, cell, number, scale)
            if corrected:
                place = f"SUMPRODUCT(({corrected[0]}={value})*(ROW({corrected[0]})-1))"
                as_number = f'IF({place}>0,"corrected",{as_number})'
                formula = f'IF({number}="corrected",INDEX({corrected[1]},{place}),{formula})'
            self._steps.write_formula(number, f"={as_number}", None, "")
            formula = f'=IF({self._is_empty(row)},"",{formula})'
            self._steps.write_formula(row, column, formula, None, "")

    def _write_terms(self) -> None:
        steps, n = self._steps, len(self._criteria)
        for column, (members, value) in enumerate(self._terms.items(), 1):
            title = " + ".join(self._criteria[i].name for i in members)
            steps.write_string(_HEADER, column, title, self._look["head"])
            steps.write_number(_HINT, column, value)
            for row in self._rows if column > n else ():
                cells = ",".join(f"{xl_col_to_name(i + 1)}{row + 1}" for i in members)
                steps.write_formula(row, column, f'=IF($A{row + 1}=1,MIN({cells}),"")', None, "")
        steps.write_string(_HEADER, 0, "1 if complete", self._look["head"])
        for row in self._rows:
            steps.write_formula(row, 0, f"=IF(COUNT({_span(row, n)})={n},1,0)", None, 0)

    def _write_results(self) -> None:
        """Viewers that do not calculate show the stored results, so the example's are given."""
        model, front, n, terms = self._model, self._front, len(self._criteria), len(self._terms)
        with collect_warnings():
            example = pd.DataFrame([{c.name: c.example() for c in self._criteria}])
            stored: dict[str, Any] = {"Score": model.scores(example)[0], "Rank": 1}
        every = xl_range_abs(_FIRST, n + 1, self._rows[-1], n + 1)
        formulas = {
            "Score": "MEDIAN(0,1,SUMPRODUCT(Steps!" + _span(_HINT, terms) + ",Steps!{terms}))",
            "Rank": f"1+SUMPRODUCT(ISNUMBER({every})*({every}>{{score}}+{model.tie:.3E}))",
        }
        if model.choice is not None:
            slope, stored["Chance"] = f"{model.choice.slope:.15E}", 1
            odds = f"EXP({slope}*(IF(ISNUMBER({every}),{every},-999)-MAX({every})))"
            formulas["Chance"] = f"EXP({slope}*({{score}}-MAX({every})))/SUM({odds})"
        if model.link is not None:
            columns = [[-1, *model.link.cutoffs()], model.classes.tolist()]
            cutoffs, grades = self._write_table(4 * n, ["score from", "grade"], columns)
            formulas["Grade"] = f"LOOKUP({{score}},{cutoffs},{grades})"
            stored["Grade"] = model.grades_at(np.array([stored["Score"]])).tolist()[0]
            if spans := class_spans(model):
                told = [spans[grade] for grade in model.classes.tolist()]
                (ranges,) = self._write_table(4 * n + 2, ["range"], [told])
                formulas["Range"] = f"LOOKUP({{score}},{cutoffs},{ranges})"
                stored["Range"] = spans[stored["Grade"]]
        if (decision := model.decision) is not None:
            columns = [[ALWAYS - 1, decision.review_from, decision.accept_from], list(ACTIONS)]
            cutoffs, actions = self._write_table(4 * n + 4, ["score from", "decision"], columns)
            formulas["Decision"] = f"INDEX({actions},SUMPRODUCT(1*({cutoffs}<={{score}})))"
            stored["Decision"] = decision.words(np.array([stored["Score"]]))[0]
        for column, title in enumerate([*formulas, "Note"], n + 1):
            front.write_string(_HEADER, column, title, self._look["head"])
            front.set_column(column, column, {"Note": 44, "Range": 26}.get(title, 11))
        for row in self._rows:
            cells = {"score": f"{xl_col_to_name(n + 1)}{row + 1}", "terms": _span(row, terms)}
            for column, (title, formula) in enumerate(formulas.items(), n + 1):
                guarded = f'=IF(Steps!$A{row + 1}=1,{formula.format(**cells)},"")'
                look = self._look["score" if title == "Score" else "result"]
                shown = stored[title] if row == _FIRST else ""
                if title == "Chance":
                    front.write_array_formula(
                        row, column, row, column, guarded, self._look["score"], shown
                    )
                else:
                    front.write_formula(row, column, guarded, look, shown)
            front.write_formula(row, n + 1 + len(formulas), self._note(row), self._look["note"], "")

    def _note(self, row: int) -> str:
        own, steps, low, high, names = (
            _span(r, len(self._criteria)) for r in (row, row, _LOW, _HIGH, _HEADER)
        )
        culprit = f'"Check "&INDEX({names},MATCH("check",Steps!{steps},0))'
        first = len(self._terms) + 1
        numbers = "Steps!" + xl_range_abs(row, first, row, first + len(self._criteria) - 1)
        outside = f"ISNUMBER({numbers})*ISNUMBER({low})*(({numbers}<{low})+({numbers}>{high}))"
        beyond = f"SUMPRODUCT(MAX({outside}*(COLUMN({names})-1)))"
        share = f"ISNUMBER({numbers})*({numbers}<=1)*({numbers}>0)*({low}>1)*({high}<=100)"
        hint = f'IF(SUMPRODUCT({outside}*{share})>0,". For 95%, type 95, not 0.95","")'
        count = f"SUMPRODUCT({outside}*1)"
        others = f'IF({count}>1," (and "&({count}-1)&" more)","")'
        told = f'INDEX({names},{beyond})&" is beyond the fitted range"&{others}&{hint}'
        clipped = f"IF({beyond}>0,{told},"
        filled = f'IF(COUNTBLANK({own})>0,"An empty cell counts as in the fit",""))'
        new = f'INDEX({names},MATCH("new",{numbers},0))&" has a new level, taken as average"'
        scored = f'IF(COUNTIF({numbers},"new")>0,{new},{clipped}{filled})'
        has_codes = any(criterion.codes for criterion in self._criteria)
        if has_codes or self._model.corrections:
            how = "is a code, or corrected, as" if has_codes else "is corrected as"
            mended = f'INDEX({names},MATCH("corrected",{numbers},0))&" {how} in the fit"'
            scored = f'IF(COUNTIF({numbers},"corrected")>0,{mended},{scored})'
        return f'=IF({self._is_empty(row)},"",IF(Steps!$A{row + 1}=1,{scored},{culprit}))'

    def _is_empty(self, row: int) -> str:
        return f"COUNTA(Score!{_span(row, len(self._criteria))})=0"


def _write_value(sheet: Any, row: int, column: int, value: object, look: Any = None) -> None:
    """Text stays text, where ``write`` would take some for a formula or a link."""
    (sheet.write_string if isinstance(value, str) else sheet.write)(row, column, value, look)


def _span(row: int, columns: int) -> str:
    return str(xl_range_abs(row, 1, row, columns))


def _utility(criterion: Scale, cell: str, number: str, scale: list[str]) -> str:
    """A formula for the cell's utility, or for the word "check"."""
    if not criterion.varies:
        return "0"
    if criterion.levels:
        known = _level_utility(criterion, cell, scale, _constant(criterion.unseen))
    else:
        x = f"MEDIAN({number},MIN({scale[0]}),MAX({scale[0]}))"
        knot, utility, slope = (f"LOOKUP({x},{scale[0]},{column})" for column in scale)
        known = f'IF(ISNUMBER({number}),{utility}+{slope}*({x}-{knot}),"check")'
    return f'IF(TRIM({cell}&"")="",{_constant(criterion.fill)},{known})'


def _constant(utility: float | None) -> str:
    return '"check"' if utility is None else repr(utility).upper()


def _level_utility(criterion: Scale, cell: str, scale: list[str], otherwise: str) -> str:
    """MATCH would take * and ? for wildcards. An exact spelling goes before any other."""
    if not np.isnan(
        truths := level_codes(pd.Series(["true", "false"]), criterion.levels or (), strict=False)
    ).any():
        # TRUE and FALSE are no text, and some programs hold them as 1 and 0.
        yes, no = (f"INDEX({scale[1]},{place + 1:.0f})" for place in truths)
        for word, digit, utility in (("TRUE", 1, yes), ("FALSE", 0, no)):
            otherwise = f'IF(OR({cell}={word},{cell}&""="{digit}"),{utility},{otherwise})'
    levels, typed = (f'LOWER(SUBSTITUTE(SUBSTITUTE({x},"_","")," ",""))' for x in (scale[0], cell))
    for match in (f"EXACT({levels},{typed})", f'EXACT({scale[0]},{cell}&"")'):
        otherwise = f"IF(SUMPRODUCT(1*{match})=1,SUMPRODUCT({match}*{scale[1]}),{otherwise})"
    return otherwise
