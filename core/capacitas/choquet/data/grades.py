"""The target column as ordered grades."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import StrictBool, StrictFloat, StrictInt, StrictStr, model_validator

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError, warn
from capacitas._util.validation import Record
from capacitas._util.wording import quoted
from capacitas.values.frames import as_numbers, as_ordinal, level_codes


class GradeScale(Record):
    """How a target's values become grades.

    ``classes`` are the grades seen in training, worst first. ``levels`` is a text target's whole
    order, least first. ``edges`` bound the bins of a cut target; its grades are the bins' numbers,
    from 1 for the lowest values, and a bin includes its upper edge.
    """

    name: str
    classes: tuple[StrictBool | StrictInt | StrictFloat | StrictStr, ...]
    levels: tuple[str, ...] | None
    edges: tuple[float, ...] | None
    best: Literal["highest", "lowest"]

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if len(set(self.classes)) < max(2, len(self.classes)):
            raise ValueError("there must be two or more grades, each listed once")
        if self.edges is not None and (np.diff(self.edges) <= 0).any():
            raise ValueError("the bin edges must rise")
        return self

    @property
    def class_array(self) -> NDArray[Any]:
        """``classes`` as an array."""
        return np.array(self.classes, dtype=object if isinstance(self.classes[0], str) else None)

    def merit(self, target: pd.Series) -> Floats:
        """A number for each cell that rises with its grade, NaN where missing."""
        values = as_numbers(target) if self.levels is None else level_codes(target, self.levels)
        if self.edges is not None:
            values = _bin_numbers(values, self.edges)
        return values if self.best == "highest" else -values

    def among(self, merit: Floats) -> Self:
        """The scale of the grades that occur in some of the training rows."""
        if len(present := np.unique(merit)) == len(self.classes):
            return self
        uncut = self.model_copy(update={"edges": None})  # A cut target's classes are their merit.
        occur = np.isin(uncut.merit(pd.Series(self.class_array)), present)
        return self.model_copy(update={"classes": tuple(self.class_array[occur].tolist())})

    def label(self, target: pd.Series) -> pd.Series:
        """The training target as the grades that a model predicts: ordered, worst first."""
        merit = self.merit(target)
        codes = np.searchsorted(np.unique(merit[~np.isnan(merit)]), merit)
        codes[np.isnan(merit)] = -1
        dtype = pd.CategoricalDtype(pd.Index(self.classes), ordered=True)
        grades = pd.Categorical.from_codes(codes, dtype=dtype)
        return pd.Series(grades, index=target.index, name=target.name)


def learn_grades(
    target: pd.Series,
    bins: int | None,
    binning: str,
    best: Literal["highest", "lowest"],
    weights: Floats | None = None,
) -> GradeScale:
    """The grade scale of a target with no missing cells."""
    values, levels = as_ordinal(target)
    if values.min() == values.max():
        raise InputError(
            f"Every row has the same grade, {quoted(target.iloc[0])}, so there is only one class. "
            "A ranking is learned from rows of different grades: add some, or choose another "
            "column as the grade."
        )
    edges = None
    if bins is not None:
        if levels is not None:
            raise InputError(
                f"The grade {quoted(target.name)} is not a number, so it cannot be cut into "
                "classes. Use it as it is, without bins."
            )
        edges = _edges(values, bins, binning, weights)
        values = _bin_numbers(values, edges)
    distinct, first = np.unique(values, return_index=True)
    if bins is not None and len(distinct) < bins:
        warn(
            f"The grade fills only {len(distinct)} of the {bins} classes. Try fewer classes.",
            "empty_classes",
        )
    classes = distinct.astype(int).tolist() if edges else _of_one_type(target.iloc[first].tolist())
    return GradeScale(
        name=str(target.name),
        classes=tuple(classes if best == "highest" else classes[::-1]),
        levels=None if levels is None else tuple(levels),
        edges=None if edges is None else tuple(edges),
        best=best,
    )


def _edges(values: Floats, bins: int, binning: str, weights: Floats | None) -> list[float]:
    low, high = values.min(), values.max()
    if bins > len(values):
        raise InputError(f"{len(values)} rows cannot fill {bins} classes. Ask for fewer classes.")
    if binning == "width":
        return list(np.linspace(low, high, bins + 1))
    # Cutting between neighbouring values keeps equal ones together and leaves no class empty.
    distinct = np.unique(values)
    order, weights = np.argsort(values), np.ones(len(values)) if weights is None else weights
    before = np.floor((weights.sum() - 1) * (np.arange(1, bins) / bins))
    quantiles = values[order][np.searchsorted(np.cumsum(weights[order]), before, side="right")]
    below = np.unique(np.minimum(np.searchsorted(distinct, quantiles), len(distinct) - 2))
    return [low, *(distinct[below] + distinct[below + 1]) / 2, high]


def _bin_numbers(values: Floats, edges: Sequence[float]) -> Floats:
    return np.where(np.isnan(values), np.nan, np.searchsorted(edges[1:-1], values) + 1.0)


def _of_one_type(values: list[Any]) -> list[Any]:
    array = np.array(values)
    return list(array.tolist()) if array.dtype.kind in "biuf" else [str(v) for v in values]
