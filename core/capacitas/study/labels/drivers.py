"""What drives each label, as the Choquet Plackett-Luce model sees it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import collect_warnings
from capacitas._util.wording import listed, plain, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.scales.kinds import Scale
from capacitas.label_ranking.features import Feature, encode
from capacitas.label_ranking.label_sets import has_split, leads
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.catalogue import BASELINE, LEARNERS
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.learners.curves import curves_of, hat_basis
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.significance import LEVEL, link_p_values
from capacitas.study.labels.findings import most_accurate, tau_margin
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.options.shapes import ShapeView, shape_view
from capacitas.values.suggestions import rank_correlation

#: Features that together multiply a label's odds by less than this do not drive it.
_LEAST_ODDS = 1.05
_MOST_NAMED, _SHORT_NAME = 3, 30


class Driver(NamedTuple):
    """A feature, its values that help the label, and how far it moves the label's log-odds."""

    feature: Feature
    helps: str
    swing: float

    @property
    def phrase(self) -> str:
        """For a sentence: ``higher 'age'``, ``'area' being rural``."""
        name = quoted(self.feature.name)
        return f"{self.helps} {name}" if self._is_a_way else f"{name} being {self.helps}"

    @property
    def called(self) -> str:
        """For an axis: ``higher age``, ``area: rural``."""
        name = self.feature.name
        if not self._is_a_way:
            return f"{name}: {self.helps}"
        if "?" in name or len(name) > _SHORT_NAME:
            name = f"“{name}”"
        return f"{self.helps} {name}"

    @property
    def _is_a_way(self) -> bool:
        return self.helps in ("higher", "lower") and self.helps not in self.feature.levels


def real_labels(model: ChoquetPlackettLuce) -> list[str]:
    """The labels, without any cut-off."""
    return model.labels_[:-1] if has_split(model.labels_) else model.labels_


@dataclass(frozen=True, eq=False)
class Drivers:
    """One label's. With the fitted ``rows``, a feature is named only if they bear it out."""

    model: ChoquetPlackettLuce
    label: str
    rows: tuple[pd.DataFrame, Preferences] | None = None

    @cached_property
    def curves(self) -> dict[str, Scale]:
        """The learned ones, by the feature's name."""
        return curves_of(model_of(self.model), self.label)

    @cached_property
    def each(self) -> list[Driver]:
        """The strongest first."""
        model, label, drivers = self.model, self.label, []
        capacity, effects = model.capacities_[label], model.category_effects_.T[label]
        swings = {} if capacity is None else dict(capacity.shapley() * model.strengths_[label])
        ways = model.directions_.T[label]
        for feature in model_of(model).features:
            if feature.kind != "unordered":
                helps = _helpful(feature, ways[feature.name], self.curves.get(feature.name))
                drivers.append(Driver(feature, helps, swings.get(feature.name, 0.0)))
            elif feature.levels:
                by_level = effects.to_numpy()[: feature.width]
                effects, helps = effects.iloc[feature.width :], _best_levels(feature, by_level)
                drivers.append(Driver(feature, helps, float(np.ptp(by_level))))
        return sorted(drivers, key=lambda driver: -driver.swing)

    @property
    def _moving(self) -> list[Driver]:
        return [driver for driver in self.each if driver.swing > np.log(_LEAST_ODDS)]

    @cached_property
    def clear(self) -> list[Driver]:
        """Those whose link with the label is more than chance, allowing for their number."""
        if self.rows is None:
            return self._moving
        return [d for d in self._moving if self._p_value(d.feature) * len(self.each) < LEVEL]

    @property
    def finding(self) -> str:
        """The features that move the label's odds most, be they ordered or categories."""
        if not self.clear:
            return f"No feature has a clear link with {quoted(self.label)}."
        main = [d for d in self.clear[:_MOST_NAMED] if d.swing >= self.clear[0].swing / 3]
        effect = "makes {} apply" if has_split(self.model.labels_) else "lifts {} above the others"
        odds = float(np.exp(min(sum(driver.swing for driver in main), 20)))
        times = "over 1,000" if odds > 1000 else f"about {float(f'{odds:.2g}'):g}"
        return (
            f"What {effect.format(quoted(self.label))} is mainly "
            f"{listed([driver.phrase for driver in main], quote=False)}. From the least to the "
            f"most favourable case, that multiplies its odds by {times}."
        )

    @property
    def caveats(self) -> list[str]:
        """Which of the figures' features may be noise, and which go the other way in the rows."""
        if self.rows is None:
            return ["The model was opened without its table, so noise cannot be told from effects."]
        notable = [d for d in self._moving if d.swing >= self.each[0].swing / 3]
        doubted = [driver.feature.name for driver in self._moving if driver not in self.clear]
        reversed_ = [driver.phrase for driver in notable if self._is_reversed(driver)]
        caveats = []
        if doubted:
            caveats.append(
                f"The effect of {listed(doubted)} on {quoted(self.label)} may be noise: chance "
                "could make such a link."
            )
        if reversed_:
            caveats.append(
                f"Rows with {listed(reversed_, quote=False)} mostly do not favour "
                f"{quoted(self.label)}. The model credits that only when the other features are "
                "equal, and they are related."
            )
        return caveats

    @property
    def table(self) -> pd.DataFrame:
        """A row a feature."""
        rows = [
            (self.label, d.feature.name, d.helps, d.swing, "yes" if d in self.clear else "no")
            for d in self.each
        ]
        return pd.DataFrame(
            rows, columns=["label", "feature", "what helps", "swing in log-odds", "clear"]
        )

    @property
    def capacity(self) -> Capacity | None:
        """The label's, with each feature called by what helps."""
        if (capacity := self.model.capacities_[self.label]) is None:
            return None
        called = {driver.feature.name: driver.called for driver in self.each}
        mobius = {
            tuple(map(called.__getitem__, names)): m for names, m in capacity.mobius().items()
        }
        return Capacity.from_mobius(mobius, [called[name] for name in capacity.criteria])

    @property
    def doubted(self) -> list[str]:
        """The criteria of `capacity` that have no clear link with the label."""
        names = getattr(self.model.capacities_[self.label], "criteria", ())
        return [d.called for d in self.each if d.feature.name in names and d not in self.clear]

    @property
    def ordered_share(self) -> float:
        """How much of the swing in log-odds comes from the features that have an order."""
        total = sum(driver.swing for driver in self.each)
        return float(self.model.strengths_[self.label] / total) if total else 0.0

    @property
    def shapes(self) -> list[tuple[ShapeView, str]]:
        """Each learned curve that has an effect, and what it says."""
        curves, total = self.curves, self.model.strengths_[self.label]
        return [
            (
                shape_view(curves[name], driver.swing / total, self.rows and self.rows[0][name]),
                f"{quoted(self.label)} does best with {driver.phrase}.",
            )
            for driver in self.clear
            if (name := driver.feature.name) in curves
        ]

    @cached_property
    def _lead(self) -> Floats:
        assert self.rows is not None
        return leads(self.rows[1])[:, self.model.labels_.index(self.label)]

    def _p_value(self, feature: Feature) -> float:
        """Of no link with the feature's categories, its ranks, or any curve of it."""
        assert self.rows is not None
        cells, known = self.rows[0][feature.name], self.rows[1]
        told = cells.notna().to_numpy() & ~np.isnan(self._lead) & (known.weights > 0)
        if cells[told].nunique() < 2:
            return 1.0
        people = known.take(told).respondents
        with collect_warnings():
            basis = encode([feature], cells[told].to_frame()) * 1.0
        if feature.name in self.curves:
            basis = hat_basis(basis[:, 0], people, beyond_line=False)
        elif feature.kind != "unordered":
            basis = pd.DataFrame(basis).rank(pct=True).to_numpy()
        basis = basis - np.average(basis, axis=0, weights=people.weights)
        return float(link_p_values(basis, self._lead[told, None], people)[0])

    def _is_reversed(self, driver: Driver) -> bool:
        assert self.rows is not None
        name, told = driver.feature.name, ~np.isnan(self._lead)
        way = {"benefit": 1, "cost": -1}.get(self.model.directions_.T[self.label].get(name, ""), 0)
        if not way or not told.any():
            return False
        link = rank_correlation(driver.feature.values(self.rows[0][name])[told], self._lead[told])
        return bool(way * link < -2 / np.sqrt(len(self.rows[1].take(told).respondents.heads)))


