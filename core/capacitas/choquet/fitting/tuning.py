"""The scaling, k and C or γ of a fit: from statements that can all hold, or by cross-validation."""

from dataclasses import replace

import pandas as pd

from capacitas._util.errors import InputError, warn
from capacitas._util.progress import Progress
from capacitas._util.validation import seed_of
from capacitas.capacity.conflicts import MOST_STATEMENTS
from capacitas.choquet.data.dataset import Evidence
from capacitas.choquet.data.statements import Statements
from capacitas.choquet.fitted.model import Candidate
from capacitas.choquet.fitting.agreement import Agreement
from capacitas.choquet.fitting.curves import fit_curves
from capacitas.choquet.fitting.plan import Plan
from capacitas.choquet.fitting.selection import select
from capacitas.choquet.scales.curves import through_curves
from capacitas.choquet.settings.params import Params

_MOST_SELECTION_ROWS = 50_000
#: From this many statements on, contradictions are taken for noise, not set aside one by one.
MANY_STATEMENTS = 30


def _simplest(plan: Plan, k: int) -> Candidate:
    """What to fit where nothing can be chosen."""
    value = plan.trade_offs[0] if len(plan.trade_offs) == 1 else plan.params.solving.usual
    return Candidate(scaling=plan.scalings[0], k=k, value=value, c_index=0)


def takes_as_noise(params: Params, stated: Statements) -> bool:
    """Whether a fit without grades weighs statements that conflict, and sets none aside."""
    return not params.solving.obeys_statements and (_are_many(stated) or params.C != "auto")


def _are_many(stated: Statements) -> bool:
    return bool((~stated.tied).sum() >= MANY_STATEMENTS) or len(stated) > MOST_STATEMENTS


def by_statements(
    evidence: Evidence, names: pd.Index, ks: list[int], plan: Plan, progress: Progress
) -> tuple[Candidate, Evidence] | None:
    """What meets the statements exactly, and the evidence less the fewest that cannot be met.

    None if the statements are data like any other: beside grades, or too noisy for that.
    """
    stated, simplest = evidence.statements, _simplest(plan, ks[0])
    are_constraints, has_grades = plan.params.solving.obeys_statements, evidence.outcome.has_merit
    if not len(stated) or (has_grades and not are_constraints):
        return None
    curves = fit_curves(simplest.scaling, evidence, simplest.k, progress)
    agreement = Agreement(through_curves(curves, evidence.options), stated, plan.knowledge, names)
    is_many = not are_constraints and _are_many(stated)
    k = agreement.least_k(ks[:1] if is_many else ks)
    if k is None and takes_as_noise(plan.params, stated):
        if len(ks) == 1:
            warn(
                f"{agreement.advice(simplest.k)} The fit takes them as noisy data.",
                "statements_conflict",
            )
        return None
    k = k or ks[min(1, len(ks) - 1)]
    rest = stated[~agreement.set_aside(k)]
    if not has_grades and rest.tied.all() and not stated.tied.all():
        raise InputError(f"{agreement.advice(k)} Nothing is left to learn from.")
    value = simplest.value if len(plan.trade_offs) == 1 else agreement.hard_margin(k, rest)
    return simplest.model_copy(update={"k": k, "value": value}), replace(evidence, statements=rest)


def by_cross_validation(
    evidence: Evidence, ks: list[int], plan: Plan, progress: Progress
) -> tuple[Candidate, list[Candidate]]:
    """The choice, and all that was tried."""
    simplest = _simplest(plan, ks[0])
    if len(plan.scalings) * len(ks) * len(plan.trade_offs) == 1:
        return simplest, []
    sample = evidence.thinned(_MOST_SELECTION_ROWS)
    if not (folds := sample.folds(seed_of(plan.params.random_state))):
        symbol = plan.params.solving.symbol
        trade_off = f" and {symbol} = {simplest.value:g}" if symbol else ""
        warn(
            f"There are too few {'rows' if evidence.groups is None else 'groups'} to "
            f"cross-validate, so the fit has k = {simplest.k}{trade_off}.",
            "too_few_rows",
        )
        return simplest, []
    return select(plan, [sample.split(fold) for fold in folds], ks, progress)
