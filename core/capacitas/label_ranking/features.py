"""From a table of any column types to the numbers that label rankers learn from."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError, warn
from capacitas._util.validation import Record
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.roles.codes import without_codes
from capacitas.values.frames import (
    as_numbers,
    distinct_levels,
    evident_order,
    holds_numbers,
    level_codes,
)
from capacitas.values.names import as_text, find

_MOST_CATEGORIES = 50
# Below this, squares underflow.
_LEAST_RANGE = 1e-150


class Feature(Record):
    """One column's frozen encoding.

    Numbers, and the positions of ordered levels, are standardised; a missing one is the ``median``,
    and so is each of the special ``codes``.
    Unordered categories get a 0/1 column each; a missing or unknown one is 0 in all. Their
    ``median`` is the place of the commonest.
    """

    name: str
    kind: Literal["number", "ordered", "unordered"]
    levels: list[str] = Field(default_factory=list)
    codes: tuple[float, ...] = ()
    low: float = 0.0
    high: float = 0.0
    median: float = 0.0
    mean: float = 0.0
    spread: float = Field(default=1.0, gt=0)

    @property
    def width(self) -> int:
        """The number of encoded columns."""
        return len(self.levels) if self.kind == "unordered" else 1

    @property
    def step(self) -> float:
        """A round change of a number that is small beside its spread."""
        return float(10 ** np.floor(np.log10(self.spread / 2)))

    def values(self, column: pd.Series) -> Floats:
        """Numbers, or positions among the levels; NaN where missing."""
        if self.kind == "number":
            return without_codes(as_numbers(column), self.codes)
        if self.kind == "ordered":
            return level_codes(column, self.levels, between=True)
        codes, values = pd.factorize(column)
        places = np.array([*(find(value, self.levels) for value in values), None], dtype=float)
        if (unknown := np.flatnonzero(np.isnan(places[:-1]))).size:
            names = [as_text(value) for value in values[unknown]]
            warn(
                f"In {quoted(self.name)}, the model does not know {listed(names)} "
                f"({in_rows(column.index[np.isin(codes, unknown)])}), which counts as missing.",
                "unknown_level",
                [self.name],
            )
        return places[codes]


def learn_feature(column: pd.Series, codes: Sequence[float] = ()) -> Feature:
    """The encoding of one column, from the training rows."""
    name = str(column.name)
    if holds_numbers(column):
        feature = Feature(name=name, kind="number", codes=tuple(codes))
    elif (order := evident_order(column)) is not None:
        feature = Feature(name=name, kind="ordered", levels=order)
    else:
        common = [as_text(value) for value in column.value_counts().index[:_MOST_CATEGORIES]]
        levels = [level for level in distinct_levels(column) if level in common]
        usual = levels.index(common[0]) if common else 0
        return Feature(name=name, kind="unordered", levels=levels, median=usual)
    values = feature.values(column)
    if not len(known := values[~np.isnan(values)]):
        return feature
    if 0 < np.ptp(known) < _LEAST_RANGE:
        raise InputError(
            f"The numbers in {quoted(name)} differ by less than {_LEAST_RANGE:g}, which is too "
            "little to compute with. Multiply them, take their logarithm, or ignore the column."
        )
    moments = {"low": known.min(), "high": known.max(), "mean": known.mean()}
    moments |= {"median": np.median(known), "spread": known.std() if np.ptp(known) > 0 else 1}
    return feature.model_copy(update={name: float(value) for name, value in moments.items()})


def encode(features: Sequence[Feature], frame: pd.DataFrame) -> Floats:
    """(rows, encoded columns), from columns in the features' order."""
    blocks = [np.empty((len(frame), 0))]
    for feature, (_, column) in zip(features, frame.items(), strict=True):
        values = feature.values(column)[:, None]
        if feature.kind == "unordered":
            blocks.append(values == np.arange(feature.width))
        else:
            span = feature.high - feature.low
            far = np.abs(values[:, 0] - (feature.low + feature.high) / 2) > span
            if feature.kind == "number" and span > 0 and far.any():
                warn(
                    f"{quoted(feature.name)} is far outside the range that the model was fitted on "
                    f"({feature.low:g} to {feature.high:g}) in {in_rows(frame.index[far])}. Check "
                    "it.",
                    "out_of_range",
                    [feature.name],
                )
            # Trees compare in single precision, which a wild value must not overflow.
            standard = (np.nan_to_num(values, nan=feature.median) - feature.mean) / feature.spread
            blocks.append(np.clip(standard, -1e30, 1e30))
    if (gaps := frame.isna()).any(axis=None):
        warn(
            f"{listed(frame.columns[gaps.any()])}: missing in "
            f"{counted(int(gaps.any(axis=1).sum()), 'row')}. A missing number or level counts as "
            "the median, and a missing category as none of the others.",
            "missing_values",
            frame.columns[gaps.any()],
        )
    return np.concatenate(blocks, axis=1)


def encoded_columns(features: Sequence[Feature]) -> list[tuple[Feature, str | None]]:
    """For each encoded column, its feature, and its category if it stands for one."""
    return [
        (feature, feature.levels[i] if feature.kind == "unordered" else None)
        for feature in features
        for i in range(feature.width)
    ]
