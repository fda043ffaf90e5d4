"""From utilities and grades to a capacity: the steps of a fit, and what can go wrong in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from capacitas.base.arrays import Bools, Floats, Ints
from capacitas.base.errors import InputError, warn
from capacitas.base.folds import inner_folds
from capacitas.base.metrics import concordance
from capacitas.base.model_file import Record
from capacitas.base.progress import Progress, part
from capacitas.base.suggestions import rank_correlation
from capacitas.base.wording import counted, in_rows, listed
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.monotonicity import MOST_ENUMERATED, MonotoneCone
from capacitas.capacity.subsets import count_coefficients
from capacitas.choquet.criteria import Criterion
from capacitas.choquet.curves import fit_curves
from capacitas.choquet.design import GRIDS, USUAL, Method, Outcome
from capacitas.choquet.selection import Candidate, Scaling, select

MOST_COEFFICIENTS = 6_000
#: Rows × coefficients: the features take 8 bytes each.
MOST_CELLS = 500_000_000
# The search for k stops before a model has more coefficients than this.
_MOST_SEARCHED = 1_000
_MOST_SELECTION_ROWS = 50_000


class Training(Record):
    """How a fit went. It lists each cutting plane's two bounds, and each candidate tried."""

    rows: int
    scaling: Scaling
    k: int
    C: float | None
    gamma: float | None
    objective: float
    gap: float
    objectives: list[float]
    bounds: list[float]
    candidates: list[Candidate]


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


@dataclass(frozen=True)
class Wishes:
    """A fit's settings. None for ``k`` or ``value`` (C or γ), or "auto" scaling, chooses it."""

    method: Method
    scaling: str
    k: int | None
    value: float | None
    tol: float
    seed: int
    n_jobs: int | None


def fit_capacity(
    criteria: Sequence[Criterion],
    utilities: Floats,
    grades: Ints,
    groups: Ints | None,
    wishes: Wishes,
    progress: Progress,
) -> tuple[list[Criterion], Capacity, Training]:
    """Fit (rows, criteria) utilities on straight scales. The criteria come back bent."""
    varying, method = _varying(criteria), wishes.method
    names = [criteria[i].name for i in varying]
    if len(varying) < len(criteria):
        utilities = utilities[:, varying]
    choice, candidates = _choose(utilities, grades, groups, wishes, part(progress, 0, 0.8))
    progress = part(progress, 0.8 if candidates else 0, 1)
    curves = fit_curves(choice.scaling, utilities, grades, choice.k, progress)
    design = method.design(utilities, grades, curves, choice.k, progress)
    outcome = method.path(design.features(utilities), grades, design.subsets)(
        choice.value, wishes.tol, progress
    )
    is_lp, cone = method.solver == "lp", MonotoneCone(design.subsets)
    if outcome.w.sum() <= 0 or (
        is_lp and concordance(grades, outcome.w @ design.features(utilities)) < 0.5
    ):
        raise _no_signal(names, utilities, grades)
    _warn_of_shortcuts(outcome, cone, wishes.tol)

    mobius, _ = cone.separate(outcome.w / outcome.w.sum())
    terms = [tuple(names[i] for i in members) for members in design.subsets.sets]
    capacity = Capacity.from_mobius(
        dict(zip(terms, mobius / mobius.sum(), strict=True)), [c.name for c in criteria]
    )
    _warn_of_wrong_directions(capacity.shapley()[names], utilities, grades)
    by_name = dict(zip(names, curves, strict=True))
    return (
        [c.bent(by_name[c.name]) if c.varies else c for c in criteria],
        capacity,
        Training(
            rows=len(grades),
            scaling=choice.scaling,
            k=choice.k,
            C=None if is_lp else choice.value,
            gamma=choice.value if is_lp else None,
            objective=outcome.objective,
            gap=outcome.gap,
            objectives=outcome.objectives,
            bounds=outcome.bounds,
            candidates=candidates,
        ),
    )


def _choose(
    utilities: Floats, grades: Ints, groups: Ints | None, wishes: Wishes, progress: Progress
) -> tuple[Candidate, list[Candidate]]:
    """The scaling, k and value to fit with, and the candidates that were cross-validated."""
    (rows, n), solver = utilities.shape, wishes.method.solver
    if wishes.k is not None and wishes.k > max(n, 2):
        warn(f"k = {wishes.k} is more than the number of criteria that vary, so k is {n}.")
    ks = [min(wishes.k or 1, n)]
    check_size(rows, n, ks[0])
    if wishes.k is None:
        ks += [
            k
            for k in range(2, n + 1)
            if count_coefficients(n, k) <= min(_MOST_SEARCHED, MOST_CELLS // rows)
        ]
    scalings = ["minmax", "quantile", "learned"] if wishes.scaling == "auto" else [wishes.scaling]
    values = GRIDS[solver] if wishes.value is None else [wishes.value]
    plain = Candidate(scaling=scalings[0], k=ks[0], value=wishes.value or USUAL[solver], c_index=0)
    if len(scalings) * len(ks) * len(values) == 1:
        return plain, []
    if rows > _MOST_SELECTION_ROWS:
        kept = np.argsort(grades, kind="stable")[
            np.linspace(0, rows - 1, _MOST_SELECTION_ROWS).astype(int)
        ]
        utilities, grades, groups = (
            utilities[kept],
            grades[kept],
            None if groups is None else groups[kept],
        )
    if not (folds := inner_folds(grades, wishes.seed, groups)):
        warn(
            f"There are too few {'rows' if groups is None else 'groups'} to cross-validate, so the "
            "fit has "
            f"k = {plain.k} and {'γ' if solver == 'lp' else 'C'} = {plain.value:g}."
        )
        return plain, []
    return select(
        wishes.method,
        utilities,
        grades,
        folds,
        scalings=scalings,
        ks=ks,
        values=values,
        n_jobs=wishes.n_jobs,
        progress=progress,
    )


def _warn_of_shortcuts(outcome: Outcome, cone: MonotoneCone, tol: float) -> None:
    if not cone.exact:
        warn(
            f"With k > 2 and more than {MOST_ENUMERATED} criteria, monotonicity is ensured by a "
            "condition that is sufficient but not necessary: the model is monotone, but a few "
            "monotone capacities are out of its reach."
        )
    if outcome.gap > tol:
        warn(
            f"The solver stopped after {counted(len(outcome.objectives), 'iteration')} with a gap "
            f"of {outcome.gap:.2g}, short of the tolerance {tol:g}. The model is usable but not "
            "optimal. Raise max_iter or the tolerance, or lower C or k.",
            ConvergenceWarning,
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
