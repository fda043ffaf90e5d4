"""A fitted label ranker as plain data: the body of its model file."""

import base64
import math
import zlib
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt

from capacitas._util.model_file import Record
from capacitas.label_ranking.features import Feature

KIND = "label_ranker"
_MOST_ARRAY_BYTES = 2_000_000_000


class Array(Record):
    """A NumPy array: its bytes in C order, compressed by zlib, in base 64."""

    dtype: Literal["<f8", "<i4", "|b1"]
    shape: list[NonNegativeInt]
    data: str

    @classmethod
    def of(cls, array: NDArray[Any]) -> Self:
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


class Candidate(Record):
    """An unfitted learner: its class's name, and its settings."""

    learner: str
    settings: dict[str, Any]


class Selection(Record):
    """What `AutoLabelRanker` tried: each candidate's cross-validated τ, and its own settings.

    ``candidates`` is None for the usual ones.
    """

    scores: dict[str, float]
    candidates: list[Candidate] | None
    settings: dict[str, Any]


class LabelRecord(Record):
    """``learner`` is a class's name. ``training_data`` says what the file holds of the rows."""

    learner: str
    training_data: str
    settings: dict[str, Any]
    labels: list[str] = Field(min_length=2)
    rows: int
    named: bool
    features: list[Feature]
    selection: Selection | None = None
    arrays: dict[str, Array]
