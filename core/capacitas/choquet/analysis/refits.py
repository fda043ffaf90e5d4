"""Fitting a model again and again on its rows, drawn with replacement."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from capacitas._util.arrays import Floats
from capacitas._util.bounds import Count, Share
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.parallel import one_blas_thread, run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import Record
from capacitas._util.wording import counted
from capacitas.capacity.capacity import terms_of
from capacitas.choquet.analysis.intervals import grade_information
from capacitas.choquet.data.dataset import Evidence, Rows
from capacitas.choquet.fitted.model import ChoquetModel, Training
from capacitas.choquet.fitting.curves import fit_curves
from capacitas.choquet.fitting.fit import classic_plan, fit_model
from capacitas.choquet.fitting.plan import Design, Plan
from capacitas.choquet.scales.curves import STRAIGHT
from capacitas.choquet.scales.kinds import AnyScale
from capacitas.choquet.settings.params import Params

#: Fits a resample that it draws itself, and gives None if that has no model.
_Refit: TypeAlias = Callable[[np.random.Generator], Any]
_Run: TypeAlias = Callable[[_Refit], list[Any]]
_A_TASK = 10
# The penalty moves every refit the same way, towards positive interactions, and a bootstrap cannot
# see that. So refits are penalised only lightly: C is at least this much a row, up to a limit.
_C_A_ROW, _AMPLE_C = 100, 1e6


class Refits(Record):
    """The straight scales; the curves and sets of all refits, or of each; and each one's values.

    Learned shapes are no curves on straight scales, so each refit then has its ``own_scales``.
    ``units`` is how many groups or copies of rows were drawn, where those were not the rows.
    ``worth`` is what each row's grade tells.
    """

    scales: list[AnyScale]
    columns: list[int]
    curves: list[list[tuple[list[float], list[float]]]]
    sets: list[list[tuple[int, ...]]]
    mobius: list[list[float]]
    own_scales: list[list[AnyScale]] = Field(default_factory=list)
    units: Count | None = None
    worth: Share | None = None

    @model_serializer(mode="wrap")
    def _without_blanks(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in write(self).items() if value is not None}


def resample(
    model: ChoquetModel, data: Rows, refits: int, seed: int, n_jobs: int | None, progress: Progress
) -> Refits:
    """What `bootstrap` finds, for a model and its data."""
    if not (data.outcome.has_merit and model.outcome.has_merit):
        raise InputError("The bootstrap resamples graded rows, so it needs a model of grades.")
    if model.outcome.noun != data.outcome.noun:
        raise InputError("Give sets if the ranker was fitted with sets, and only then.")
    data = data.outcome.observations(data)
    drawn = len(data.graded if data.graded_groups is None else np.unique(data.graded_groups))

    def run(refit: _Refit) -> list[Any]:
        seeds = np.random.SeedSequence(seed).spawn(refits)
        tasks = [seeds[start : start + _A_TASK] for start in range(0, refits, _A_TASK)]
        report = part(progress, 0, 1, "Refitting on resampled rows")
        done = run_each(partial(_run_some, refit), tasks, n_jobs=n_jobs, progress=report)
        if len(fits := [one for task in done for one in task]) < refits / 2:
            raise InputError("Most resamples give no model, so there are too few rows. Add more.")
        if len(fits) < refits:
            warn(
                f"{counted(refits - len(fits), 'resample')} of {refits} gave no model, so the "
                "intervals are too narrow. More rows would help.",
                "too_few_rows",
            )
        return fits

    refit = _refit_automatic if model.method.learns_shapes else _refit_classic
    units = None if drawn == model.training.rows else drawn
    return Refits(**refit(model, data, run), units=units, worth=grade_information(data.grades))


def _refit_automatic(model: ChoquetModel, data: Rows, run: _Run) -> dict[str, Any]:
    """The whole fit again, but for its link."""
    models = run(partial(_fit_resample, model.params, data.unlinked))
    straight = (STRAIGHT.knots.tolist(), STRAIGHT.heights.tolist())
    return {
        "scales": [],
        "columns": list(range(len(model.scales))),
        "curves": [[straight] * len(model.scales)] * len(models),
        "sets": [terms_of(refit.capacity)[0].sets for refit in models],
        "mobius": [terms_of(refit.capacity)[1].tolist() for refit in models],
        "own_scales": [list(refit.scales) for refit in models],
    }


def _refit_classic(model: ChoquetModel, data: Rows, run: _Run) -> dict[str, Any]:
    """The capacity again, and any learned curves, on the same straight scales."""
    with collect_warnings(), one_blas_thread():
        plan, scales, evidence = classic_plan(model.params, data)
        left_to_fit = {"scaling": plan.params.scaling} if model.params.curves else {}
        refitter = _Refitter(plan.narrowed(evidence), plan, model.training.changed(**left_to_fit))
    refits = run(refitter)
    designs = [design for design, _ in refits if design] or [refitter.design]
    return {
        "scales": scales,
        "columns": plan.columns,
        "curves": [[(k.tolist(), h.tolist()) for k, h in design.curves] for design in designs],
        "sets": [design.subsets.sets for design in designs],
        "mobius": [mobius.tolist() for _, mobius in refits],
    }


def _run_some(
    refit: _Refit, seeds: Sequence[np.random.SeedSequence], progress: Progress
) -> list[Any]:
    """The refits that give a model."""
    fits = []
    for i, seed in enumerate(seeds):
        progress(i / len(seeds), "")
        with suppress(InputError), collect_warnings(), one_blas_thread():
            if (one := refit(np.random.default_rng(seed))) is not None:
                fits.append(one)
    return fits


def _fit_resample(params: Params, data: Rows, random: np.random.Generator) -> ChoquetModel | None:
    sample = data.resampled(random)
    return fit_model(params, sample, silent) if sample.grades.max() else None


class _Refitter:
    """Fits all the evidence once, so that each refit can start from that design and weights."""

    def __init__(self, evidence: Evidence, plan: Plan, training: Training) -> None:
        self._evidence, self._plan, self._training = evidence, plan, training
        ample = min(_C_A_ROW * evidence.graded_weights.sum(), _AMPLE_C)
        self._trade_off = max(training.C, ample) if training.C else training.gamma or 0.0
        self.design = self._design_for(evidence)
        self._start = self._weights(evidence, self.design, None)

    def __call__(self, random: np.random.Generator) -> tuple[Design | None, Floats] | None:
        """A resample's Möbius values, after its design if it needs one of its own."""
        thins = self._plan.params.max_interactions is not None
        if (sample := self._evidence.resampled(random)).grades.max() == 0:
            return None
        design = self._design_for(sample) if thins or self._training.scaling == "learned" else None
        w = self._weights(sample, design or self.design, None if thins else self._start)
        return (design, w / w.sum()) if w.sum() > 0 else None

    def _design_for(self, evidence: Evidence) -> Design:
        curves = fit_curves(self._training.scaling, evidence, self._training.k, silent)
        return self._plan.design(evidence, curves, self._training.k, silent)

    def _weights(self, evidence: Evidence, design: Design, start: Floats | None) -> Floats:
        solve = self._plan.prepare(evidence, design, start)
        return solve(self._trade_off, self._plan.params.tol, silent).w
