"""Positions and orderings, and how far apart two rankings are."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError
from capacitas._util.validation import check


def _discordant_pairs(a: Floats, b: Floats) -> Floats:
    total = np.zeros(np.broadcast_shapes(a.shape, b.shape)[:-1])
    for i in range(a.shape[-1]):
        total += ((a[..., i : i + 1] - a[..., :i]) * (b[..., i : i + 1] - b[..., :i]) < 0).sum(-1)
    return total


DISTANCES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "kendall": _discordant_pairs,
    "spearman": lambda a, b: np.sqrt(((a - b) ** 2).sum(axis=-1)),
    "footrule": lambda a, b: np.abs(a - b).sum(axis=-1),
    "hamming": lambda a, b: (a != b).sum(axis=-1) * 1.0,
}


def distance(a: Data, b: Data, metric: str = "kendall") -> Floats:
    """The distance between complete rankings.

    Parameters
    ----------
    a, b : arrays of positions, (labels,) or (rows, labels)
    metric : str
        "kendall" counts the pairs in opposite order, "spearman" is √Σ(a − b)², "footrule" is Σ|a −
        b| and "hamming" counts the labels in different places.

    Returns
    -------
    float, or array, (rows,)
    """
    check("metric", metric, Literal[tuple(DISTANCES)])
    first, second = complete_positions(a), complete_positions(b)
    if first.shape[-1] != second.shape[-1]:
        raise InputError("The two rankings have different numbers of labels. Give the same labels.")
    return DISTANCES[metric](first, second)[()]


def kendall_tau(Y: Data, predicted: Data) -> float:
    """Kendall's τ, from −1 to 1: the mean over rows, on the pairs that Y orders.

    A pair that the prediction leaves open counts 0, and a row in which Y orders nothing is left
    out.

    Parameters
    ----------
    Y, predicted : arrays of positions, (rows, labels)

    Returns
    -------
    float
    """
    truth, guess = _aligned(Y, predicted)
    agreement, pairs = np.zeros(len(truth)), np.zeros(len(truth))
    for i in range(truth.shape[1]):
        stated, said = (np.nan_to_num(np.sign(y[:, i : i + 1] - y[:, :i])) for y in (truth, guess))
        agreement += (stated * said).sum(axis=1)
        pairs += np.abs(stated).sum(axis=1)
    return _mean_ratio(agreement, pairs)


def spearman_rho(Y: Data, predicted: Data) -> float:
    """Spearman's ρ, from −1 to 1: the mean over rows, on the labels that both rank.

    Parameters
    ----------
    Y, predicted : arrays of positions, (rows, labels)

    Returns
    -------
    float
    """
    truth, guess = _aligned(Y, predicted)
    either = np.isnan(truth + guess)
    first, second = (pd.DataFrame(y).mask(either).rank(axis=1) for y in (truth, guess))
    a, b = (np.nan_to_num(y.sub(y.mean(axis=1), axis=0)) for y in (first, second))
    spread, other = (a * a).sum(axis=1), (b * b).sum(axis=1)
    return _mean_ratio((a * b).sum(axis=1), np.sqrt(spread * np.where(other > 0, other, 1)))


def positions_from_orderings(
    orderings: Sequence[Sequence[int]], n_labels: int | None = None
) -> Floats:
    """Each label's place, from each place's label.

    Parameters
    ----------
    orderings : list of lists
        Label numbers from 0, best first.
    n_labels : int or None

    Returns
    -------
    array, (rows, labels)
    """
    rows = [np.asarray(ordering, dtype=int) for ordering in orderings]
    n_labels = n_labels or 1 + max((int(row.max(initial=0)) for row in rows), default=0)
    positions = np.full((len(rows), n_labels), np.nan)
    for i, row in enumerate(rows):
        if row.ndim != 1 or len(set(row)) < len(row) or not set(row) <= set(range(n_labels)):
            raise InputError(f"Ordering {i} must list labels from 0 to {n_labels - 1}, each once.")
        positions[i, row] = np.arange(1, len(row) + 1)
    return positions


def orderings_from_positions(positions: Data) -> list[list[int]]:
    """Each row's ranked labels, numbered from 0, best first. Tied ones keep their own order.

    Parameters
    ----------
    positions : array, (rows, labels)

    Returns
    -------
    list of lists
    """
    rows = np.atleast_2d(as_floats(positions))
    return [np.argsort(row, kind="stable")[: np.isfinite(row).sum()].tolist() for row in rows]


def positions_by(merit: Floats) -> Ints:
    """Positions from 1 in which more merit comes first; ties go to the earlier label."""
    return np.argsort(np.argsort(-merit, axis=-1, kind="stable"), axis=-1) + 1


def wins_of(positions: Floats | Ints) -> Bools:
    """Whether label a is before label b: (…, n) → (…, n, n)."""
    return positions[..., :, None] < positions[..., None, :]


def complete_positions(positions: Data) -> Floats:
    """Positions that must be a permutation of 1 … n in each row."""
    array = as_floats(positions)
    if array.ndim == 0 or (np.sort(array) != np.arange(1, array.shape[-1] + 1)).any():
        raise InputError("A complete ranking must hold each position from 1 to n exactly once.")
    return array


def as_floats(positions: Data) -> Floats:
    """Positions as an array, with NaN for any kind of missing value."""
    try:
        if isinstance(positions, pd.DataFrame | pd.Series):
            return positions.to_numpy(dtype=float, na_value=np.nan)
        return np.asarray(positions, dtype=float)
    except (TypeError, ValueError):
        raise InputError(
            "Rankings must be numbers, one column a label: its position, or NaN if it is not "
            "ranked. For statements such as 'A>B', use fit_preferences."
        ) from None


def _aligned(Y: Data, predicted: Data) -> tuple[Floats, Floats]:
    both_named = isinstance(Y, pd.DataFrame) and isinstance(predicted, pd.DataFrame)
    if both_named and set(Y.columns) == set(predicted.columns):
        predicted = predicted[Y.columns]
    truth, guess = np.atleast_2d(as_floats(Y)), np.atleast_2d(as_floats(predicted))
    if truth.shape != guess.shape or truth.ndim != 2:
        raise InputError(
            f"Both must be (rows, labels), but they are {truth.shape} and {guess.shape}."
        )
    return truth, guess


def _mean_ratio(numerators: Floats, denominators: Floats) -> float:
    counted = denominators > 0
    if not counted.any():
        raise InputError("No row orders any two labels, so there is nothing to compare.")
    return float(np.mean(numerators[counted] / denominators[counted]))
