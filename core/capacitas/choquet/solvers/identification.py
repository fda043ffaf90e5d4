"""The classical ways to identify a capacity, as reviewed by Grabisch, Kojadinovic and Meyer (2008).

Statements are constraints here, not noisy data, and so are grades, except under least squares.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.progress import Progress
from capacitas.capacity.conflicts import LEAST_GAP, kept_to
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.programs import Program
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.evidence import Evidence
from capacitas.choquet.solvers.margin_lp import grades_apart

METHODS = ("least_squares", "max_split", "min_variance", "min_distance")
#: Möbius values by set of positions.
Terms = Mapping[tuple[int, ...], float]


def identify(
    method: str,
    features: Floats,
    evidence: Evidence,
    cone: MonotoneCone,
    *,
    margin: float,
    reference: Terms,
    scores_as_given: bool,
    progress: Progress,
) -> tuple[Floats, float]:
    """Möbius values and the optimum. "Better" leads by ``margin``, or by half of what it can."""
    import cvxpy as cp

    stated, graded = evidence.statements, evidence.graded
    by_grade = method != "least_squares" and len(graded) > 0

    def ordered(program: Program, lead: Any) -> list[Any]:
        kept = kept_to(program.mobius, stated.gaps(features), stated.tied, lead)
        if by_grade:
            scores = features[:, graded].T @ program.mobius
            kept += grades_apart(scores, scores, evidence.grades, lead)
        return kept

    program, lead = Program(cone), cp.Variable()
    widest = program.solve(cp.Maximize(lead), [*ordered(program, lead), lead <= 1], progress)
    if widest is None or widest[1] < LEAST_GAP:
        raise InputError(
            "No capacity of this k puts every row above all those of lower grades and keeps to the "
            "statements, as this method requires. Use cutting planes, the linear programme or "
            "least squares, which allow noise; or raise k."
        )
    if method == "max_split":
        return widest
    margin, subsets = min(margin, widest[1] / 2), cone.subsets
    if method == "least_squares":
        target = evidence.merit[graded]
        if not (scores_as_given and target.min() >= 0 and target.max() <= 1):
            # Scores in other units are matched up to a shift and a stretch.
            program = Program(cone, normalised=False)
            target = (target - target.mean()) / target.std()
            features = features - features[:, graded].mean(axis=1, keepdims=True)
        # The triangular factor stands for all rows.
        factor: Any = np.linalg.qr(np.column_stack([features[:, graded].T, target]), mode="r")
        loss = cp.sum_squares(factor[:, :-1] @ program.mobius - factor[:, -1]) / len(graded)
    elif method == "min_variance":
        sizes, unions = subsets.sizes, _unions(subsets, subsets)
        squares = cp.quad_form(program.mobius, cp.psd_wrap((sizes[:, None] + sizes) / unions - 1))
        loss = (subsets.n * squares - 1) / max(subsets.n - 1, 1)
    else:
        loss = _distance(program.mobius, subsets, reference)
    constraints = ordered(program, margin * cp.sum(program.mobius))
    # Where the solver's tolerance hides a very narrow set, the widest split is a point of it.
    return program.solve(cp.Minimize(loss), constraints, progress) or widest


def _distance(mobius: Any, subsets: Subsets, reference: Terms) -> Any:
    """The mean squared difference of the two Choquet integrals over the unit cube."""
    import cvxpy as cp

    def moments(first: Subsets, second: Subsets) -> Floats:
        means = 1 / (first.sizes[:, None] + 1) + 1 / (second.sizes + 1)
        return np.asarray(means / (_unions(first, second) + 2))

    others = Subsets(subsets.n, reference)
    values = np.array([reference.get(members, 0.0) for members in others.sets])
    return (
        cp.quad_form(mobius, cp.psd_wrap(moments(subsets, subsets)))
        - 2 * (moments(subsets, others) @ values) @ mobius
        + values @ moments(others, others) @ values
    )


def _unions(first: Subsets, second: Subsets) -> Floats:
    shared = first.members.astype(float) @ second.members.T
    return np.asarray(first.sizes[:, None] + second.sizes - shared)
