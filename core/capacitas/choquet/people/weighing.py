"""Which judges weigh a criterion otherwise than the rest."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from capacitas._util.arrays import Floats, Ints
from capacitas.values.suggestions import centred

#: The fewest sheets from which a judge's weights can be told.
LEAST_TO_WEIGH = 10
_LEVEL, _NOTHING, _MOST_SET_APART = 0.05, 1e-9, 20


def other_weights(values: Floats, judges: Ints, count: int) -> Floats:
    """(judges, criteria): 1 for clearly more, −1 for clearly less, else 0; NaN if it cannot tell.

    ``values`` are each sheet's grade by the rule, its own grade, and its utilities. A judge's
    grades are regressed on the rule's and on one utility, so a wider use of the scale is no sign.
    One who clearly differs is no part of the rest that others are compared with.
    """
    sheets = np.arange(len(judges))
    by_judge = csr_array((np.ones(len(judges)), (judges, sheets)), (count, len(judges)))
    values, loads = centred(values, judges), by_judge.sum(axis=1)[:, None]
    rule, degrees, is_usual = values[:, :1], np.maximum(loads - 3, 0), np.ones((count, 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        along = np.nan_to_num(by_judge @ (values * rule) / (by_judge @ rule**2))
        _, grades, marks = np.split(values - rule * along[judges], [1, 2], axis=1)
        sizes, products = by_judge @ marks**2, by_judge @ (marks * grades)
        errors = by_judge @ grades**2 - np.nan_to_num(products**2 / sizes)
        pooled = errors[degrees[:, 0] > 0].sum(axis=0) / degrees.sum()
        for _ in range(_MOST_SET_APART):
            rest, theirs = (is_usual.T @ side - is_usual * side for side in (sizes, products))
            variances = np.maximum(errors / degrees, pooled) * (1 / sizes + 1 / rest)
            t = (products / sizes - theirs / rest) / np.sqrt(variances + _NOTHING)
            is_told = (loads >= LEAST_TO_WEIGH) & (np.minimum(sizes, rest) > _NOTHING)
            is_clear = is_told & (2 * stdtr(degrees.sum(), -np.abs(t)) * is_told.sum() < _LEVEL)
            strengths = np.where(is_clear, np.abs(t), 0).max(axis=1) * is_usual[:, 0]
            if not strengths.any() or is_usual.sum() <= 2:
                break
            is_usual[strengths.argmax()] = 0
    return np.where(is_told, np.sign(t) * is_clear, np.nan)
