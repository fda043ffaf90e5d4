"""From evidence to a capacity: the steps of a fit, and what can go wrong in them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError, warn
from capacitas._util.model_file import Record
from capacitas._util.progress import Progress, part
from capacitas._util.wording import counted, listed
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.conflicts import possible_ks
from capacitas.capacity.monotonicity import MOST_ENUMERATED, MonotoneCone
from capacitas.capacity.subsets import Subsets, count_coefficients
from capacitas.choquet.choice import Wishes, by_cross_validation, by_statements
from capacitas.choquet.curves import fit_curves
from capacitas.choquet.design import Outcome
from capacitas.choquet.evidence import Evidence
from capacitas.choquet.examples import Examples
from capacitas.choquet.scales import Criterion
from capacitas.choquet.selection import Candidate, Scaling
from capacitas.choquet.solvers.identification import METHODS
from capacitas.values.suggestions import rank_correlation

MOST_COEFFICIENTS = 6_000
#: Rows × coefficients: each cut passes over them, and the cvxpy solvers hold them all.
MOST_CELLS = 500_000_000
# The search for k stops before a model has more coefficients than this.
_MOST_SEARCHED = 1_000
_GIVEN = "given"


class Training(Record):
    """How a fit went. It lists each cutting plane's two bounds, and each candidate tried."""

    solver: str
    rows: int
    statements: int
    scaling: Scaling
    k: int
    C: float | None
    gamma: float | None
    objective: float
    gap: float
    objectives: list[float]
    bounds: list[float]
    candidates: list[Candidate]

    @property
    def is_given(self) -> bool:
        """Whether the capacity was given, not fitted."""
        return self.solver == _GIVEN

    @classmethod
    def of_given(cls, rows: int, scaling: str, k: int) -> Self:
        """For a capacity that was not fitted at all."""
        nothing: dict[str, Any] = {"C": None, "gamma": None, "objective": 0, "gap": 0}
        nothing |= {"statements": 0, "objectives": [], "bounds": [], "candidates": []}
        return cls(solver=_GIVEN, rows=rows, scaling=scaling, k=k, **nothing)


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


def fit_capacity(
    examples: Examples, columns: list[int], wishes: Wishes, progress: Progress
) -> tuple[list[Criterion], Capacity, Training]:
    """Fit a capacity on these columns of the examples. The criteria come back bent."""
    criteria, evidence, method = examples.criteria, examples.evidence, wishes.method
    _check_evidence(examples, method.solver, all_count=len(columns) == len(criteria))
    names = [criteria[i].name for i in columns]
    if len(columns) < len(criteria):
        evidence = replace(evidence, utilities=evidence.utilities[:, columns])
    rows, n = evidence.utilities.shape
    ks = possible_ks(method.knowledge, n, ks_to_try(rows, n, wishes.k))
    choosing, candidates = part(progress, 0, 0.8), list[Candidate]()
    if exact := by_statements(evidence, examples.frame.index, ks, wishes, choosing):
        choice, evidence = exact
    else:
        choice, candidates = by_cross_validation(evidence, ks, wishes, choosing)
    progress = part(progress, 0.8 if candidates else 0, 1)
    curves = fit_curves(choice.scaling, evidence, choice.k, progress)
    design = method.design(evidence, curves, choice.k, progress)
    outcome = method.path(evidence, design)(choice.value, wishes.tol, progress)
    is_lp, cone = method.solver == "lp", method.cone(design.subsets)
    if outcome.w.sum() <= (1e-6 if method.solver in METHODS else 0) or (
        is_lp and evidence.concordance(outcome.w @ design.features(evidence.utilities)) < 0.5
    ):
        raise _no_signal(names, evidence)
    _warn_of_shortcuts(outcome, cone, wishes.tol)

    mobius, _ = cone.separate(outcome.w / outcome.w.sum())
    capacity = capacity_of(design.subsets, mobius, columns, [c.name for c in criteria])
    _warn_of_wrong_directions(capacity.shapley()[names], evidence)
    by_name = dict(zip(names, curves, strict=True))
    return (
        [c.bent(by_name[c.name]) if c.varies else c for c in criteria],
        capacity,
        Training(
            solver=method.solver,
            rows=len(evidence.graded) or rows,
            statements=len(evidence.statements),
            scaling=choice.scaling,
            k=choice.k,
            C=choice.value if method.solver == "cutting_plane" else None,
            gamma=choice.value if is_lp else None,
            objective=outcome.objective,
            gap=outcome.gap,
            objectives=outcome.objectives,
            bounds=outcome.bounds,
            candidates=candidates,
        ),
    )


def capacity_of(subsets: Subsets, w: Floats, columns: list[int], names: list[str]) -> Capacity:
    """The capacity on all the criteria, from monotone weights on sets of some columns."""
    terms = [tuple(names[columns[i]] for i in members) for members in subsets.sets]
    return Capacity.from_mobius(dict(zip(terms, w / w.sum(), strict=True)), names, check=False)


def ks_to_try(rows: int, n: int, k: int | None) -> list[int]:
    """The k that is set, or if that is None, all that a search may reach."""
    if k is not None and k > max(n, 2):
        warn(f"k = {k} is more than the number of criteria that vary, so k is {n}.")
    check_size(rows, n, first := min(k or 1, n))
    most = min(_MOST_SEARCHED, MOST_CELLS // rows)
    return [first] + [i for i in range(2, n + 1) if k is None and count_coefficients(n, i) <= most]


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


def _check_evidence(examples: Examples, solver: str, *, all_count: bool) -> None:
    criteria, stated = examples.criteria, examples.evidence.statements
    if solver == "lp" and len(stated):
        raise InputError(
            "The linear programme takes only grades. Use cutting planes for statements."
        )
    if examples.scale is None and solver == "least_squares":
        raise InputError("Least squares needs numeric scores. Give some, or use another method.")
    if examples.scale is None and (stated.tied.all() if solver not in METHODS else not len(stated)):
        raise InputError(
            "There is nothing to learn from. Give grades, or at least one statement that an option "
            "is better than another."
        )
    constant = [criterion.name for criterion in criteria if not criterion.varies]
    if len(constant) == len(criteria):
        raise InputError(
            f"Every criterion is constant ({listed(constant)}), so nothing tells the rows apart. "
            "Add a criterion that varies."
        )
    if constant and not all_count:
        warn(
            f"Constant in every row, and so given no weight: {listed(constant)}. "
            "Remove such a column, or add rows in which it differs."
        )


def _warn_of_wrong_directions(shapley: pd.Series, evidence: Evidence) -> None:
    """A criterion that clearly runs against its direction is silenced by monotonicity."""
    rows = evidence.graded[:: 1 + len(evidence.graded) // 20_000]
    merit, utilities = evidence.merit[rows], evidence.utilities[rows]
    against = [
        name
        for (name, importance), utility in zip(shapley.items(), utilities.T, strict=True)
        if importance < 0.1 / len(shapley)
        and rank_correlation(utility, merit) < -3 / max(len(merit), 1) ** 0.5
    ]
    if against:
        warn(
            f"Next to no weight goes to {listed(against)}, where the grades run against the "
            "direction that is set. Check whether that is a benefit or a cost."
        )


def _no_signal(names: Sequence[str], evidence: Evidence) -> InputError:
    if not len(evidence.graded):
        return InputError(
            "The statements cancel out or run against the criteria, so no capacity can be learned. "
            "Check them and the directions, raise k, or leave C to be chosen."
        )
    backwards = [
        name
        for name, utility in zip(names, evidence.utilities.T, strict=True)
        if rank_correlation(utility, evidence.merit) < 0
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
