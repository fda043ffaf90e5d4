"""Opening a fitted label ranker. Damage raises `ValueError`."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from capacitas._util.errors import collect_warnings
from capacitas._util.wording import quoted
from capacitas.label_ranking.features import encoded_columns
from capacitas.label_ranking.learned import Learned, model_of
from capacitas.label_ranking.learners.auto import AutoLabelRanker
from capacitas.label_ranking.learners.base import LabelRanker, holding
from capacitas.label_ranking.learners.catalogue import LEARNERS
from capacitas.label_ranking.model_file import SavedLabelModel, SavedLearner


def restored_ranker(saved: SavedLabelModel) -> LabelRanker:
    """The inverse of `SavedLabelModel.capture`."""
    if isinstance(ranker := _unfitted(saved), AutoLabelRanker):
        raise ValueError("a blend must be saved as its best learner")
    arrays = {name: array.unpacked() for name, array in saved.arrays.items()}
    columns = saved.named, saved.name_column, saved.table_schema
    learned = Learned(saved.labels, saved.rows, saved.features, arrays, *columns)
    if saved.table_schema and any(f.name not in learned.inputs for f in saved.table_schema.fields):
        raise ValueError("its schema speaks of a column that is no feature")
    shape, row = None, np.zeros((1, len(encoded_columns(saved.features))))
    with collect_warnings(), suppress(IndexError, KeyError, TypeError):
        shape = model_of(holding(ranker, learned)).calibrated_forecast(row).pairwise.shape
    if shape != (1, len(saved.labels), len(saved.labels)):
        raise ValueError("its arrays do not fit its labels and features")
    if (selection := saved.selection) is None:
        return ranker
    candidates = [_unfitted(candidate) for candidate in selection.candidates or ()] or None
    blend: AutoLabelRanker = AutoLabelRanker(candidates).set_params(**selection.settings)
    blend.best_, blend.scores_ = ranker, pd.Series(selection.scores, name="tau")
    members = [(weight, restored_ranker(other)) for weight, other in selection.others]
    rest = 1 - sum(weight for weight, _ in members)
    alike = ((m.labels, m.features) == (saved.labels, saved.features) for _, m in selection.others)
    if rest < -1e-9 or not all(alike):
        raise ValueError("the learners of its blend do not fit together")
    if rest > 1e-9:
        members.append((rest, ranker))
    alone = {name: float(name == blend.scores_.idxmax()) for name in blend.scores_.index}
    blend.weights_ = pd.Series(selection.weights or alone, name="weight")
    return holding(blend, replace(learned, arrays={}, members=members))


def _unfitted(saved: SavedLearner) -> LabelRanker:
    kinds = {entry.kind.__name__: entry.kind for entry in LEARNERS.values()}
    if saved.learner not in kinds:
        raise ValueError(f"there is no learner {quoted(saved.learner)}")
    learner: LabelRanker = kinds[saved.learner]().set_params(**saved.settings)
    return learner
