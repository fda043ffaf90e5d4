"""From utilities and grades to a capacity: the steps of a fit, and what can go wrong in them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from capacitas.base.arrays import Bools, Floats, Ints
from capacitas.base.errors import InputError, warn
from capacitas.base.metrics import concordance
from capacitas.base.model_file import Record
from capacitas.base.progress import Progress, part
from capacitas.base.suggestions import rank_correlation
from capacitas.base.wording import counted, in_rows, listed
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.monotonicity import MOST_ENUMERATED, MonotoneCone
from capacitas.capacity.subsets import Subsets, count_coefficients
from capacitas.choquet.criteria import Criterion
from capacitas.choquet.solvers import Solver

MOST_COEFFICIENTS = 6_000
#: Rows × coefficients: the features take 8 bytes each.
MOST_CELLS = 500_000_000


class Training(Record):
    """How a fit went. The lists hold one entry an iteration of the cutting-plane solver."""

    rows: int
    k: int
    C: float | None
    gamma: float | None
    objective: float
    gap: float
    objectives: list[float]
    bounds: list[float]


def check_size(rows: int, n: int, k: int) -> None:
    """Refuse a k with more coefficients than can be fitted, and name the largest that can."""

    def fits(k: int) -> bool:
        return count_coefficients(n, k) <= min(MOST_COEFFICIENTS, MOST_CELLS // max(rows, 1))

    if not fits(k):
        largest = next((smaller for smaller in range(k, 0, -1) if fits(smaller)), None)
        raise InputError(
            f"k = {k} on {n} criteria means {count_coefficients(n, k):,} coefficients, too many: "
            f"the limit is {MOST_COEFFICIENTS:,}, and {MOST_CELLS:,} for rows × coefficients. Use "
            + (f"k = {largest} or less, or fewer criteria." if largest else "fewer criteria.")
        )


def usable_rows(frame: pd.DataFrame, target: pd.Series, missing: str) -> Bools:
    """The rows to fit on, with a warning about any others."""
    if len(target) != len(frame):
        raise InputError(f"There are {len(frame)} rows but {len(target)} grades; give one a row.")
    if frame.empty:
        raise InputError("There is nothing to fit. Give some rows, and at least one criterion.")
    usable: Bools = target.notna().to_numpy()
    if not usable.any():
        raise InputError("No row has a grade. Fill in the grades, or choose another column.")
    if not usable.all():
        warn(
            f"Left out {counted(int((~usable).sum()), 'row')} with no grade: "
            f"{in_rows(frame.index[~usable])}."
        )
    gaps = frame.isna()
    if (empty := gaps[usable].all()).any():
        raise InputError(f"{listed(frame.columns[empty])} has no values. Leave it out.")
    if not (incomplete := usable & gaps.any(axis=1).to_numpy()).any():
        return usable
    where = f"{listed(frame.columns[gaps[usable].any()])} ({in_rows(frame.index[incomplete])})"
    rows = counted(int(incomplete.sum()), "row")
    if missing != "drop":
        warn(f"Took the {missing} value for missing cells of {rows}, in {where}.")
        return usable
    cure = "Fill in the cells, or have missing values taken as the median or the worst."
    if incomplete.sum() == usable.sum():
        raise InputError(f"Every row has a missing value, in {where}. {cure}")
    warn(f"Left out {rows} with missing values in {where}. {cure}")
    return usable & ~incomplete


def fit_capacity(
    criteria: Sequence[Criterion],
    utilities: Floats,
    grades: Ints,
    *,
    k: int,
    solver: str,
    trade_off: float | None,
    tol: float,
    max_iter: int,
    seed: int,
    progress: Progress,
) -> tuple[Capacity, Training]:
    """Fit (rows, criteria) utilities. ``trade_off`` is C or γ; None chooses it."""
    varying = _varying(criteria)
    names = [criteria[i].name for i in varying]
    if len(varying) < len(criteria):
        utilities = utilities[:, varying]
    if k > max(len(varying), 2):
        warn(f"k = {k} is more than the number of criteria that vary, so k is {len(varying)}.")
    k = min(k, len(varying))
    check_size(len(grades), len(varying), k)
    cone = MonotoneCone(Subsets.up_to(len(varying), k))
    if not cone.exact:
        warn(
            f"With k > 2 and more than {MOST_ENUMERATED} criteria, monotonicity is ensured by a "
            "condition that is sufficient but not necessary: the model is monotone, but a few "
            "monotone capacities are out of its reach."
        )

    method = Solver(solver, cone, max_iter)
    if trade_off is None:
        trade_off = method.choose(utilities, grades, seed, part(progress, 0, 0.8))
        progress = part(progress, 0.8, 1)
    outcome = method.path(utilities, grades)(trade_off, tol, progress)
    if outcome.w.sum() <= 0 or (
        solver == "lp" and concordance(grades, outcome.w @ cone.subsets.features(utilities)) < 0.5
    ):
        raise _no_signal(names, utilities, grades)
    if outcome.gap > tol:
        warn(
            f"The solver stopped after {counted(len(outcome.objectives), 'iteration')} with a gap "
            f"of {outcome.gap:.2g}, short of the tolerance {tol:g}. The model is usable but not "
            "optimal. Raise max_iter or the tolerance, or lower C or k.",
            ConvergenceWarning,
        )

    mobius, _ = cone.separate(outcome.w / outcome.w.sum())
    terms = [tuple(names[i] for i in members) for members in cone.subsets.sets]
    capacity = Capacity.from_mobius(
        dict(zip(terms, mobius / mobius.sum(), strict=True)), [c.name for c in criteria]
    )
    _warn_of_wrong_directions(capacity.shapley()[names], utilities, grades)
    return capacity, Training(
        rows=len(grades),
        k=k,
        C=None if solver == "lp" else trade_off,
        gamma=trade_off if solver == "lp" else None,
        objective=outcome.objective,
        gap=outcome.gap,
        objectives=outcome.objectives,
        bounds=outcome.bounds,
    )


def _varying(criteria: Sequence[Criterion]) -> list[int]:
    constant = [criterion.name for criterion in criteria if not criterion.varies]
    if len(constant) == len(criteria):
        raise InputError(
            f"Every criterion is constant ({listed(constant)}), so nothing tells the rows apart. "
            "Add a criterion that varies."
        )
    if constant:
        warn(
            f"Constant in every row, and so given no weight: {listed(constant)}. "
            "Remove such a column, or add rows in which it differs."
        )
    return [i for i, criterion in enumerate(criteria) if criterion.varies]


def _warn_of_wrong_directions(shapley: pd.Series, utilities: Floats, grades: Ints) -> None:
    """A criterion that clearly runs against its direction is silenced by monotonicity."""
    step = -(-len(grades) // 20_000)
    merit = grades[::step].astype(np.float64)
    against = [
        name
        for (name, importance), utility in zip(shapley.items(), utilities[::step].T, strict=True)
        if importance < 0.1 / len(shapley)
        and rank_correlation(utility, merit) < -3 / len(merit) ** 0.5
    ]
    if against:
        warn(
            f"Next to no weight goes to {listed(against)}, where the grades run against the "
            "direction that is set. Check whether that is a benefit or a cost."
        )


def _no_signal(names: Sequence[str], utilities: Floats, grades: Ints) -> InputError:
    backwards = [
        name
        for name, utility in zip(names, utilities.T, strict=True)
        if rank_correlation(utility, grades.astype(np.float64)) < 0
    ]
    if not backwards:
        return InputError(
            "No criterion is related to the grade, so no capacity can be learned. Check the grade "
            "column and the directions, or add criteria."
        )
    return InputError(
        "No criterion rises with the grade, so no capacity can be learned. Most likely the "
        f"directions of {listed(backwards)} are backwards (benefit for cost), or the lowest grade "
        "is the best. Reverse one or the other."
    )
