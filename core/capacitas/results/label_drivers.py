"""What drives each label, as the Choquet Plackett-Luce model sees it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from capacitas.base.suggestions import rank_correlation
from capacitas.base.wording import listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.evaluation.label_comparison import LabelAccuracy
from capacitas.evaluation.significance import noise_margin
from capacitas.label_ranking.features import Feature
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learners.catalogue import BASELINE
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.preferences import Preferences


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
    swings, effects = {}, model.category_effects_.T[label]
    if (capacity := directed_capacity(model, label)) is not None:
        swings = (capacity.shapley() * model.strengths_[label]).to_dict()
    for feature in model._features:
        if feature.kind == "unordered" and feature.levels:
            own, effects = effects.iloc[: feature.width], effects.iloc[feature.width :]
            swings[own.idxmax()] = np.ptp(own)
    top, odds = pd.Series(swings, dtype=float).nlargest(3), np.exp(min(sum(swings.values()), 20))
    if odds < 1.05:
        return f"{quoted(label)} does not depend on the features."
    effect = "makes {} apply" if has_split(model.labels_) else "lifts {} above the others"
    return (
        f"What {effect.format(quoted(label))} is mainly {listed(top.index[top >= top.max() / 3])}. "
        "From the least to the most favourable case, the features multiply its odds by "
        f"{'over 1,000' if odds > 1000 else f'{odds:.1f}'}."
    )


def reversal_caveat(
    model: ChoquetPlackettLuce, label: str, features: pd.DataFrame, preferences: Preferences
) -> str | None:
    """A warning if a feature that matters goes the other way in the rows themselves."""
    if (capacity := model.capacities_[label]) is None:
        return None
    i, shares = model.labels_.index(label), capacity.shapley()
    rivals = slice(-1, None) if has_split(model.labels_) else slice(None)
    wins, losses = preferences.wins[:, i, rivals], preferences.wins[:, rivals, i]
    lead, clear = 1.0 * wins.sum(axis=1) - losses.sum(axis=1), 2 / np.sqrt(len(features))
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


def _ways(model: ChoquetPlackettLuce, label: str) -> list[tuple[Feature, bool]]:
    """Each ordered feature, and whether it is a high value that helps."""
    ways = model.directions_.T[label]
    return [(f, ways[f.name] == "benefit") for f in model._features if f.name in ways]


def _called(feature: Feature, is_high: bool) -> str:
    if len(feature.levels) == 2:
        return f"{feature.name}: {feature.levels[is_high]}"
    way, is_question = "high" if is_high else "low", "?" in feature.name or len(feature.name) > 30
    return f"{feature.name}: {way}" if is_question else f"{way} {feature.name}"
