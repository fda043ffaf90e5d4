"""Choosing the scaling, k, and C or γ by cross-validation.

Every scaling is tried at k = 1 and 2, and the best one goes on while a larger k gains or passes a
score test. Each fold follows a warm path of C, starting near the last k's best C, from its weights
and curves. Of all that was tried, the simplest candidate within noise of the best is chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import orth
from scipy.special import ndtri

from capacitas._util.arrays import Floats
from capacitas._util.parallel import one_blas_thread, run_each
from capacitas._util.progress import Progress, part
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.data.dataset import Evidence
from capacitas.choquet.fitted.model import Candidate
from capacitas.choquet.fitting.curves import fit_curves
from capacitas.choquet.fitting.plan import ROUGH_TOL, Design, Plan
from capacitas.choquet.scales.curves import Curve, through_curves
from capacitas.choquet.solvers.protocol import Solve

# A rise of the C-index below this pays for nothing.
_LEAST_GAIN = 2e-4
# In standard errors: a difference that is noise, and one that is worth a larger k.
_NOISE, _CLEAR = 0.5, 1.0
# Up to so many, trying a k costs little more than asking whether to.
_FEW_COEFFICIENTS = 100
_MOST_TESTED_ROWS, _TEST_LEVEL = 5_000, 0.01


class Step(NamedTuple):
    """One point of a path: its held-out C-index and scores, and its weights."""

    c_index: float
    scores: Floats
    w: Floats


def try_values(
    solve: Solve,
    values: Sequence[float],
    features: Floats,
    unseen: Evidence,
    progress: Progress,
    patience: int = 2,
) -> list[Step]:
    """Go on until ``patience`` values in a row gain nothing; the last then stands for the rest."""
    steps: list[Step] = []
    best, misses = -np.inf, 0
    for value in values:
        w = solve(value, ROUGH_TOL, progress).w
        steps.append(Step(unseen.concordance(w @ features), w @ features, w))
        misses += 1
        if steps[-1].c_index > best + _LEAST_GAIN:
            best, misses = steps[-1].c_index, 0
        # The first values can all be too small to matter.
        if misses >= patience and len(steps) >= 2 * patience:
            break
    return steps + steps[-1:] * (len(values) - len(steps))


def best_step(paths: Sequence[list[Step]]) -> int:
    """The first value that no later one clearly beats, on average over the folds."""
    means = np.mean([[step.c_index for step in steps] for steps in paths], axis=0)
    best = int(np.argmax(means >= means.max() - _LEAST_GAIN))
    # Exact ties mean that the folds are separated alike; the hard margin is then the safest.
    while best + 1 < len(means) and means[best + 1] == means[best]:
        best += 1
    return best


class _Trial(NamedTuple):
    fold: tuple[Evidence, Evidence]
    scaling: str
    k: int
    values: Sequence[float]
    is_warm: bool = False
    start: Floats | None = None
    curves: list[Curve] | None = None


@dataclass(frozen=True, eq=False)
class _Result:
    """``credit`` splits the C-index into pieces that tell how noisy a difference is."""

    candidate: Candidate
    credit: Floats
    weights: list[Floats]
    designs: list[Design]

    def beats(self, other: "_Result", errors: float = _NOISE) -> bool:
        gain = self.candidate.c_index - other.candidate.c_index
        difference = self.credit - other.credit
        error = difference.std() * np.sqrt(len(difference))
        return bool(gain > max(_LEAST_GAIN, errors * error))


def select(
    plan: Plan, folds: Sequence[tuple[Evidence, Evidence]], ks: Sequence[int], progress: Progress
) -> tuple[Candidate, list[Candidate]]:
    """The choice, and all that was tried. Each list of options starts with the simplest."""
    tried: list[_Result] = []
    last: dict[str, _Result | None] = dict.fromkeys(plan.scalings)
    for i, k in enumerate(ks):
        trials = [
            trial
            for scaling, before in last.items()
            for trial in _trials(plan, folds, scaling, k, before)
        ]
        share = (0.0, 1.0) if len(ks) == 1 else (1 - 0.6**i, 1 - 0.6 ** (i + 1))
        report = part(progress, *share, f"Cross-validating k = {k}")
        paths = run_each(partial(_try, plan), trials, n_jobs=plan.params.n_jobs, progress=report)
        simpler = _best(tried) if tried else None
        for j, scaling in enumerate(last):
            block = slice(j * len(folds), (j + 1) * len(folds))
            tried.append(result := _gather(trials[block], paths[block]))
            last[scaling] = result
        if simpler is not None:
            leader = _best(tried[-len(last) :])
            if k == ks[-1] or not _is_worth_more(plan, folds[0][0], leader, simpler, ks[i + 1]):
                break
            last = {leader.candidate.scaling: leader}
    best = _best(tried)
    by_simplicity = sorted(
        tried, key=lambda r: (r.candidate.k, plan.scalings.index(r.candidate.scaling))
    )
    chosen = next(
        result
        for result in by_simplicity
        if not best.beats(result, _CLEAR if result.candidate.k < best.candidate.k else _NOISE)
    )
    return chosen.candidate, [result.candidate for result in by_simplicity]


def _best(results: Sequence[_Result]) -> _Result:
    return max(results, key=lambda result: result.candidate.c_index)


def _is_worth_more(plan: Plan, known: Evidence, last: _Result, simpler: _Result, k: int) -> bool:
    """Whether to go on to this k. ``known`` is the first fold's training rows."""
    curves, gains = last.designs[0].curves, last.beats(simpler)
    larger = plan.knowledge.subsets(len(curves), k)
    if gains and len(larger) <= _FEW_COEFFICIENTS:
        return True
    # "Two of these three" gains nothing from pairs.
    if not gains and k > 3:
        return False
    curved = known.with_utilities(through_curves(curves, known.options))
    return needs_larger_sets(curved, last.designs[0].subsets, last.weights[0], larger)


