"""From evidence to a capacity: the steps of a fit, and what can go wrong in them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Data, Floats
from capacitas._util.errors import InputError, collect_warnings, warn, warn_again
from capacitas._util.folds import Fold
from capacitas._util.parallel import one_blas_thread
from capacitas._util.progress import Progress, part
from capacitas._util.validation import seed_of
from capacitas._util.wording import counted, listed
from capacitas.capacity.background import Spread
from capacitas.capacity.capacity import Capacity, checked, terms_of
from capacitas.capacity.conflicts import cone_of, possible_ks
from capacitas.capacity.monotonicity import MOST_ENUMERATED, MonotoneCone
from capacitas.capacity.reweighting import weighted_mean
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.data.dataset import Evidence, Rows
from capacitas.choquet.data.metrics import TIE
from capacitas.choquet.data.outcome import Fitted
from capacitas.choquet.fitted.model import GIVEN, Candidate, ChoquetModel, Training
from capacitas.choquet.fitting.by_hand import finished_scales, shapes_around
from capacitas.choquet.fitting.curves import certainty_on, fit_curves
from capacitas.choquet.fitting.plan import ROUGH_TOL, Plan
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.fitting.sizes import ks_to_try
from capacitas.choquet.fitting.tuning import by_cross_validation, by_statements
from capacitas.choquet.scales.curves import STRAIGHT
from capacitas.choquet.scales.kinds import AnyScale, utilities_of
from capacitas.choquet.scales.straight import learn_scales, wanted_directions
from capacitas.choquet.settings.arguments import FIXED_SCALINGS
from capacitas.choquet.settings.params import Params
from capacitas.choquet.shapes.certainty import Certainty
from capacitas.choquet.shapes.fit import Shapes, learn_shapes
from capacitas.choquet.solvers.protocol import Solution
from capacitas.values.frames import as_frame, has_names, matching_columns
from capacitas.values.names import find, find_column

# With learned shapes, what "auto" means for k, and for C.
_MOST_SHAPED_K, _C_A_ROW, _LARGEST_C = 3, 0.1, 1e5
# Where the centre is the answer, so that the hinge loss cannot undo what the priors held back.
_C_AT_THE_CENTRE = 1.0
_WIDEST_TIE = 1e-3


class _Scorer(NamedTuple):
    """A model that only scores, and the ``evidence`` on its utilities.

    ``settled`` holds the choices that a refit on some of the rows must keep.
    """

    scales: list[AnyScale]
    capacity: Capacity
    training: Training
    evidence: Evidence
    degrees_of_freedom: float
    certainty: Certainty | None
    settled: dict[str, Any]


def fit_model(
    params: Params, data: Rows, progress: Progress, *, named: bool = True, is_final: bool = False
) -> ChoquetModel:
    """Learn all of a model from this data alone: its scales, k, C, capacity and link.

    One that ``is_final``, and so no fold's or resample's, also gets its certainty.
    """
    fit = _fit_automatic if params.method.learns_shapes else _fit_classic
    fit = _fit_agreed if params.agreed_margin == 0 else fit
    outcome = data.outcome
    whole, data = data, outcome.observations(data)

    def refit(fold: Fold, progress: Progress) -> Floats:
        rough = params.changed(tol=max(params.tol, ROUGH_TOL), **scorer.settled)
        scales, capacity, *_ = fit(rough, data.split(fold)[0], progress)
        return capacity.integral(utilities_of(scales, data.options))[data.graded]

    share = 1 if outcome.column is None else 0.8
    with one_blas_thread():
        scorer = fit(params, data, part(progress, 0, share), with_certainty=is_final)
        scores, seed = scorer.capacity.integral(scorer.evidence.options), params.random_state
        graded = scorer.evidence, scores[data.graded], scorer.degrees_of_freedom
        fitted = Fitted(*graded, refit, seed_of(seed))
        link: dict[str, Any] = {"grades": None, "link": None}
        link |= outcome.linked(fitted, part(progress, share, 1))
    if scorer.certainty is not None and outcome.has_merit:
        warn_again(scorer.certainty.findings(list(scorer.capacity.criteria), outcome.noun))
    # Options that were said to be equal are so to the solver's tolerance.
    gaps = np.abs(data.statements.gaps(scores))[data.statements.tied]
    model = ChoquetModel(
        params=_with_named_directions(params, scorer.capacity.criteria),
        named=named,
        scales=_with_whole_steps(scorer.scales, data.options),
        capacity=scorer.capacity,
        training=scorer.training.model_copy(update={"rows": outcome.row_count(whole)}),
        tie=max(TIE, 1.01 * gaps[gaps < min(params.tol, _WIDEST_TIE)].max(initial=0)),
        spreads=spreads_of(scorer.evidence),
        certainty=scorer.certainty,
        **link,
    )
    with collect_warnings():  # Reading the data has told of gaps.
        return model.model_copy(update=model.outcome.completed(whole, model.scores))


def spreads_of(evidence: Evidence) -> tuple[Spread, ...]:
    """How each criterion's utility is distributed over the rows."""
    return tuple(Spread.from_rows(column, evidence.weights) for column in evidence.options.T)


