"""The people of a choice study: their personal tastes, their segments, and who seems to guess."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.progress import silent
from capacitas._util.wording import plain, quoted
from capacitas.choquet.analysis.segments import looks_random, segment_chances
from capacitas.choquet.analysis.simulation import Crowd
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.worths import Profile, profiles
from capacitas.choquet.fitting.tastes import Personal, with_tastes
from capacitas.label_ranking.respondents import Respondents
from capacitas.study.classes import PeopleInClasses
from capacitas.study.options.description import OptionDescription


@dataclass(frozen=True, eq=False)
class Segments(PeopleInClasses):
    """``worths`` has a column for each criterion and value, under this ``model``."""

    model: ChoquetModel

    def taste(self, name: str) -> str:
        everyone = self.shares @ self.worths
        said = leanings(self.model, everyone, (self.worths.T[name] - everyone).to_numpy())
        both = " and ".join(words for words, _ in said[:2])
        return f"{name} holds about {self.shares[name]:.0%}. Against the rest, it {both}."


def leanings(model: ChoquetModel, everyone: pd.Series, gaps: Floats) -> list[tuple[str, float]]:
    """How part-worths differ from everyone's, by criterion and in words. The largest is first."""
    said = []
    for criterion, some in pd.Series(gaps, everyone.index).groupby(level=0, sort=False):
        usual, name = everyone[some.index], quoted(criterion)
        words = f"cares {'more' if some @ usual > 0 else 'less'} about {name}"
        if (
            not model.scales[model.inputs.index(str(criterion))].is_monotone
            or (some + usual) @ usual < 0
        ):
            liked = some.index[int(some.argmax())][1]
            words = f"likes {quoted(liked)} in {name} more"
            if isinstance(liked, float):
                words = f"likes {name} near {value_text(liked)} more"
        said.append((words, float(some.abs().max())))
    return sorted(said, key=lambda one: -one[1])


@dataclass(frozen=True, eq=False)
class Choosers:
    """A model of choices, and any table that it was fitted on. That fit has ``sampled``."""

    model: ChoquetModel
    description: OptionDescription | None
    sampled: Personal | None = None

    @cached_property
    def _data(self) -> Rows:
        assert self.description is not None
        with collect_warnings():  # The fit has told of the data's faults.
            return self.description.dataset(self.model.params)

    @cached_property
    def personal(self) -> Personal | None:
        """If people differ. No file holds them, so after opening one they are drawn again."""
        if self.sampled or self.description is None or self.model.known_tastes.differ != "yes":
            return self.sampled
        return with_tastes(self.model, self._data, silent)[1]

    @cached_property
    def crowd(self) -> Crowd:
        """Those who choose in the simulator."""
        return Crowd.of(self.model, self.personal)

    @property
    def weights(self) -> Floats | None:
        """Of each of the `crowd`."""
        return None if self.personal is None else self._data.row_weights[self.personal.rows]

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """A row for each criterion and value: the features whose weights give its part-worth."""
        tables = {
            one.scale.name: pd.DataFrame(one.features, values_of(one))
            for one in profiles(self.model)
        }
        return pd.concat(tables, names=["criterion", "value"])

    @cached_property
    def segments(self) -> Segments | None:
        """As many as the tastes hold, perhaps one."""
        if (
            (personal := self.personal) is None
            or (weights := self.weights) is None
            or self.description is None
        ):
            return None
        chances, worths, problem = segment_chances(personal), self._worths, self.description.problem
        names = pd.Index([f"Segment {i + 1}" for i in range(chances.shape[1])], name="segment")
        mass, rows = chances * weights[:, None], self._data.options.index[personal.rows]
        people = problem.groups if problem.people is None else problem.people
        known = pd.DataFrame(index=rows)
        if (traits := self._data.traits) is not None:
            known = traits.groupby(np.asarray(self._data.people)).first().set_axis(rows)
        return Segments(
            pd.Series(mass.sum(axis=0) / weights.sum(), names),
            pd.DataFrame(mass.T @ worths / mass.sum(axis=0)[:, None], names, self.profiles.index),
            chances,
            Respondents(weights, np.ones(len(rows)), np.arange(len(rows))),
            known,
            None if people is None else people[rows],
            self.model,
        )

    @cached_property
    def guessers(self) -> Bools:
        """Whether each person's answers look random."""
        return np.zeros(0, dtype=bool) if self.personal is None else looks_random(self.personal)

    def personal_table(self) -> pd.DataFrame:
        """A row a person: segment, whether the answers look random, and part-worths."""
        if (segments := self.segments) is None:
            raise InputError(
                "There are no personal tastes: they take the answers of people who differ."
            )
        table = segments.memberships.rename(columns={"class": "segment"}).assign(
            **{"looks random": self.guessers}
        )
        return table.join(
            pd.DataFrame(self._worths, table.index, flat_names(self.profiles.index)),
            rsuffix=" (worth)",
        )

    @property
    def _worths(self) -> Floats:
        assert self.personal is not None
        return np.asarray(self.personal.weights.mean(axis=0) @ self.profiles.to_numpy().T)


def values_of(profile: Profile) -> list[str]:
    """As text."""
    return list(map(value_text, profile.values))


def value_text(value: object) -> str:
    """A level, or a number in short."""
    return plain(value, 6) if isinstance(value, float) else str(value)


def flat_names(index: pd.Index) -> pd.Index:
    """Such as "brand: Alder"."""
    return pd.Index([f"{criterion}: {value}" for criterion, value in index], name="value")