def needs_larger_sets(evidence: Evidence, fitted: Subsets, w: Floats, larger: Subsets) -> bool:
    """For weights ``w`` on the ``fitted`` sets, and evidence on the final utilities.

    A score test: the loss's subgradient gives each row a residual, which a missing set explains.
    """
    evidence = evidence.thinned(_MOST_TESTED_ROWS)
    known, options = fitted.features(evidence.options), evidence.options
    residuals, _ = evidence.oracle(known).cut_in_scores(w @ known)
    basis = orth(np.column_stack([np.ones(len(options)), known.T]))
    new = larger.features(options)[larger.sizes > fitted.k]
    new, residuals = new - new @ basis @ basis.T, residuals - basis @ (residuals @ basis)
    new = new[np.linalg.norm(new, axis=1) > 1e-8]
    z = np.abs(new @ residuals) / np.sqrt(new**2 @ residuals**2 + 1e-300)
    return bool(len(z) and z.max() > -ndtri(_TEST_LEVEL / 2 / len(z)))


def _trials(
    plan: Plan,
    folds: Sequence[tuple[Evidence, Evidence]],
    scaling: str,
    k: int,
    before: _Result | None,
) -> list[_Trial]:
    values = plan.trade_offs
    if before is None:
        return [_Trial(fold, scaling, k, values) for fold in folds]
    # The path has no fixed end, or the next k would win by reaching a C that this one was denied.
    near = values[max(0, values.index(before.candidate.value) - 1) :]
    # Only while the sets of k − 1 come first among those of k do the weights carry over.
    carries = plan.params.max_interactions is None
    relearns = scaling == "learned" and k == 2  # Curves are learned with pairs at most.
    return [
        _Trial(fold, scaling, k, near, True, w if carries else None, None if relearns else d.curves)
        for fold, w, d in zip(folds, before.weights, before.designs, strict=True)
    ]


def _try(plan: Plan, trial: _Trial, progress: Progress) -> tuple[Design, list[Step]]:
    (known, unseen), patience = trial.fold, 1 if trial.is_warm else 2
    with one_blas_thread():
        curves = trial.curves or fit_curves(trial.scaling, known, trial.k, progress)
        design, start = plan.design(known, curves, trial.k, progress), trial.start
        if start is not None:
            start = np.pad(start, (0, len(design.subsets) - len(start)))
        solve, features = plan.prepare(known, design, start), design.features(unseen.options)
        return design, try_values(solve, trial.values, features, unseen, progress, patience)


def _gather(trials: Sequence[_Trial], done: Sequence[tuple[Design, list[Step]]]) -> _Result:
    designs, paths = zip(*done, strict=True)
    best = best_step(paths)
    steps, (_, scaling, k, values, *_) = [steps[best] for steps in paths], trials[0]
    credit = [t.fold[1].credit(s.scores) for t, s in zip(trials, steps, strict=True)]
    c_index = float(np.mean([step.c_index for step in steps]))
    candidate = Candidate(scaling=scaling, k=k, value=values[best], c_index=c_index)
    return _Result(
        candidate, np.concatenate(credit) / len(trials), [step.w for step in steps], list(designs)
    )
