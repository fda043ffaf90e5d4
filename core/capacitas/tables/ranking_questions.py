"""Finding the columns of a table that hold rankings, and how they are laid out."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, takewhile
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from capacitas.tables.label_sets import is_tick_box, lists_labels
from capacitas.tables.ranking_cells import NOT_RANKED, place_in, stated_places
from capacitas.tables.roles import is_called_grade, is_identifier, words_of
from capacitas.values.frames import holds_numbers
from capacitas.values.statements import ORDER_SIGN, parse_chains, states_order

Layout: TypeAlias = Literal["positions", "points", "orderings", "cell", "long", "sets"]

_SAMPLE_ROWS = 300
_MOST_BARE_COLUMNS = 30
_ABOUT_RANKING = re.compile(r"\b(rank|position|place|order|prefer|choice|priorit)")
_ABOUT_SETS = re.compile(r"\b(label|tag|topic|target|which|tick|select|check)s?\b|all that apply")
_MORE_IS_BETTER = re.compile(
    r"\b(points|score|votes|stars)\b|\b1\W{1,3}(is |being )?(least|worst|lowest)"
    r"|\b([2-9]|\d\d)\W{1,3}(is |being )?(most|best|highest|top|favou?rite)",
    re.IGNORECASE,
)
# A header is a question and an item: "Rank these [Tea]", "rank_Tea", "Tea rank", "Q1_2".
_FORMS = (
    r"(?P<question>rank(ing)?|position|label|tag)[_ .:]+(?!.* - |.*\]$)(?P<item>.+)",
    r"(?P<question>.*?)\s*\[(?P<item>.+)\]",
    r"(?P<question>.+) - (?P<item>.+)",
    r"(?P<item>.+?)[_ .]+\(?(?P<question>rank(ing)?|position|place|choice|preference)\)?",
    r"(?P<question>.*?)[_ .#]*(?P<item>\d+(st|nd|rd|th)?)",
    r"(?P<question>.+)[_.:](?P<item>.+)",
)


@dataclass(frozen=True)
class Question:
    """Columns that hold one ranking a row. ``layout`` is None where only the user can tell.

    A "long" layout has three: the case, the label and its position. "sets" only tell which
    labels apply.
    """

    title: str
    layout: Layout | None
    columns: tuple[str, ...]


def split_header(name: str) -> tuple[str, str]:
    """A header's question and item; the question is empty if it is all item."""
    for form in _FORMS:
        if match := re.fullmatch(form, name, re.IGNORECASE):
            return match["question"].strip(), match["item"].strip()
    return "", name


def items_of(columns: Sequence[str]) -> list[str]:
    """What tells the columns of one question apart."""
    stem = min(columns, key=lambda name: name.count(" - ")).rpartition(" - ")[0] + " - "
    if all(name.startswith(stem) for name in columns):  # An item may hold " - " too.
        return [name.removeprefix(stem) for name in columns]
    questions, items = zip(*map(split_header, columns), strict=True)
    shared = len(set(questions)) == 1 and len(set(items)) == len(items)
    return list(items if shared else columns)


def find_questions(frame: pd.DataFrame) -> list[Question]:
    """Every ranking in a table; if there is none, all that may be sets of labels."""
    head, groups = frame.head(_SAMPLE_ROWS), defaultdict(list)
    for name in frame.columns:
        question = split_header(name)[0] or ("place" if place_in(name) else "")
        if question and not name.endswith(" - Text"):  # That is Qualtrics' box for "Other".
            groups[question].append(name)
    for title in sorted(groups, key=len, reverse=True):
        stem = title.rpartition(" - ")[0]
        if len(groups[title]) == 1 and len(groups.get(stem, ())) > 1:  # An item with " - " in it.
            members = {*groups[stem], *groups.pop(title)}
            groups[stem] = [name for name in frame.columns if name in members]
    found = [
        Question(title, layout_of(head[names]), tuple(names))
        for title, names in groups.items()
        if len(names) > 1 and _is_grid(head[names], title)
    ]
    found += [
        Question(name, layout_of(head[[name]]), (name,))
        for name in head.columns
        if _is_cell(head[name])
    ]
    # A column called rank_<label> is this program's own form, and leaves no doubt.
    own = [q for q in found if all(name.startswith("rank_") for name in q.columns)]
    return own or found or _bare_grid(head) or _long(frame) or _sets(head, groups)


def is_about_labels(question: Question, frame: pd.DataFrame) -> bool:
    """Whether a table is evidently for this question. Options may have yes/no criteria too."""
    if question.layout != "sets":
        return True
    is_plain = len(question.columns) == 1 or bool(_ABOUT_SETS.search(words_of(question.title)))
    return is_plain and not any(map(is_called_grade, frame.columns.drop(list(question.columns))))


def _sets(head: pd.DataFrame, groups: Mapping[str, list[str]]) -> list[Question]:
    """Tick boxes under one title, cells that list labels, or else the last columns if 0 or 1."""
    found = [
        Question(title, "sets", tuple(names))
        for title, names in groups.items()
        if len(names) > 1 and all(is_tick_box(head[name]) for name in names if head[name].count())
    ]
    found += [Question(name, "sets", (name,)) for name in head.columns if lists_labels(head[name])]
    last = list(takewhile(lambda name: is_tick_box(head[name]), head.columns[::-1]))[::-1]
    if not found and len(last) > 1:
        return [Question("yes or no", "sets", tuple(last))]
    return [
        question
        for question in found
        if _ABOUT_SETS.match(question.title) and len(question.columns) > 1
    ] or found


