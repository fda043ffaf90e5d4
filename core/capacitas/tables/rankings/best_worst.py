"""Best-worst (MaxDiff) questions: two columns and those shown, or a column a label."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, warn
from capacitas._util.wording import in_rows
from capacitas.roles.names import words_of
from capacitas.tables.rankings.cells import check_label_count, from_triples
from capacitas.tables.rankings.headers import is_titled, items_of, places_of
from capacitas.tables.rankings.question import Claim, Question, Sample
from capacitas.values.frames import holds_numbers
from capacitas.values.vocabulary import TITLES


def find_best_worst(
    sample: Sample, names: list[str], groups: Mapping[str, list[str]]
) -> Iterator[Question]:
    """Two columns that never agree, and pick from what was shown or are called best and worst."""
    alone = (name for name in names if not any(name in group for group in groups.values()))
    marked = [name for name in alone if _has_ends(sample.cells[name])]
    for title, group in [*groups.items(), ("best and worst", marked)]:
        if len(group) > 2 and not any(_has_numbers(sample, name) for name in group):
            ends = ends_in(sample.frame[group])
            once = [(ends == end).sum(axis=1)[ends.any(axis=1)] == 1 for end in (1, 3)]
            if once[0].size and np.mean(once) >= 0.9:
                yield Question(title, "best-worst", tuple(group))
    taken = {name for group in groups.values() if _are_places(group) for name in group}
    for best, worst, titled in _pairs(sample, names):
        picks = sample.labels([best, worst])
        picks = picks[(picks != "").all(axis=1)]
        is_shared = len({*picks[:, 0]} & {*picks[:, 1]}) > 0 and len({*picks.ravel()}) > 2
        if taken & {best, worst} or not is_shared or np.mean(picks[:, 0] == picks[:, 1]) > 0.05:
            continue
        others = ([n for n in group if n not in (best, worst)] for group in groups.values())
        near = sorted(filter(None, others), key=lambda group: _distance(sample, group, best))
        shown = next((group for group in near[:4] if _were_shown(sample, group, best, worst)), [])
        if shown or (titled and not holds_numbers(sample.cells[best])):
            taken |= {best, worst}
            claim = Claim.RANKING if shown else Claim.GUESS
            yield Question(f"{best} and {worst}", "best-worst", (best, worst, *shown), claim=claim)


def _has_ends(cells: pd.Series) -> bool:
    """Whether a column says little else than that its label is best or worst."""
    is_short = not holds_numbers(cells) and cells.nunique() <= 3
    return is_short and bool((ends_in(cells.to_frame()) % 2).any())


def _has_numbers(sample: Sample, name: str) -> bool:
    cells = sample.cells[name]
    return bool(
        cells.count() if holds_numbers(cells) else sample.texts(name).str.contains(r"\d").any()
    )


def _are_places(group: list[str]) -> bool:
    """As in "Most preferred", "2", "3", "Least preferred"."""
    return len(group) > 2 and places_of(group) is not None and is_titled("worst", group[-1])


def _pairs(sample: Sample, names: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Candidates for best and worst, and whether they are called so."""
    called = {
        end: {TITLES[end].sub("", words_of(n)): n for n in names if is_titled(end, n)}
        for end in ("best", "worst")
    }
    for rest, best in called["best"].items():
        if rest in called["worst"]:
            yield best, called["worst"][rest], True
    for first, second in pairwise(names):
        if is_titled("worst", first) and is_titled("best", second):
            yield second, first, True
        elif is_titled("best", first) and is_titled("worst", second):
            yield first, second, True
        elif not (holds_numbers(sample.cells[first]) or re.search(r"\d", first + second)):
            yield first, second, False


def _distance(sample: Sample, group: list[str], name: str) -> float:
    """Those before a task's answers are nearer than those after."""
    first, last, place = sample.frame.columns.get_indexer(pd.Index([group[0], group[-1], name]))
    return float(place - last if last < place else first - place + 0.5)


