"""How far a fitted ranker would change on other samples like its own."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from capacitas._util.arrays import Data, Floats, chunks
from capacitas._util.bounds import Count, Share, TwoOrMore
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.parallel import one_blas_thread, run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import Record, check, seed_of
from capacitas._util.wording import counted
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.knowledge import Knowledge, read_knowledge
from capacitas.capacity.subsets import Subsets
from capacitas.choquet import metrics
from capacitas.choquet.copies import as_observations
from capacitas.choquet.curves import STRAIGHT, Curve, fit_curves
from capacitas.choquet.dataset import Evidence, Rows, read_dataset
from capacitas.choquet.fitting import capacity_of, fit_model
from capacitas.choquet.intervals import (
    ZERO,
    Sample,
    Shortfall,
    chance_weights,
    errors_of,
    known_limits,
    screened_errors,
    spread,
    worth,
)
from capacitas.choquet.model import ChoquetModel, Training
from capacitas.choquet.plan import Design, Plan
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.scales import AnyScale, utilities_of
from capacitas.choquet.scaling import learn_scales
from capacitas.choquet.statements import read_statements
from capacitas.values.frames import as_frame

Refit = TypeVar("Refit")
_A_TASK = 10
# The penalty pulls every refit the same way, towards positive interactions, and a bootstrap cannot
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


class Bootstrap:
    """Refits of a ranker on resampled rows. Only `bootstrap` makes one.

    ``capacities`` has one for each refit. An interval holds the ranker's own value and the middle
    ``level`` of the refits', and is widened to hold the truth about that often or more.
    """

    def __init__(self, model: ChoquetModel, found: Refits) -> None:
        designs = [
            Design([Curve(*map(np.array, curve)) for curve in curves], Subsets(len(curves), sets))
            for curves, sets in zip(found.curves, found.sets, strict=True)
        ]
        designs *= len(found.mobius) if len(designs) == 1 else 1
        self._model, self._found = model, found
        self._refits = list(zip(designs, map(np.array, found.mobius), strict=True))
        rows, units = model.training.rows, found.units or model.training.rows
        criteria = sum(scale.varies for scale in model.scales)
        self._sample = Sample(max(rows, units), units, criteria, found.worth or 1)

    @cached_property
    def capacities(self) -> list[Capacity]:
        """One for each refit."""
        columns, names = self._found.columns, self._model.inputs
        return [capacity_of(design.subsets, m, columns, names) for design, m in self._refits]

    @property
    def refits(self) -> Refits:
        """Internal: all that was found, as it is saved."""
        return self._found

    @property
    def shortfall(self) -> Shortfall | None:
        """Internal: what is lacking, if the rows or groups are too few to call a sign sure."""
        return self._sample.shortfall

    @cached_property
    def _importances(self) -> Floats:
        return np.array([capacity.shapley() for capacity in self.capacities])

    @cached_property
    def _interactions(self) -> Floats:
        pairs = np.triu_indices(len(self._model.inputs), 1)
        return np.array([capacity.interactions().to_numpy()[pairs] for capacity in self.capacities])

    @cached_property
    def _knowledge(self) -> Knowledge:
        return read_knowledge(self._model.params.knowledge, self._model.inputs)

    def shapley(self, level: float = 0.95) -> pd.DataFrame:
        """Intervals of the importances.

        Parameters
        ----------
        level : float

        Returns
        -------
        DataFrame, (criteria, 3)
            The ranker's ``shapley`` value, and the interval's ``low`` and ``high``.
        """
        own, refits = self._model.capacity.shapley(), self._importances
        possible = np.zeros(len(own)), np.array([scale.varies for scale in self._model.scales])
        limits = known_limits(self._knowledge, [(i,) for i in range(len(own))], possible)
        values, chance = own.to_numpy(), chance_weights(self._interactions).sum()
        undiluted = (values - chance * possible[1] / self._sample.criteria) / (1 - chance)
        low, high = self._sample.interval(
            values, refits, errors_of(refits), limits, level, undiluted
        )
        return own.rename_axis("criterion").to_frame().assign(low=low, high=high)

    def interactions(self, level: float = 0.95) -> pd.DataFrame:
        """Intervals of the pairs' interactions.

        Parameters
        ----------
        level : float

        Returns
        -------
        DataFrame, (pairs, 4)
            ``interaction``, ``low``, ``high``, and whether the sign is ``sure``: whether the
            interval leaves out 0. With under about 20 rows, 5 rows a criterion or 10 groups,
            only knowledge can make it so. Two grades, or a rare one, take more rows.
        """
        capacity, params = self._model.capacity, self._model.params
        pairs, names = np.triu_indices(len(capacity.criteria), 1), np.array(capacity.criteria)
        own, refits = capacity.interactions().to_numpy()[pairs], self._interactions
        errors, chance = errors_of(refits), chance_weights(refits)
        if _screens_pairs(self._model):
            errors = screened_errors(refits, errors_of(self._importances))
        # A pair takes half of its interaction out of each of its two importances.
        highest = self.shapley(level)["high"].to_numpy()
        most = np.minimum(2 * np.minimum(highest[pairs[0]], highest[pairs[1]]), 1)
        most *= params.k != 1 and params.max_interactions != 0
        sets = list[tuple[int, ...]](combinations(range(len(names)), 2))
        limits = known_limits(self._knowledge, sets, (-most, most))
        undiluted = (own - chance) / (1 - chance.sum())
        low, high = self._sample.interval(own, refits, errors, limits, level, undiluted)
        if self.shortfall:
            weakest = np.clip(0, *limits)
            low, high = np.minimum(low, weakest), np.maximum(high, weakest)
        index = pd.MultiIndex.from_arrays(
            [names[side] for side in pairs], names=["first", "second"]
        )
        sure = (low > ZERO) | (high < -ZERO)
        return pd.DataFrame({"interaction": own, "low": low, "high": high, "sure": sure}, index)

    def scores(self, X: Data) -> Floats:
        """Each refit's score of each row; NaN where the ranker gives none.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        array, (refits, rows)
        """
        frame = self._model.columns_of(X)
        with collect_warnings():  # The ranker itself tells of clipped values.
            if shaped := self._found.own_scales:
                refits = zip(shaped, self.capacities, strict=True)
                return np.array([c.integral(utilities_of(own, frame)) for own, c in refits])
            straight = utilities_of(self._found.scales, frame)
        scores = np.empty((len(self._refits), len(frame)))
        for chunk in chunks(len(frame), max(len(m) for _, m in self._refits), 4_000_000):
            rows, last = straight[chunk][:, self._found.columns], None
            for own, (design, mobius) in zip(scores, self._refits, strict=True):
                if design is not last:
                    features, last = design.features(rows), design
                own[chunk] = mobius @ features
        return scores

    def ranks(self, X: Data, top: int = 5, level: float = 0.95) -> pd.DataFrame:
        """How far each row's rank could move.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
        top : int
        level : float

        Returns
        -------
        DataFrame, (rows, 3)
            The ``best`` and ``worst`` rank, and the chance of being in the ``top`` few.
        """
        check("top", top, Count)
        places = self.scores(X)
        for scores in places:
            scores[:] = metrics.ranks(scores)
        with collect_warnings():
            own = metrics.ranks(self._model.scores(X), self._model.tie)
        limits = np.ones(len(own)), np.full(len(own), np.isfinite(own).sum())
        best, worst = self._sample.interval(own, places, spread(places), limits, level)
        chance = np.where(np.isnan(own), np.nan, (places <= top).mean(axis=0))
        table = pd.DataFrame({"best": np.rint(best), "worst": np.rint(worst)}).astype("Int64")
        return table.assign(top=chance).set_axis(as_frame(X).index)


def _screens_pairs(model: ChoquetModel) -> bool:
    """Whether the data decided that some pairs may not interact."""
    params, chose_none = model.params, model.params.k == "auto" and model.training.k == 1
    return params.learns_shapes or params.max_interactions is not None or chose_none


def bootstrap(
    ranker: ChoquetRanker,
    X: Data,
    y: Data = None,
    *,
    refits: int = 200,
    sample_weight: Data = None,
    groups: Data = None,
    preferences: Data = None,
    indifferences: Data = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    progress: Progress = silent,
) -> Bootstrap:
    """Refit a fitted ranker on its own data, drawn again with replacement.

    The ranker's directions, ranges, k and knowledge stay, while learned curves and kept
    interactions are found anew. A small C is raised, so that the intervals allow for its bias.
    A ranker with learned shapes is fitted anew in full, which takes longer.

    Parameters
    ----------
    ranker : fitted ChoquetRanker
    X, y : as the ranker was fitted on, (rows, criteria) and (rows,)
    refits : int
    sample_weight, groups, preferences, indifferences : as in `ChoquetRanker.fit_preferences`
        Whole groups are drawn, and so are statements.
    random_state, n_jobs, progress : as for the ranker
        A seed gives the same result on any number of workers. By default every core is used.

    Returns
    -------
    Bootstrap

    Examples
    --------
    >>> from capacitas import ChoquetRanker, bootstrap
    >>> X, y = [[i % 7, i % 5] for i in range(35)], [i % 7 + i % 5 for i in range(35)]
    >>> bootstrap(ChoquetRanker().fit(X, y), X, y, refits=10, n_jobs=1).shapley().columns.tolist()
    ['shapley', 'low', 'high']
    """
    if not isinstance(ranker, ChoquetRanker):
        raise InputError(f"bootstrap takes a fitted ChoquetRanker, not a {type(ranker).__name__}.")
    check("refits", refits, TwoOrMore)
    model = ranker.fitted
    frame = model.columns_of(X)
    statements = read_statements(preferences, indifferences, frame.index)
    with collect_warnings():  # The fit has told of the data's faults.
        data = read_dataset(model.params, frame, y, groups, statements, sample_weight)
    return resample(model, data, refits, seed_of(random_state), n_jobs, progress)


def resample(
    model: ChoquetModel, data: Rows, refits: int, seed: int, n_jobs: int | None, progress: Progress
) -> Bootstrap:
    """`bootstrap` for a model and its data."""
    if not len(data.graded) or model.grades is None:
        raise InputError("The bootstrap resamples graded rows, so it needs a model of grades.")
    data = as_observations(data)
    drawn = len(data.graded if data.graded_groups is None else np.unique(data.graded_groups))
    units = None if drawn == model.training.rows else drawn
    run: Callable[[Any], list[Any]] = partial(
        _run, refits=refits, seed=seed, n_jobs=n_jobs, progress=progress
    )
    if model.params.learns_shapes:
        models = run(partial(_refit_shapes, model, data))
        straight = (STRAIGHT.knots.tolist(), STRAIGHT.heights.tolist())
        record = Refits(
            scales=[],
            columns=list(range(len(model.scales))),
            curves=[[straight] * len(model.scales)] * len(models),
            sets=[own.capacity.subsets.sets for own in models],
            mobius=[own.capacity.coefficients.tolist() for own in models],
            own_scales=[list(own.scales) for own in models],
            units=units,
            worth=worth(data.grades),
        )
        return Bootstrap(model, record)
    with collect_warnings(), one_blas_thread():
        scales, evidence = learn_scales(model.params, data)
        plan = Plan.of(model.params, scales)
        refitter = _Refitter(plan.narrowed(evidence), plan, model.training)
    found = run(refitter)
    designs = [design for design, _ in found if design] or [refitter.design]
    record = Refits(
        scales=scales,
        columns=plan.columns,
        curves=[[(k.tolist(), h.tolist()) for k, h in design.curves] for design in designs],
        sets=[design.subsets.sets for design in designs],
        mobius=[mobius.tolist() for _, mobius in found],
        units=units,
        worth=worth(data.grades),
    )
    return Bootstrap(model, record)


def _run(
    refit: Callable[[np.random.Generator], Refit | None],
    refits: int,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> list[Refit]:
    """The refits that give a model."""
    seeds = np.random.SeedSequence(seed).spawn(refits)
    tasks = [seeds[start : start + _A_TASK] for start in range(0, refits, _A_TASK)]
    report = part(progress, 0, 1, "Refitting on resampled rows")
    done = run_each(partial(_run_some, refit), tasks, n_jobs=n_jobs, progress=report)
    if len(found := [one for task in done for one in task]) < refits / 2:
        raise InputError("Most resamples give no model, so there are too few rows. Add more.")
    if len(found) < refits:
        warn(
            f"{counted(refits - len(found), 'resample')} of {refits} gave no model, so the "
            "intervals are too narrow. More rows would help."
        )
    return found


def _run_some(
    refit: Callable[[np.random.Generator], Refit | None],
    seeds: Sequence[np.random.SeedSequence],
    progress: Progress,
) -> list[Refit]:
    found = []
    for i, seed in enumerate(seeds):
        progress(i / len(seeds), "")
        with suppress(InputError), collect_warnings(), one_blas_thread():
            if (one := refit(np.random.default_rng(seed))) is not None:
                found.append(one)
    return found


def _refit_shapes(
    model: ChoquetModel, data: Rows, random: np.random.Generator
) -> ChoquetModel | None:
    sample = replace(data.resampled(random), grade_scale=None)  # It needs no link.
    return fit_model(model.params, sample, silent) if sample.grades.max() else None


class _Refitter:
    """Fits all the evidence once, so that each refit can start from that design and weights."""

    def __init__(self, evidence: Evidence, plan: Plan, training: Training) -> None:
        self._evidence, self._plan, self._training = evidence, plan, training
        ample = min(_C_A_ROW * evidence.graded_weights.sum(), _AMPLE_C)
        self._weight = max(training.C, ample) if training.C else training.gamma or 0.0
        self.design = self._design_for(evidence)
        self._start = self._weights(evidence, self.design, None)

    def __call__(self, random: np.random.Generator) -> tuple[Design | None, Floats] | None:
        """A resample's Möbius values, after its design if it needs one of its own."""
        thins = self._plan.params.max_interactions is not None
        if (sample := self._evidence.resampled(random)).grades.max() == 0:
            return None
        own = self._design_for(sample) if thins or self._training.scaling == "learned" else None
        w = self._weights(sample, own or self.design, None if thins else self._start)
        return (own, w / w.sum()) if w.sum() > 0 else None

    def _design_for(self, evidence: Evidence) -> Design:
        curves = fit_curves(self._training.scaling, evidence, self._training.k, silent)
        return self._plan.design(evidence, curves, self._training.k, silent)

    def _weights(self, evidence: Evidence, design: Design, start: Floats | None) -> Floats:
        solve = self._plan.prepare(evidence, design, start)
        return solve(self._weight, self._plan.params.tol, silent).w
