"""Answers that are not one a row: several best-worst tasks side by side, or a row a label."""

from collections.abc import Iterator
from itertools import combinations, compress

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from capacitas._util.errors import InputError, warn
from capacitas._util.wording import counted, in_rows, listed
from capacitas.tables.rankings.best_worst import ends_in, from_best_worst, is_by_label
from capacitas.tables.rankings.cells import check_label_count, from_positions, from_triples
from capacitas.tables.rankings.headers import is_titled, items_of, stem_of
from capacitas.tables.rankings.lists import one_spelling
from capacitas.tables.rankings.question import Claim, Question, Sample, label_cells
from capacitas.tables.reader import Table
from capacitas.values.frames import as_numbers, holds_numbers
from capacitas.values.known_scales import known_steps
from capacitas.values.statements import MOST_LABELS

_MOST_SHOWN, _MOST_KEYS, _SAMPLE_ROWS = 7, 12, 3_000


def joined_tasks(sample: Sample, questions: list[Question]) -> list[Question]:
    """Best-worst questions that share labels are the tasks of one."""
    labels = [_labels_in(sample, question) for question in questions]
    shared = np.reshape([bool(a & b) for a in labels for b in labels], (len(questions),) * 2)
    count, group = connected_components(shared, directed=False)
    joined = []
    for number in range(count):
        tasks = list(compress(questions, group == number))
        columns = tuple(name for task in tasks for name in task.columns)
        title = f"{stem_of(columns) or 'Best-worst'} ({len(tasks)} tasks)"
        whole = Question(title, "best-worst", columns, tasks=tuple(tasks), claim=Claim.RANKING)
        joined.append(whole if len(tasks) > 1 else tasks[0])
    return joined


def _labels_in(sample: Sample, task: Question) -> set[str]:
    names = list(task.columns)
    if is_by_label(sample.frame[names]):
        return {item.lower() for item in items_of(names, task.title)}
    return set(sample.labels(names[2:] or names).ravel()) - {""}


def from_tasks(table: Table, question: Question, notes: list[str]) -> pd.DataFrame:
    """Places, a row a task under its person's row number. Unanswered tasks are left out."""
    said: list[str] = []
    parts = [
        from_best_worst(pd.DataFrame({n: label_cells(table, n) for n in t.columns}), t.title, said)
        for t in question.tasks
    ]
    spelling = one_spelling(str(label) for part in parts for label in part)
    check_label_count(labels := list(dict.fromkeys(spelling.values())))
    notes.append(f"Each row has {counted(len(parts), 'task')}, which count as one person's.")
    is_fixed = all(part.shape[1] <= min(_MOST_SHOWN, len(labels) - 1) for part in parts)
    if is_fixed and all(len(task.columns) == 2 for task in question.tasks):
        notes.append("Each task is taken to have shown the labels that anybody picked in it.")
        parts = [part.fillna(2).where(part.count(axis=1) == 2, axis=0) for part in parts]
    else:
        notes += said[:1]
    tasks = pd.concat([part.rename(columns=spelling) for part in parts]).sort_index(kind="stable")
    is_answered = tasks.notna().any(axis=1)
    has_none = ~is_answered.groupby(level=0).transform("any") & ~tasks.index.duplicated()
    if skipped := int((~is_answered).sum()):
        notes.append(f"Of {counted(len(tasks), 'task')}, {skipped:,} went unanswered.")
    return tasks[is_answered | has_none]


def find_rows_by_label(frame: pd.DataFrame) -> list[Question]:
    """A row for each label shown. Some columns tell the task, with its one best and one worst."""
    head = frame.head(_SAMPLE_ROWS)
    for picks in _pick_columns(head):
        ends, others = _ends_of(head[picks]), head.drop(columns=picks)
        names = list(others.columns[:_MOST_KEYS])
        for keys in (*combinations(names, 1), *combinations(names, 2)):
            task = others.groupby(list(keys), dropna=False).ngroup().to_numpy()
            once = [np.bincount(task, ends == end) == 1 for end in (1, 3)]
            if np.mean(once) < 0.9 or len(head) < 3 * (task.max() + 1):
                continue
            labels = [
                (not holds_numbers(cells), cells.nunique(), str(name))
                for name, cells in others.items()
                if cells.nunique() <= min(MOST_LABELS, len(head) / 2)
                and pd.MultiIndex.from_arrays([task, cells]).duplicated().mean() < 0.02
            ]
            if labels:
                columns = max(labels)[2], *picks
                return [Question(f"Best and worst {columns[0]}", "best-worst", columns, keys=keys)]
    return []


