"""Fitting the rest of a model around the curves that were set by hand."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from capacitas._util.errors import InputError, blame, collect_warnings
from capacitas._util.progress import Progress, part, silent
from capacitas._util.wording import quoted
from capacitas.capacity.themes import criteria_called
from capacitas.choquet.data.dataset import Evidence, Rows
from capacitas.choquet.fitting.curves import fit_curves
from capacitas.choquet.scales.by_hand import is_drawn, set_by_hand, stretches_of
from capacitas.choquet.scales.kinds import AnyScale, utilities_of
from capacitas.choquet.scales.straight import learn_scales
from capacitas.choquet.settings.hand_curves import HandCurve
from capacitas.choquet.settings.params import Params
from capacitas.choquet.shapes.certainty import CLEAR
from capacitas.choquet.shapes.fit import Shapes, learn_shapes
from capacitas.values.frames import as_numbers, holds_numbers
from capacitas.values.names import find, find_column


def check_names(params: Params, criteria: Sequence[str], others: Sequence[str] = ()) -> None:
    """Refuse themes, agreed weights and curves that name no criterion, which a fit passes over.

    A theme may also name ``others``: columns that turned out to be no criteria.
    """
    for theme, members in (params.themes or {}).items():
        with blame(f"The theme {quoted(theme)}"):
            for name in (name for name in members if not criteria_called(name, criteria)):
                find_column(name, list(dict.fromkeys([*criteria, *others])))
    with blame("A curve is set for a column that is no criterion"):
        for name in params.curves or ():
            find_column(name, criteria)
    if params.agreed:
        params.agreed_among(criteria)


def hand_curves(params: Params, criteria: Sequence[str]) -> dict[str, HandCurve]:
    """Those of these criteria, by their own names."""
    places = ((find(name, criteria), curve) for name, curve in (params.curves or {}).items())
    return {criteria[place]: curve for place, curve in places if place is not None}


def _edited(
    params: Params, scales: Sequence[AnyScale], data: Rows, *, is_final: bool
) -> dict[str, AnyScale]:
    """A fold may lack a level or a stretch, so only a final fit refuses what cannot be set."""
    curves, edited = hand_curves(params, [scale.name for scale in scales]), {}
    for scale in (scale for scale in scales if scale.name in curves):
        lenience = nullcontext() if is_final else suppress(InputError)
        with lenience, blame(f"The curve of {quoted(scale.name)}"), collect_warnings():
            cells = data.options[scale.name]
            edited[scale.name] = set_by_hand(scale, curves[scale.name], cells, params.missing)
    return edited


def finished_scales(
    params: Params, data: Rows, *, is_final: bool = True
) -> tuple[list[AnyScale], Evidence]:
    """Classic scales with the scaling's curves and those set by hand, and the data on them."""
    scales, evidence = learn_scales(params, data)
    curves = fit_curves(params.scaling, evidence, 1 if params.k == 1 else 2, silent)
    scales = [scale.through(curve) for scale, curve in zip(scales, curves, strict=True)]
    edited = _edited(params, scales, data, is_final=is_final)
    scales = [edited.get(scale.name, scale) for scale in scales]
    return scales, data.with_utilities(utilities_of(scales, data.options))


def shapes_around(
    params: Params, data: Rows, k: int, progress: Progress, *, with_certainty: bool
) -> Shapes:
    """Learn the shapes with their flat stretches, and again around any that were given points."""
    rows, curves = _without_stretches(params, data), hand_curves(params, list(data.options.columns))
    learn = partial(learn_shapes, params, rows, k, with_certainty=with_certainty)
    edit = partial(_edited, params, data=data, is_final=with_certainty)
    edited = edit((shapes := learn(part(progress, 0, 0.5))).scales)
    if given := {name: scale for name, scale in edited.items() if curves[name].points}:
        with collect_warnings():  # The first pass has told of the columns.
            first, shapes = shapes, learn(part(progress, 0.5, 1), given=given)
        for i, scale in enumerate(first.scales):
            if scale.name in given and not is_drawn(scale, curves[scale.name]):
                shapes = _no_surer_than(first, shapes, i)
        edited = given | edit([scale for scale in shapes.scales if scale.name not in given])
    return replace(shapes, scales=[edited.get(scale.name, scale) for scale in shapes.scales])


def _no_surer_than(first: Shapes, second: Shapes, criterion: int) -> Shapes:
    """The second pass takes a learned curve as known, noise and all. It may not gain by that."""
    before, after = (
        sum(value / len(term) for term, value in shapes.mobius.items() if criterion in term)
        for shapes in (first, second)
    )
    mobius, certainty = dict(second.mobius), second.certainty
    if after > before:
        mobius[criterion,] = max(mobius[criterion,] - (after - before), 0)
    if certainty and first.certainty and certainty.effects[criterion].verdict == CLEAR:
        effects = list(certainty.effects)
        effects[criterion] = first.certainty.effects[criterion]
        certainty = certainty.changed(effects=effects)
    degrees = max(first.degrees_of_freedom, second.degrees_of_freedom)
    return replace(second, mobius=mobius, certainty=certainty, degrees_of_freedom=degrees)


def _without_stretches(params: Params, data: Rows) -> Rows:
    """The numbers on each flat stretch as one number, so that they share what is learned."""
    options = data.options.copy(deep=False)
    for name, curve in hand_curves(params, list(options.columns)).items():
        if curve.flat and holds_numbers(options[name]) and options[name].dtype != "category":
            values = as_numbers(options[name]).copy()
            is_amount = ~np.isnan(values) & ~np.isin(values, data.codes.get(name, ()))
            with suppress(ValueError):  # Setting the curve names any fault.
                span = values[is_amount].min(), values[is_amount].max()
                for low, high, anchor in stretches_of(curve, None, *span):
                    values[is_amount & (low <= values) & (values <= high)] = anchor
            options[name] = values
    return replace(data, options=options)
