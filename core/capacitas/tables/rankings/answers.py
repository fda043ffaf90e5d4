"""One question's answers, read as the user has chosen."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from capacitas._util.errors import Ambiguity, InputError, collect_warnings
from capacitas._util.wording import listed, quoted
from capacitas.tables.rankings import cells as read
from capacitas.tables.rankings.best_worst import from_best_worst
from capacitas.tables.rankings.headers import items_of, places_of
from capacitas.tables.rankings.question import Layout, Question, label_cells, unanswered
from capacitas.tables.rankings.questions import may_be_points, question_in
from capacitas.tables.rankings.sets import sets_from_boxes, sets_from_lists
from capacitas.tables.rankings.tasks import from_long, from_rows_by_label, from_tasks
from capacitas.tables.reader import Table
from capacitas.values.names import find
from capacitas.values.statements import MOST_LABELS, SPLIT, Chain, stated_pairs

CaseRole: TypeAlias = Literal["feature", "category", "name", "person", "weight", "ignored"]


@dataclass(frozen=True)
class RankingChoices:
    """What the user has said. None leaves it to be worked out, or asked.

    ``ranking`` is a question's title, or the columns themselves. ``labels`` gives labels other
    names, as `relabelled` takes them.
    """

    ranking: str | tuple[str, ...] | None = None
    layout: Layout | None = None
    zero: str | None = None
    unranked: str | None = None
    roles: Mapping[str, CaseRole] = field(default_factory=dict)
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    write_ins: Literal["pool", "keep"] = "pool"
    weighting: Literal["counts", "survey"] | None = None


@dataclass(frozen=True, eq=False)
class Rankings:
    """One question's answers: ``positions``, or if they are loose statements, ``chains``.

    ``cases`` holds the other columns, with a row for each answer: a row's tasks repeat it.
    """

    question: Question
    cases: pd.DataFrame
    positions: pd.DataFrame | None
    chains: pd.Series | None
    notes: list[str]
    warnings: list[str]

    @property
    def statements(self) -> pd.Series | None:
        """Each row's (better, worse) pairs, if there are no positions."""
        return None if self.chains is None else self.chains.map(stated_pairs)

    @cached_property
    def label_counts(self) -> dict[str, int]:
        """How many rows rank or tick each label."""
        if self.positions is not None:
            given = self.positions == 1 if self.are_sets else self.positions.notna()
            return {str(label): int(n) for label, n in given.sum().items() if label != SPLIT}
        assert self.chains is not None
        rows = ([x for chain in chains for tier in chain for x in tier] for chains in self.chains)
        return Counter(label for row in rows for label in dict.fromkeys(row))

    @property
    def labels(self) -> list[str]:
        """Without the split between ticked and unticked."""
        return list(self.label_counts)

    @property
    def are_sets(self) -> bool:
        """Whether the answers only tell which labels apply."""
        return self.question.layout == "sets"

    @property
    def incomplete(self) -> int:
        """The number of rows that rank some labels but not all, for no evident reason."""
        if self.positions is None or self.question.layout in ("sets", "best-worst"):
            return 0
        ranked = self.positions.notna()
        return int((ranked.any(axis=1) & ~ranked.all(axis=1)).sum())

    def in_words(self, row: int) -> str:
        """One answer, by its position in the table: ``Juice > Tea = Cola``."""
        chains: list[Chain]
        if self.positions is None:
            assert self.chains is not None
            chains, unranked = self.chains.iloc[row], []
        else:
            places = self.positions.iloc[row]
            if self.are_sets:
                ticked = places.index[places == 1]
                has_commas = any("," in label for label in ticked)
                return listed(ticked, quote=has_commas, most=12) or "no label"
            chains = [[list(tier.index) for _, tier in places.groupby(places)]]
            unranked = list(places.index[places.isna()])
        words = ", ".join(" > ".join(" = ".join(tier) for tier in chain) for chain in chains)
        rest = f" (not ranked: {listed(unranked, quote=False, most=3)})" if unranked else ""
        return words + rest if words else "nothing is ranked"

    def first_rows(self) -> list[str]:
        """The first answers read back, for the user to check."""
        return [f"Row {row}: {self.in_words(i)}" for i, row in enumerate(self.cases.index[:3])]


def read_rankings(table: Table, questions: list[Question], choices: RankingChoices) -> Rankings:
    """The answers to the chosen question. What the file cannot tell raises an `Ambiguity`."""
    question, notes = _with_layout(table, choose(table, questions, choices), choices), list[str]()
    names, frame = list(question.columns), table.frame
    cells, cases = frame[names], frame.drop(columns=names)
    if cells.isna().all(axis=None):
        raise InputError(f"The ranking in {listed(names)} is empty. Choose other columns.")
    if question.layout in ("orderings", "best-worst") or len(names) == 1:
        cells = pd.DataFrame({name: label_cells(table, name) for name in names})
    if question.layout not in ("cell", "sets", "best-worst") and len(names) == 1:
        lists = cells.iloc[:, 0].str.strip(",;| ")
        cells = lists.str.split(r"[\s,;|]+", n=MOST_LABELS, expand=True, regex=True)
        cells = cells.rename(columns=lambda i: str(i + 1))
    labels = items_of(list(cells.columns), question.title)
    positions = chains = None
    with collect_warnings() as warnings:
        if question.layout == "positions":
            positions = read.from_positions(cells, labels, choices.zero, notes)
        elif question.layout == "points":
            positions = read.from_points(cells, labels, choices.zero, notes)
        elif question.layout == "orderings":
            if (places := places_of(list(cells.columns))) is None:
                notes.append("The columns are taken from left to right, as best to worst.")
            in_order = cells.iloc[:, np.argsort(places)] if places else cells
            positions = read.from_orderings(in_order, choices.zero, notes)
        elif question.layout == "sets" and len(names) == 1:
            positions = sets_from_lists(cells[names[0]], notes, pool=choices.write_ins == "pool")
        elif question.layout == "sets":
            gaps = np.column_stack([unanswered(table, name) for name in names])
            positions = sets_from_boxes(cells, gaps, labels, notes)
        elif question.layout == "best-worst" and question.tasks:
            cases = cases.loc[(positions := from_tasks(table, question, notes)).index]
        elif question.layout == "best-worst" and question.keys:
            cases, positions = from_rows_by_label(table, question, notes)
        elif question.layout == "best-worst":
            positions = from_best_worst(cells, question.title, notes)
        elif question.layout == "long":
            cases, positions = from_long(table, question, choices.zero, notes)
        else:
            chains = read.chains_in(cells.iloc[:, 0], notes)
            if _are_rankings(chains):
                positions, chains = read.from_chains(chains), None
    if positions is not None and question.layout == "sets":
        positions = _without_break_offs(positions, cases, notes)
    elif positions is not None:
        positions = positions.rank(axis=1, method="min")
    return Rankings(question, cases, positions, chains, notes, warnings)


