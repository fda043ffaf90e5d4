"""How well scores agree with grades."""

from typing import Literal

import numpy as np

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.errors import InputError
from capacitas.choquet.data.pairs import count_pairs, dense_grades, pairs_beyond, pairs_with_higher
from capacitas.values.frames import as_numbers, as_ordinal, as_series

#: The solvers do not tell scores apart that are closer than this.
TIE = 1e-6


def rounding_noise(scores: Floats) -> float:
    """The difference below which two of these scores are a tie."""
    return 1e-12 * float(np.nanmax(np.abs(scores), initial=0.0))


def c_index(y: Data, scores: Data, *, ties: Literal["half", "strict"] = "half") -> float:
    """The share of differently graded pairs in which the better row has the higher score.

    This is the paper's eq. (8). With two grades it is the area under the ROC curve.

    Parameters
    ----------
    y : array, (rows,)
        Grades: numbers, an ordered categorical, or words on a known scale.
    scores : array, (rows,)
    ties : "half" or "strict"
        A tie counts ½, or as wrong as in eq. (8). Scores that differ by rounding noise are tied.

    Returns
    -------
    float
    """
    if ties not in ("half", "strict"):
        raise InputError(f"ties must be 'half' or 'strict', not {ties!r}.")
    grades, _ = as_ordinal(y)
    values = as_numbers(as_series(scores, name="score"))
    if len(grades) != len(values):
        raise InputError(f"There are {len(grades)} grades but {len(values)} scores; give one each.")
    if np.isnan(grades).any() or np.isnan(values).any():
        raise InputError("Some grades or scores are missing. Leave those rows out.")
    if len(np.unique(grades)) < 2:
        raise InputError("The C-index compares rows of different grades; give at least two grades.")
    return concordance(dense_grades(grades), values, tie_credit=0.5 if ties == "half" else 0.0)


def concordance(
    grades: Ints, scores: Floats, tie_credit: float = 0.5, weights: Floats | None = None
) -> float:
    """`c_index` on checked input: grades are integers from 0, and not all equal."""
    right, wrong = pairs_beyond(grades, scores, rounding_noise(scores), weights)
    pairs = count_pairs(grades, weights)
    return (right + tie_credit * (pairs - right - wrong)) / pairs


def row_concordance(grades: Ints, scores: Floats, weights: Floats | None = None) -> Floats:
    """Each row's share of `concordance` − ½: a pair's credit is split between its two rows."""
    noise, net = rounding_noise(scores), np.zeros(len(grades))
    for sign in (1, -1):  # Against the rows that score lower, then against those that score higher.
        order = np.argsort(sign * scores, kind="stable")
        ordered = grades[order] if sign == 1 else grades.max() - grades[order]
        ends = np.searchsorted(sign * scores[order], sign * scores[order] - noise)
        counts = None if weights is None else weights[order]
        right = pairs_with_higher(ordered.max() - ordered, ends, counts)
        net[order] += right - pairs_with_higher(ordered, ends, counts)
    return net / (4 * count_pairs(grades, weights))


def ranks(scores: Floats, tie: float = TIE) -> Floats:
    """1 for the highest score; ties share the better rank, and a missing score has none."""
    known = np.sort(scores[~np.isnan(scores)])
    better = len(known) - np.searchsorted(known, scores + tie, side="right")
    return np.where(np.isnan(scores), np.nan, better + 1.0)
