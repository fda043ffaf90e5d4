"""A table of cases with rankings, as the input of a label ranker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from capacitas._util.errors import Ambiguity, InputError, collect_warnings
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.tables import ranking_cells
from capacitas.tables.label_sets import is_tick_box, positions_of_sets
from capacitas.tables.ranking_questions import Layout, Question, items_of, layout_of, may_be_points
from capacitas.tables.roles import guess_name, reason_to_ignore, words_of
from capacitas.values.frames import as_categories, as_levels, as_numbers, holds_numbers
from capacitas.values.statements import MOST_LABELS, Chain, stated_pairs

CaseRole: TypeAlias = Literal["feature", "category", "name", "weight", "ignored"]

FEATURE_ROLES = ("feature", "category")

UNRANKED = {
    "lower": "they rank lower than all the ranked ones, as in a top 3",
    "unseen": "they were not seen or not tried",
}
# Plain "weight" is not here: it is as likely to be a person's.
_WEIGHT_NAMES = ("voters", "count", "sample weight", "survey weight", "case weight")
_SURVEY_RECORDS = ("progress", "finished", "status")


@dataclass(frozen=True)
class RankingChoices:
    """What the user has said. None leaves it to be worked out, or asked.

    ``ranking`` is a question's title, or the columns themselves.
    """

    ranking: str | tuple[str, ...] | None = None
    layout: Layout | None = None
    zero: str | None = None
    unranked: str | None = None
    roles: Mapping[str, CaseRole] = field(default_factory=dict)
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Rankings:
    """One question's answers: ``positions``, or if they are loose statements, ``chains``.

    ``cases`` holds the other columns, with a row for each answer.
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

    @property
    def are_sets(self) -> bool:
        """Whether the answers only tell which labels apply."""
        return self.question.layout == "sets"

    @property
    def incomplete(self) -> int:
        """The number of rows that rank some labels but not all."""
        if self.positions is None or self.are_sets:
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
                return listed(places.index[places == 1], quote=False, most=12) or "no label"
            chains = [[list(tier.index) for _, tier in places.groupby(places)]]
            unranked = list(places.index[places.isna()])
        words = ", ".join(" > ".join(" = ".join(tier) for tier in chain) for chain in chains)
        rest = f" (not ranked: {listed(unranked, quote=False, most=3)})" if unranked else ""
        return words + rest if words else "nothing is ranked"

    def first_rows(self, count: int = 3) -> list[str]:
        """The first answers read back, for the user to check."""
        return [f"Row {row}: {self.in_words(i)}" for i, row in enumerate(self.cases.index[:count])]


@dataclass(frozen=True, eq=False)
class RankingProblem:
    """Rankings with what is needed to learn from them."""

    rankings: Rankings
    features: pd.DataFrame
    names: pd.Series | None
    weights: pd.Series | None
    unranked: str


def read_rankings(frame: pd.DataFrame, found: list[Question], choices: RankingChoices) -> Rankings:
    """The answers to the chosen question. What the file cannot tell raises an `Ambiguity`."""
    question, notes = _choose(frame, found, choices), list[str]()
    cells, cases = frame[list(question.columns)], frame.drop(columns=list(question.columns))
    if cells.isna().all(axis=None):
        raise InputError(
            f"The ranking in {listed(question.columns)} is empty. Choose other columns."
        )
    if question.layout not in ("cell", "sets") and cells.shape[1] == 1:
        lists = cells.iloc[:, 0].astype("str").str.strip(",;| ")
        cells = lists.str.split(r"[\s,;|]+", n=MOST_LABELS, expand=True, regex=True)
        cells = cells.rename(columns=lambda i: str(i + 1))
    positions = chains = None
    with collect_warnings() as warnings:
        if question.layout in ("positions", "points"):
            positions = ranking_cells.from_positions(
                cells, items_of(list(cells.columns)), choices.zero, notes
            )
            if question.layout == "points":
                positions = positions.rank(axis=1, method="min", ascending=False)
        elif question.layout == "orderings":
            places = [ranking_cells.place_in(item) or 0 for item in items_of(list(cells.columns))]
            in_order = cells.iloc[:, np.argsort(places, kind="stable")] if all(places) else cells
            positions = ranking_cells.from_orderings(in_order, choices.zero, notes)
        elif question.layout == "sets":
            positions = positions_of_sets(cells, items_of(list(cells.columns)), notes)
        elif question.layout == "long":
            cases, positions = _from_long(frame, question, choices.zero, notes)
        else:
            chains = ranking_cells.chains_in(cells.iloc[:, 0])
            if _are_rankings(chains):
                positions, chains = ranking_cells.from_chains(chains), None
    return Rankings(question, cases, positions, chains, notes, warnings)


