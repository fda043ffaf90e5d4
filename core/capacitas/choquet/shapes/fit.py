"""From a table as it comes to its criteria's scales, and a first capacity on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.progress import Progress, part
from capacitas._util.wording import listed
from capacitas.capacity.knowledge import read_knowledge
from capacitas.choquet.dataset import Rows
from capacitas.choquet.params import Params
from capacitas.choquet.scales import AnyScale
from capacitas.choquet.scaling import resolved_directions
from capacitas.choquet.shapes.criteria import MOST_LEVELS, Criterion, read_criterion
from capacitas.choquet.shapes.forms import Form, choose_form
from capacitas.choquet.shapes.joint import JointFit
from capacitas.choquet.shapes.likelihood import OrdinalLikelihood, SetLikelihood
from capacitas.choquet.shapes.surface import FLAT
from capacitas.choquet.shapes.terms import wanted_terms

#: The shapes are learned from at most this many different rows.
MOST_ROWS = 30_000
MOST_NODES = 3_000
_ROUNDS_OF_TERMS = 2
# More copies of a row than this, on average, tell nothing new and cost precision.
_MOST_COPIES = 1_000
# An effect is unclear below this χ², plus what its freedom and the number of criteria would give by
# chance. It then gets no weight if its standard deviation is also below this share of all effects'.
_UNCLEAR, _SLIGHT = 1.0, 0.06
_KEY_ERRORS = 3.0


@dataclass(frozen=True, eq=False)
class Shapes:
    """``mobius`` is on the logit scale, by sets of positions. It leaves out the ``idle`` ones."""

    scales: list[AnyScale]
    mobius: dict[tuple[int, ...], float]
    idle: frozenset[int]
    #: The effective number of parameters.
    freedom: float = 0.0
    #: Whether nothing has an effect in its set direction, though something clearly has against it.
    are_backwards: bool = False


def learn_shapes(
    params: Params, data: Rows, k: int, progress: Progress, *, keys: bool = True
) -> Shapes:
    """Fit the shapes freely, add interactions, then hold each shape to its simplest form.

    Unless numbers may act as ``keys``, every curve is smooth.
    """
    options, wanted = resolved_directions(params, data)
    criteria = [
        read_criterion(column, way, data.row_weights, params)
        for (_, column), way in zip(options.items(), wanted, strict=True)
    ]
    rows, sample = _distinct_rows(criteria, data) if data.sets is None else _some_sets(data)
    criteria = [criterion.take(rows) for criterion in criteria]
    if not any(criterion.varies(params.missing) for criterion in criteria):
        return Shapes([criterion.constant() for criterion in criteria], {}, frozenset())

    if data.sets is not None:  # An exact price often tells which option was bought, and not why.
        criteria = [replace(c, freedom="smooth") if c.freedom == "curve" else c for c in criteria]
    fit = _additive_fit(criteria, sample, params, part(progress, 0, 0.3))
    if any(are_keys := [keys and _acts_as_key(criterion, fit.residuals) for criterion in criteria]):
        criteria = [
            replace(c, freedom="keys") if key else c
            for c, key in zip(criteria, are_keys, strict=True)
        ]
        fit = _additive_fit(criteria, sample, params, part(progress, 0.3, 0.4))
    knowledge = read_knowledge(params.knowledge, [criterion.name for criterion in criteria])
    for i in range(_ROUNDS_OF_TERMS + min(max(k - 2, 0), 2)):
        if (terms := wanted_terms(fit, k, params.max_interactions, knowledge)) is None:
            break
        fit.set_terms(terms)
        fit.run(6, part(progress, 0.9 - 0.5 ** (i + 1), 0.9 - 0.5 ** (i + 2)), tune=True)

    estimates = fit.estimates()
    forms = [
        choose_form(criterion.wanted, estimate, ordered=criterion.is_ordered)
        for criterion, estimate in zip(criteria, estimates, strict=True)
    ]
    freedoms = np.array([estimate.noise.trace() for estimate in estimates])
    unclear = fit.strengths(forms) < _UNCLEAR + 3 * freedoms + 2 * np.log(len(forms))
    sizes = np.array(
        [(e.mass @ f.nearest**2) / e.mass.sum() for e, f in zip(estimates, forms, strict=True)]
    )
    is_slight = (sizes < _SLIGHT**2 * sizes.sum()) & (len(sample.graded) > 0)
    fit.hold_to(forms, unclear & is_slight)
    fit.run(4, part(progress, 0.9, 1), tune=False)

    surface, scales = fit.surface, list[AnyScale]()
    for i, (criterion, form) in enumerate(zip(criteria, forms, strict=True)):
        heights = surface.point[surface.blocks[i]] if surface.ranges[i] > FLAT else form.nearest
        errors = np.linalg.norm(estimates[i].root, axis=1)
        scales.append(
            criterion.scale(surface.axes[i], heights, errors, form.direction, params.missing)
        )
    idle = surface.ranges <= FLAT
    if len(sample.graded):
        _report(scales, forms, idle, unclear, "grade" if data.sets is None else "choice")
    mobius = {
        members: m for members, m in surface.mobius().items() if not idle[list(members)].any()
    }
    freedom = freedoms[~idle].sum() + sum(len(members) > 1 for members in mobius)
    are_backwards = bool(unclear.all()) and any(form.is_rejected for form in forms)
    left_out = frozenset(np.flatnonzero(idle & ~idle.all()).tolist())
    return Shapes(scales, mobius, left_out, freedom, are_backwards)


def _distinct_rows(criteria: Sequence[Criterion], data: Rows) -> tuple[Ints, Rows]:
    """Each different graded row once, weighted by its copies; then those that statements name.

    They come in an order that only their values set, which also picks a sample from too many.
    """
    cells = pd.DataFrame(
        dict(enumerate([*(c.positions for c in criteria), data.merit])), copy=False
    )
    hashes = pd.util.hash_pandas_object(cells, index=False).to_numpy()[data.graded]
    _, first, which = np.unique(hashes, return_index=True, return_inverse=True)
    weights = np.bincount(which, data.graded_weights, len(first))
    weights = weights / max(weights.sum() / max(len(first), 1) / _MOST_COPIES, 1)
    # The end grades, and a value of every criterion, must be among them however rare.
    present = cells.iloc[data.graded[first]].notna().to_numpy()
    grades = np.unique(data.grades[first], return_index=True)[1]
    needed = [*present.argmax(axis=0), grades[0], grades[-1]] if len(first) else []
    kept = np.union1d(np.arange(min(len(first), MOST_ROWS)), needed).astype(int)
    named = data.statements.pairs.ravel() if len(first) else np.arange(len(data.merit))
    rows = np.append(data.graded[first[kept]], named)
    pairs = np.arange(len(named)).reshape(-1, 2) if len(first) else data.statements.pairs
    return rows, replace(
        data,
        options=data.options.iloc[rows, :0],
        merit=np.append(data.merit[rows[: len(kept)]], np.full(len(named), np.nan)),
        weights=np.append(weights[kept], np.ones(len(named))),
        groups=None,
        statements=replace(data.statements, pairs=len(kept) + pairs),
    )


def _some_sets(data: Rows) -> tuple[Ints, Rows]:
    sample = replace(data, options=pd.DataFrame(index=range(len(data.merit)))).thinned(MOST_ROWS)
    return sample.options.index.to_numpy(), sample


def _additive_fit(
    criteria: Sequence[Criterion], sample: Rows, params: Params, progress: Progress
) -> JointFit:
    learns = params.missing == "learned"
    axes = [c.axis(sample.row_weights, len(criteria), learns_missing=learns) for c in criteria]
    if (nodes := sum(axis.size for axis in axes)) > MOST_NODES:
        raise InputError(
            f"The shapes of these {len(axes):,} criteria need {nodes:,} points and levels, and the "
            f"limit is {MOST_NODES:,}. Use fewer criteria, or merge rare levels."
        )
    fit = JointFit(axes, (OrdinalLikelihood if sample.sets is None else SetLikelihood)(sample))
    fit.run(10, progress, tune=True)
    return fit


def _acts_as_key(criterion: Criterion, residuals: Floats) -> bool:
    """Whether different rows with the same number clearly share what its curve leaves over."""
    if (
        criterion.levels
        or criterion.freedom != "curve"
        or criterion.wanted not in ("free", "learned")
    ):
        return False
    codes, values = pd.factorize(criterion.positions)
    if len(values) > MOST_LEVELS:
        return False
    sums, squares, fourths = (np.bincount(codes + 1, residuals**p)[1:] for p in (1, 2, 4))
    noise = np.sqrt(max(2 * (squares**2 - fourths).sum(), 1e-12))
    return bool((sums**2 - squares).sum() > _KEY_ERRORS * noise)


def _report(
    scales: Sequence[AnyScale], forms: Sequence[Form], idle: Bools, unclear: Bools, target: str
) -> None:
    names = np.array([scale.name for scale in scales], dtype=object)
    against = np.array([form.is_rejected for form in forms])
    if against.any():
        warn(
            f"With the other criteria held equal, the {target}s clearly run against the direction "
            f"or order of {listed(names[against])}. What is set, or is a known scale, is obeyed "
            "all the same. Check it; or make a number free, and levels a category."
        )
    if idle.any():
        warn(f"No effect on the {target} was found for {listed(names[idle], most=30)}.")
    if (faint := unclear & ~idle).any():
        warn(
            f"No clear effect on the {target} was found for {listed(names[faint], most=30)}: the "
            "weight there may be due to chance."
        )
