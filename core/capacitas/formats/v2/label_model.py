"""A fitted label ranker."""

import base64
import math
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field
from sklearn.utils.validation import check_is_fitted

from capacitas._util.errors import collect_warnings, warn
from capacitas._util.wording import quoted
from capacitas.formats import v1
from capacitas.formats.v2.table import Saved
from capacitas.label_ranking.features import Feature, encoded_columns
from capacitas.label_ranking.learners.auto import AutoLabelRanker
from capacitas.label_ranking.learners.base import LabelRanker, Learned
from capacitas.label_ranking.learners.catalogue import LEARNERS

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
    """What `AutoLabelRanker` tried, each one's τ, and its own settings. None is the usual ones."""

    scores: dict[str, float]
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
                "model predicts the same, but fitted again it would try the usual candidates."
            )
            tried = None
        listed = tried and [
            _Learner(learner=type(c).__name__, settings=c.saved_settings()) for c in tried
        ]
        return cls(
            scores=dict(zip(auto.scores_.index, auto.scores_, strict=True)),
            candidates=listed,
            settings=settings,
        )


class SavedLabelModel(_Learner):
    """``training_data`` says what the file holds of the rows."""

    training_data: str
    labels: list[str] = Field(min_length=2)
    rows: int
    named: bool
    name_column: str | None = None
    features: list[Feature]
    selection: _Selection | None
    arrays: dict[str, _Array]

    @classmethod
    def capture(cls, model: LabelRanker) -> Self:
        """An automatic choice is saved as the learner that it chose."""
        check_is_fitted(model)
        selection = _Selection.capture(model) if isinstance(model, AutoLabelRanker) else None
        while isinstance(model, AutoLabelRanker):
            model = model.best_
        arrays: dict[str, Any] = {
            name: _Array.pack(array) for name, array in model.fitted.arrays.items()
        }
        return cls(
            learner=type(model).__name__,
            settings=model.saved_settings(),
            training_data=f"This file holds {model.training_data() or 'no training rows'}.",
            selection=selection,
            **vars(replace(model.fitted, arrays=arrays)),
        )

    def restore(self) -> LabelRanker:
        """The inverse of `capture`. Damage raises `ValueError`."""
        if isinstance(model := self.unfitted(), AutoLabelRanker):
            raise ValueError("an automatic choice must be saved as the learner that it chose")
        arrays = {name: array.unpacked() for name, array in self.arrays.items()}
        learned = Learned(
            self.labels, self.rows, self.features, arrays, self.named, self.name_column
        )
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
        return auto.adopt(replace(learned, arrays={}))
