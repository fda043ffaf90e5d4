"""People in classes of like tastes, for both jobs: who is in each, and the section on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.wording import listed, quoted
from capacitas.label_ranking.respondents import Respondents
from capacitas.label_ranking.significance import real_among
from capacitas.study.labels.segments import as_segments, mirrored, p_values_by_segment
from capacitas.study.names import with_names
from capacitas.study.section import Section


@dataclass(frozen=True, eq=False)
class PeopleInClasses(ABC):
    """``chances`` is (rows, classes), NaN for who told nothing. ``worths`` has a row a class."""

    shares: pd.Series
    worths: pd.DataFrame
    chances: Floats
    people: Respondents
    features: pd.DataFrame
    names: pd.Series | None

    @abstractmethod
    def taste(self, name: str) -> str:
        """A class's size, and what it likes."""

    def described(self, section: Section, *, in_full: bool) -> Section:
        """The section with a part on each class; ``in_full``, also with the whole `profile`."""
        parts = [
            Section(f"class_{i}", f"Who is in {name.lower()}", portrait)
            for i, (name, portrait) in enumerate(
                zip(self.shares.index, self.portraits, strict=True), 1
            )
        ]
        if in_full and not self.profile.empty:
            clear = self.profile["real"].map({True: "yes", False: "no"})
            profile = self.profile.drop(columns=["real", "p"]).assign(clear=clear)
            parts.append(Section("profile", "Segments in each class", table=profile, style=".1%"))
        return replace(section, parts=parts)

    @property
    def portraits(self) -> list[str]:
        """Each class's size, its favourite, and who is in it more often than elsewhere."""
        return [self._portrait(name) for name in self.shares.index]

    def _portrait(self, name: str) -> str:
        taste = self.taste(name)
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
        people, tables = self.people, []
        weights = np.nan_to_num(self.chances) * people.weights[:, None]
        weights /= np.bincount(people.person)[people.person, None]  # A person counts once.
        features = self.features.items() if len(self.shares) > 1 else ()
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
        index, names = self.features.index, self.names
        table = pd.DataFrame(self.chances, index, [f"P({name})" for name in self.shares.index])
        likeliest = np.array(self.shares.index)[self.chances.argmax(axis=1)]
        table.insert(0, "class", np.where(np.isnan(self.chances[:, 0]), "", likeliest))
        table = with_names(table, index.to_series(name="row") if names is None else names)
        person = pd.Series(self.people.person)
        return table[~person.duplicated().to_numpy()]