def case_roles(
    rankings: Rankings, found: list[Question], choices: RankingChoices
) -> dict[str, tuple[CaseRole, str]]:
    """Each other column's role, and the reason if it is left out by a guess."""
    cases, roles = rankings.cases, dict(choices.roles)
    other_rankings = {name for q in found if q.layout != "sets" for name in q.columns}
    if rankings.question.layout == "long":
        roles.setdefault(
            rankings.question.columns[0], "ignored" if "name" in roles.values() else "name"
        )
    free = [name for name in cases.columns if name not in roles and name not in other_rankings]
    counts = [n for n in free if words_of(n) in _WEIGHT_NAMES and cases[n].dtype.kind in "if"]
    if counts and "weight" not in roles.values():
        roles[counts[0]] = "weight"
    if "name" not in roles.values() and (
        name := guess_name(cases[[n for n in free if n not in roles]])
    ):
        roles[name] = "name"
    is_survey = "response id" in map(words_of, cases.columns)
    described: dict[str, tuple[CaseRole, str]] = {}
    for name in cases.columns:
        reason = ""
        if name not in roles:
            reason = (
                "another ranking" if name in other_rankings else reason_to_ignore(cases[name]) or ""
            )
            reason = "record keeping" if is_survey and words_of(name) in _SURVEY_RECORDS else reason
            is_ticked = (
                not holds_numbers(cases[name]) and cases[name].hasnans and reason == "constant"
            )
            reason = "" if is_ticked else reason
        described[name] = roles.get(name, "ignored" if reason else "feature"), reason
    return described


def as_cases(cases: pd.DataFrame, roles: Mapping[str, tuple[CaseRole, str]]) -> pd.DataFrame:
    """The columns, with those that are marked as categories no longer numbers."""
    marked = [name for name, (role, _) in roles.items() if role == "category"]
    cases = cases.copy(deep=False)
    for name in marked:
        cases[name] = as_categories(cases[name])
    return cases


def build_ranking_problem(
    rankings: Rankings, roles: Mapping[str, tuple[CaseRole, str]], choices: RankingChoices
) -> RankingProblem:
    """Put the parts together. What unranked labels mean must be known by now."""
    if rankings.incomplete and choices.unranked is None:
        raise Ambiguity(
            f"Labels are left unranked in {counted(rankings.incomplete, 'row')}, and the file "
            "cannot tell why.",
            "unranked",
            UNRANKED,
        )
    cases = rankings.cases

    def having(role: CaseRole) -> list[str]:
        return [name for name, (its, _) in roles.items() if its == role]

    if len(having("weight")) > 1:
        raise InputError(f"{listed(having('weight'))} are all marked as the weight. Keep one.")
    weights = next((cases[name] for name in having("weight")), None)
    if weights is not None and (bad := ~(as_numbers(weights) >= 0)).any():
        raise InputError(
            f"The weight {quoted(weights.name)} is missing or negative in "
            f"{in_rows(cases.index[bad])}. "
            "Give each row a weight of 0 or more, or ignore the column."
        )
    features = as_cases(cases, roles)[[n for n in roles if roles[n][0] in FEATURE_ROLES]]
    for name in choices.levels.keys() & set(having("feature")):
        features[name] = as_levels(features[name], choices.levels[name])
    names = next((cases[name] for name in having("name")), None)
    return RankingProblem(rankings, features, names, weights, choices.unranked or "unseen")


def _choose(frame: pd.DataFrame, found: list[Question], choices: RankingChoices) -> Question:
    if isinstance(choices.ranking, tuple) and choices.ranking:
        cells = frame[list(choices.ranking)]
        are_ticks = cells.shape[1] > 1 and all(is_tick_box(column) for _, column in cells.items())
        own = Question("ranking", "sets" if are_ticks else layout_of(cells), choices.ranking)
        found = [q for q in found if q.columns == choices.ranking] or [own]
    elif choices.ranking is not None:
        found = [question for question in found if question.title == choices.ranking]
    if not found:
        raise InputError(
            "No ranking was found. Name the columns that hold it, or give each label a column "
            "called rank_<label> with its position, or label_<label> with 1 where it applies."
        )
    if len(found) > 1:
        what = "sets of labels" if found[0].layout == "sets" else "rankings"
        titles = {question.title: f"use {quoted(question.title)}" for question in found}
        raise Ambiguity(f"The table holds {len(found)} {what}.", "ranking", titles)
    question, layout = found[0], choices.layout or found[0].layout
    if layout is None and may_be_points(frame[list(question.columns)]):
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
    return Question(question.title, layout, question.columns)


def _are_rankings(chains: pd.Series) -> bool:
    """Whether each cell is one chain without a cycle, and not all are single pairs."""
    cells = [cell for cell in chains if cell]
    labels = [[label for tier in cell[0] for label in tier] for cell in cells]
    single = all(len(cell) == 1 for cell in cells) and all(len(set(x)) == len(x) for x in labels)
    return single and any(len(x) != 2 for x in labels)


def _from_long(
    frame: pd.DataFrame, question: Question, zero: str | None, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cases, under the number of their first row, and their positions."""
    case, label, place = question.columns
    if (lacking := frame[[case, label]].isna().any(axis=1)).any():
        raise InputError(
            f"The case or label is missing in {in_rows(frame.index[lacking])}. Fill it in."
        )
    first_rows = frame.index.to_series().groupby(frame[case]).transform("min")
    cases = frame.drop(columns=[label, place])
    varying = cases.columns[cases.groupby(first_rows).nunique().max() > 1]
    if len(varying):
        notes.append(f"Left out {listed(varying)}, which does not stay the same within a case.")
    cases = cases.drop(columns=varying).groupby(first_rows).first().rename_axis(None)
    notes.append(f"Gathered the rows into {counted(len(cases), 'case')} by {quoted(case)}.")
    wide = ranking_cells.from_triples(
        first_rows, frame[label], as_numbers(frame[place]), cases.index
    )
    return cases, ranking_cells.from_positions(wide, list(wide.columns), zero, notes)
