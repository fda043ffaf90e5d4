"""Label ranking: predicting, for each row, a ranking of a fixed set of labels.

A ranking is given by *positions*: each label's place, 1 being best and NaN not ranked. Its inverse,
the *ordering*, lists the labels place by place.
"""

from capacitas.label_ranking.calibrated import CalibratedLabelRanker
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
from capacitas.label_ranking.mallows import Mallows
from capacitas.label_ranking.mixture import PlackettLuceMixture
from capacitas.label_ranking.plackett_luce import PlackettLuce
from capacitas.label_ranking.rankings import (
    distance,
    kendall_tau,
    orderings_from_positions,
    positions_from_orderings,
    spearman_rho,
)

__all__ = [
    "AutoLabelRanker",
    "BinaryRelevance",
    "BoostedRanker",
    "CalibratedLabelRanker",
    "ChoquetPlackettLuce",
    "ConsensusRanker",
    "ConstraintClassification",
    "LabelRanker",
    "LabelRankingForest",
    "LabelRankingTree",
    "LinearPlackettLuce",
    "LogLinearRanker",
    "Mallows",
    "NeighborsMallows",
    "NeighborsPlackettLuce",
    "NetworkRanker",
    "PairwiseRanker",
    "PlackettLuce",
    "PlackettLuceMixture",
    "distance",
    "kendall_tau",
    "orderings_from_positions",
    "positions_from_orderings",
    "spearman_rho",
]