def _were_shown(sample: Sample, group: list[str], best: str, worst: str) -> bool:
    if len(group) < 3 or (is_titled("ranking", group[0]) and not is_titled("shown", group[0])):
        return False
    cells = pd.DataFrame({name: sample.texts(name) for name in (best, worst, *group)})
    labels = _with_labels(cells).dropna(subset=[best, worst]).to_numpy(dtype=object)
    once = [(labels[:, 2:] == labels[:, end, None]).sum(axis=1) == 1 for end in (0, 1)]
    return bool(np.mean(once) >= 0.95)


def _with_labels(cells: pd.DataFrame) -> pd.DataFrame:
    """Best and worst may be given as positions among those shown."""
    picks, shown = cells.iloc[:, :2], cells.iloc[:, 2:].to_numpy(dtype=object)
    places = {str(place + 1): place for place in range(shown.shape[1])}
    if not (picks.isin(places.keys()) | picks.isna()).all(axis=None):
        return cells
    if all(
        (picks[name].isna() | (shown == picks[[name]].to_numpy()).any(axis=1)).mean() > 0.95
        for name in picks
    ):
        return cells
    named = cells.copy()
    for name, column in picks.items():
        at = column.map(places).fillna(0).to_numpy(dtype=int)
        named[name] = column.mask(column.notna(), shown[np.arange(len(shown)), at])
    return named


def ends_in(cells: pd.DataFrame) -> np.ndarray:
    """1 where a cell says best, 3 where it says worst, 2 for any other word, 0 if it is empty."""
    columns = []
    for _, column in cells.items():
        codes, texts = pd.factorize(column)
        ends = [3 if is_titled("worst", t) else 1 if is_titled("best", t) else 2 for t in texts]
        columns.append(np.array([*ends, 0])[codes])
    return np.column_stack(columns)


def is_by_label(cells: pd.DataFrame) -> bool:
    """Whether a task has a column a label, and not one for the best and one for the worst."""
    ends = ends_in(cells.head(1_000))
    has_marks = (ends == 3).any() and (ends == 0).any()
    return bool(cells.shape[1] > 2 and has_marks and cells.nunique().max() <= 3)


def from_best_worst(cells: pd.DataFrame, title: str, notes: list[str]) -> pd.DataFrame:
    """The best first, the others that were shown tied next, and the worst last."""
    if cells.shape[1] < 2:
        raise InputError(
            "Best-worst takes the best's column, the worst's, and any that were shown."
        )
    if is_by_label(cells):
        check_label_count(items := items_of(list(cells.columns), title))
        if not ((ends := ends_in(cells)) == 2).any():
            ends[(ends == 0) & ends.any(axis=1, keepdims=True)] = 2
            notes.append("Every label is taken as shown: an empty cell is between best and worst.")
        return pd.DataFrame(ends, cells.index, items).replace(0, np.nan)
    labels = _with_labels(cells).to_numpy(dtype=object)
    if (same := labels[:, 0] == labels[:, 1]).any():
        warn(
            f"Best and worst are the same in {in_rows(cells.index[same])}, which tells nothing.",
            "best_is_worst",
        )
    is_picked = (labels[:, 2:] == labels[:, :1]) | (labels[:, 2:] == labels[:, 1:2])
    labels[:, 2:][is_picked] = labels[same] = None
    labels[pd.isna(labels[:, :2]).all(axis=1)] = None
    rows, columns = np.nonzero(pd.notna(labels))
    places = np.array([1.0, 3.0, *[2.0] * (cells.shape[1] - 2)])[columns]
    if cells.shape[1] > 2:
        others = "The others shown are between them."
    else:
        others = "No column tells what else was shown, so worths overstate the differences."
    best, worst = cells.columns[:2]
    notes.append(f"'{best}' is taken as the best, and '{worst}' as the worst. {others}")
    return from_triples(cells.index[rows], pd.Series(labels[rows, columns]), places, cells.index)