def _fit_classic(
    params: Params, data: Rows, progress: Progress, *, with_certainty: bool = False
) -> _Scorer:
    """Straight scales, and then their curves, k and C as set or chosen."""
    if params.curves and params.scaling == "auto":
        raise InputError("Curves are set by hand on one scaling. Choose one, in place of 'auto'.")
    plan, scales, evidence = classic_plan(params, data, is_final=with_certainty)
    _check_evidence(params, scales, evidence)
    if len(plan.columns) < len(scales):
        data.outcome.warn_of_constants([scale.name for scale in scales if not scale.varies])
    scales, capacity, training = _fit_capacity(plan, scales, evidence, data.options.index, progress)
    training = training.changed(scaling=params.scaling) if params.curves else training
    if bends := sum(len(scale.knots) - 2 for scale in scales if scale.is_curved):
        evidence = evidence.with_utilities(utilities_of(scales, data.options))
    count = (np.abs(terms_of(capacity)[1]) > TIE).sum()
    count += bends if training.scaling == "learned" else 0
    certainty = certainty_on(evidence) if with_certainty else None
    chosen = filter(None, ["k", "scaling", params.solving.trade_off])
    settled = {name: getattr(training, name) for name in chosen}
    return _Scorer(scales, capacity, training, evidence, count, certainty, settled)


def classic_plan(
    params: Params, data: Rows, *, is_final: bool = False
) -> tuple[Plan, list[AnyScale], Evidence]:
    """With the scales, and the data on them. Beside curves set by hand, no curve is left to fit."""
    if not params.curves:
        scales, evidence = learn_scales(params, data)
        return Plan.of(params, scales), scales, evidence
    scales, evidence = finished_scales(params, data, is_final=is_final)
    straight = params if params.scaling == "none" else params.changed(scaling="minmax")
    return Plan.of(straight, scales), scales, evidence


def _fit_agreed(
    params: Params, data: Rows, progress: Progress, *, with_certainty: bool = False
) -> _Scorer:
    """The learned curves, in the weighted mean that was agreed."""
    fit = _fit_automatic if params.method.learns_shapes else _fit_classic
    scorer = fit(params.changed(agreed_margin=None), data, progress, with_certainty=with_certainty)
    capacity = weighted_mean(scorer.capacity, *params.agreed_among(scorer.capacity.criteria))
    subsets, mobius = terms_of(capacity)
    if with_certainty and (params.claims(capacity.criteria).rows(subsets) @ mobius < -TIE).any():
        raise InputError(
            "A weighted mean with the agreed weights breaks the knowledge. Allow a margin, or take "
            "that knowledge back."
        )
    return scorer._replace(capacity=capacity, training=scorer.training.changed(k=1))


