"""From a table as it comes to its criteria's scales, and a first capacity on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.progress import Progress, part
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.scales.kinds import AnyScale
from capacitas.choquet.scales.straight import resolved_directions
from capacitas.choquet.settings.params import Params
from capacitas.choquet.shapes.axes import Axis, axis_of, knots_of
from capacitas.choquet.shapes.certainty import Certainty
from capacitas.choquet.shapes.criteria import Criterion, read_criterion
from capacitas.choquet.shapes.forms import Estimate, Form, choose_form, free_form, monotone_forms
from capacitas.choquet.shapes.inference import estimate_pairs, judge_effects
from capacitas.choquet.shapes.joint import JointFit
from capacitas.choquet.shapes.surface import FLAT
from capacitas.choquet.shapes.terms import wanted_terms

#: The shapes are learned from at most this many different rows.
MOST_ROWS = 30_000
MOST_NODES = 3_000
# A curve has this many pieces, or fewer where the criteria would otherwise have too many in all.
PIECES, _FEWEST_PIECES, _ALL_PIECES = 24, 4, 900
_ROUNDS_OF_TERMS = 2
# An effect is unclear below this χ², plus what its degrees of freedom and the number of criteria
# would give by chance. It then gets no weight if its standard deviation is also below this share
# of all effects'.
_UNCLEAR, _SLIGHT = 1.0, 0.06
# Forms conflict if keeping them all costs this much more χ² than twice what each costs alone.
_CONFLICT = 10.0


@dataclass(frozen=True, eq=False)
class Shapes:
    """``mobius`` is on the logit scale, by sets of positions. It leaves out the ``idle`` ones."""

    scales: list[AnyScale]
    mobius: dict[tuple[int, ...], float]
    idle: frozenset[int]
    degrees_of_freedom: float = 0.0
    #: Whether nothing has an effect in its set direction, though something clearly has against it.
    are_backwards: bool = False
    certainty: Certainty | None = None


def learn_shapes(
    params: Params,
    data: Rows,
    k: int,
    progress: Progress,
    *,
    with_certainty: bool = False,
    given: Mapping[str, AnyScale] | None = None,
    pieces: int = PIECES,
) -> Shapes:
    """Fit the shapes freely, add interactions, then hold each shape to its simplest form.

    Any time has a curve too, after those of the criteria. It is left out of the score. A criterion
    whose scale is ``given`` gets only a weight, and a straight scale of those utilities.
    """
    options, wanted = resolved_directions(params, data)
    criteria = [
        read_criterion(column, way, data, params)
        for (_, column), way in zip(options.items(), wanted, strict=True)
    ]
    for i, name in enumerate(options.columns):
        if given and name in given:
            criteria[i] = Criterion(name, "benefit", given[name].apply(options[name]), "given")
    outcome = data.outcome
    rows, sample = outcome.sample(data, [criterion.positions for criterion in criteria], MOST_ROWS)
    criteria, n = [criterion.take(rows) for criterion in criteria], len(criteria)
    if not any(criterion.varies(params.missing) for criterion in criteria):
        return Shapes([criterion.constant() for criterion in criteria], {}, frozenset())
    freest: Any = outcome.freest_curve
    criteria = [replace(c, flexibility=freest) if c.flexibility == "curve" else c for c in criteria]
    fit = _additive_fit(criteria, sample, params, pieces, part(progress, 0, 0.4))
    knowledge = params.claims([criterion.name for criterion in criteria])
    for i in range(_ROUNDS_OF_TERMS + min(max(k - 2, 0), 2)):
        if (terms := wanted_terms(fit, n, k, params.max_interactions, knowledge)) is None:
            break
        fit.set_terms(terms)
        fit.run(6, part(progress, 0.9 - 0.5 ** (i + 1), 0.9 - 0.5 ** (i + 2)), tune=True)
    estimates = fit.estimates()
    forms = _forms(fit, criteria, estimates)
    degrees = np.array([estimate.noise.trace() for estimate in estimates[:n]])
    strengths = fit.strengths(forms)[:n]
    unclear = strengths < _UNCLEAR + 3 * degrees + 2 * np.log(n)
    sizes = np.array(
        [e.mass @ f.nearest**2 / e.mass.sum() for e, f in zip(estimates, forms[:n], strict=False)]
    )
    is_slight = (sizes < _SLIGHT**2 * sizes.sum()) & outcome.has_merit
    people = outcome.clusters(sample)
    if with_certainty:
        effects = judge_effects(fit, estimates[:n], forms[:n], strengths, people)
    fit.hold_to(forms, np.pad(unclear & is_slight, (0, len(forms) - n)))
    fit.run(4, part(progress, 0.9, 1), tune=False)

    surface, scales = fit.surface, list[AnyScale]()
    for i, (criterion, form) in enumerate(zip(criteria, forms, strict=False)):
        heights = surface.point[surface.blocks[i]] if surface.ranges[i] > FLAT else form.nearest
        errors = np.linalg.norm(estimates[i].root, axis=1)
        scales.append(
            criterion.scale(surface.axes[i], heights, errors, form.direction, params.missing)
        )
    certainty = None
    if with_certainty:
        utilities = np.array([s.at(c.positions) for s, c in zip(scales, criteria, strict=True)])
        pairs = estimate_pairs(fit, np.nan_to_num(utilities), people)
        used = len(sample.graded) if len(sample.graded) >= MOST_ROWS else round(data.size)
        certainty = Certainty(rows=used, effects=tuple(effects), pairs=tuple(pairs))
    idle = surface.ranges[:n] <= FLAT
    mobius = {s: m for s, m in surface.mobius().items() if s != (n,) and not idle[list(s)].any()}
    degrees_of_freedom = degrees[~idle].sum() + sum(len(members) > 1 for members in mobius)
    are_backwards = bool(unclear.all()) and any(form.is_rejected for form in forms)
    left_out = frozenset(np.flatnonzero(idle & ~idle.all()).tolist())
    return Shapes(scales, mobius, left_out, degrees_of_freedom, are_backwards, certainty)


def _forms(fit: JointFit, criteria: Sequence[Criterion], shapes: Sequence[Estimate]) -> list[Form]:
    """The simplest form of each shape, such that all can be kept at once.

    Where criteria overlap, each may be kept to a form only since another could make up for it. A
    learned direction is then turned, or else a learned curve set free, until they can.
    """
    pairs = zip(criteria, shapes, strict=False)
    forms = [choose_form(c.wanted, shape, ordered=c.is_ordered) for c, shape in pairs]
    forms, distance = fit.nearest([*forms, *map(free_form, shapes[len(criteria) :])])
    learned = [i for i, criterion in enumerate(criteria) if criterion.wanted == "learned"]

    def is_conflict() -> bool:
        return distance > _CONFLICT + 2 * sum(form.distance for form in forms)

    turned = ((i, form) for i in learned for form in monotone_forms("learned", shapes[i]))
    freed = ((i, free_form(shapes[i])) for i in learned if not criteria[i].is_ordered)
    for i, other in chain(turned, freed) if is_conflict() else ():
        if other.direction != forms[i].direction and not other.is_rejected:
            tried = fit.nearest([*forms[:i], other, *forms[i + 1 :]])
            forms, distance = tried if tried[1] < distance - _CONFLICT else (forms, distance)
        if not is_conflict():
            break
    return forms


def _additive_fit(
    criteria: Sequence[Criterion], sample: Rows, params: Params, pieces: int, progress: Progress
) -> JointFit:
    learns = params.missing == "learned"
    pieces = min(max(_ALL_PIECES // len(criteria), _FEWEST_PIECES), pieces)
    axes = [c.axis(sample.row_weights, pieces, learns_missing=learns) for c in criteria]
    if (nodes := sum(axis.size for axis in axes)) > MOST_NODES:
        raise InputError(
            f"The shapes of these {len(axes):,} criteria need {nodes:,} points and levels, and the "
            f"limit is {MOST_NODES:,}. Use fewer criteria, or merge rare levels."
        )
    if sample.periods is not None and sample.times is not None:
        axes.append(_time_axis(sample.times, sample.row_weights))
    fit = JointFit(axes, sample.outcome.likelihood(sample))
    fit.run(10, progress, tune=True)
    return fit


def _time_axis(times: Floats, weights: Floats) -> Axis:
    knots = knots_of(times, weights, PIECES)
    return axis_of(times, weights, knots, "curve", learns_missing=False)
