"""How far a fitted ranker would change on other samples like its own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Data, Floats, chunks
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.model_file import Record
from capacitas._util.parallel import one_blas_thread, run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import check_count, check_positive, seed_of
from capacitas._util.wording import counted
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.subsets import Subsets
from capacitas.choquet import metrics
from capacitas.choquet.choice import Wishes
from capacitas.choquet.curves import Curve, fit_curves
from capacitas.choquet.design import Design
from capacitas.choquet.evidence import Evidence
from capacitas.choquet.examples import read_examples, read_statements
from capacitas.choquet.fitting import Training, capacity_of
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.scales import Criterion, utilities_of
from capacitas.choquet.settings import plan
from capacitas.values.frames import as_frame, matching_columns

_A_TASK = 10
# The penalty pulls every refit the same way, towards positive interactions, and a bootstrap cannot
# see that. So refits are penalised only lightly: C is at least this much a row, up to a limit.
_C_A_ROW, _AMPLE_C = 100, 1e6


class BootstrapRecord(Record):
    """A bootstrap as plain data. There is one list of curves and sets, or one for each refit."""

    criteria: list[Criterion]
    columns: list[int]
    curves: list[list[tuple[list[float], list[float]]]]
    sets: list[list[tuple[int, ...]]]
    mobius: list[list[float]]


class Bootstrap:
    """Refits of a ranker on resampled rows. Only `bootstrap` makes one.

    ``capacities`` has one for each refit. An interval holds the middle ``level`` of the refits'
    values, and is widened if need be to hold the ranker's own.
    """

    def __init__(
        self,
        ranker: ChoquetRanker,
        criteria: list[Criterion],
        columns: list[int],
        refits: Sequence[tuple[Design, Floats]],
    ) -> None:
        self._ranker, self._straight = ranker, criteria
        self._columns, self._refits = columns, refits

    @cached_property
    def capacities(self) -> list[Capacity]:
        """One for each refit."""
        names = [criterion.name for criterion in self._straight]
        return [capacity_of(design.subsets, m, self._columns, names) for design, m in self._refits]

    def _to_record(self) -> BootstrapRecord:
        designs = list({id(design): design for design, _ in self._refits}.values())
        return BootstrapRecord(
            criteria=self._straight,
            columns=self._columns,
            curves=[[(k.tolist(), h.tolist()) for k, h in design.curves] for design in designs],
            sets=[design.subsets.sets for design in designs],
            mobius=[mobius.tolist() for _, mobius in self._refits],
        )

    @classmethod
    def _from_record(cls, ranker: ChoquetRanker, record: BootstrapRecord) -> "Bootstrap":
        designs = [
            Design([Curve(*map(np.array, curve)) for curve in curves], Subsets(len(curves), sets))
            for curves, sets in zip(record.curves, record.sets, strict=True)
        ]
        designs *= len(record.mobius) if len(designs) == 1 else 1
        refits = list(zip(designs, map(np.array, record.mobius), strict=True))
        restored = cls(ranker, record.criteria, record.columns, refits)
        restored.shapley()  # Damage shows here, and not later.
        return restored

    def shapley(self, level: float = 0.95) -> pd.DataFrame:
        """By criterion: the ranker's ``shapley`` value, and the interval's ``low`` and ``high``."""
        own = self._ranker.capacity_.shapley()
        low, high = _interval(own.to_numpy(), [c.shapley() for c in self.capacities], level)
        return own.rename_axis("criterion").to_frame().assign(low=low, high=high)

    def interactions(self, level: float = 0.95) -> pd.DataFrame:
        """By pair: ``interaction``, ``low``, ``high``, and whether its sign is ``sure``."""
        capacity = self._ranker.capacity_
        pairs, names = np.triu_indices(len(capacity.criteria), 1), np.array(capacity.criteria)
        own, *others = (c.interactions().to_numpy()[pairs] for c in (capacity, *self.capacities))
        low, high = _interval(own, others, level)
        index = pd.MultiIndex.from_arrays(
            [names[side] for side in pairs], names=["first", "second"]
        )
        sure = (low > 1e-9) | (high < -1e-9)
        return pd.DataFrame({"interaction": own, "low": low, "high": high, "sure": sure}, index)

    def scores(self, X: Data) -> Floats:
        """Each refit's score of each row, (refits, rows); NaN where the ranker gives none."""
        record, names = self._ranker._record, self._ranker.capacity_.criteria
        frame = matching_columns(X, names, by_name=record.named, owner="the ranker")
        with collect_warnings():  # The ranker itself tells of clipped values.
            straight = utilities_of(self._straight, frame, scaling=self._ranker.scaling)
        scores = np.empty((len(self._refits), len(frame)))
        for chunk in chunks(len(frame), max(len(m) for _, m in self._refits), 4_000_000):
            rows, last = straight[chunk][:, self._columns], None
            for own, (design, mobius) in zip(scores, self._refits, strict=True):
                if design is not last:
                    features, last = design.features(rows), design
                own[chunk] = mobius @ features
        return scores

    def ranks(self, X: Data, top: int = 5, level: float = 0.95) -> pd.DataFrame:
        """By row: its ``best`` and ``worst`` rank, and its chance of being in the ``top`` few."""
        check_count("top", top, 1)
        places = self.scores(X)
        for scores in places:
            scores[:] = metrics.ranks(scores)
        with collect_warnings():
            own = metrics.ranks(self._ranker.decision_function(X))
        best, worst = _interval(own, places, level)
        chance = np.where(np.isnan(own), np.nan, (places <= top).mean(axis=0))
        table = pd.DataFrame({"best": np.floor(best), "worst": np.ceil(worst)}).astype("Int64")
        return table.assign(top=chance).set_axis(as_frame(X).index)


