"""Classes of people who rank alike: their tastes, who is in them, and each person's class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.errors import collect_warnings
from capacitas._util.wording import quoted
from capacitas.label_ranking.mixture import fit_mixture
from capacitas.study.classes import PeopleInClasses
from capacitas.study.labels.answers import Answers
from capacitas.tables.rankings.problem import RankingProblem

# Fewer people, or fewer labels in one ranking each, can hardly show a second class.
_FEW_PEOPLE, _FEW_LABELS = 100, 4
_MANY = 5


@dataclass(frozen=True, eq=False)
class Classes(PeopleInClasses):
    """Those of a mixture of Plackett-Luce models."""

    answers: Answers
    warnings: list[str]

    @classmethod
    def of(cls, answers: Answers, problem: RankingProblem) -> Self:
        """As many as the answers hold."""
        known = answers.preferences
        with collect_warnings() as warnings:
            mixture = fit_mixture(known, "auto", 0)
        names = pd.Index([f"Class {i + 1}" for i in range(len(mixture.shares))], name="class")
        worths = pd.DataFrame(mixture.worths, names, list(answers.labels))[answers.table.index]
        person = known.respondents.person
        has_answered = np.isin(person, person[known.informative])[:, None]
        chances = np.where(has_answered, mixture.memberships(known), np.nan)
        people = known.respondents, problem.features, problem.names
        return cls(pd.Series(mixture.shares, names), worths, chances, *people, answers, warnings)

    @cached_property
    def sizes(self) -> pd.Series:
        """The people for whom each class is the likeliest."""
        known, likeliest = ~np.isnan(self.chances[:, 0]), self.chances.argmax(axis=1)
        counts = [self.answers.count(known & (likeliest == i)) for i in range(len(self.shares))]
        return pd.Series(counts, self.shares.index)

    @property
    def finding(self) -> str:
        """How many classes there are, and how plainly people belong to one."""
        if len(self.shares) == 1:
            is_thin = self.sizes.sum() < _FEW_PEOPLE or len(self.answers.labels) < _FEW_LABELS
            thin = " With so few answers or labels, only very different tastes would show."
            one = "No separate classes stand out in the answers."
            return one + thin if is_thin else one
        (sure,) = self.answers.mean(self.chances.max(axis=1, keepdims=True))
        many = " So many classes suggest that tastes vary by degrees."
        finding = (
            f"The answers fall into {len(self.shares)} classes with different tastes. On average, "
            f"the likeliest class has a chance of {min(sure, 0.99):.0%}."
        )
        return finding + many if len(self.shares) >= _MANY else finding

    def taste(self, name: str) -> str:
        worths = self.worths.T[name]
        return (
            f"{name} holds about {self.shares[name]:.0%}, and is the likeliest class of "
            f"{self.answers.in_words(self.sizes[name])}. Its highest worth is that of "
            f"{quoted(worths.idxmax())} ({worths.max():.0%}), and its lowest that of "
            f"{quoted(worths.idxmin())}."
        )