def _pick_columns(frame: pd.DataFrame) -> Iterator[list[str]]:
    """Two of ticks, called best and worst; or one with 1, 0 and −1, or with such words."""
    few = [str(name) for name in frame if frame[name].nunique() <= 3]
    best, worst = ([name for name in few if is_titled(end, name)] for end in ("best", "worst"))
    yield from ([first, last] for first in best[:1] for last in worst[:1] if first != last)
    yield from ([name] for name in few if {1, 3} <= set(_ends_of(frame[[name]])))


def _ends_of(picks: pd.DataFrame) -> np.ndarray:
    """1 for the best, 3 for the worst, and 2 for any other."""
    if picks.shape[1] == 2:
        best, worst = (_is_ticked(cells) for _, cells in picks.items())
        return np.asarray(2 - best + worst)
    if holds_numbers(cells := picks.iloc[:, 0]):
        return np.asarray(2 - 1 * (cells == 1) + (cells == -1))
    return np.where((ends := ends_in(picks)[:, 0]) == 0, 2, ends)


def _is_ticked(cells: pd.Series) -> np.ndarray:
    if holds_numbers(cells):
        return np.asarray(1 * (cells.astype(float) > 0))
    steps = known_steps([str(cell) for cell in cells.dropna().unique()]) or {}
    unticked = [word for word, step in steps.items() if step < max(steps.values())]
    return np.asarray(1 * (cells.notna() & ~cells.isin(unticked)))


def from_rows_by_label(
    table: Table, question: Question, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tasks, under the number of their first row, and their places."""
    frame, (label, *picks) = table.frame, question.columns
    cases, first_rows = _gathered(frame.drop(columns=[label, *picks]), question.keys, "task", notes)
    labels, ends = label_cells(table, label), _ends_of(frame[picks])
    if (lacking := labels.isna().to_numpy()).any():
        warn(
            f"The label is missing in {in_rows(frame.index[lacking])}, which is left out.",
            "rows_left_out",
        )
    wide = from_triples(first_rows[~lacking], labels[~lacking], ends[~lacking], cases.index)
    return cases, wide.where((wide != 2).gt(wide.isna()).any(axis=1), axis=0)


def from_long(
    table: Table, question: Question, zero: str | None, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cases, under the number of their first row, and their places."""
    frame, (case, label, place) = table.frame, question.columns
    if (lacking := frame[[case, label]].isna().any(axis=1)).any():
        raise InputError(
            f"The case or label is missing in {in_rows(frame.index[lacking])}. Fill it in."
        )
    cases, first_rows = _gathered(frame.drop(columns=[label, place]), (case,), "case", notes)
    labels, places = label_cells(table, label), as_numbers(frame[place])
    wide = from_triples(first_rows, labels, places, cases.index)
    return cases, from_positions(wide, list(wide.columns), zero, notes)


def _gathered(
    rows: pd.DataFrame, keys: tuple[str, ...], noun: str, notes: list[str]
) -> tuple[pd.DataFrame, pd.Series]:
    """Rows with the same keys as one, under the number of the first; and each row's first."""
    numbers = rows.index.to_series()
    first_rows = numbers.groupby([rows[name] for name in keys], dropna=False).transform("min")
    varying = rows.columns[rows.groupby(first_rows).nunique().max() > 1]
    if len(varying):
        notes.append(f"Left out {listed(varying)}, which does not stay the same within a case.")
    cases = rows.drop(columns=varying).groupby(first_rows).first().rename_axis(None)
    notes.append(f"Gathered the rows into {counted(len(cases), noun)} by {listed(keys)}.")
    return cases, first_rows
