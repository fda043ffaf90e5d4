"""A fitted label ranker as format version 3 holds it. `formats` opens such files."""

import base64
import math
import zlib
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt

from capacitas._util.envelope import model_file
from capacitas._util.errors import InputError, warn
from capacitas._util.validation import Record, as_builtin
from capacitas.label_ranking.features import Feature
from capacitas.label_ranking.learned import model_of
from capacitas.values.schema import Schema

_MOST_ARRAY_BYTES = 2_000_000_000


class _Array(Record):
    """A NumPy array: its bytes in C order, compressed by zlib, in base 64."""

    dtype: Literal["<f8", "<i4", "|b1"]
    shape: list[NonNegativeInt]
    data: str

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


class SavedLearner(Record):
    """An unfitted learner: its class's name, and its settings."""

    learner: str
    settings: dict[str, Any]


class _Selection(Record):
    """What `AutoLabelRanker` tried (None is the usual ones), each one's τ, and its own settings.

    ``others`` are the blend's learners but the best, which has the rest of the weight. Without
    ``weights``, the best has it all.
    """

    scores: dict[str, float]
    weights: dict[str, float] | None
    others: list[tuple[Annotated[float, Field(gt=0, le=1)], "SavedLabelModel"]]
    candidates: list[SavedLearner] | None
    settings: dict[str, Any]

    @classmethod
    def capture(cls, blend: Any) -> Self:
        settings = _settings(blend)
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
        return cls(
            scores=dict(zip(blend.scores_.index, blend.scores_, strict=True)),
            weights={name: blend.weights_[[name]].sum() for name in blend.scores_.index},
            others=[
                (weight, SavedLabelModel.capture(learner))
                for weight, learner in _plain_members(blend)
                if learner is not _plain_best(blend)
            ],
            candidates=tried
            and [SavedLearner(learner=type(c).__name__, settings=_settings(c)) for c in tried],
            settings=settings,
        )


class SavedLabelModel(SavedLearner):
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
    def capture(cls, ranker: Any) -> Self:
        """A blend is saved as its best learner, with the others in ``selection``."""
        whole = model_of(ranker)
        selection = _Selection.capture(ranker) if whole.members else None
        learned = model_of(best := _plain_best(ranker))
        if learned.has_users_classifier or getattr(best, "classifier", None) is not None:
            raise InputError(
                "A model built on your own classifier cannot be saved: model files hold plain "
                "arrays, and that classifier could only be stored as a pickle, which runs code "
                "when opened. Use the default classifier or another learner."
            )
        return cls(
            learner=learned.learner,
            settings=_settings(best),
            training_data=f"This file holds {whole.training_data or 'no training rows'}.",
            labels=learned.labels,
            rows=learned.rows,
            named=learned.named,
            name_column=learned.name_column,
            features=learned.features,
            table_schema=whole.table_schema,
            selection=selection,
            arrays={name: _Array.pack(array) for name, array in learned.arrays.items()},
        )


def label_model_bytes(ranker: Any) -> bytes:
    """A fitted label ranker's file."""
    return model_file("label_ranker", SavedLabelModel.capture(ranker))


def _settings(learner: Any) -> dict[str, Any]:
    """As JSON can hold them. A random generator becomes None."""
    settings = learner.get_params(deep=False).items()
    return {k: None if hasattr(v, "permutation") else as_builtin(v) for k, v in settings}


def _plain_members(ranker: Any, share: float = 1) -> Iterator[tuple[float, Any]]:
    """A blend of blends is saved as one."""
    if not (members := model_of(ranker).members):
        yield share, ranker
    for weight, member in members:
        yield from _plain_members(member, share * weight)


def _plain_best(ranker: Any) -> Any:
    return _plain_best(ranker.best_) if model_of(ranker).members else ranker