def _fit_automatic(
    params: Params, data: Rows, progress: Progress, *, with_certainty: bool = False
) -> _Scorer:
    """The shapes, and then the capacity near the one that was found with them."""
    if not params.solving.takes_shapes or params.scaling == "none":
        clash = "no scaling" if params.solving.takes_shapes else f"the solver {params.solver!r}"
        raise InputError(
            f"Learned shapes and gaps cannot go with {clash}. Leave that at its default; or give "
            "each criterion as a benefit or a cost, with another scaling and way with gaps."
        )
    k = _MOST_SHAPED_K if params.k == "auto" else params.k
    learn = shapes_around if params.curves else learn_shapes
    shapes = learn(params, data, k, part(progress, 0, 0.9), with_certainty=with_certainty)
    with collect_warnings():  # Shapes from a sample need not cover every value.
        evidence = data.with_utilities(utilities_of(shapes.scales, data.options))
    plan = _plan_near(shapes, params.changed(scaling="shapes"), evidence)
    _check_evidence(params, shapes.scales, evidence)
    fit = _fit_capacity(plan, shapes.scales, evidence, data.options.index, part(progress, 0.9, 1))
    return _Scorer(*fit, evidence, shapes.degrees_of_freedom, shapes.certainty, settled={})


def _plan_near(shapes: Shapes, params: Params, evidence: Evidence) -> Plan:
    if not evidence.outcome.has_merit:  # Statements alone are met exactly where they can be.
        return Plan.of(params, shapes.scales)
    if shapes.are_backwards:
        raise evidence.outcome.no_signal(evidence, [scale.name for scale in shapes.scales])
    if params.C == "auto":
        # The centre has the best of the grades already. Only what it may not obey needs them again.
        is_bound = params.binds_capacity or len(evidence.statements) > 0
        C = min(_C_A_ROW * evidence.size, _LARGEST_C) if is_bound else _C_AT_THE_CENTRE
        params = params.changed(C=C)
    return Plan.of(params, shapes.scales, shapes.idle).centred(shapes.mobius)


def _check_evidence(params: Params, scales: Sequence[AnyScale], evidence: Evidence) -> None:
    evidence.outcome.check(evidence, params.solving)
    if not any(scale.varies for scale in scales):
        raise InputError(
            f"Every criterion is constant ({listed([scale.name for scale in scales])}), so nothing "
            "tells the rows apart. Add a criterion that varies."
        )


def apply_capacity(params: Params, capacity: Capacity, X: Data) -> ChoquetModel:
    """A model with this capacity. Only its scales are learned, from the options X."""
    if params.method.learns_shapes:
        raise InputError(
            "Shapes and gaps are learned from grades. With a given capacity, give each criterion "
            "as a benefit or a cost, and use min–max scaling, quantiles, or none."
        )
    if params.scaling not in FIXED_SCALINGS:
        raise InputError(
            f"{params.scaling.capitalize()} scaling needs grades. With a given capacity, use "
            "min–max scaling, quantiles, or none."
        )
    if params.agreed_margin is not None:
        raise InputError("A given capacity is used as it is. Drop the margin of agreed weights.")
    names = checked(capacity).criteria
    frame = matching_columns(X, names, by_name=has_names(X), owner="the capacity")
    if has_names(X) and not isinstance(params.directions, str | None):
        columns = list(as_frame(X).columns)  # They may speak of some that the capacity leaves out.
        ways = wanted_directions(params, columns, graded=False)
        params = params.changed(
            directions={name: ways[find_column(name, columns)] for name in names}
        )
    scales, evidence = finished_scales(params, read_dataset(params, frame))
    if constant := [scale.name for scale in scales if not scale.varies]:
        raise InputError(
            f"{listed(constant)} is the same in every row, so it has no scale from worst to "
            "best. Add rows in which it differs, or give values from 0 to 1 without scaling."
        )
    return ChoquetModel(
        params=_with_named_directions(params, names),
        scales=_with_whole_steps(scales, frame),
        capacity=capacity,
        grades=None,
        link=None,
        spreads=spreads_of(evidence),
        training=Training(
            solver=GIVEN, rows=len(evidence.merit), scaling=params.scaling, k=capacity.k
        ),
    )


def _with_whole_steps(scales: Sequence[AnyScale], options: pd.DataFrame) -> tuple[AnyScale, ...]:
    columns = (cells for _, cells in options.items())
    return tuple(scale.noting_steps(cells) for scale, cells in zip(scales, columns, strict=True))


def _with_named_directions(params: Params, names: Sequence[str]) -> Params:
    """Directions by position, or in another spelling, would not outlast saving."""
    if isinstance(said := params.directions, str | None):
        return params
    ways = dict(zip(names, map(str, wanted_directions(params, names)), strict=True))
    kept = {
        n: way
        for n, way in ways.items()
        if way != params.usual_direction()
        or find(n, [*map(str, said)]) is not None
        or isinstance(said, list)
    }
    return params.changed(directions=kept)


