"""A plain count of the answers to one question, and whom it counts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.wording import counted, listed, plain, quoted
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.worths import Worths, fit_worths
from capacitas.tables.rankings.problem import RankingProblem


class Measure(NamedTuple):
    """The figure by which labels are compared, its format, and whether more of it is better."""

    name: str
    style: str
    sign: int


MEASURES = {
    "ranking": Measure("mean rank", ".2f", -1),
    "sets": Measure("share", ".0%", 1),
    "best-worst": Measure("score", "+.2f", 1),
}


@dataclass(frozen=True, eq=False)
class Answers:
    """``named`` is (rows, labels): those that a row ranks or was shown, be it only one.

    Shares and means are weighted. Counts are of people, whom a survey weight does not multiply.
    """

    preferences: Preferences
    named: Bools
    kind: Literal["ranking", "sets", "best-worst"]
    weight_name: str | None = None
    unranked: str = "unseen"

    @classmethod
    def of(cls, problem: RankingProblem, preferences: Preferences) -> Self:
        """Those of a whole table."""
        positions, layout = problem.rankings.positions, problem.rankings.question.layout
        named = preferences.involved
        if positions is not None and layout != "sets":
            named = positions.notna().to_numpy()
        kind = layout if layout in ("sets", "best-worst") else "ranking"
        weight = None if problem.weights is None else str(problem.weights.name)
        return cls(preferences, named, kind, weight, problem.unranked)

    def take(self, rows: Bools) -> Self:
        """Some of the rows."""
        return replace(self, preferences=self.preferences.take(rows), named=self.named[rows])

    @cached_property
    def labels(self) -> pd.Index:
        """Without the split of a set."""
        return pd.Index(
            self.preferences.labels[: -1 if self.kind == "sets" else None], name="label"
        )

    @cached_property
    def given(self) -> Bools:
        """The rows that have an answer and some weight."""
        return np.asarray(self.named.any(axis=1) & (self.preferences.weights > 0))

    @property
    def measure(self) -> Measure:
        """That of `values`."""
        return MEASURES[self.kind]

    @property
    def orders_labels(self) -> bool:
        """Whether there are worths and duels. Ticks have none."""
        return self.kind != "sets" and bool(self.preferences.informative.any())

    @cached_property
    def lacks_shown(self) -> bool:
        """Whether best-worst tasks name only their two picks. Each label then counts as shown."""
        return (
            self.kind == "best-worst" and len(self.labels) > 2 and self.named.sum(axis=1).max() <= 2
        )

    def count(self, rows: Bools) -> int:
        """The people who gave these rows."""
        respondents = self.preferences.respondents
        return round(float(respondents.heads[np.unique(respondents.person[rows])].sum()))

    def in_words(self, count: int) -> str:
        """``12 rows``; or ``12 people``, where what is counted is other than the table's rows."""
        known = self.preferences
        if known.people is not None or (self.weight_name and not known.are_survey_weights):
            return counted(count, "person", "people")
        return counted(count, "row")

    def base(self, *, comparing: bool = False) -> str:
        """Who is counted, who is not, and the weights. ``comparing`` needs two labels in order."""
        known, everyone = self.preferences, self.count(self.preferences.weights > 0)
        used, answered = known.informative if comparing else self.given, self.count(self.given)
        count, weightless = self.count(used), int((known.weights == 0).sum())
        base = (f"{count:,} of " if count < everyone else "") + self.in_words(max(everyone, count))
        if known.people is not None:
            each = "task" if self.kind == "best-worst" else "answer"
            base += f", with {counted(int(used.sum()), each)}"
        left_out = {
            f"{everyone - answered:,} with no answer": everyone - answered,
            f"{answered - count:,} with one label only, or all tied": answered - count,
            f"{counted(weightless, 'row')} with a weight of 0": weightless,
        }
        reasons = listed([reason for reason, some in left_out.items() if some], quote=False)
        weighting = "Not weighted."
        if known.are_survey_weights and self.weight_name:
            effective = plain(round(known.take(used).respondents.effective))
            weighting = (
                f"Weighted by {quoted(self.weight_name)}; the effective base is {effective}."
            )
        elif self.weight_name:
            weighting = f"Weighted by {quoted(self.weight_name)}: a row counts as so many people."
        if reasons:
            base += f". Left out: {reasons}"
        return f"Base: {base}. {weighting}"

    @cached_property
    def _spans(self) -> tuple[Floats, Floats]:
        """(rows, labels): the best and the worst place that a label can have, or NaN."""
        known = self.preferences
        among = known.involved | self.named
        best = np.where(among, 1.0 + known.beaten_by, np.nan)
        return best, np.maximum(among.sum(axis=1, keepdims=True) - known.beaten, best)

    @cached_property
    def values(self) -> Floats:
        """(rows, labels): each row's part in the `measure`, or NaN."""
        known = self.preferences
        if self.kind == "sets":
            ticked, unticked = known.wins[:, :-1, -1], known.wins[:, -1, :-1]
            return np.where(ticked | unticked, ticked, np.nan)
        if self.kind == "best-worst":
            shown = self.named | (self.lacks_shown & self.given)[:, None]
            return np.where(shown, 1.0 * self._ends[0] - self._ends[1], np.nan)
        return np.asarray(np.mean(self._spans, axis=0))

    @cached_property
    def _ends(self) -> tuple[Bools, Bools]:
        """(rows, labels): which label is alone at the top, and which at the bottom."""
        known, others = self.preferences, self.named.sum(axis=1, keepdims=True) - 1
        return (known.beaten == others) & (others > 0), (known.beaten_by == others) & (others > 0)

    def mean(self, values: Floats, among: Bools | bool = True) -> Floats:
        """Each column's, weighted, over those rows ``among`` these that tell."""
        weights = self.preferences.weights * among
        told = weights @ ~np.isnan(values)
        return np.asarray(weights @ np.nan_to_num(values) / np.where(told > 0, told, np.nan))

    @cached_property
    def places(self) -> pd.DataFrame:
        """(labels, places): the share of the answers. A tied label is spread over its places."""
        (best, worst), weights = self._spans, self.preferences.weights * self.given
        mass = np.nan_to_num(weights[:, None] / (worst - best + 1)) / (weights.sum() or 1)
        places = range(1, int(np.nan_to_num(worst[self.given]).max(initial=1)) + 1)
        shares = {p: (mass * ((best <= p) & (p <= worst))).sum(axis=0) for p in places}
        return pd.DataFrame(shares, self.labels)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a label, best first: the `measure`, and the counts behind it."""
        copies = self.preferences.respondents.copies
        columns: dict[str, Floats | pd.Series] = {self.measure.name: self.mean(self.values)}
        if self.kind == "sets":
            columns["ticked"] = copies @ (self.values == 1)
            columns["asked"] = copies @ ~np.isnan(self.values)
        elif self.kind == "best-worst":
            columns |= {"best": copies @ self._ends[0], "worst": copies @ self._ends[1]}
            columns |= {} if self.lacks_shown else {"shown": copies @ self.named}
        else:
            columns["first choice"] = self.places[1] / (self.places[1].sum() or 1)
            columns["alone first"] = copies @ (self._spans[1] == 1)
            columns["ranked by"] = copies @ self.named
        table = pd.DataFrame(columns, self.labels)
        return table.sort_values(self.measure.name, ascending=self.measure.sign < 0, kind="stable")

    @cached_property
    def wins(self) -> pd.DataFrame:
        """(labels, labels): of the answers that order two, the share with the row's one ahead."""
        totals = self.preferences.totals
        met = totals + totals.T
        return pd.DataFrame(totals / np.where(met > 0, met, np.nan), self.labels, list(self.labels))

    @cached_property
    def meetings(self) -> pd.DataFrame:
        """(labels, labels): the number of those answers."""
        counts = np.einsum("r,rab->ab", self.preferences.respondents.copies, self.preferences.wins)
        return pd.DataFrame(counts + counts.T, self.labels, list(self.labels))

    @cached_property
    def worths(self) -> Worths:
        """Of rankings, of which some must order two labels."""
        return fit_worths(self.preferences)
