"""A fitted label ranker."""

import base64
import math
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field
from sklearn.utils.validation import check_is_fitted

from capacitas._util.errors import collect_warnings, warn
from capacitas._util.wording import quoted
from capacitas.formats import v1
from capacitas.formats.v3.table import Saved
from capacitas.label_ranking.features import Feature, encoded_columns
from capacitas.label_ranking.learners.auto import AutoLabelRanker
from capacitas.label_ranking.learners.base import LabelRanker, Learned
from capacitas.label_ranking.learners.catalogue import LEARNERS
from capacitas.values.schema import Schema

_MOST_ARRAY_BYTES = 2_000_000_000


class _Array(v1.Array):
    @classmethod
    def pack(cls, array: NDArray[Any]) -> Self:
        """Pack an array of floats, integers or booleans."""
        dtype = {"f": "<f8", "i": "<i4", "b": "|b1"}[array.dtype.kind]
        data = base64.b64encode(zlib.compress(array.astype(dtype).tobytes(), 1)).decode()
        return cls.model_validate({"dtype": dtype, "shape": array.shape, "data": data})

    def unpacked(self) -> NDArray[Any]:
        """The array. Damage raises `ValueError`."""
        size, reader = math.prod(self.shape) * np.dtype(self.dtype).itemsize, zlib.decompressobj()
        try:
            raw = reader.decompress(base64.b64decode(self.data), min(size, _MOST_ARRAY_BYTES) + 1)
        except zlib.error:
            raw = b""
        if not reader.eof or len(raw) != size:
            raise ValueError("an array's data is not whole")
        array = np.frombuffer(raw, self.dtype).reshape(self.shape).copy()
        if not np.isfinite(array).all():
            raise ValueError("an array holds a number that is not finite")
        return array


class _Learner(Saved):
    """An unfitted learner: its class's name, and its settings."""

    learner: str
    settings: dict[str, Any]

    def unfitted(self) -> LabelRanker:
        kinds = {entry.kind.__name__: entry.kind for entry in LEARNERS.values()}
        if self.learner not in kinds:
            raise ValueError(f"there is no learner {quoted(self.learner)}")
        learner: LabelRanker = kinds[self.learner]().set_params(**self.settings)
        return learner


class _Selection(Saved):
    """What `AutoLabelRanker` tried (None is the usual ones), each one's τ, and its own settings.

    ``others`` are the blend's learners but the best, which has the rest of the weight. Without
    ``weights``, the best has it all.
    """

    scores: dict[str, float]
    weights: dict[str, float] | None
    others: list[tuple[Annotated[float, Field(gt=0, le=1)], "SavedLabelModel"]]
    candidates: list[_Learner] | None
    settings: dict[str, Any]

    @classmethod
    def capture(cls, auto: AutoLabelRanker) -> Self:
        settings = auto.saved_settings()
        tried = settings.pop("candidates")
        if any(
            getattr(c, name, None) is not None
            for c in tried or ()
            for name in ("classifier", "candidates")
        ):
            warn(
                "A candidate holds an estimator of your own, which a model file cannot. The saved "
                "model predicts the same, but fitted again it would try the usual candidates.",
                "not_saved",
            )
            tried = None
        listed = tried and [
            _Learner(learner=type(c).__name__, settings=c.saved_settings()) for c in tried
        ]
        return cls(
            scores=dict(zip(auto.scores_.index, auto.scores_, strict=True)),
            weights={name: auto.weights_[[name]].sum() for name in auto.scores_.index},
            others=[
                (weight, SavedLabelModel.capture(learner))
                for weight, learner in _plain_members(auto)
                if learner is not _plain_best(auto)
            ],
            candidates=listed,
            settings=settings,
        )


def _plain_members(model: LabelRanker, share: float = 1) -> Iterator[tuple[float, LabelRanker]]:
    """A blend of blends is saved as one."""
    if not isinstance(model, AutoLabelRanker):
        yield share, model
    for weight, member in getattr(model, "members", ()):
        yield from _plain_members(member, share * weight)


def _plain_best(model: LabelRanker) -> LabelRanker:
    return _plain_best(model.best_) if isinstance(model, AutoLabelRanker) else model


class SavedLabelModel(_Learner):
    """``training_data`` says what the file holds of the rows."""

    training_data: str
    labels: list[str] = Field(min_length=2)
    rows: int
    named: bool
    name_column: str | None
    features: list[Feature]
    table_schema: Schema | None
    selection: _Selection | None
    arrays: dict[str, _Array]

    @classmethod
    def capture(cls, model: LabelRanker) -> Self:
        """A blend is saved as its best learner, with the others in ``selection``."""
        check_is_fitted(model)
        selection = _Selection.capture(model) if isinstance(model, AutoLabelRanker) else None
        holds, schema, model = model.training_data(), model.fitted.table_schema, _plain_best(model)
        arrays: dict[str, Any] = {
            name: _Array.pack(array) for name, array in model.fitted.arrays.items()
        }
        return cls(
            learner=type(model).__name__,
            settings=model.saved_settings(),
            training_data=f"This file holds {holds or 'no training rows'}.",
            selection=selection,
            **vars(replace(model.fitted, arrays=arrays, table_schema=schema)),
        )

    def restore(self) -> LabelRanker:
        """The inverse of `capture`. Damage raises `ValueError`."""
        if isinstance(model := self.unfitted(), AutoLabelRanker):
            raise ValueError("a blend must be saved as its best learner")
        arrays = {name: array.unpacked() for name, array in self.arrays.items()}
        learned = Learned(
            self.labels,
            self.rows,
            self.features,
            arrays,
            self.named,
            self.name_column,
            self.table_schema,
        )
        if self.table_schema and any(
            f.name not in learned.inputs for f in self.table_schema.fields
        ):
            raise ValueError("its schema speaks of a column that is no feature")
        shape = None
        with collect_warnings(), suppress(IndexError, KeyError, TypeError):
            shape = (
                model.adopt(learned)
                .forecast(np.zeros((1, len(encoded_columns(self.features)))))
                .pairwise.shape
            )
        if shape != (1, len(self.labels), len(self.labels)):
            raise ValueError("its arrays do not fit its labels and features")
        if self.selection is None:
            return model
        candidates = [c.unfitted() for c in self.selection.candidates or ()] or None
        auto: AutoLabelRanker = AutoLabelRanker(candidates).set_params(**self.selection.settings)
        auto.best_, auto.scores_ = model, pd.Series(self.selection.scores, name="tau")
        others = [(weight, other.restore()) for weight, other in self.selection.others]
        rest = 1 - sum(weight for weight, _ in others)
        alike = ((m.labels_, m.fitted.features) == (self.labels, self.features) for _, m in others)
        if rest < -1e-9 or not all(alike):
            raise ValueError("the learners of its blend do not fit together")
        auto.blend(others + [(rest, model)] * (rest > 1e-9))
        alone = {name: float(name == auto.scores_.idxmax()) for name in auto.scores_.index}
        auto.weights_ = pd.Series(self.selection.weights or alone, name="weight")
        return auto.adopt(replace(learned, arrays={}))