def _fit_capacity(
    plan: Plan, scales: list[AnyScale], evidence: Evidence, rows: pd.Index, progress: Progress
) -> tuple[list[AnyScale], Capacity, Training]:
    """The scales come back with their curves."""
    params, solver, evidence = plan.params, plan.params.solving, plan.narrowed(evidence)
    names = [scales[i].name for i in plan.columns]
    if plan.centre is None:
        ks = possible_ks(plan.knowledge, len(names), ks_to_try(len(rows), len(names), params.k))
    else:
        ks = _shaped_k(plan, len(rows))
    choosing, candidates = part(progress, 0, 0.8), list[Candidate]()
    if exact := by_statements(evidence, rows, ks, plan, choosing):
        choice, evidence = exact
    else:
        choice, candidates = by_cross_validation(evidence, ks, plan, choosing)
    progress = part(progress, 0.8 if candidates else 0, 1)
    curves = fit_curves(choice.scaling, evidence, choice.k, progress)
    design = plan.design(evidence, curves, choice.k, progress)
    solution = plan.prepare(evidence, design)(choice.value, params.tol, progress)
    if solution.w.sum() <= (0 if solver.iterates else 1e-6) or (
        solver.fits_backwards
        and evidence.concordance(solution.w @ design.features(evidence.options)) < 0.5
    ):
        raise evidence.outcome.no_signal(evidence, names)
    _warn_of_shortcuts(solution, cone := cone_of(plan.knowledge, design.subsets), params.tol)

    mobius, _ = cone.separate(solution.w / solution.w.sum())
    capacity = capacity_of(design.subsets, mobius, plan.columns, [scale.name for scale in scales])
    training = Training(
        solver=params.solver,
        rows=evidence.outcome.row_count(evidence),
        statements=len(evidence.statements),
        scaling=choice.scaling,
        k=choice.k,
        objective=solution.objective,
        gap=solution.gap,
        objectives=solution.objectives,
        bounds=solution.bounds,
        candidates=tuple(candidates),
        **{solver.trade_off: choice.value} if solver.trade_off else {},
    )
    by_name = dict(zip(names, curves, strict=True))
    return [s.through(by_name.get(s.name, STRAIGHT)) for s in scales], capacity, training


def _warn_of_shortcuts(solution: Solution, cone: MonotoneCone, tol: float) -> None:
    """If the solver stopped early, or could not reach every monotone capacity."""
    if not cone.exact:
        warn(
            f"With k > 2 and more than {MOST_ENUMERATED} criteria, monotonicity is ensured by a "
            "condition that is sufficient but not necessary: the model is monotone, but a few "
            "monotone capacities are out of its reach.",
            "monotone_shortcut",
        )
    if solution.gap > tol:
        from sklearn.exceptions import ConvergenceWarning

        warn(
            f"The solver stopped after {counted(len(solution.objectives), 'iteration')} with a gap "
            f"of {solution.gap:.2g}, short of the tolerance {tol:g}. The model is usable but not "
            "optimal. Raise max_iter or the tolerance, or lower C or k.",
            "not_converged",
            category=ConvergenceWarning,
        )


def _shaped_k(plan: Plan, rows: int) -> list[int]:
    """The user's k; or for "auto", the least that holds the sets found and the knowledge."""
    n, k = len(plan.columns), plan.params.k
    least = max(map(len, plan.centre or ()), default=1) if k == "auto" else min(k, n)
    if not plan.knowledge:
        return [least]
    ks = [i for i in ks_to_try(rows, n, k) if i >= least]
    return possible_ks(plan.knowledge, n, ks or [least])[:1]


def capacity_of(subsets: Subsets, w: Floats, columns: list[int], names: list[str]) -> Capacity:
    """The capacity on all the criteria, from monotone weights on sets of some columns."""
    terms = [tuple(names[columns[i]] for i in members) for members in subsets.sets]
    return Capacity.from_mobius(dict(zip(terms, w / w.sum(), strict=True)), names, check=False)
