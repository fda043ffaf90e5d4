"""Fitting the rest of a model around the curves that were set by hand."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np

from capacitas._util.errors import InputError, blame, collect_warnings
from capacitas._util.progress import Progress, part, silent
from capacitas._util.wording import quoted
from capacitas.capacity.themes import criteria_called
from capacitas.choquet.data.dataset import Evidence, Rows
from capacitas.choquet.fitting.curves import fit_curves
from capacitas.choquet.scales.by_hand import set_by_hand, stretches_of
from capacitas.choquet.scales.kinds import AnyScale, utilities_of
from capacitas.choquet.scales.straight import learn_scales
from capacitas.choquet.settings.hand_curves import HandCurve
from capacitas.choquet.settings.params import Params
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
    """Learn the shapes, change those that were set by hand, and learn the others again."""
    first = learn_shapes(params, _without_stretches(params, data), k, part(progress, 0, 0.5))
    given = _edited(params, first.scales, data, is_final=with_certainty)
    with collect_warnings():  # The first pass has told of the columns.
        shapes = learn_shapes(
            params, data, k, part(progress, 0.5, 1), with_certainty=with_certainty, given=given
        )
    return replace(shapes, scales=[given.get(scale.name, scale) for scale in shapes.scales])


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
