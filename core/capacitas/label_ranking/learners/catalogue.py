"""The learners by name, for the app, the command line and model files."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.errors import collect_warnings
from capacitas._util.wording import quoted
from capacitas.label_ranking.features import encoded_columns
from capacitas.label_ranking.learners.auto import AutoLabelRanker
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.learners.consensus import ConsensusRanker
from capacitas.label_ranking.learners.forest import LabelRankingForest
from capacitas.label_ranking.learners.linear import (
    ConstraintClassification,
    LinearPlackettLuce,
    LogLinearRanker,
)
from capacitas.label_ranking.learners.neighbors import NeighborsMallows, NeighborsPlackettLuce
from capacitas.label_ranking.learners.pairwise import BinaryRelevance, PairwiseRanker
from capacitas.label_ranking.learners.tree import LabelRankingTree
from capacitas.label_ranking.record import Candidate, LabelRecord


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
    "auto": Entry("Automatic choice", AutoLabelRanker),
}
BASELINES = BASELINE, RELEVANCE = "consensus", "binary-relevance"


def make_learner(name: str, **wishes: Any) -> LabelRanker:
    """An unfitted learner, with those of the wished settings that it has."""
    learner = LEARNERS[name].kind()
    learner.set_params(**{key: wishes[key] for key in wishes.keys() & learner.get_params().keys()})
    return learner


def name_of(model: LabelRanker) -> str:
    """A learner's key in `LEARNERS`."""
    return next(name for name, entry in LEARNERS.items() if isinstance(model, entry.kind))


def title_of(model: LabelRanker) -> str:
    """What kind of learner this is, in plain words."""
    title = LEARNERS[name_of(model)].title
    return f"{title}: {title_of(model.best_)}" if hasattr(model, "best_") else title


def learner_from_plain(data: Any) -> LabelRanker:
    """The model in a file. Damage raises `ValueError`."""
    record = LabelRecord.model_validate(data)
    if record.learner == AutoLabelRanker.__name__:
        raise ValueError("an automatic choice must be saved as the learner that it chose")
    model = _unfitted(record)
    try:
        with collect_warnings():
            trial = model._restore(record)._forecast(
                np.zeros((1, len(encoded_columns(record.features))))
            )
        whole = trial.pairwise.shape == (1, len(record.labels), len(record.labels))
    except (IndexError, KeyError, TypeError):
        whole = False
    if not whole:
        raise ValueError("its arrays do not fit its labels and features")
    if record.selection is None:
        return model
    auto: AutoLabelRanker = AutoLabelRanker().set_params(**record.selection.settings)
    if record.selection.candidates is not None:
        auto.candidates = [_unfitted(candidate) for candidate in record.selection.candidates]
    auto.best_, auto.scores_ = model, pd.Series(record.selection.scores, name="tau")
    return auto._restore(record.model_copy(update={"arrays": {}}))


def _unfitted(record: LabelRecord | Candidate) -> LabelRanker:
    kinds = {entry.kind.__name__: entry.kind for entry in LEARNERS.values()}
    if record.learner not in kinds:
        raise ValueError(f"there is no learner {quoted(record.learner)}")
    learner: LabelRanker = kinds[record.learner]().set_params(**record.settings)
    return learner
