"""A table of cases with rankings, as the input of a label ranker."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.errors import Ambiguity, InputError, collect_warnings
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.roles.codes import are_typed_as_codes, special_codes
from capacitas.roles.columns import IDENTIFIER, guess_name, reason_to_ignore
from capacitas.roles.guess import Roles, guess_roles
from capacitas.roles.names import is_called, words_of
from capacitas.roles.weights import are_counts, guess_weights
from capacitas.tables.rankings.answers import CaseRole, RankingChoices, Rankings
from capacitas.tables.rankings.question import Claim, Question
from capacitas.tables.rankings.questions import no_answers
from capacitas.tables.reader import Table
from capacitas.values.frames import as_categories, as_levels, as_numbers
from capacitas.values.ticks import Ticks, kind_of

FEATURE_ROLES = ("feature", "category")

UNRANKED = {
    "lower": "they rank lower than all the ranked ones, as in a top 3",
    "unseen": "they were not seen or not tried",
}
_SURVEY_RECORDS = ("progress", "finished", "status")


@dataclass(frozen=True, eq=False)
class RankingProblem:
    """Rankings with what is needed to learn from them.

    ``people`` says whose each row is, if some have several. Weights are "counts" or "survey" ones.
    Special codes among the ``features`` are missing values.
    """

    rankings: Rankings
    features: pd.DataFrame
    names: pd.Series | None
    weights: pd.Series | None
    unranked: str
    people: pd.Series | None
    weighting: str
    ticks: Ticks


class CaseRoles(NamedTuple):
    """Each other column's role, and the reason if it is left out by a guess.

    ``marks`` together tell people apart who have no id. ``codes`` are numbers that are no amounts.
    """

    roles: dict[str, tuple[CaseRole, str]]
    marks: tuple[str, ...]
    codes: dict[str, tuple[float, ...]]


def case_roles(
    table: Table, rankings: Rankings, questions: list[Question], choices: RankingChoices
) -> CaseRoles:
    """As the user has said, or else guessed. A column said to be a feature is taken as it is."""
    cases, roles, question = rankings.cases, dict(choices.roles), rankings.question
    reasons = {
        n: "another ranking" for q in questions if q.claim <= Claim.RANKING for n in q.columns
    }
    if "response id" in map(words_of, cases.columns):
        reasons |= {n: "record keeping" for n in cases.columns if words_of(n) in _SURVEY_RECORDS}
    reasons |= dict.fromkeys(question.extras, "part of the question, but no answer")
    reasons |= no_answers(table)
    if question.layout == "long":
        roles.setdefault(question.columns[0], "ignored" if "name" in roles.values() else "name")
    free = [name for name in cases.columns if name not in roles and name not in reasons]
    if (weights := guess_weights(cases[free])) and "weight" not in roles.values():
        roles[weights[0]] = "weight"
    reasons |= dict.fromkeys(weights, "another weight")
    rows = cases[~cases.index.duplicated()]
    usable = [
        name
        for name in cases.columns
        if roles.get(name, "feature") in FEATURE_ROLES
        and reasons.get(name, IDENTIFIER) == IDENTIFIER
    ]
    guessed = guess_roles(
        rows[usable],
        None,
        roles,
        finds_unit="person" not in roles.values() and cases.index.is_unique,
        finds_time=False,
        of_people=question.layout == "best-worst",
    )
    marks = () if "feature" in map(roles.get, guessed.marks) else guessed.marks
    roles |= dict.fromkeys(guessed.having("group"), "person")
    roles |= dict.fromkeys(guessed.having("category"), "category")
    typed = [name for name in usable if name not in roles and name in table.texts]
    roles |= {n: "category" for n in typed if are_typed_as_codes(table.texts[n], table.frame[n])}
    if "person" in roles.values():
        reasons |= {name: "a task's number" for name in cases.columns if is_called(name, "task")}
    keys = (n for n in cases.columns if n not in roles and reasons.get(n) == IDENTIFIER)
    name = next(keys, None) or guess_name(rows[[n for n in free if n not in roles]])
    if name and not {"name", "person"} & set(roles.values()):
        roles[name] = "name"

    reasons = {name: guessed.guesses[name].reason for name in guessed.having("ignored")} | reasons

    def guess(name: str) -> tuple[CaseRole, str]:
        reason = reasons.get(name) or reason_to_ignore(rows[name])
        if name not in reasons and name not in choices.levels and (kind := kind_of(rows[name])):
            return "feature", kind
        return ("ignored", reason) if reason else ("feature", "")

    whole = {name: (roles[name], "") if name in roles else guess(name) for name in cases.columns}
    unsaid = [n for n in whole if whole[n][0] == "feature" and n not in {*roles, *choices.levels}]
    return CaseRoles(whole, marks, {n: codes for n in unsaid if (codes := special_codes(rows[n]))})


def build_ranking_problem(
    table: Table, rankings: Rankings, guessed: CaseRoles, choices: RankingChoices
) -> RankingProblem:
    """Put the parts together. What unranked labels mean must be known by now."""
    if rankings.incomplete and choices.unranked is None:
        raise Ambiguity(
            f"Labels are left unranked in {counted(rankings.incomplete, 'row')}, and the file "
            "cannot tell why.",
            "unranked",
            UNRANKED,
        )
    cases, roles = rankings.cases, guessed.roles

    def having(role: CaseRole) -> list[str]:
        return [name for name, (its, _) in roles.items() if its == role]

    if len(having("weight")) > 1:
        raise InputError(f"{listed(having('weight'))} are all marked as the weight. Keep one.")
    weights = next((cases[name] for name in having("weight")), None)
    if weights is not None and weights.hasnans:  # A row without an answer needs none.
        weights = weights.mask(weights.isna() & ~_has_answer(rankings), 0)
    if weights is not None and (bad := ~(as_numbers(weights) >= 0)).any():
        raise InputError(
            f"The weight {quoted(weights.name)} is missing or negative in "
            f"{in_rows(cases.index[bad])}. "
            "Give each row a weight of 0 or more, or ignore the column."
        )
    features = cases[[name for name in roles if roles[name][0] in FEATURE_ROLES]]
    typed = table.as_categories(having("category"))
    for name in having("category"):
        cells = typed[name].loc[cases.index] if name in table.texts else cases[name]
        features[name] = as_categories(cells)
    for name in choices.levels.keys() & set(having("feature")):
        features[name] = as_levels(features[name], choices.levels[name])
    for name, codes in guessed.codes.items():
        features[name] = features[name].mask(features[name].isin(codes))
    ticks = Ticks.among(features, {name: roles[name][1] for name in having("feature")})
    with collect_warnings():
        features = ticks.applied(features)
    named = having("name") + having("person")
    names = next((table.as_typed(name).loc[cases.index] for name in named), None)
    by_row = None if cases.index.is_unique else cases.index.to_series()
    if guessed.marks:
        by_row = Roles(marks=guessed.marks).groups_in(cases)
    people = next((cases[name] for name in having("person")), by_row)
    are_counted = weights is None or are_counts(weights.astype(float))
    weighting = choices.weighting or ("counts" if are_counted else "survey")
    # What was not shown in a best-worst task is not below the worst.
    is_best_worst = rankings.question.layout == "best-worst"
    unranked = "unseen" if is_best_worst else choices.unranked or "unseen"
    return RankingProblem(rankings, features, names, weights, unranked, people, weighting, ticks)


def _has_answer(rankings: Rankings) -> Bools:
    if rankings.positions is not None:
        return rankings.positions.notna().any(axis=1).to_numpy()
    assert rankings.statements is not None
    return np.array(list(map(bool, rankings.statements)))
