"""A row an entry, with a block of columns or a single one for each judge."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from capacitas._util.wording import capitalised, counted, listed, quoted
from capacitas.roles.grade import is_called_grade
from capacitas.roles.names import is_called
from capacitas.tables.layouts.blocks import Blocks, numbered
from capacitas.tables.layouts.marks import conflicts, holds_marks, may_name_judges, with_sheets
from capacitas.tables.layouts.stacking import Draft, stacked
from capacitas.values.numbers import bare_numbers

_MARK, _SAMPLE_ROWS = "Overall", 200


def stack_judges(draft: Draft, grids: Sequence[Blocks], *, is_forced: bool) -> Draft | None:
    """A row for each entry and judge; None unless the columns are judges', plainly or as said."""
    head = draft.cells.head(_SAMPLE_ROWS)
    layouts = sorted(map(_without_summaries, grids), key=lambda b: _doubts(b, head))
    if is_forced or not draft.records:  # A survey's columns are its questions.
        layouts += _a_column_each(head, is_forced=is_forced)
    for blocks in layouts:
        if len(blocks.labels) < 2 or any(is_called(x, "mark_word") for x in blocks.labels):
            continue
        if not (is_forced or numbered(blocks.labels[0]) or may_name_judges(blocks.labels)):
            continue
        sheets = pd.concat(blocks.parts(head))
        marks = [item for item in blocks.items if holds_marks(sheets[item])]
        who = next((item for item in blocks.complete if _names_judge(item, blocks, marks)), None)
        marks = [item for item in marks if item != who]
        if marks and (is_forced or _is_plain(blocks, head, sheets[marks], who)):
            return _stacked(draft, blocks, marks, who)
    return None


def _without_summaries(blocks: Blocks) -> Blocks:
    """A block of averages is no judge's."""
    kept = [i for i, label in enumerate(blocks.labels) if not is_called(label, "summary")]
    items = {item: [names[i] for i in kept] for item, names in blocks.items.items()}
    return Blocks([blocks.labels[i] for i in kept], {i: n for i, n in items.items() if any(n)})


def _doubts(blocks: Blocks, head: pd.DataFrame) -> tuple[int, bool, bool, int]:
    """Of two ways to lie, a judge's name is in brackets, or else a judge's columns are together."""
    sources = blocks.sources
    items = [sources[name] for name in head.columns if name in sources]
    is_bracketed = all(name.endswith(tuple(f"({x})" for x in blocks.labels)) for name in sources)
    repeats = sum(map(str.__eq__, items, items[1:]))
    return -blocks.size, not may_name_judges(blocks.labels), not is_bracketed, repeats


def _a_column_each(head: pd.DataFrame, *, is_forced: bool) -> Iterator[Blocks]:
    """Under bare names, which only titles or conflicts of interest show to be judges'."""
    names = [name for name in head.columns[1:] if not is_called(name, "summary", "mark_word")]
    if titled := [name for name in names if is_called(name, "titled_person")]:
        names = titled
    elif not (
        is_forced or (may_name_judges(names) and any(conflicts(head[n]).any() for n in names))
    ):
        return
    names = [name for name in names if holds_marks(head[name])]
    yield Blocks(names, {"": list(names)})


def _names_judge(item: str, blocks: Blocks, marks: Sequence[str]) -> bool:
    """Whether an item says who filled in its block, as ``Reviewer 1`` does before ``R1 score``."""
    if item == "":
        return any(mark != item for mark in marks)
    return is_called(item, "judge_column") or bool(
        _word_for(blocks) and is_called(item, "own_name")
    )


def _word_for(blocks: Blocks, kinds: Sequence[str] = ("judge_word", "judge_letter")) -> str | None:
    """What the labels call a judge."""
    word = (numbered(blocks.labels[0]) or [""])[0]
    return word if word and is_called(word, *kinds) else None


def _is_plain(blocks: Blocks, head: pd.DataFrame, marks: pd.DataFrame, who: str | None) -> bool:
    """Ordinary tables have grids too: of years, of a survey's items, of lengths and widths."""
    others = [n for n in blocks.beside(head) if not is_called(n, "summary")]
    has_grade, has_several = any(map(is_called_grade, others)), marks.shape[1] > 1
    has_criteria = any(is_called(item, "criterion") for item in marks)
    overall = "mark_word" if has_criteria else "overall_mark"  # A total alone says little.
    has_overall = any(is_called(item, overall) for item in marks)
    if any(is_called(name, "judge_column") for name in others):
        return False
    if _word_for(blocks, ["judge_word"]) or is_called(who, "judge_column"):
        return has_several or not has_grade
    if has_grade and not has_overall:
        return False
    if _word_for(blocks):
        return has_several or is_called(marks.columns[0], "mark_word")
    if not others or any(is_called(name, "respondent") for name in others):
        return False
    has_conflicts = any(conflicts(cells).any() for _, cells in marks.items())
    has_entries = any(is_called(name, "entry_column") for name in others)
    if all(label.isdigit() and int(label) < 100 for label in blocks.labels):
        return has_conflicts or (has_overall and (has_several or has_entries))
    if not may_name_judges(blocks.labels) or all(is_called(item, "no_judge") for item in marks):
        return False
    if has_conflicts or all(is_called(label, "titled_person") for label in blocks.labels):
        return True
    if has_overall:
        return has_several or has_entries
    has_only_names = head[others[0]].is_unique and not any(
        bare_numbers(head[n]).any() for n in others
    )
    are_small = all(holds_marks(cells, highest=10) for _, cells in marks.items())
    return has_several and has_entries + has_criteria + (has_only_names and are_small) >= 2


def _stacked(draft: Draft, blocks: Blocks, marks: list[str], who: str | None) -> Draft:
    cells, word = draft.cells, _word_for(blocks, ["judge_word"])
    judge = who if who and is_called(who, "judge_column") else capitalised(word or "judge")
    beside = blocks.beside(cells, judge, *([_MARK] if "" in marks else []))
    entries = cells[list(beside)].rename(columns=beside)
    summaries = [
        beside[name]
        for name in beside
        if is_called(name, "summary", "mark_word") or re.match(r"(?i)(average|mean|total)\b", name)
        if holds_marks(cells[name], np.inf)
    ]
    if len(summaries) == len(beside):
        entries.insert(0, "Entry", "Row " + cells.index.astype("str"))
    parts = []
    for label, part in zip(blocks.labels, blocks.parts(cells), strict=True):
        name = f"{judge} {label}" if label.isdigit() else label
        part.insert(0, judge, name if who is None else part.pop(who).replace("", name))
        parts.append(pd.concat([entries, part.rename(columns={"": _MARK})], axis=1))
    row = cells.index[0]
    note = (
        f"Read the columns of {counted(len(parts), 'judge')} ({listed(blocks.labels, most=3)}) as "
        f"a row for each entry and judge. Row {row}b is the file's row {row}, "
        f"under {quoted(blocks.labels[1])}."
    )
    items = {n: judge if item == who else item or _MARK for n, item in blocks.sources.items()}
    long = with_sheets(draft, stacked(parts), [m or _MARK for m in marks], note, beside | items)
    return long.with_records(summaries, "a summary over the judges")
