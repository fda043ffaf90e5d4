"""A ranker as an Excel workbook in which live formulas, and no macros, score new options."""

import io
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from capacitas._util.errors import collect_warnings
from capacitas.capacity.capacity import terms_of
from capacitas.choquet.fitted.decisions import ACTIONS
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.spellings import CORRECTED
from capacitas.choquet.links.ordinal import ALWAYS
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.scales.kinds import Scale
from capacitas.formats.scorer.inputs import CHECK, NEW, Inputs
from capacitas.formats.scorer.sheets import (
    FIRST,
    HEADER,
    HIGH,
    HINT,
    LOW,
    Sheets,
    cell,
    span,
    write_value,
)
from capacitas.study.options.fits import settings_summary
from capacitas.study.options.tables import class_spans

_MOST_ROWS, _MOST_FORMULAS = 500, 100_000
_HOW = (
    "Type or paste one option a row into the yellow cells, and leave a gap empty. A value beyond "
    "the fitted range counts as its nearer end.",
    "Rows can be sorted, filtered and deleted. To insert one, copy a whole row.",
)


def workbook_bytes(model: ChoquetModel) -> bytes:
    """The xlsx file. It holds one made-up example, and none of the training rows."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        _Scorer(book, model).write()
    return file.getvalue()


class _Scorer:
    """After name, criteria, results and note come the steps, which are folded away.

    They are whether the row is complete, the terms, each criterion's kind, and any others.
    """

    def __init__(self, book: Any, model: ChoquetModel) -> None:
        capacity, self._model, self._n = model.capacity, model, len(model.scales)
        subsets, mobius = terms_of(capacity)
        pairs = zip(subsets.sets, mobius.tolist(), strict=True)
        self._terms = {members: m for members, m in pairs if m or len(members) == 1}
        more = model.outcome.column, class_spans(model), model.decision
        self._note = self._n + 3 + sum(map(bool, more))
        self._complete, self._utilities = self._note + 1, self._note + 2
        self._kinds = self._utilities + len(self._terms)
        rows = min(_MOST_ROWS, _MOST_FORMULAS // (len(self._terms) + 4 * self._n))
        self._sheets = Sheets(book, rows, self._n, self._kinds + self._n)
        self._values = f'SUMPRODUCT(1*({span(self._kinds, self._n)}<>""))'

    def write(self) -> None:
        sheets, front, look = self._sheets, self._sheets.front, self._sheets.look
        inputs = Inputs(sheets, self._model)
        for i, criterion in enumerate(self._model.scales):
            self._write_input(i, criterion)
            formulas = inputs.of(criterion, cell(i + 1), cell(self._kinds + i))
            sheets.fill(self._kinds + i, f"{criterion.name}, its kind", formulas.kind)
            sheets.fill(self._utilities + i, f"{criterion.name}, utility", formulas.utility)
        self._write_terms()
        self._write_results()
        one_set = " Ranks and chances take all rows as one set." if self._model.outcome.keys else ""
        front.write(0, 0, "Score new options", look["title"])
        front.write_column(1, 0, [_HOW[0], _HOW[1] + one_set])
        front.write(HEADER, 0, "Name", look["head"])
        front.set_column(0, 0, 24)
        names = ["Example: overwrite this"] + [""] * (len(sheets.rows) - 1)
        front.write_column(FIRST, 0, names, look["text"])
        front.write(1, self._complete, "The score adds up Möbius value × least utility.")
        front.write(2, self._complete, f"Capacitas model: {settings_summary(self._model)}.")
        front.set_column(self._complete, sheets.free - 1, 16, None, {"level": 1, "hidden": True})
        front.set_row(HINT, 32)
        for row in (LOW, HIGH):
            front.set_row(row, options={"hidden": True})
        front.autofilter(HEADER, 0, sheets.rows[-1], self._note)
        front.freeze_panes(FIRST, 1)
        front.set_landscape()
        front.fit_to_pages(1, 0)

    def _write_input(self, i: int, criterion: Scale) -> None:
        sheets, column = self._sheets, i + 1
        front, look = sheets.front, sheets.look
        front.set_column(column, column, 15)
        front.write_string(HEADER, column, criterion.name, look["head"])
        has_weight = any(i in members and value for members, value in self._terms.items())
        hint = criterion.describe() if has_weight else "has no weight"
        front.write_string(HINT, column, hint, look["hint"])
        typed = look["text" if criterion.levels else "number"]
        front.write_column(FIRST, column, [""] * len(sheets.rows), typed)
        write_value(front, FIRST, column, criterion.example(), typed)
        if criterion.varies and criterion.levels:
            (levels,) = sheets.table({f"{criterion.name}, level": criterion.levels})
            choices = {"validate": "list", "source": f"={levels}", "error_type": "warning"}
            front.data_validation(FIRST, column, sheets.rows[-1], column, choices)
        elif criterion.varies:
            front.write_column(LOW, column, criterion.span)

    def _write_terms(self) -> None:
        sheets, n, names = self._sheets, self._n, self._model.inputs
        sheets.front.write(HINT, self._complete, "Möbius value", sheets.look["hint"])
        for column, (members, value) in enumerate(self._terms.items(), self._utilities):
            sheets.front.write_number(HINT, column, value)
            if len(members) > 1:
                least = f"MIN({','.join(cell(self._utilities + i) for i in members)})"
                title = " + ".join(names[i] for i in members)
                sheets.fill(column, title, f'IF({cell(self._complete)}=1,{least},"")')
        is_whole = f"AND(COUNT({span(self._utilities, n)})={n},{self._values}>0)"
        sheets.fill(self._complete, "1 if complete", f"IF({is_whole},1,0)", first=1)

    def _write_results(self) -> None:
        """Viewers that do not calculate show the stored results, so the example's are given."""
        model, sheets, terms = self._model, self._sheets, len(self._terms)
        with collect_warnings():
            example = model.scores(pd.DataFrame([{c.name: c.example() for c in model.scales}]))
        score, every = cell(self._n + 1), sheets.whole(self._n + 1)
        total = f"SUMPRODUCT({span(self._utilities, terms, HINT)},{span(self._utilities, terms)})"
        results: dict[str, tuple[str, Any]] = {
            "Score": (f"MEDIAN(0,1,{total})", example[0]),
            "Rank": (f"1+SUMPRODUCT(ISNUMBER({every})*({every}>{score}+{model.tie:.3E}))", 1),
        }
        if model.choice is not None:
            odds = f"EXP({model.choice.slope:.15E}*({score}-MAX({every})))"
            odds = sheets.step("odds", f'IF(ISNUMBER({score}),{odds},"")')
            title = "Chance" if model.choice.none is None else "Chance, if one is taken"
            results[title] = f"{odds}/SUM({sheets.whole(sheets.free - 1)})", 1
        if model.link is not None:
            grades = model.classes.tolist()
            (example_grade,) = Grades(model.grades, model.link).grades_at(example).tolist()
            columns = {"score from": [-1, *model.link.cutoffs()], "grade": grades}
            cutoffs, told = sheets.table(columns)
            results["Grade"] = f"LOOKUP({score},{cutoffs},{told})", example_grade
            if spans := class_spans(model):
                (ranges,) = sheets.table({"range": [spans[grade] for grade in grades]})
                results["Range"] = f"LOOKUP({score},{cutoffs},{ranges})", spans[example_grade]
        if (decision := model.decision) is not None:
            starts = [ALWAYS - 1, decision.review_from, decision.accept_from]
            cutoffs, actions = sheets.table({"score from": starts, "decision": ACTIONS})
            action = f"INDEX({actions},SUMPRODUCT(1*({cutoffs}<={score})))"
            results["Decision"] = action, decision.words(example)[0]
        for column, (title, (formula, first)) in enumerate(results.items(), self._n + 1):
            guarded = f'IF({cell(self._complete)}=1,{formula},"")'
            look = "score" if title.startswith(("Score", "Chance")) else "result"
            sheets.fill(column, title, guarded, look, first)
            sheets.front.set_column(column, column, 26 if title == "Range" else 11)
        sheets.fill(self._note, "Note", self._noted(), "note")
        sheets.front.set_column(self._note, self._note, 44)

    def _noted(self) -> str:
        n = self._n
        low, high, names = (span(1, n, row) for row in (LOW, HIGH, HEADER))
        kinds, utilities = span(self._kinds, n), span(self._utilities, n)
        culprit = f'IFERROR("Check "&INDEX({names},MATCH("{CHECK}",{utilities},0)),"No values")'
        outside = f"ISNUMBER({kinds})*ISNUMBER({low})*(({kinds}<{low})+({kinds}>{high}))"
        beyond = f"SUMPRODUCT(MAX({outside}*(COLUMN({names})-COLUMN({cell(0)}))))"
        share = f"ISNUMBER({kinds})*({kinds}<=1)*({kinds}>0)*({low}>1)*({high}<=100)"
        hint = f'IF(SUMPRODUCT({outside}*{share})>0,". For 95%, type 95, not 0.95","")'
        count = f"SUMPRODUCT({outside}*1)"
        others = f'IF({count}>1," (and "&({count}-1)&" more)","")'
        told = f'INDEX({names},{beyond})&" is beyond the fitted range"&{others}&{hint}'
        varying = sum(scale.varies for scale in self._model.scales)
        filled = f'IF({self._values}<{varying},"An empty cell counts as in the fit","")'
        scored = f"IF({beyond}>0,{told},{filled})"
        has_codes = any(scale.codes for scale in self._model.scales)
        mended = "is a code, or corrected, as" if has_codes else "is corrected as"
        for kind, words in (
            (NEW, "has a new level, taken as average"),
            (CORRECTED, f"{mended} in the fit"),
        ):
            named = f'INDEX({names},MATCH("{kind}",{kinds},0))&" {words}"'
            scored = f'IF(COUNTIF({kinds},"{kind}")>0,{named},{scored})'
        return f"IF({cell(self._complete)}=1,{scored},{culprit})"
