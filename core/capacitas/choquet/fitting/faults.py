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
    evidence.outcome.check(evidence, plan.params.solving)
    constant = [scale.name for scale in scales if not scale.varies]
    if len(constant) == len(scales):
        raise InputError(
            f"Every criterion is constant ({listed(constant)}), so nothing tells the rows apart. "
            "Add a criterion that varies."
        )
    if (
        len(plan.columns) < len(scales)
        and not plan.params.method.learns_shapes
        and evidence.sets is None
    ):
        warn(
            f"Constant in every row, and so given no weight: {listed(constant)}. "
            "Remove such a column, or add rows in which it differs.",
            "constant",
            constant,
        )
