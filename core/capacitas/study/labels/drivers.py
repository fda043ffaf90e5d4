"""What drives each label, as the Choquet Plackett-Luce model sees it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import chi2, kruskal

from capacitas._util.arrays import Floats
from capacitas._util.wording import listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.label_ranking.features import Feature
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learners.catalogue import BASELINE
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.significance import noise_margin
from capacitas.values.suggestions import rank_correlation

#: Features that together multiply a label's odds by less than this do not drive it.
_LEAST_ODDS = 1.05


def real_labels(model: ChoquetPlackettLuce) -> list[str]:
    """The labels, without any cut-off."""
    return model.labels_[:-1] if has_split(model.labels_) else model.labels_


def directed_capacity(model: ChoquetPlackettLuce, label: str) -> Capacity | None:
    """A label's capacity, with each feature called by its direction: ``low age``."""
    if (capacity := model.capacities_[label]) is None:
        return None
    called = {feature.name: _called(feature, is_high) for feature, is_high in _ways(model, label)}
    mobius = {tuple(map(called.__getitem__, names)): m for names, m in capacity.mobius().items()}
    return Capacity.from_mobius(mobius, list(called.values()))


def drivers_finding(model: ChoquetPlackettLuce, label: str) -> str:
    """The features that move a label's odds most, be they ordered or categories."""
    swings = _swings(model, label)
    odds = _odds(swings)
    if odds < _LEAST_ODDS:
        return f"{quoted(label)} does not depend on the features."
    effect = "makes {} apply" if has_split(model.labels_) else "lifts {} above the others"
    return (
        f"What {effect.format(quoted(label))} is mainly {listed(_main(swings)['called'])}. "
        "From the least to the most favourable case, the features multiply its odds by "
        f"{'over 1,000' if odds > 1000 else f'{odds:.1f}'}."
    )


def ordered_share(model: ChoquetPlackettLuce, label: str) -> float:
    """How much of the swing in a label's log-odds comes from the features that have an order."""
    total = _swings(model, label)["swing"].sum()
    return float(model.strengths_[label] / total) if total else 0.0


def chance_caveat(
    model: ChoquetPlackettLuce, label: str, features: pd.DataFrame, preferences: Preferences
) -> str | None:
    """A warning if a main driver fails a rank test at 5 %, allowing for the number of features."""
    swings = _swings(model, label)
    if _odds(swings) < _LEAST_ODDS:
        return None
    lead = _lead(preferences, label)
    doubted = [
        called
        for feature, called, _ in _main(swings).itertuples(index=False)
        if _p_value(feature, features[feature.name], lead) * len(swings) > 0.05
    ]
    if not doubted:
        return None
    return (
        f"{listed(doubted)} may be noise: in the rows themselves, the link with {quoted(label)} is "
        "no stronger than chance could make it."
    )


def reversal_caveat(
    model: ChoquetPlackettLuce, label: str, features: pd.DataFrame, preferences: Preferences
) -> str | None:
    """A warning if a feature that matters goes the other way in the rows themselves."""
    if (capacity := model.capacities_[label]) is None:
        return None
    shares, clear = capacity.shapley(), 2 / np.sqrt(len(features))
    lead = _lead(preferences, label)
    reversed_ = [
        _called(feature, is_high)
        for feature, is_high in _ways(model, label)
        if shares[feature.name] >= shares.max() / 3
        and rank_correlation(feature.values(features[feature.name]), lead) * (2 * is_high - 1)
        < -clear
    ]
    if not reversed_:
        return None
    return (
        f"Rows with {listed(reversed_)} mostly do not favour {quoted(label)}. The model credits "
        "that only when the other features are equal, and they are related."
    )


def accuracy_caveat(comparison: Mapping[str, LabelAccuracy]) -> str | None:
    """A warning if the Choquet model did not clearly beat a simpler one on held-out rows."""
    for simpler, doubt in (
        (BASELINE, "Read all this with care: on held-out rows the features do not clearly help"),
        ("linear", "Read the interactions with care: on held-out rows they do not clearly help"),
    ):
        if {"choquet", simpler} <= comparison.keys():
            own, other = comparison["choquet"].taus, comparison[simpler].taus
            if (own - other).mean() <= noise_margin(own - other, 1 / len(own)):
                return f"{doubt} (τ is {own.mean():.3f} with them, and {other.mean():.3f} without)."
    return None


def category_finding(effects: pd.Series) -> str:
    """The categories that help and hurt a label most."""
    return (
        f"{quoted(effects.idxmax())} lifts it most, and {quoted(effects.idxmin())} holds it back "
        "most."
    )


def _swings(model: ChoquetPlackettLuce, label: str) -> pd.DataFrame:
    """Each feature, what its helpful end is called, and how far it moves the label's log-odds."""
    rows, effects = [], model.category_effects_.T[label]
    capacity = model.capacities_[label]
    swings = {} if capacity is None else (capacity.shapley() * model.strengths_[label]).to_dict()
    for feature, is_high in _ways(model, label):
        rows.append((feature, _called(feature, is_high), swings.get(feature.name, 0.0)))
    for feature in model.fitted.features:
        if feature.kind == "unordered" and feature.levels:
            own, effects = effects.iloc[: feature.width], effects.iloc[feature.width :]
            rows.append((feature, str(own.idxmax()), np.ptp(own)))
    return pd.DataFrame(rows, columns=["feature", "called", "swing"]).astype({"swing": float})


def _odds(swings: pd.DataFrame) -> float:
    return float(np.exp(min(swings["swing"].sum(), 20)))


def _main(swings: pd.DataFrame) -> pd.DataFrame:
    top = swings.nlargest(3, "swing")
    return top.head(int((top["swing"] >= top["swing"].max() / 3).sum()))


def _lead(preferences: Preferences, label: str) -> Floats:
    """The label's wins less its losses in each row; for sets, against the cut-off alone."""
    i = preferences.labels.index(label)
    rivals = slice(-1, None) if has_split(preferences.labels) else slice(None)
    wins, losses = preferences.wins[:, i, rivals], preferences.wins[:, rivals, i]
    return np.asarray(1.0 * wins.sum(axis=1) - losses.sum(axis=1))


def _p_value(feature: Feature, column: pd.Series, lead: Floats) -> float:
    """Of no link: Spearman's test for an ordered feature, and Kruskal–Wallis for categories."""
    known = column.notna().to_numpy()
    column, lead = column[known], lead[known]
    if column.nunique() < 2 or np.ptp(lead) == 0:
        return 1.0
    if feature.kind == "unordered":
        groups = pd.Series(lead).groupby(pd.factorize(column)[0])
        return float(kruskal(*(own for _, own in groups)).pvalue)
    correlation = rank_correlation(feature.values(column), lead)
    return float(chi2.sf((len(lead) - 1) * correlation**2, 1))


def _ways(model: ChoquetPlackettLuce, label: str) -> list[tuple[Feature, bool]]:
    """Each ordered feature, and whether it is a high value that helps."""
    ways = model.directions_.T[label]
    return [(f, ways[f.name] == "benefit") for f in model.fitted.features if f.name in ways]


def _called(feature: Feature, is_high: bool) -> str:
    if len(feature.levels) == 2:
        return f"{feature.name}: {feature.levels[is_high]}"
    way, is_question = "high" if is_high else "low", "?" in feature.name or len(feature.name) > 30
    return f"{feature.name}: {way}" if is_question else f"{way} {feature.name}"
