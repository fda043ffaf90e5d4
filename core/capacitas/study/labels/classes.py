"""Classes of people who rank alike: their tastes, who is in them, and each person's class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import collect_warnings
from capacitas._util.wording import listed, quoted
from capacitas.label_ranking.mixture import fit_mixture
from capacitas.label_ranking.significance import real_among
from capacitas.study.labels.answers import Answers
from capacitas.study.labels.segments import as_segments, mirrored, p_values_by_segment
from capacitas.study.names import with_names
from capacitas.tables.rankings.problem import RankingProblem

# Fewer people, or fewer labels in one ranking each, can hardly show a second class.
_FEW_PEOPLE, _FEW_LABELS = 100, 4
_MANY = 5


@dataclass(frozen=True, eq=False)
class Classes:
    """``chances`` is (rows, classes), NaN for a person who ordered nothing."""

    answers: Answers
    problem: RankingProblem
    shares: pd.Series
    worths: pd.DataFrame
    chances: Floats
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
        return cls(answers, problem, pd.Series(mixture.shares, names), worths, chances, warnings)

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

    @property
    def portraits(self) -> list[str]:
        """Each class's size, its favourite, and who is in it more often than elsewhere."""
        return [self._portrait(name) for name in self.shares.index]

    def _portrait(self, name: str) -> str:
        worths = self.worths.T[name]
        taste = (
            f"{name} holds about {self.shares[name]:.0%}, and is the likeliest class of "
            f"{self.answers.in_words(self.sizes[name])}. Its highest worth is that of "
            f"{quoted(worths.idxmax())} ({worths.max():.0%}), and its lowest that of "
            f"{quoted(worths.idxmin())}."
        )
        if self.profile.empty:
            return taste
        rows = self.profile[self.profile["class"] == name]
        more = rows[rows["real"] & (rows["of the class"] > rows["of all"])].nsmallest(3, "p")
        traits = [
            f"{quoted(segment)} in {quoted(column)} ({share:.0%}, against {usual:.0%} of all)"
            for column, segment, share, usual in more[
                ["column", "segment", "of the class", "of all"]
            ].to_numpy()
        ]
        if not traits:
            return f"{taste} No other column clearly tells who is in it."
        return f"{taste} It has more of {listed(traits, quote=False)}."

    @cached_property
    def profile(self) -> pd.DataFrame:
        """For each class and segment, its share of the class and of all, and if that is real."""
        people, tables = self.answers.preferences.respondents, []
        weights = np.nan_to_num(self.chances) * people.weights[:, None]
        weights /= np.bincount(people.person)[people.person, None]  # A person counts once.
        features = self.problem.features.items() if len(self.shares) > 1 else ()
        for column, cells in features:
            segments = as_segments(cells, people)
            mass = pd.DataFrame(weights).groupby(segments.array, observed=False).sum()
            p_values = p_values_by_segment(self.chances, segments, people)
            if len(self.shares) == 2:  # The second class only repeats the first.
                p_values[:, 1] = np.nan
            tables.append((column, mass, p_values))
        if not tables:
            return pd.DataFrame()
        all_real, rows = real_among(np.concatenate([p for *_, p in tables])), []
        for column, mass, p_values in tables:
            real, all_real = all_real[: len(mass)], all_real[len(mass) :]
            real = mirrored(real, mass.sum(axis=1).to_numpy()[:, None] > 0)
            of_all = mass.sum(axis=1) / mass.to_numpy().sum()
            for i, name in enumerate(self.shares.index):
                tested = 0 if len(self.shares) == 2 else i
                p = pd.Series(p_values[:, tested]).ffill().to_numpy()
                shares = {"of the class": mass[i] / mass[i].sum(), "of all": of_all}
                keys = {"class": name, "column": column, "segment": mass.index.astype("str")}
                rows.append(pd.DataFrame(keys | shares | {"real": real[:, tested], "p": p}))
        return pd.concat(rows, ignore_index=True)

    @property
    def memberships(self) -> pd.DataFrame:
        """A row a person: the name or row, the likeliest class, and the chance of each."""
        index, names = self.problem.features.index, self.problem.names
        table = pd.DataFrame(self.chances, index, [f"P({name})" for name in self.shares.index])
        likeliest = np.array(self.shares.index)[self.chances.argmax(axis=1)]
        table.insert(0, "class", np.where(np.isnan(self.chances[:, 0]), "", likeliest))
        table = with_names(table, index.to_series(name="row") if names is None else names)
        person = pd.Series(self.answers.preferences.respondents.person)
        return table[~person.duplicated().to_numpy()]