def _best_levels(feature: Feature, effects: Floats) -> str:
    """Those in the top third of the effects' range, or the others if that is shorter."""
    levels = np.array(feature.levels)[order := np.argsort(-effects, kind="stable")].tolist()
    best = int((effects[order] >= effects.max() - np.ptp(effects) / 3).sum())
    if len(levels) > best > max(len(levels) - best, _MOST_NAMED - 1):
        return f"other than {listed(levels[best:][::-1], quote=False, most=_MOST_NAMED)}"
    more = f" or {best - _MOST_NAMED} more" if best > _MOST_NAMED else ""
    return " or ".join(levels[: min(best, _MOST_NAMED)]) + more


def _helpful(feature: Feature, way: str, curve: Scale | None) -> str:
    """A direction, one of two levels, or the stretches in the upper half of a curve that turns."""
    if curve is None or curve.is_monotone:
        is_high = way == "benefit"
        return feature.levels[is_high] if len(feature.levels) == 2 else ("lower", "higher")[is_high]
    if feature.levels:
        return " or ".join(level for level, utility in curve.points() if utility >= 0.5)
    knots, above = np.array(curve.knots), np.array(curve.utilities) - 0.5
    turns = np.flatnonzero(np.diff(above >= 0))
    crossings = knots[turns] + np.diff(knots)[turns] * above[turns] / -np.diff(above)[turns]
    digits = 1 - int(np.floor(np.log10(feature.spread)))
    ends = [plain(round(x, digits), grouped=abs(x) >= 10_000) for x in crossings.tolist()]
    stretches = list(pairwise([None, *ends, None]))[int(above[0] < 0) :: 2]
    if len(stretches) > 2:
        return "in several stretches"
    return " or ".join(
        f"about {low} to {high}" if low and high else f"over {low}" if low else f"under {high}"
        for low, high in stretches
    )


def accuracy_caveat(comparison: Mapping[str, LabelAccuracy]) -> str | None:
    """A warning if the Choquet model did not clearly beat a simpler one on held-out rows."""

    def beats(first: str, second: str) -> bool:
        gains = comparison[first].taus - comparison[second].taus
        return bool(gains.mean() > tau_margin(comparison[first], comparison[second]))

    for simpler, what in ((BASELINE, "all this"), ("linear", "the interactions")):
        if {"choquet", simpler} <= comparison.keys() and not beats("choquet", simpler):
            tau, other = (comparison[name].taus.mean() for name in ("choquet", simpler))
            best = most_accurate(comparison)
            caveat = (
                f"Read {what} with care: on held-out rows this model does not clearly beat "
                f"{quoted(LEARNERS[simpler].title)} (τ is {tau:.3f} against {other:.3f})."
            )
            if simpler == BASELINE and beats(best, BASELINE) and beats(best, "choquet"):
                caveat += f" {quoted(LEARNERS[best].title)} does, so this model misses something."
            return caveat
    return None
