"""Cross-validated predictions of a Choquet ranker, beside those of a baseline."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.folds import FOLDS, Fold, later_folds
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import seed_of
from capacitas.choquet.data.copies import with_copies_together
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.settings.methods import Method
from capacitas.choquet.settings.params import Params
from capacitas.choquet.settings.solvers import DEFAULT_SOLVER
from capacitas.study.options.evaluation import Accuracy, Evaluation
from capacitas.study.options.measures import measure_of

# In standard deviations of independent folds. These share training rows, so noise goes further.
_BEYOND_CHANCE = 2.2
# A standard error of the C-index, under chance. That of a model which has learned is smaller.
_PRECISE_ENOUGH = 0.01


def held_out_folds(params: Params, data: Rows) -> list[Fold]:
    """Those of `evaluate`, which may stop early; none if there are too few rows."""
    data, seed = with_copies_together(data), seed_of(params.random_state)
    if data.times is not None:
        times = data.times[data.graded]
        if folds := later_folds(data.grades, times, FOLDS, seed, data.graded_groups):
            return folds
    return data.folds(seed, FOLDS)


def _enough(data: Rows, folds: list[Fold]) -> list[Fold]:
    """The first that give a precise figure, and at least two. A unit counts as one case."""
    if _are_later(data, folds) or not data.outcome.has_merit:  # Each tests something else.
        return folds
    units = with_copies_together(data).graded_groups
    for count in range(2, len(folds)):
        size, margin = chance_of(data, folds[:count])
        tested = np.concatenate([fold.test for fold in folds[:count]])
        repeats = 1 if units is None else max(size / len(np.unique(units[tested])), 1)
        if margin * repeats**0.5 <= _BEYOND_CHANCE * _PRECISE_ENOUGH:
            return folds[:count]
    return folds


def evaluate(
    params: Params,
    data: Rows,
    progress: Progress = silent,
    rival: tuple[Params, Rows] | None = None,
    otherwise: tuple[Params, Rows] | None = None,
) -> Evaluation:
    """Repeat the whole fit on each fold, so that no figure comes from rows that made a choice.

    A ``rival`` is the other method's model, and ``otherwise`` has or lacks the columns that seem
    made from the grade.
    """
    measuring = measure_of(data.outcome)
    if shortfall := measuring.shortfall(data.statements):
        raise InputError(shortfall)
    if not (folds := held_out_folds(params, data)):
        raise InputError(
            "There are too few rows to hold any out, so accuracy cannot be measured. "
            "It takes at least two rows, in different groups, in each of two grades."
        )

    folds, linked = _enough(data, folds), measuring.linked(data)
    bare = replace(with_copies_together(data), options=data.options.iloc[:, :0])
    if bare.groups is None:
        bare = replace(bare, groups=np.arange(len(bare.merit)))
    tests = [bare.split(fold)[1] for fold in folds]
    is_straight = not params.method.learns_shapes and params.scaling in ("minmax", "none")

    def measure(start: float, end: float, what: str, settings: Params, rows: Rows) -> Accuracy:
        work = partial(measuring.predict, settings.changed(n_jobs=1), rows)
        report = part(progress, start, end, f"Measuring {what}")
        return measuring.summarise(
            run_each(work, folds, n_jobs=params.n_jobs, progress=report), tests
        )

    split = 0.25 if params.knowledge else 0.5
    model = free = additive = measure(0, split, "held-out accuracy", params, linked)
    if params.knowledge:
        unconstrained = params.changed(knowledge=None)
        free = measure(split, 0.5, "it without the knowledge", unconstrained, data.unlinked)
    # A baseline must bear noise, and owes nothing to the knowledge.
    solver = DEFAULT_SOLVER if params.solving.obeys_grades else params.solver
    baseline = params.changed(k=1, knowledge=None, solver=solver)
    if params.k != 1:
        rows = linked if is_straight else data.unlinked
        additive = measure(0.5, 0.65, "it without interactions", baseline, rows)

    def mean() -> Accuracy:
        return measure(0.65, 0.75, "the weighted mean", baseline.monotone(scaling="minmax"), linked)

    beside = measuring.baseline(data, folds, (lambda: additive) if is_straight else mean)
    other = rival and measure(0.75, 0.9, "the other method", rival[0], rival[1].unlinked)
    size, margin = chance_of(data, folds)
    if data.units is not None and model.pieces is not None:  # A unit's rows do not err one by one.
        error = np.linalg.norm(model.pieces - model.pieces.mean())
        margin = max(margin, _BEYOND_CHANCE * float(error))
    evaluation = Evaluation(data.outcome, model, additive, beside, free, other, size, margin)
    evaluation = replace(evaluation, is_later=_are_later(data, folds), units=data.units)
    known = measuring.of_known_people(
        params, data, part(progress, 0.9, 0.95, "Measuring known people")
    )
    evaluation = replace(evaluation, **known)
    if otherwise is None or len(otherwise[1].merit) != len(data.merit):
        return evaluation
    used, others = data.options.columns, otherwise[1].options.columns
    return replace(
        evaluation,
        disputed=tuple(used.symmetric_difference(others, sort=False)),
        uses_disputed=len(used) > len(others),
        otherwise=measure(0.95, 1, "it with other columns", otherwise[0], otherwise[1].unlinked),
    )


def _are_later(data: Rows, folds: list[Fold]) -> bool:
    if data.times is None:
        return False
    times = data.times[data.graded]
    return all(times[fold.train].max() < times[fold.test].min() for fold in folds)


def chance_of(data: Rows, folds: list[Fold]) -> tuple[int, float]:
    """`Evaluation.size` and `Evaluation.chance_margin`."""
    measure = measure_of(data.outcome)
    deviations = [measure.chance_deviation(data, fold.test) for fold in folds]
    margin = _BEYOND_CHANCE * np.linalg.norm(deviations) / len(folds)
    return measure.count(data, np.concatenate([fold.test for fold in folds])), float(margin)


def titled(evaluation: Evaluation, method: Method) -> dict[Accuracy, str]:
    """The models that were measured, each once. The model itself is of this ``method``."""
    titles = {evaluation.model: "This model"}
    titles.setdefault(evaluation.unconstrained, "Without the knowledge")
    if evaluation.rival is not None:
        titles[evaluation.rival] = method.other.name.capitalize()
    titles.setdefault(evaluation.baseline, measure_of(evaluation.outcome).baseline_title)
    titles.setdefault(evaluation.additive, "Without interactions")
    return titles


def accuracy_table(evaluation: Evaluation, method: Method) -> pd.DataFrame:
    """A row a model: the ``mean`` and ``sd`` of its C-index, and any other measures."""
    measure, titles = measure_of(evaluation.outcome), titled(evaluation, method)
    if evaluation.known and evaluation.known_baseline:
        titles[evaluation.known] = "This model, for known people"
        titles[evaluation.known_baseline] = f"{measure.baseline_title}, for known people"
    rows = {
        title: {"mean": one.c_indices.mean(), "sd": pd.Series(one.c_indices).std()}
        | measure.figures(one)
        for one, title in titles.items()
    }
    return pd.DataFrame(rows).T.rename_axis("model")


def as_data(evaluation: Evaluation) -> dict[str, Any]:
    """The main figures, as JSON holds them."""
    disputed = "without" if evaluation.uses_disputed else "with"
    measured = {
        "c_index": evaluation.model,
        "baseline_c_index": evaluation.baseline,
        "other_method_c_index": evaluation.rival,
        f"c_index_{disputed}_disputed": evaluation.otherwise,
    }
    figures = {name: float(one.c_indices.mean()) for name, one in measured.items() if one}
    more = measure_of(evaluation.outcome).figures(evaluation.model)
    figures |= {name.replace(" ", "_"): figure for name, figure in more.items()}
    if evaluation.known:
        more = measure_of(evaluation.outcome).figures(evaluation.known)
        figures |= {f"known_{name.replace(' ', '_')}": figure for name, figure in more.items()}
    return figures | {"question": evaluation.question, "size": evaluation.size}
