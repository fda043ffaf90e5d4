"""The learners by name, for the app, the command line and model files."""

from collections.abc import Collection
from typing import Any, NamedTuple

from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.auto import AutoLabelRanker
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.boosted import BoostedRanker
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.learners.consensus import ConsensusRanker
from capacitas.label_ranking.learners.forest import LabelRankingForest
from capacitas.label_ranking.learners.linear import (
    ConstraintClassification,
    LinearPlackettLuce,
    LogLinearRanker,
)
from capacitas.label_ranking.learners.neighbors import NeighborsMallows, NeighborsPlackettLuce
from capacitas.label_ranking.learners.network import NetworkRanker
from capacitas.label_ranking.learners.pairwise import BinaryRelevance, PairwiseRanker
from capacitas.label_ranking.learners.tree import LabelRankingTree


class Entry(NamedTuple):
    """A learner's name in plain words, and its class."""

    title: str
    kind: type[LabelRanker]


LEARNERS = {
    "consensus": Entry("Consensus (baseline)", ConsensusRanker),
    "binary-relevance": Entry("Binary relevance (baseline)", BinaryRelevance),
    "choquet": Entry("Choquet Plackett-Luce", ChoquetPlackettLuce),
    "linear": Entry("Linear Plackett-Luce", LinearPlackettLuce),
    "log-linear": Entry("Log-linear", LogLinearRanker),
    "constraint": Entry("Constraint classification", ConstraintClassification),
    "pairwise": Entry("Pairwise comparison", PairwiseRanker),
    "neighbors": Entry("Neighbours, Plackett-Luce", NeighborsPlackettLuce),
    "neighbors-mallows": Entry("Neighbours, Mallows", NeighborsMallows),
    "tree": Entry("Tree", LabelRankingTree),
    "forest": Entry("Forest", LabelRankingForest),
    "boosted": Entry("Boosted trees", BoostedRanker),
    "network": Entry("Neural network", NetworkRanker),
    "auto": Entry("Automatic blend", AutoLabelRanker),
}
BASELINES = BASELINE, RELEVANCE = "consensus", "binary-relevance"
#: These store rows, or can learn them by heart, so a user must pick them by name.
BY_NAME_ONLY = ("neighbors", "neighbors-mallows", "tree", "forest", "boosted", "network")
#: The learners that can do without features.
FEATURELESS = (BASELINE, "auto")


def make_learner(name: str, **settings: Any) -> LabelRanker:
    """An unfitted learner, with those of these settings that it has."""
    learner = LEARNERS[name].kind()
    learner.set_params(**{name: settings[name] for name in settings.keys() & learner.get_params()})
    return learner


def usable_unasked(names: Collection[str]) -> list[str]:
    """Those of the fitted learners that may be used without a pick.

    If all but the baselines are `BY_NAME_ONLY`, the user has asked for just those.
    """
    safe = [name for name in names if name not in BY_NAME_ONLY]
    return safe if set(safe) - set(BASELINES) else list(names)


def name_of(model: LabelRanker) -> str:
    """A learner's key in `LEARNERS`."""
    return next(name for name, entry in LEARNERS.items() if isinstance(model, entry.kind))


def title_of(model: LabelRanker) -> str:
    """What kind of learner this is, in plain words."""
    title = LEARNERS[name_of(model)].title
    members = model_of(model).members if hasattr(model, "labels_") else ()
    members = sorted(members, key=lambda member: -member[0])
    parts = [f"{weight:.0%} {title_of(member)}" for weight, member in members]
    return f"{title} ({' + '.join(parts)})" if parts else title
