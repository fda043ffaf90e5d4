"""Whether any capacity agrees with what was said, and if none does, what is to blame."""

import time
from typing import Any

import numpy as np

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import listed
from capacitas.capacity.knowledge import Knowledge
from capacitas.capacity.known_cone import KnownCone
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.programs import Program
from capacitas.capacity.subsets import Subsets, count_coefficients

#: The least difference of scores that counts as "better".
LEAST_GAP = 1e-5
#: The most statements among which the fewest to set aside are sought.
MOST_STATEMENTS = 300
_MOST_COEFFICIENTS = 130
# For setting statements aside, and the share of it that the exact search may take.
_MOST_SECONDS, _SEARCH_SHARE = 20.0, 0.8


def cone_of(knowledge: Knowledge, subsets: Subsets) -> MonotoneCone:
    """The monotone values on these sets that agree with the knowledge."""
    rows = knowledge.rows(subsets)
    return KnownCone(subsets, rows) if len(rows) else MonotoneCone(subsets)


def larger_ks(n: int, k: int) -> list[int]:
    """The values above k that are cheap enough to try, for the sake of advice."""
    above = range(k + 1, n + 1)
    return [i for i in above if i == 2 or count_coefficients(n, i) <= _MOST_COEFFICIENTS]


def is_possible(knowledge: Knowledge, subsets: Subsets) -> bool:
    """Whether a capacity on these sets agrees with every claim."""
    if not len((cone := cone_of(knowledge, subsets)).known):
        return True
    pairs = Subsets(subsets.n, (members for members in subsets.sets if len(members) == 2))
    if subsets.k > 2 and is_possible(knowledge, pairs):  # Much the quicker question.
        return True
    import cvxpy as cp

    # The solver's own tolerance would let a narrow miss pass; repaired, such values shrink to 0.
    solution = Program(cone).solve(cp.Minimize(0))
    return solution is not None and abs(solution[0].sum() - 1) < 1e-3


def possible_ks(knowledge: Knowledge, n: int, ks: list[int]) -> list[int]:
    """Those of the rising ``ks`` at which the claims can hold; else an error names a conflict."""

    def holds(claims: Knowledge, k: int) -> bool:
        return is_possible(claims, claims.subsets(n, k))

    for i, k in enumerate(ks):
        if holds(knowledge, k):
            return ks[i:]
    k, conflict = ks[-1], knowledge.claims
    for claim in knowledge.claims:
        if not holds(rest := Knowledge(tuple(c for c in conflict if c is not claim)), k):
            conflict = rest.claims
    tried = larger_ks(n, k)
    which = "it" if len(conflict) == 1 else "one of them"
    if (cure := next((larger for larger in tried if holds(knowledge, larger)), None)) is not None:
        advice = f"k = {cure} would resolve that; or take {which} back."
    else:
        limit = "" if max([k, *tried]) == n else f" (tried up to {max([k, *tried])})"
        advice = f"A larger k would not make all the knowledge hold{limit}: take {which} back."
    sentences = listed([f"“{claim.sentence}”" for claim in conflict], quote=False, most=20)
    together = "" if len(conflict) == 1 else " together"
    raise InputError(f"At k = {k}, {sentences} cannot hold{together}. {advice}")


def statement_constraints(mobius: Any, gaps: Floats, tied: Bools, margin: Any) -> list[Any]:
    """cvxpy constraints for statements. ``gaps`` holds each one's difference of features."""
    strict = [] if tied.all() else [gaps[~tied] @ mobius >= margin]
    return strict + ([gaps[tied] @ mobius == 0] if tied.any() else [])


def widest_split(cone: MonotoneCone, gaps: Floats, tied: Bools) -> tuple[Floats, float] | None:
    """The capacity that keeps each better option furthest ahead, and that lead; if it has one."""
    import cvxpy as cp

    program, lead = Program(cone), cp.Variable()
    solution = program.solve(
        cp.Maximize(lead), [*statement_constraints(program.mobius, gaps, tied, lead), lead <= 1]
    )
    return solution if solution is not None and solution[1] >= 2 * LEAST_GAP else None


def fewest_to_set_aside(cone: MonotoneCone, gaps: Floats, tied: Bools) -> tuple[Bools, bool]:
    """Statements without which the rest can hold, and whether no smaller set is proven to do."""
    import cvxpy as cp

    start = time.monotonic()
    if widest_split(cone, gaps, tied) is not None:
        return np.zeros(len(gaps), dtype=bool), True
    if len(gaps) > MOST_STATEMENTS:
        raise InputError(
            f"The {len(gaps):,} statements contradict each other, and the fewest to set aside can "
            f"only be found among {MOST_STATEMENTS}. Use fewer, or fit by cutting planes, which "
            "take any number of noisy statements."
        )
    program, aside = Program(cone), cp.Variable(len(gaps), boolean=True)
    # Scores lie in [0, 1], so a slack of 1 and a little frees a statement wholly.
    lead, margins = gaps @ program.mobius, np.where(tied, 0, 5 * LEAST_GAP)
    constraints = [lead >= margins - 1.001 * aside, lead <= aside + ~tied]
    # Among equally few, "as good as" goes first: it is seldom meant exactly.
    objective = cp.Minimize((1 - tied / (len(tied) + 1)) @ aside)
    solutions = [
        *program.rounds(objective, constraints, deadline=start + _SEARCH_SHARE * _MOST_SECONDS)
    ]
    if program.proven:
        return aside.value > 0.5, True
    misses = cp.sum(cp.pos(margins - lead)) + tied.astype(float) @ cp.pos(lead)
    solutions.append(program.solve(cp.Minimize(misses)))  # Quick, and it always has an answer.
    leads: list[Floats] = [gaps @ mobius for mobius, _ in filter(None, solutions)]
    return _best_so_far(cone, gaps, tied, leads, start + _MOST_SECONDS), False


def _best_so_far(
    cone: MonotoneCone, gaps: Floats, tied: Bools, leads: list[Floats], deadline: float
) -> Bools:
    """What the best of some capacities breaks, less what can be put back by the deadline."""

    def broken(lead: Floats) -> Bools:
        return np.where(tied, np.abs(lead) > 1e-7, lead < 3 * LEAST_GAP)

    def holds(kept: Bools) -> bool:
        return widest_split(cone, gaps[kept], tied[kept]) is not None

    lead = min(leads, key=lambda lead: broken(lead).sum())
    kept = ~broken(lead)
    if not holds(kept):  # "As good as" was met only to the solver's tolerance.
        kept &= ~tied
    for statement in np.argsort(np.abs(lead), kind="stable"):
        if not kept[statement] and time.monotonic() < deadline:
            kept[statement] = True
            kept[statement] = holds(kept)
    return ~kept
