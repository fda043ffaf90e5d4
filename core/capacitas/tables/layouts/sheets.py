"""A workbook with a worksheet for each judge."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from capacitas._util.errors import Ambiguity, Finding, InputError, collect_warnings, warn_again
from capacitas._util.wording import listed, quoted
from capacitas.roles.names import is_called
from capacitas.tables.grid import ReadOptions
from capacitas.tables.layouts.blocks import numbered
from capacitas.tables.layouts.marks import holds_marks, may_name_judges, with_sheets
from capacitas.tables.layouts.stacking import Draft, making_way, stacked
from capacitas.tables.workbook import ALL_SHEETS
from capacitas.values.names import folded


def which_sheet(titles: Collection[str], **more: str) -> Ambiguity:
    """The question, with any ``more`` answers than a single sheet."""
    choices = {title: f"the sheet {quoted(title)}" for title in titles} | more
    return Ambiguity(f"The workbook has tables on {len(titles)} sheets.", "sheet", choices)


def stack_sheets(readers: Mapping[str, Callable[[], Draft]], options: ReadOptions) -> Draft:
    """The sheets that share a header, under each other. Unless they are judges', it asks."""
    drafts, warnings = {}, {title: list[str]() for title in readers}
    for title, read in readers.items():
        with collect_warnings(warnings[title]), suppress(InputError):  # Instructions are no table.
            drafts[title] = read()
    sheets = _alike({t: draft.cells for t, draft in drafts.items() if not is_called(t, "no_sheet")})
    if len(sheets) < 2:
        raise which_sheet(readers)
    long, titles = stacked(list(sheets.values()), by_row=False), list(sheets)
    marks = [n for n in long.columns[1:] if holds_marks(long[n]) and not _describes_entry(long, n)]
    is_told = options.sheet is not None or options.stack == "judges"
    noun = "period" if all(is_called(title, "period_name") for title in titles) else "judge"
    if not is_told and (options.stack is not None or not _are_judges(sheets, marks)):
        raise which_sheet(readers, **{ALL_SHEETS: f"{len(sheets)} sheets together, a {noun} each"})
    first = drafts[titles[0]]
    note = (
        f"Read {len(sheets)} sheets ({listed(titles, most=3)}) as one table, a {noun} each. Row "
        f"{first.cells.index[0]}b is row {first.cells.index[0]} of {quoted(titles[1])}."
    )
    if skipped := [title for title in readers if title not in sheets]:
        note += f" Skipped {listed(skipped)}."
    renamed = making_way(list(long.columns), [column := noun.capitalize()])
    long = long.rename(columns=renamed)
    long.insert(1, column, pd.Index(titles).repeat([len(cells) for cells in sheets.values()]))
    marks = [renamed[name] for name in marks if noun == "judge"]
    draft = with_sheets(replace(first, notes=()), long, marks, note, renamed)
    warn_again(_on_sheet(title, one) for title in titles for one in warnings[title])
    notes = [_on_sheet(title, one) for title in titles for one in drafts[title].notes]
    return replace(draft, notes=(*draft.notes, *notes))


def _alike(sheets: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Those that have most of the commonest header, in its spelling."""
    headers = {title: frozenset(map(folded, cells)) for title, cells in sheets.items()}
    usual = max(counts := Counter(headers.values()), key=counts.__getitem__, default=frozenset())
    spellings: dict[str, str] = {}
    return {
        title: cells.set_axis(names, axis="columns")
        for title, cells in sheets.items()
        if 4 * len(headers[title] & usual) >= 3 * len(usual)
        if len(set(names := [spellings.setdefault(folded(n), n) for n in cells.columns]))
        == len(names)
    }


def _describes_entry(long: pd.DataFrame, name: str) -> bool:
    """Whether a column is the same on all sheets of an entry, as a number or a budget is."""
    by_entry = long[name].groupby(long.iloc[:, 0])
    return bool((by_entry.size() > 1).mean() > 0.5 and by_entry.nunique().max() == 1)


def _are_judges(sheets: dict[str, pd.DataFrame], marks: list[str]) -> bool:
    """Whether they are called so; or have names, and mark the same entries."""
    words = [(numbered(title) or [title])[0] for title in sheets]
    if all(is_called(word, "judge_word", "judge_letter", "titled_person") for word in words):
        return bool(marks)
    entries = pd.concat([cells.iloc[:, 0].drop_duplicates() for cells in sheets.values()])
    columns = next(iter(sheets.values())).columns
    is_called_so = any(is_called(n, "entry_column", "overall_mark", "criterion") for n in columns)
    recur = entries.duplicated(keep=False).mean() > 0.5
    return may_name_judges(sheets) and is_called_so and recur and 3 * len(marks) >= len(columns)


def _on_sheet(title: str, message: str) -> Finding:
    return Finding.of(message, "reading").reworded(f"Sheet {quoted(title)}: {message}")
