"""What is known of a person, such as an income, and which of it goes with tastes."""

from typing import Self

import numpy as np
import pandas as pd
import scipy
from pydantic import model_validator

from capacitas._util.arrays import Floats
from capacitas._util.validation import Record
from capacitas.roles.codes import special_codes, without_codes
from capacitas.roles.columns import is_ordered
from capacitas.values.frames import as_texts, holds_numbers
from capacitas.values.names import folded

# Numbers with up to so many values are levels. A level needs so many people.
_MOST_LEVELS, _LEAST_PEOPLE = 10, 10
_MOST_TRAITS, _LEVEL = 6, 0.05
# A trait is expected to move a weight by this share of what a mean weight may be.
_SIZE = 0.3


class Trait(Record):
    """Its ``levels`` with their ``shares`` of people; or a number, by its ``quantiles``.

    A gap, a code or an unknown level counts as average.
    """

    name: str
    levels: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()
    quantiles: tuple[float, ...] = ()
    codes: tuple[float, ...] = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.levels) != len(self.shares) or bool(self.levels) == bool(self.quantiles):
            raise ValueError("a trait needs levels with their shares, or else quantiles")
        return self

    @classmethod
    def learned(cls, cells: pd.Series) -> Self | None:
        """From a value a person; None if that tells too few people apart."""
        if holds_numbers(cells) and cells.dtype != "category" and cells.nunique() > _MOST_LEVELS:
            values = without_codes(
                cells.to_numpy(float, na_value=np.nan), codes := special_codes(cells)
            )
            quantiles = np.nanquantile(values[np.isfinite(values)], np.linspace(0.05, 0.95, 7))
            return cls(name=str(cells.name), quantiles=quantiles.tolist(), codes=codes)
        texts = as_texts(cells.sort_values() if is_ordered(cells) else cells).dropna()
        by_level = texts.groupby(texts.map(folded), sort=not is_ordered(cells)).agg(
            ["first", "size"]
        )
        kept = by_level[by_level["size"] >= max(_LEAST_PEOPLE, len(cells) / 100)]
        if len(kept) < 2:
            return None
        return cls(
            name=str(cells.name),
            levels=tuple(kept["first"]),
            shares=tuple(kept["size"] / kept["size"].sum()),
        )

    @property
    def width(self) -> int:
        """The number of its `columns`."""
        return len(self.levels) or 1

    def columns(self, cells: pd.Series) -> Floats:
        """(rows, width), each about a mean of 0."""
        if self.quantiles:
            values = pd.to_numeric(cells.astype(object), errors="coerce").to_numpy(
                float, na_value=np.nan
            )
            steps = (
                pd.Series(np.linspace(-1.5, 1.5, len(self.quantiles)))
                .groupby(list(self.quantiles))
                .mean()
            )
            return (
                _SIZE
                / 2
                * np.nan_to_num(np.interp(without_codes(values, self.codes), steps.index, steps))[
                    :, None
                ]
            )
        codes, seen = pd.factorize(cells)
        known = {folded(level): place for place, level in enumerate(self.levels)}
        places = np.array([*(known.get(folded(value), -1) for value in seen), -1])[codes, None]
        return np.asarray(
            _SIZE * ((places == np.arange(self.width)) - np.array(self.shares)) * (places >= 0)
        )


def telling_traits(people: pd.DataFrame, gradients: Floats) -> list[Trait]:
    """Those that explain people's surprises beyond the ones before them, the clearest first.

    ``gradients`` are (people, terms). The test is Pillai's, with Bonferroni's correction.
    """
    traits = filter(None, (Trait.learned(cells) for _, cells in people.items()))
    untried = {trait: trait.columns(people[trait.name]) for trait in traits}
    chosen, level = list[Trait](), _LEVEL / max(len(untried), 1)
    known: Floats = np.ones((len(people), 1))
    while untried and len(chosen) < _MOST_TRAITS:
        known = _basis(known)
        rest = _basis(gradients - known @ (known.T @ gradients))
        chances = {}
        for trait, columns in untried.items():
            new = _basis(columns - known @ (known.T @ columns))
            statistic = (len(people) - known.shape[1]) * ((new.T @ rest) ** 2).sum()
            chances[trait] = scipy.stats.chi2.logsf(statistic, max(new.shape[1] * rest.shape[1], 1))
        if chances[best := min(chances, key=chances.__getitem__)] > np.log(level):
            break
        chosen.append(best)
        known = np.hstack([known, untried.pop(best)])
    return chosen


def _basis(columns: Floats) -> Floats:
    """Orthonormal, of what they span."""
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(vectors[:, sizes > 1e-6 * max(sizes[0], 1)])