def _interval(own: Floats, others: Any, level: float) -> tuple[Floats, Floats]:
    check_positive("level", level, 1)
    low, high = np.quantile(others, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return np.minimum(low, own), np.maximum(high, own)


def bootstrap(
    ranker: ChoquetRanker,
    X: Data,
    y: Data = None,
    *,
    refits: int = 200,
    groups: Data = None,
    preferences: Data = None,
    indifferences: Data = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    progress: Progress = silent,
) -> Bootstrap:
    """Refit a fitted ranker on its own data X and y, drawn again with replacement.

    Rows are drawn, or whole ``groups``; so are any statements. The ranker's directions, ranges,
    k and knowledge stay, while learned curves and kept interactions are found anew. A small C is
    raised, so that the intervals allow for its bias. A seed gives the same result on any number of
    workers; by default every core is used.
    """
    if not isinstance(ranker, ChoquetRanker):
        raise InputError(f"bootstrap takes a fitted ChoquetRanker, not a {type(ranker).__name__}.")
    check_is_fitted(ranker)
    check_count("refits", refits, 2)
    record, names = ranker._record, ranker.capacity_.criteria
    if y is None or record.grades is None:
        raise InputError("The bootstrap resamples graded rows, so it needs a model of grades.")
    frame = matching_columns(X, names, by_name=record.named, owner="the ranker")
    statements = read_statements(preferences, indifferences, len(frame))
    with collect_warnings(), one_blas_thread():  # The fit has told of the data's faults.
        examples = read_examples(ranker.get_params(), frame, y, groups, statements)
        columns, wishes = plan(ranker, examples.criteria)
        evidence = replace(examples.evidence, utilities=examples.evidence.utilities[:, columns])
        refitter = _Refitter(evidence, wishes, record.training)
    seeds = np.random.SeedSequence(seed_of(random_state)).spawn(refits)
    tasks = [seeds[start : start + _A_TASK] for start in range(0, refits, _A_TASK)]
    report = part(progress, 0, 1, "Refitting on resampled rows")
    done = run_each(refitter, tasks, n_jobs=n_jobs, progress=report)
    found = [(design or refitter.design, m) for task in done for design, m in task]
    if len(found) < refits / 2:
        raise InputError("Most resamples give no model, so there are too few rows. Add more.")
    if len(found) < refits:
        warn(
            f"{counted(refits - len(found), 'resample')} of {refits} gave no model, so the "
            "intervals are too narrow. More rows would help."
        )
    return Bootstrap(ranker, examples.criteria, columns, found)


class _Refitter:
    """Fits all the evidence once, so that each refit can start from that design and weights."""

    def __init__(self, evidence: Evidence, wishes: Wishes, training: Training) -> None:
        self._evidence, self._wishes, self._training = evidence, wishes, training
        ample = min(_C_A_ROW * training.rows, _AMPLE_C)
        self._weight = max(training.C, ample) if training.C else training.gamma or 0.0
        self.design = self._design_for(evidence)
        self._start = self._weights(evidence, self.design, None)

    def __call__(
        self, seeds: Sequence[np.random.SeedSequence], progress: Progress
    ) -> list[tuple[Design | None, Floats]]:
        """Each resample's Möbius values, after its design if it needs one of its own."""
        thins = self._wishes.method.max_interactions is not None
        found = []
        for i, seed in enumerate(seeds):
            progress(i / len(seeds), "")
            sample = self._evidence.resampled(np.random.default_rng(seed))
            if sample.grades.max() == 0:
                continue
            with suppress(InputError), one_blas_thread():
                own = (
                    self._design_for(sample)
                    if thins or self._training.scaling == "learned"
                    else None
                )
                w = self._weights(sample, own or self.design, None if thins else self._start)
                if w.sum() > 0:
                    found.append((own, w / w.sum()))
        return found

    def _design_for(self, evidence: Evidence) -> Design:
        curves = fit_curves(self._training.scaling, evidence, self._training.k, silent)
        return self._wishes.method.design(evidence, curves, self._training.k, silent)

    def _weights(self, evidence: Evidence, design: Design, start: Floats | None) -> Floats:
        path = self._wishes.method.path(evidence, design, start)
        return path(self._weight, self._wishes.tol, silent).w
