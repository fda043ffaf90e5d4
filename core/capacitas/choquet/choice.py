"""The scaling, k and C or γ of a fit: from statements that can all hold, or by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from capacitas._util.errors import InputError, warn
from capacitas._util.progress import Progress
from capacitas.choquet.agreement import Agreement
from capacitas.choquet.curves import bent, fit_curves
from capacitas.choquet.design import GRIDS, USUAL, Method
from capacitas.choquet.evidence import Evidence
from capacitas.choquet.selection import Candidate, select
from capacitas.choquet.solvers.identification import METHODS

_MOST_SELECTION_ROWS = 50_000
#: From this many statements on, contradictions are taken for noise, not set aside one by one.
MANY_STATEMENTS = 30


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

    @property
    def scalings(self) -> list[str]:
        """Those to try, the simplest first."""
        return ["minmax", "quantile", "learned"] if self.scaling == "auto" else [self.scaling]

    @property
    def values(self) -> Sequence[float]:
        """The values of C or γ to try."""
        return GRIDS[self.method.solver] if self.value is None else [self.value]

    def plain(self, k: int) -> Candidate:
        """What to fit where nothing can be chosen."""
        value = self.value or USUAL[self.method.solver]
        return Candidate(scaling=self.scalings[0], k=k, value=value, c_index=0)


def by_statements(
    evidence: Evidence, names: pd.Index, ks: list[int], wishes: Wishes, progress: Progress
) -> tuple[Candidate, Evidence] | None:
    """What meets the statements exactly, and the evidence less the fewest that cannot be met.

    None if the statements are data like any other: beside grades, or too noisy for that.
    """
    stated, plain = evidence.statements, wishes.plain(ks[0])
    are_constraints, has_grades = wishes.method.solver in METHODS, len(evidence.graded) > 0
    if not len(stated) or (has_grades and not are_constraints):
        return None
    curves = fit_curves(plain.scaling, evidence, plain.k, progress)
    agreement = Agreement(bent(curves, evidence.utilities), stated, wishes.method.knowledge, names)
    is_noise = not are_constraints and (~stated.tied).sum() >= MANY_STATEMENTS
    k = agreement.least_k(ks[:1] if is_noise else ks)
    if k is None and (is_noise or wishes.value is not None):
        if len(ks) == 1:
            warn(f"{agreement.advice(plain.k)} The fit takes them as noisy data.")
        return None
    k = k or ks[min(1, len(ks) - 1)]
    rest = stated[~agreement.set_aside(k)]
    if not has_grades and rest.tied.all() and not stated.tied.all():
        raise InputError(f"{agreement.advice(k)} Nothing is left to learn from.")
    value = plain.value if len(wishes.values) == 1 else agreement.hard_margin(k, rest)
    return plain.model_copy(update={"k": k, "value": value}), evidence.saying(rest)


def by_cross_validation(
    evidence: Evidence, ks: list[int], wishes: Wishes, progress: Progress
) -> tuple[Candidate, list[Candidate]]:
    """The choice, and all that was tried."""
    plain = wishes.plain(ks[0])
    if len(wishes.scalings) * len(ks) * len(wishes.values) == 1:
        return plain, []
    if not (folds := evidence.thinned(_MOST_SELECTION_ROWS).folds(wishes.seed)):
        name = {"lp": "γ", "cutting_plane": "C"}.get(wishes.method.solver)
        trade_off = f" and {name} = {plain.value:g}" if name else ""
        warn(
            f"There are too few {'rows' if evidence.groups is None else 'groups'} to "
            f"cross-validate, so the fit has k = {plain.k}{trade_off}."
        )
        return plain, []
    return select(
        wishes.method,
        folds,
        scalings=wishes.scalings,
        ks=ks,
        values=wishes.values,
        n_jobs=wishes.n_jobs,
        progress=progress,
    )
