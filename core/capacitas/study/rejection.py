"""Accuracy–rejection curves: how right the rest is once the least sure cases are set aside.

A curve has a row for each per cent rejected, with the ``accuracy`` of the rest, and the ``cutoff``
of confidence, or of the gap between two scores, up to which cases are rejected.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.wording import per_cent, rounded_up
from capacitas.choquet.data.metrics import rounding_noise
from capacitas.choquet.data.pairs import count_pairs, pairs_beyond
from capacitas.study.figures.rejection import rejection_plot
from capacitas.study.section import Section

#: The per cents rejected at which every curve is given.
REJECTED = pd.RangeIndex(0, 91, name="rejected %")
USUAL_REJECTED = 20
_GAP_SAMPLE = 20_000
_THRESHOLDS = 30


def rejection_curve(
    confidence: Floats, quality: Floats, weights: Floats | None = None
) -> pd.DataFrame:
    """The mean ``quality`` of the most confident cases. Equally sure ones go at random."""
    weights = np.ones(len(quality)) if weights is None else weights
    doubts, level = np.unique(-np.round(confidence, 12), return_inverse=True)
    kept, right = np.bincount(level, weights), np.bincount(level, weights * quality)
    return _on_grid(np.cumsum(kept), np.cumsum(right), -doubts)


def pair_rejection_curve(
    folds: Sequence[tuple[Ints, Floats]], weights: Sequence[Floats | None] = ()
) -> pd.DataFrame:
    """The share of pairs in the right order once the closest calls are rejected.

    Pairs are formed within each fold's (grades, scores), as two models' scores do not compare.
    A sample of pairs places the thresholds; the counts at each are exact.
    """
    random = np.random.default_rng(0)
    gaps, weighted = [], list(zip(folds, weights or [None] * len(folds), strict=True))
    for grades, scores in folds:
        first, second = random.integers(len(grades), size=(2, _GAP_SAMPLE))
        gaps.append(np.abs(scores[first] - scores[second])[grades[first] != grades[second]])
    noise = max(rounding_noise(scores) for _, scores in folds)
    shares = np.linspace(0, 1, _THRESHOLDS, endpoint=False)[1:]
    thresholds = np.unique([0, *np.quantile(np.append(np.concatenate(gaps), 0), shares)]) + noise
    by_fold = [[pairs_beyond(*fold, gap, w) for gap in thresholds[::-1]] for fold, w in weighted]
    right, wrong = np.sum(by_fold, axis=0).T
    pairs = sum(count_pairs(grades, w) for (grades, _), w in weighted)
    ties = pairs - right[-1] - wrong[-1]
    return _on_grid(
        np.append(right + wrong, pairs),
        np.append(right, right[-1] + ties / 2),
        np.append(thresholds[::-1], 0),
    )


def _on_grid(kept: Floats, right: Floats, cutoffs: Floats) -> pd.DataFrame:
    wanted = kept[-1] * (1 - REJECTED.to_numpy() / 100)
    accuracy = np.interp(wanted, np.append(0, kept), np.append(0, right)) / wanted
    return pd.DataFrame(
        {"accuracy": accuracy, "cutoff": np.interp(wanted, kept, cutoffs)}, REJECTED
    )


def review_advice(
    which: str,
    figures: str,
    before: float,
    after: float,
    rejected: int,
    size: int,
    *,
    cases: str = "rows",
    spread: float | None = None,
) -> str:
    """A review is advised only if it gains more than reviewing at random might.

    ``spread`` is the standard deviation of the cases' quality, unless each is right or wrong.
    """
    spread = np.sqrt(before * (1 - before)) if spread is None else spread
    gain, noise = after - before, spread * np.sqrt(rejected / (100 - rejected) / size)
    if gain <= 0 or per_cent(after) == per_cent(before):
        return f"Reviewing {which} gains nothing: {figures}."
    if gain < 1.64 * noise:
        needed = rounded_up(size * (2 * noise / max(gain, 0.02)) ** 2)
        cure = f" About {needed:,} {cases} would tell." if needed > size else ""
        return f"Reviewing {which} may not help: {figures}, which is within noise.{cure}"
    return f"Review {which}: {figures}."


def advice(which: str, right: pd.Series, rejected: int, size: int) -> str:
    """Whether to review these cases, given the share ``right`` at each per cent rejected."""
    before, after = per_cent(right[0]), per_cent(right[rejected])
    figures = f"the rest are {after} right, against {before} with no review"
    return review_advice(which, figures, right[0], right[rejected], rejected, size)


def review_section(
    name: str,
    cases: str,
    finding: str,
    curves: Mapping[str, pd.DataFrame],
    rejected: int,
    titles: tuple[str, str] | None = None,
    style: str = ".1~%",
) -> Section:
    """The first curve is the model's, and any other a baseline. ``titles`` are the axes'."""
    table = pd.DataFrame({title: curve["accuracy"] for title, curve in curves.items()})
    x_title, y_title = titles or (f"{cases} reviewed", "Right among the rest")
    return Section(
        name,
        cases,
        finding,
        table=table.assign(cutoff=next(iter(curves.values()))["cutoff"]),
        draw=partial(
            rejection_plot, table, rejected, x_title=x_title, y_title=y_title, style=style
        ),
        style=".3f",
        is_small=True,
    )
