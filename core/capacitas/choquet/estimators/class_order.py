"""The order of a classifier's grades, which scikit-learn's tools may have recoded."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.wording import listed
from capacitas.choquet.links.ordinal import MANY_GRADES
from capacitas.choquet.scales.straight import wanted_directions
from capacitas.choquet.settings.params import Params
from capacitas.values.frames import as_numbers, as_series, evident_order, holds_numbers, level_codes

_MOST_ROWS, _MOST_LEVELS = 10_000, 30
# As a χ²: the gain in fit for which codes give up their own order, or their own direction.
_CLEAR = 10.0


def class_order(
    params: Params,
    frame: pd.DataFrame,
    y: Data,
    classes: NDArray[Any],
    codes: Ints,
    weights: Floats | None,
    given: Sequence[Any] | None,
) -> Ints:
    """Positions among the sorted ``classes``, from worst to best."""
    natural, labels = np.arange(len(classes)), classes.tolist()
    are_codes = classes.dtype.kind in "iu" and labels == natural.tolist()
    if given is not None:
        return _as_given(list(given), labels, are_codes=are_codes)
    column, way = as_series(y), -1 if params.best_grade == "lowest" else 1
    if not holds_numbers(column) and (levels := evident_order(column)) is not None:
        return np.argsort(level_codes(pd.Series(classes), levels))[::way]
    if (holds_numbers(column) and not are_codes) or not 1 < len(classes) <= MANY_GRADES:
        return natural[::way]
    rows = slice(None, None, 1 + len(frame) // _MOST_ROWS)
    counts = np.ones(len(frame)) if weights is None else weights
    order = _shown_order(
        params, frame.iloc[rows], codes[rows], counts[rows], natural[::way], is_open=not are_codes
    )
    if not are_codes or (order != natural[::way]).any():
        warn(
            f"From worst to best, the data puts the grades as {listed(classes[order], most=20)}. "
            "To settle that, pass order=[worst, ..., best].",
            "grade_order",
        )
    return order


def _as_given(given: list[Any], labels: list[Any], *, are_codes: bool) -> Ints:
    if are_codes and not set(labels) <= set(given) and len(given) == len(labels):
        labels = sorted(given)
    if unknown := [label for label in labels if label not in given]:
        raise InputError(f"The grade {listed(unknown)} is not in order. List every grade there.")
    return np.argsort([given.index(label) for label in labels])


def _shown_order(
    params: Params,
    frame: pd.DataFrame,
    codes: Ints,
    weights: Floats,
    natural: Ints,
    *,
    is_open: bool,
) -> Ints:
    """By the classes' first canonical scores, turned to agree with any given directions."""
    values, root = [_positions(cells) for _, cells in frame.items()], np.sqrt(weights)[:, None]

    def centred(columns: Floats) -> Floats:
        return np.asarray((columns - np.average(columns, axis=0, weights=weights)) * root)

    design = centred(np.column_stack([_columns(*column) for column in values]))
    members = centred(np.eye(len(natural))[codes])
    covariances = design.T @ members
    explained = covariances.T @ np.linalg.solve(
        design.T @ design + np.eye(len(covariances)), covariances
    )
    total = members.T @ members

    def misfit(order: Ints) -> float:
        places = np.argsort(order)
        share = float(places @ explained @ places) / float(places @ total @ places + 1e-12)
        return float(np.log(max(1 - share, 1e-12)))

    sizes = np.sqrt(np.maximum(np.bincount(codes, weights, len(natural)), 1e-12))
    scores = np.linalg.eigh(explained / sizes / sizes[:, None])[1][:, -1] / sizes
    order: Ints = np.argsort(
        scores * (1 if scores[natural[-1]] >= scores[natural[0]] else -1), kind="stable"
    )
    if not is_open and weights.sum() * (misfit(natural) - misfit(order)) < _CLEAR + len(natural):
        order = natural
    ways = wanted_directions(params, list(frame.columns))
    places, lean = centred(np.argsort(order)[codes, None] * 1.0)[:, 0], []
    for way, (positions, is_ordered) in zip(ways, values, strict=True):
        if is_ordered and way in ("benefit", "cost"):
            ranks = centred(_columns(positions, is_ordered)[:, :1])[:, 0]
            size = np.linalg.norm(ranks) * np.linalg.norm(places)
            lean.append((1 if way == "benefit" else -1) * ranks @ places / (size + 1e-12))
    is_backward = sum(lean) < 0 and (
        is_open
        or order is not natural
        or max(lean) <= 0
        or sum(lean) ** 2 * weights.sum() > _CLEAR * len(lean)
    )
    return order[::-1] if is_backward else order


def _positions(cells: pd.Series) -> tuple[Floats, bool]:
    """Numbers for a column's cells, and whether their order means anything."""
    if holds_numbers(cells):
        return as_numbers(cells), True
    if (levels := evident_order(cells)) is not None:
        return level_codes(cells, levels), True
    return pd.factorize(cells)[0] * 1.0, False


def _columns(positions: Floats, is_ordered: bool) -> Floats:
    """Ranks and a hump; or the commonest levels."""
    if not is_ordered:
        common = pd.Series(positions).value_counts().index[:_MOST_LEVELS]
        return np.asarray(1.0 * (positions[:, None] == common.to_numpy()))
    known = np.unique(positions[~np.isnan(positions)])
    ranks = np.where(
        np.isnan(positions), 0, np.searchsorted(known, positions) / max(len(known) - 1, 1) - 0.5
    )
    return np.column_stack([3 * ranks, 3 * np.abs(ranks)])
