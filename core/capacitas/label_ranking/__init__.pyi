from .calibrated import CalibratedLabelRanker
from .learners.auto import AutoLabelRanker
from .learners.base import LabelRanker
from .learners.boosted import BoostedRanker
from .learners.choquet import ChoquetPlackettLuce
from .learners.consensus import ConsensusRanker
from .learners.forest import LabelRankingForest
from .learners.linear import (
    ConstraintClassification,
    LinearPlackettLuce,
    LogLinearRanker,
)
from .learners.neighbors import NeighborsMallows, NeighborsPlackettLuce
from .learners.network import NetworkRanker
from .learners.pairwise import BinaryRelevance, PairwiseRanker
from .learners.tree import LabelRankingTree
from .mallows import Mallows
from .mixture import PlackettLuceMixture
from .plackett_luce import PlackettLuce
from .rankings import (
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
