"""Which criteria to let interact: those for which a score test clearly asks."""

from itertools import combinations

import numpy as np

from capacitas._util.arrays import chunks
from capacitas.capacity.knowledge import Knowledge
from capacitas.choquet.shapes.joint import JointFit
from capacitas.choquet.shapes.surface import FLAT, Term

_MOST_CRITERIA = 24
_LEAST_CHI2 = 7.0


def wanted_terms(
    fit: JointFit, criteria: int, k: int, most: int | None, knowledge: Knowledge
) -> list[Term] | None:
    """The terms that have weight, and new ones; None if there is no new one.

    Only the first so many axes are ``criteria``. A set of three or more is tried where a term with
    one member fewer has weight.
    """
    surface = fit.surface
    strongest = np.argsort(-surface.sizes[:criteria], kind="stable")
    active = sorted(int(i) for i in strongest[:_MOST_CRITERIA] if surface.ranges[i] > FLAT)
    weights = surface.point[surface.nodes :]
    kept = [term for term, weight in zip(surface.terms, weights, strict=True) if weight > FLAT]
    tried = {Term(pair, need_all=True) for pair in combinations(active, 2)} | {
        Term(tuple(sorted({*term.members, i})), term.need_all) for term in kept for i in active
    }
    taken = {term.members for term in kept}
    candidates = sorted(
        term
        for term in tried
        if len(term.members) <= k and term.members not in taken and knowledge.allows(term.members)
    )
    if not candidates:
        return None
    z = np.concatenate(
        [
            fit.score_tests(np.array([t.at_rows(surface.utilities) for t in candidates[some]]).T)
            for some in chunks(len(candidates), len(surface.scores), 4_000_000)
        ]
    )
    # The more are tried, the stronger one must be.
    least = max(_LEAST_CHI2, 1 + 2 * np.log(len(candidates))) ** 0.5
    room, terms = len(kept) + max(3, criteria), list(kept)
    for i in np.argsort(-np.abs(z), kind="stable"):
        members, need_all = candidates[i]
        # A pair's maximum less its mean is the negative of its minimum less its mean.
        term = Term(members, bool(z[i] > 0) if len(members) == 2 else need_all)
        is_clear = (abs(z[i]) if len(members) == 2 else z[i]) > least
        if is_clear and len(terms) < room and (most is None or _sets([*terms, term]) <= most):
            terms.append(term)
    return terms if len(terms) > len(kept) else None


def _sets(terms: list[Term]) -> int:
    return len({members for term in terms for members in term.mobius() if len(members) > 1})