def _without_break_offs(
    positions: pd.DataFrame, cases: pd.DataFrame, notes: list[str]
) -> pd.DataFrame:
    """Who ticked nothing and did not finish the survey may never have seen the question."""
    if (place := find("Finished", list(cases.columns))) is None:
        return positions
    is_unfinished = cases.iloc[:, place].astype("str").str.lower().isin(["false", "0", "0.0", "no"])
    is_blank = ~positions.drop(columns=SPLIT).eq(1).any(axis=1) & positions.notna().any(axis=1)
    if not (left := is_unfinished & is_blank).any():
        return positions
    notes.append(f"Of those with no tick, {left.sum():,} did not finish, and count as no answer.")
    return positions.mask(left, axis=0)


def relabelled(rankings: Rankings, names: Mapping[str, str]) -> Rankings:
    """With labels renamed, or dropped by an empty name. Those of one name count at their best."""
    names = {old: names[old] for old in rankings.labels if names.get(old, old) != old}
    if not names:
        return rankings
    kept = list(dict.fromkeys(filter(None, (names.get(old, old) for old in rankings.labels))))
    if len(kept) < 2 or SPLIT in kept:
        raise InputError(
            "At least two labels must stay. Keep more of them, or give them names of their own."
        )
    changes = [
        f"{quoted(old)} is {quoted(new) if new else 'dropped'}" for old, new in names.items()
    ]
    notes = [*rankings.notes, f"Labels: {listed(changes, quote=False)}."]
    if rankings.positions is None:
        assert rankings.chains is not None
        return replace(rankings, chains=read.renamed_chains(rankings.chains, names), notes=notes)
    by_label = rankings.positions.T.rename(index=names).drop(index="", errors="ignore")
    merged = by_label.groupby(level=0, sort=False).min().T
    positions = merged if rankings.are_sets else merged.rank(axis=1, method="min")
    return replace(rankings, positions=positions, notes=notes)


def choose(table: Table, questions: list[Question], choices: RankingChoices) -> Question:
    """The question that the user has named, or else the only one with the strongest claim."""
    if isinstance(choices.ranking, tuple) and choices.ranking:
        known = (question for question in questions if question.columns == choices.ranking)
        return next(known, None) or question_in(table, choices.ranking)
    if not (questions := [q for q in questions if choices.ranking in (None, (), q.title)]):
        raise InputError(
            "No ranking was found. Name the columns that hold it, or give each label a column "
            "called rank_<label> with its position, or label_<label> with 1 where it applies."
        )
    if len(questions) > 1 and questions[0].claim == questions[1].claim:
        titles = {question.title: question.kind for question in questions}
        raise Ambiguity(f"The table holds {len(questions)} questions.", "ranking", titles)
    return questions[0]


def _with_layout(table: Table, question: Question, choices: RankingChoices) -> Question:
    layout, names = choices.layout or question.layout, list(question.columns)
    is_numbered = len(names) == 1 or places_of(names)
    if layout is None and (may_be_points(table.frame[names]) or not is_numbered):
        raise Ambiguity(
            f"In {listed(question.columns, most=3)}, the highest number may be the best.",
            "layout",
            {"points": "the highest number is the best", "positions": "1 is the best"},
        )
    if layout is None:
        raise Ambiguity(
            f"The numbers in {listed(question.columns, most=3)} can be read in two ways: 2, 3, 1 "
            "may put label 3 first, or label 2.",
            "layout",
            {
                "positions": "each number is a label's position, so 2, 3, 1 puts label 3 first",
                "orderings": "they list labels from best to worst, so 2, 3, 1 puts label 2 first",
            },
        )
    wanted = {"cell": "one column", "long": "three columns: the case, the label and its position"}
    if len(question.columns) != {"cell": 1, "long": 3}.get(layout, len(question.columns)):
        raise InputError(f"The layout {quoted(layout)} takes {wanted[layout]}. Name just those.")
    return replace(question, layout=layout)


def _are_rankings(chains: pd.Series) -> bool:
    """Whether each cell is one chain without a cycle, and not all are single pairs."""
    cells = [cell for cell in chains if cell]
    labels = [[label for tier in cell[0] for label in tier] for cell in cells]
    single = all(len(cell) == 1 for cell in cells) and all(len(set(x)) == len(x) for x in labels)
    return single and any(len(x) != 2 for x in labels)
