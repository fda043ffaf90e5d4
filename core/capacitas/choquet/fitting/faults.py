"""Why a fit is refused, and what its user should be warned of."""

from collections.abc import Sequence

from sklearn.exceptions import ConvergenceWarning

from capacitas._util.errors import InputError, warn
from capacitas._util.wording import counted, listed
from capacitas.capacity.monotonicity import MOST_ENUMERATED, MonotoneCone
from capacitas.choquet.data.dataset import Evidence
from capacitas.choquet.fitting.plan import Plan
from capacitas.choquet.scales.kinds import Scale
from capacitas.choquet.solvers.protocol import Solution
from capacitas.values.suggestions import rank_correlation


def warn_of_shortcuts(found: Solution, cone: MonotoneCone, tol: float) -> None:
    """If the solver stopped early, or could not reach every monotone capacity."""
    if not cone.exact:
        warn(
            f"With k > 2 and more than {MOST_ENUMERATED} criteria, monotonicity is ensured by a "
            "condition that is sufficient but not necessary: the model is monotone, but a few "
            "monotone capacities are out of its reach.",
            "monotone_shortcut",
        )
    if found.gap > tol:
        warn(
            f"The solver stopped after {counted(len(found.objectives), 'iteration')} with a gap "
            f"of {found.gap:.2g}, short of the tolerance {tol:g}. The model is usable but not "
            "optimal. Raise max_iter or the tolerance, or lower C or k.",
            "not_converged",
            category=ConvergenceWarning,
        )


def check_evidence(plan: Plan, scales: Sequence[Scale], evidence: Evidence) -> None:
    """Refuse what the solver cannot learn from."""
    solver, stated, ungraded = plan.params.method, evidence.statements, not len(evidence.graded)
    if len(stated) and not solver.takes_statements:
        raise InputError(
            f"The {solver.title} takes only grades. Use cutting planes for statements."
        )
    if evidence.sets is not None and not solver.takes_sets:
        raise InputError(f"Choice sets cannot be fitted by {solver.title}. Use cutting planes.")
    if ungraded and solver.needs_grades:
        raise InputError(
            f"{solver.title.capitalize()} needs numeric scores. Give some, or use another method."
        )
    if ungraded and (not len(stated) if solver.obeys_statements else stated.tied.all()):
        raise InputError(
            "There is nothing to learn from. Give grades, or at least one statement that an option "
            "is better than another."
        )
    constant = [scale.name for scale in scales if not scale.varies]
    if len(constant) == len(scales):
        raise InputError(
            f"Every criterion is constant ({listed(constant)}), so nothing tells the rows apart. "
            "Add a criterion that varies."
        )
    if len(plan.columns) < len(scales) and not plan.params.learns_shapes and evidence.sets is None:
        warn(
            f"Constant in every row, and so given no weight: {listed(constant)}. "
            "Remove such a column, or add rows in which it differs.",
            "constant",
            constant,
        )


def no_signal(names: Sequence[str], evidence: Evidence) -> InputError:
    """The likely cause of w = 0."""
    if not len(evidence.graded):
        return InputError(
            "The statements cancel out or run against the criteria, so no capacity can be learned. "
            "Check them and the directions, raise k, or leave C to be chosen."
        )
    backwards = [
        name
        for name, utility in zip(names, evidence.options.T, strict=True)
        if rank_correlation(utility, evidence.merit, evidence.blocks) < 0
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
