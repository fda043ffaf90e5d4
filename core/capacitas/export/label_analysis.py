"""A table of cases with rankings, and what the user has said about it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd

from capacitas.base.errors import InputError, collect_warnings, warn
from capacitas.base.progress import Progress
from capacitas.data import ranking_problem
from capacitas.data.ranking_problem import CaseRole, RankingChoices, RankingProblem, Rankings
from capacitas.data.ranking_questions import Question, find_questions, is_about_labels
from capacitas.data.reader import Table
from capacitas.evaluation.label_comparison import LabelAccuracy
from capacitas.export.label_results import BASELINES, best_learner, model_summary
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import make_learner
from capacitas.label_ranking.preferences import Preferences

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class LabelDescription:
    """It never changes: an edit makes a new one. Each step may raise `InputError`, or ask."""

    table: Table
    choices: RankingChoices = field(default_factory=RankingChoices)

    @cached_property
    def questions(self) -> list[Question]:
        """The rankings that the table seems to hold."""
        return find_questions(self.table.frame)

    @cached_property
    def rankings(self) -> Rankings:
        """The chosen one's answers."""
        return ranking_problem.read_rankings(self.table.frame, self.questions, self.choices)

    @cached_property
    def roles(self) -> dict[str, tuple[CaseRole, str]]:
        """What the other columns are for."""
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

    @property
    def baselines(self) -> tuple[str, ...]:
        """The learners that every other is set beside."""
        has_relevance = self.rankings.are_sets and self.problem.features.shape[1]
        return BASELINES if has_relevance else BASELINES[:1]

    def check(self) -> None:
        """Raise `InputError` unless the table can be fitted as described."""
        _ = self._checked

    def learner(self, name: str, **wishes: Any) -> LabelRanker:
        """An unfitted learner that treats unranked labels as described."""
        return make_learner(name, unranked=self.problem.unranked, **wishes)

    def fit(self, learner: LabelRanker, progress: Progress) -> LabelRanker:
        """Fit a learner to all rows."""
        for message in self.warnings:
            warn(message)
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


@dataclass(eq=False)
class LabelAnalysis:
    """Label rankers by their name in the catalogue, and what made them."""

    models: dict[str, LabelRanker]
    source: str
    description: LabelDescription | None = None
    learners: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)
    comparison: dict[str, LabelAccuracy] | None = None
    experiment: pd.DataFrame | None = None
    picked: str | None = None

    @property
    def name(self) -> str:
        """The learner in use: the user's pick, else the best, else the first but the baselines."""
        if self.picked is None and self.comparison is not None:
            return best_learner(self.comparison)
        others = [name for name in self.models if name not in BASELINES]
        return self.picked or next(iter(others), list(self.models)[-1])

    @property
    def model(self) -> LabelRanker:
        """That learner's model."""
        return self.models[self.name]

    @property
    def summary(self) -> str:
        """What the model in use is."""
        return model_summary(self.model)

    def find(self, kind: type[Value]) -> Value | None:
        """The model of one class, be it the one that an automatic choice made."""
        models = (getattr(model, "best_", model) for model in self.models.values())
        return next((model for model in models if isinstance(model, kind)), None)
