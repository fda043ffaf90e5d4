"""What the data shows of each criterion and each pair: clear, small, or more than it can tell."""

from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, NonNegativeInt
from scipy.special import ndtr, ndtri

from capacitas._util.arrays import Bools, Floats
from capacitas._util.bounds import Share
from capacitas._util.errors import Finding
from capacitas._util.validation import Record, check
from capacitas._util.wording import listed, rounded_up
from capacitas.capacity.capacity import Capacity

CLEAR, SMALL, CANNOT_TELL = "clear", "small", "cannot tell"
#: An interaction is small within this of 0, and an effect within this share of all effects' spread.
SMALL_INTERACTION, SMALL_EFFECT = 0.05, 0.15
# An interaction below the first is not in the model, and one below the second prints as 0.00.
_UNUSED, _UNSEEN = 1e-9, 0.005

Verdict: TypeAlias = Literal["clear", "small", "cannot tell", "overlaps", "against"]


class Effect(Record):
    """A criterion's verdict. It may run ``against`` its direction, or overlap with other criteria.

    ``size`` is its spread over the rows as a share of all effects', and ``reach`` its span from
    worst to best as a share of theirs. Each has its standard error.
    """

    verdict: Verdict
    size: NonNegativeFloat
    size_error: NonNegativeFloat
    reach: NonNegativeFloat
    reach_error: NonNegativeFloat


class Certainty(Record):
    """From so many ``rows``. ``pairs`` has two positions, an estimate and its standard error."""

    rows: NonNegativeInt
    effects: tuple[Effect, ...]
    pairs: tuple[tuple[NonNegativeInt, NonNegativeInt, float, NonNegativeFloat], ...]

    def pair_table(self, capacity: Capacity, level: float = 0.95) -> pd.DataFrame:
        """`ChoquetRanker.pairs`, with the model's ``own`` value and the rows ``needed`` to tell."""
        check("level", level, Share)
        names, z = capacity.criteria, float(ndtri((1 + level) / 2))
        first, second = np.triu_indices(len(names), 1)
        moments = np.zeros((2, len(names), len(names))) + np.array([0, np.inf])[:, None, None]
        for i, j, *figures in self.pairs:
            moments[:, i, j] = figures
        estimates, errors = moments[:, first, second]
        in_model = capacity.interactions().to_numpy()[first, second]
        # A pair takes half of its interaction out of each of its two importances.
        ceilings = np.array([effect.reach + z * effect.reach_error for effect in self.effects])
        most = np.minimum(2 * np.minimum(ceilings[first], ceilings[second]), 1)
        shown = np.where(
            np.abs(in_model) > _UNUSED, in_model, _mean_within(estimates, errors, most)
        )
        lower = np.minimum(np.clip(estimates - z * errors, -most, most), shown)
        upper = np.maximum(np.clip(estimates + z * errors, -most, most), shown)
        is_clear = _stand_out(estimates, errors, level) & (shown * np.sign(estimates) >= _UNSEEN)
        is_small = np.maximum(upper, -lower) <= SMALL_INTERACTION
        widths = (upper - lower) / 2
        return pd.DataFrame(
            {
                "first": np.array(names, dtype=object)[first],
                "second": np.array(names, dtype=object)[second],
                "estimate": shown,
                "lower": lower,
                "upper": upper,
                "verdict": np.select([is_clear, is_small], [CLEAR, SMALL], CANNOT_TELL),
                "own": np.where(np.abs(in_model) > _UNUSED, in_model, 0),
                "needed": [
                    self._needed(w / z, s, SMALL_INTERACTION)
                    for w, s in zip(widths, shown, strict=True)
                ],
            }
        )

    def findings(self, names: list[str], target: str) -> list[Finding]:
        """One verdict for each criterion whose effect on the ``target`` is not clear."""
        named = dict(zip(names, self.effects, strict=True))
        unclear = [e for e in self.effects if e.verdict == CANNOT_TELL]
        needed = [self._needed(effect.size_error, effect.size, SMALL_EFFECT) for effect in unclear]
        sentences = {
            "against": (
                "against_direction",
                f"With the other criteria held equal, the {target}s clearly run against the "
                "direction or order of {}. What is set, or is a known scale, is obeyed all the "
                "same. Check it; or make a number free, and levels a category.",
            ),
            "overlaps": (
                "overlapping_effect",
                f"The {target} goes with {{}}, but other criteria tell so much of the same that "
                "the data cannot say how the weight is split.",
            ),
            SMALL: ("small_effect", f"Any effect on the {target} is small for {{}}."),
            CANNOT_TELL: (
                "unclear_effect",
                f"The data cannot tell whether the {target} depends on {{}}. About "
                f"{int(np.quantile(needed or [0], 0.5, method='higher')):,} rows would help.",
            ),
        }
        return [
            Finding(text.replace("{}", listed(criteria, most=30)), code, criteria)
            for verdict, (code, text) in sentences.items()
            if (criteria := [n for n, e in named.items() if e.verdict == verdict and e.size_error])
        ]

    def _needed(self, error: float, size: float, small: float) -> int:
        """The rows with which a value of this size would be three errors from 0, or else small."""
        return rounded_up(self.rows * max(3 * error / max(abs(size), 1.5 * small), 1.2) ** 2)


def exact_pairs(capacity: Capacity) -> pd.DataFrame:
    """As `Certainty.pair_table`, for a capacity that was given and so has no error."""
    table = pd.DataFrame(combinations(capacity.criteria, 2), columns=["first", "second"])
    values = capacity.interactions().to_numpy()[np.triu_indices(len(capacity.criteria), 1)]
    verdicts = np.where(np.abs(values) >= _UNSEEN, CLEAR, SMALL)
    return table.assign(
        estimate=values, lower=values, upper=values, verdict=verdicts, own=values, needed=0
    )


def _mean_within(means: Floats, errors: Floats, most: Floats) -> Floats:
    """Of normal distributions that are cut off at ±``most``."""
    errors = np.clip(errors, 1e-12, 1e3)
    ends = (np.array([-most, most]) - means) / errors
    mass, heights = ndtr(ends[1]) - ndtr(ends[0]), np.exp(-(ends**2) / 2) / np.sqrt(2 * np.pi)
    shifts = errors * (heights[0] - heights[1]) / np.maximum(mass, 1e-12)
    return np.asarray(np.clip(means + shifts, -most, most))


def _stand_out(estimates: Floats, errors: Floats, level: float) -> Bools:
    """By Holm's rule, so that the chance of any false one is at most 1 − ``level``."""
    tails = 2 * ndtr(-np.abs(estimates) / np.maximum(errors, 1e-12))
    order, tested = np.argsort(tails, kind="stable"), int(np.isfinite(errors).sum())
    passes = tails[order] * np.maximum(tested - np.arange(len(order)), 1) < 1 - level
    return np.asarray(np.logical_and.accumulate(passes)[np.argsort(order)])
