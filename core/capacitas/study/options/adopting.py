"""What a committee adds to a fit: themes, agreed weights, and curves set by hand."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part
from capacitas.choquet.data.copies import with_copies_together
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.settings.params import Params
from capacitas.study.options.evaluation import Accuracy, Evaluation
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.held_out import held_out_folds
from capacitas.study.options.measures import measure_of

# What only reads a model.
_READING = "themes", "agreed"


def read_with(fit: OptionFit, settings: Params) -> OptionFit:
    """With the themes and agreed weights of these settings, unless they would change the fit."""
    model, changes = fit.model, {name: getattr(settings, name) for name in _READING}
    if all(getattr(model.params, name) == value for name, value in changes.items()):
        return fit
    try:
        params = model.params.changed(**changes)
        if params.claims(model.inputs) != model.params.claims(model.inputs):
            return fit
    except InputError:
        return fit
    if _shares(params, model.inputs) != _shares(model.params, model.inputs):
        unweighed = fit.evaluation and replace(fit.evaluation, learned=None, agreed=None)
        fit = replace(fit, sides={}, evaluation=unweighed)
    model = model.model_copy(update={"params": params})
    return replace(fit, model=model, settings=fit.settings and fit.settings.changed(**changes))


def _shares(params: Params, criteria: list[str]) -> list[tuple[list[str], float]]:
    """Each block's criteria and its agreed weight; none if they do not suit these criteria."""
    with suppress(InputError):
        blocks, weights = params.agreed_among(criteria)
        return list(zip(blocks.values(), weights, strict=True)) if params.agreed else []
    return []


def _sides(params: Params, criteria: list[str]) -> dict[str, Params]:
    """The settings of the learned weights and of the agreed ones, if any are agreed."""
    margins = {"learned": None, "agreed": 0.0} if _shares(params, criteria) else {}
    return {side: params.changed(agreed_margin=margin) for side, margin in margins.items()}


def with_sides(fit: OptionFit, data: Rows, progress: Progress) -> OptionFit:
    """With `OptionFit.sides`, each with chances of its own, from the ``data`` of the fit."""
    model, sides, unknown = fit.model, {}, dict.fromkeys(["certainty", "tastes"])
    for side, params in _sides(model.params, model.inputs).items():
        if params != model.params and not model.is_given:
            with collect_warnings():  # The fit has told of the data's faults.
                other = fit_model(params, data, progress)
            learned = {
                name: getattr(other, name) for name in ("scales", "capacity", "link", "choice")
            }
            sides[side] = model.model_copy(update=learned | {"params": params} | unknown)
    return replace(fit, sides=sides)


def with_costs(
    evaluation: Evaluation, params: Params, data: Rows, progress: Progress
) -> Evaluation:
    """With the accuracy of each side, and that without the curves set by hand, where it lacks."""
    variants = _sides(params, list(data.options.columns))
    variants |= {"unedited": params.changed(curves=None)} if params.curves else {}
    measured: dict[str, Any] = {}
    for i, (name, settings) in enumerate(variants.items()):
        report = part(
            progress, i / len(variants), (i + 1) / len(variants), f"Measuring it as {name}"
        )
        known = evaluation.model if settings == params else getattr(evaluation, name)
        measured[name] = known or _accuracy(settings, data, len(evaluation.model.c_indices), report)
    return replace(evaluation, **measured)


def _accuracy(params: Params, data: Rows, count: int, progress: Progress) -> Accuracy:
    """On the folds and units of `evaluate`, so that the two can be paired."""
    measure, folds = measure_of(data.outcome), held_out_folds(params, data)[:count]
    units = with_copies_together(data)
    units = replace(units, groups=np.arange(len(data.merit))) if units.groups is None else units
    predict = partial(measure.predict, params.changed(n_jobs=1), data.unlinked)
    predictions = run_each(predict, folds, n_jobs=params.n_jobs, progress=progress)
    return measure.summarise(predictions, [units.split(fold)[1] for fold in folds])


def weighed(fit: OptionFit, progress: Progress) -> OptionFit:
    """A fit that has its table, with all that is measured of agreed weights given since."""
    described, params = fit.description, fit.model.params
    assert described is not None
    with collect_warnings():  # The fit has told of the data's faults.
        fit = with_sides(fit, described.dataset(params), part(progress, 0, 0.2))
        if fit.evaluation is None:
            return fit
        costs = with_costs(fit.evaluation, *described.unguessed(params), part(progress, 0.2, 1))
    return replace(fit, evaluation=costs)


def following(settings: Params, renamed: Mapping[str, str]) -> Params:
    """For a corrected table, whose kept columns have these new names."""
    themes = {
        t: [renamed.get(n, n) for n in members] for t, members in (settings.themes or {}).items()
    }
    by_name = {
        field: {
            renamed.get(name, name): value
            for name, value in (getattr(settings, field) or {}).items()
        }
        for field in ("agreed", "curves")
    }
    return settings.changed(themes=themes, **by_name)