def layout_of(cells: pd.DataFrame) -> Layout | None:
    """The layout of one question's columns, if it is evident."""
    if cells.shape[1] == 1:
        lists_numbers = cells.iloc[:, 0].dropna().astype("str").str.fullmatch(r"[\d\s,;|]+").all()
        return None if lists_numbers else "cell"
    items = items_of(list(cells.columns))
    if stated_places(cells) is None:
        return "orderings"
    if not all(map(place_in, items)):
        return None if may_be_points(cells) else "positions"
    about_places = re.search(r"choice|place|\d(st|nd|rd|th)\b|first", words_of(cells.columns[0]))
    return "orderings" if about_places else None


def may_be_points(cells: pd.DataFrame) -> bool:
    """Whether headers or captions hint that the highest number is the best."""
    captions = [
        str(x)
        for _, c in cells.head(_SAMPLE_ROWS).items()
        if not holds_numbers(c)
        for x in c.unique()
    ]
    return any(
        map(
            _MORE_IS_BETTER.search, [*(name.replace("_", " ") for name in cells.columns), *captions]
        )
    )


def _is_grid(cells: pd.DataFrame, title: str) -> bool:
    named = bool(_ABOUT_RANKING.search(words_of(title)))
    if stated_places(cells) is not None:
        return title.lower().startswith("rank") or _are_permutations(cells, 0.5 if named else 0.9)
    mixed = any(holds_numbers(column) and column.count() for _, column in cells.items())
    if mixed or not all(map(place_in, items_of(list(cells.columns)))):
        return False
    # The same labels turn up in several places, but seldom twice in a row.
    shared = sum(cells.nunique()) > len(set(cells.to_numpy(dtype=object)[cells.notna().to_numpy()]))
    repeats = cells.astype(object).nunique(axis=1) < cells.count(axis=1)
    return bool((named or shared) and repeats.mean() < (0.5 if named else 0.1))


def _are_permutations(cells: pd.DataFrame, share: float) -> bool:
    """Whether this share of the rows counts 1, 2, 3, … without a repeat, unlike ratings."""
    places = stated_places(cells)
    if places is None:
        return False
    ranked = np.sort(np.where((places < 1) | np.isin(places, NOT_RANKED), np.nan, places), axis=1)
    ranked = ranked[(~np.isnan(ranked)).any(axis=1)]
    counts_up = (np.isnan(ranked) | (ranked == np.arange(1, ranked.shape[1] + 1))).all(axis=1)
    return bool((ranked == 2).any() and counts_up.mean() >= share)


def _is_cell(column: pd.Series) -> bool:
    if holds_numbers(column) or not len(texts := column.dropna().astype("str")):
        return False
    has_signs = texts.str.contains(ORDER_SIGN.pattern).mean() >= 0.5
    if has_signs and texts.iloc[:: 1 + len(texts) // 1_000].map(states_order).mean() >= 0.5:
        return True
    if texts.str.contains("[;|,]").mean() < 0.6:
        return False
    lists = [[tier[0] for chain in parse_chains(text) for tier in chain] for text in texts]
    pairs = {pair for labels in lists for pair in combinations(labels[:100], 2)}
    recurs = len({label for labels in lists for label in labels}) * 1.5 <= sum(map(len, lists))
    # "Tick all that apply" looks the same, but its lists keep one order, or vary in length.
    reordered = any((second, first) in pairs for first, second in pairs if first != second)
    full = np.mean([len(labels) == max(map(len, lists)) for labels in lists]) > 0.5
    if "all that apply" in (title := words_of(column.name)):
        return False
    return recurs and (bool(reordered and full) or bool(_ABOUT_RANKING.search(title)))


def _bare_grid(head: pd.DataFrame) -> list[Question]:
    """The longest run of neighbouring columns whose rows are permutations."""

    def could_be_places(name: str) -> bool:
        return bool(head[name].dtype.kind in "if" and 1 <= head[name].max() <= _MOST_BARE_COLUMNS)

    for fits, names in groupby(head.columns, could_be_places):
        run = list(names)[-_MOST_BARE_COLUMNS:] if fits else []
        for size in range(len(run), 1 if len(head) > 5 else 2, -1):
            for start in range(len(run) - size + 1):
                cells = head[run[start : start + size]]
                if cells.max().max() <= size and _are_permutations(cells, 0.9):
                    return [Question("ranking", layout_of(cells), tuple(cells.columns))]
    return []


def _long(frame: pd.DataFrame) -> list[Question]:
    """A row for each case and label; all other columns must describe the case alone."""
    ranks = [
        n for n in frame.columns if re.fullmatch("rank(ing)?|position|place|order", words_of(n))
    ]
    if len(ranks) != 1 or not holds_numbers(frame[ranks[0]]):
        return []
    others = frame.drop(columns=ranks).head(10 * _SAMPLE_ROWS)
    identifiers = [name for name in others.columns if is_identifier(others[name])]
    for case in dict.fromkeys([*identifiers, *others.columns[:20]]):
        varying = others.columns.drop(case)[others.groupby(case).nunique().max() > 1]
        if len(varying) == 1 and others[case].nunique() > 1:
            label = varying[0]
            if not others.duplicated([case, label]).any() and others[label].duplicated().any():
                return [Question(str(ranks[0]), "long", (case, label, str(ranks[0])))]
    return []
