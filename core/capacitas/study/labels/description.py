"""A table of cases with rankings, and what the user has said about it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.progress import Progress
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import BASELINES, make_learner
from capacitas.label_ranking.preferences import Preferences
from capacitas.tables import ranking_problem
from capacitas.tables.ranking_problem import CaseRole, RankingChoices, RankingProblem, Rankings
from capacitas.tables.ranking_questions import Question, find_questions, is_about_labels
from capacitas.tables.reader import Table


@dataclass(frozen=True, eq=False)
class LabelDescription:
    """It never changes: an edit makes a new one. Each step may raise `InputError`, or ask.

    ``settled`` rankings and roles come from a saved analysis, and stand in for the guesses.
    """

    table: Table
    choices: RankingChoices = field(default_factory=RankingChoices)
    settled: tuple[Rankings, dict[str, tuple[CaseRole, str]]] | None = None

    @cached_property
    def questions(self) -> list[Question]:
        """The rankings that the table seems to hold."""
        return find_questions(self.table.frame)

    @cached_property
    def rankings(self) -> Rankings:
        """The chosen one's answers."""
        if self.settled is not None:
            return self.settled[0]
        return ranking_problem.read_rankings(self.table.frame, self.questions, self.choices)

    @cached_property
    def roles(self) -> dict[str, tuple[CaseRole, str]]:
        """What the other columns are for."""
        if self.settled is not None:
            return self.settled[1]
        return ranking_problem.case_roles(self.rankings, self.questions, self.choices)

    @cached_property
    def problem(self) -> RankingProblem:
        """Features, names and weights."""
        return ranking_problem.build_ranking_problem(self.rankings, self.roles, self.choices)

    @property
    def preferences(self) -> Preferences:
        """The rankings as the learners take them."""
        return self._checked[0]

    @property
    def warnings(self) -> list[str]:
        """What is odd about the rankings, or cannot be settled by them."""
        return self._checked[1]

    @property
    def question(self) -> Question | None:
        """The ranking that is meant, as far as that is known."""
        try:
            return self.rankings.question
        except InputError:
            return next(iter(self.questions), None)

    @property
    def is_evident(self) -> bool:
        """Whether the table is plainly one of rankings or label sets."""
        return any(is_about_labels(question, self.table.frame) for question in self.questions)

    @cached_property
    def record_keeping(self) -> set[str]:
        """The columns that would be ignored if the user said nothing about them."""
        unsaid = replace(self.choices, roles={})
        guessed = ranking_problem.case_roles(self.rankings, self.questions, unsaid)
        return {name for name, (role, _) in guessed.items() if role == "ignored"}

    @property
    def may_have_features(self) -> bool:
        """False once it is known that no column is a feature."""
        try:
            return any(role == "feature" for role, _ in self.roles.values())
        except InputError:
            return True

    @property
    def baselines(self) -> tuple[str, ...]:
        """The learners that every other is set beside."""
        has_relevance = self.rankings.are_sets and self.problem.features.shape[1]
        return BASELINES if has_relevance else BASELINES[:1]

    def check(self) -> None:
        """Raise `InputError` unless the table can be fitted as described."""
        _ = self._checked

    def fit(self, name: str, progress: Progress, **wishes: Any) -> LabelRanker:
        """The catalogue's learner of this name, fitted to all rows."""
        learner = make_learner(name, unranked=self.problem.unranked, **wishes)
        return learner._fit(self.problem.features, self.preferences, progress)

    @cached_property
    def _checked(self) -> tuple[Preferences, list[str]]:
        rankings, unranked, weights = self.rankings, self.problem.unranked, self.problem.weights
        with collect_warnings() as warnings:
            if rankings.positions is None:
                stated = Preferences.from_statements(rankings.statements, None, unranked, weights)
            else:
                stated = Preferences.from_positions(rankings.positions, unranked, weights)
            stated.usable().warn_of_gaps()
        return stated, [*rankings.warnings, *warnings]
