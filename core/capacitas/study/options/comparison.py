"""Rankers of options on identical half/half splits: the protocol of the paper's Section 6."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from capacitas._util.bounds import Count, TwoOrMore
from capacitas._util.errors import InputError, collect_warnings, warn, warn_again
from capacitas._util.folds import Fold, random_halves
from capacitas._util.parallel import one_blas_thread, run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import check, seed_of
from capacitas._util.wording import counted
from capacitas.capacity.subsets import count_coefficients
from capacitas.choquet.data.copies import with_copies_together
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.fitting.sizes import MOST_CELLS, check_size
from capacitas.choquet.scales.kinds import utilities_of
from capacitas.choquet.scales.straight import learn_scales
from capacitas.choquet.settings.params import Params
from capacitas.study.options.measures import measure_of
from capacitas.study.options.rivals import boosting_scores, polynomial_size, rank_svm_scores

WEIGHTED_MEAN, CHOQUET, BOOSTING = "Weighted mean", "Choquet", "Boosting"
RANK_SVMS = {1: "RankSVM d=1", 2: "RankSVM d=2", 3: "RankSVM d=3"}
# Unless asked otherwise, no model with more coefficients than this is compared.
_MOST_COEFFICIENTS = 300
_MOST_KERNEL_FEATURES = 2_000
_FEW_ROWS = 15
_AS_CHANCE = "A model that could not be fitted counts as chance"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Held-out C-indices with a row a split: a column a method, and a column a k.

    ``chosen_k`` is the k that each split's training half picked for the method `CHOQUET`.
    """

    by_method: pd.DataFrame
    by_k: pd.DataFrame
    chosen_k: list[int]
    scaling: str


def usual_max_k(n: int) -> int:
    """The largest k that is compared by default."""
    return max(
        k for k in range(1, n + 1) if k <= 2 or count_coefficients(n, k) <= _MOST_COEFFICIENTS
    )


def compare(
    params: Params, data: Rows, splits: int, max_k: int, progress: Progress = silent
) -> Comparison:
    """Each method is tuned and fitted on a training half alone, and measured on the other.

    ``params`` are the settings of the Choquet models but for k, which is at most ``max_k``. The
    weighted mean and RankSVM have min–max scaling, as in the paper.
    """
    if not data.outcome.has_merit:
        raise InputError("Methods are compared on grades or choices, and this table has none.")
    check("splits", splits, TwoOrMore)
    check("max_k", max_k, Count)
    if params.binds_capacity or params.curves:
        warn(
            "The knowledge is left out, with any agreed weights and curves set by hand, so that "
            "all methods learn from the grades alone.",
            "knowledge_left_out",
        )
    (rows, n), seed = data.options.shape, seed_of(params.random_state)
    check_size(rows, n, 1 if params.method.learns_shapes else max_k)
    groups = with_copies_together(data).groups
    if not (halves := random_halves(data.grades, splits, seed, groups)):
        raise InputError(
            "There are too few rows, or groups, to have two grades in each half. Add more."
        )
    if (tested := min(len(half.test) for half in halves)) < _FEW_ROWS:
        warn(
            f"A test half has only {counted(tested, 'row')}, too few to tell methods apart.",
            "too_few_rows",
        )
    most = min(_MOST_KERNEL_FEATURES, MOST_CELLS // rows)
    degrees = [degree for degree in RANK_SVMS if polynomial_size(n, degree) <= most]
    for degree in RANK_SVMS.keys() - set(degrees):
        warn(
            f"{RANK_SVMS[degree]} is left out: it would have {polynomial_size(n, degree):,} "
            "features.",
            "method_left_out",
        )
    work = partial(
        _on_split, params.learning_freely().changed(n_jobs=1), data, max_k, degrees, seed
    )
    report = part(progress, 0, 1, "Fitting every method on each split")
    results = run_each(work, halves, n_jobs=params.n_jobs, progress=report)
    by_method, by_k, chosen_k, troubles = zip(*results, strict=True)
    warn_again(chain(*troubles))
    return Comparison(pd.DataFrame(by_method), pd.DataFrame(by_k), list(chosen_k), params.scaling)


def _on_split(
    params: Params,
    data: Rows,
    max_k: int,
    degrees: list[int],
    seed: int,
    split: Fold,
    progress: Progress,
) -> tuple[dict[str, float], dict[int, float], int, list[str]]:
    training, test = data.split(split)
    training = training.unlinked
    accuracy = test.concordance
    troubles: list[str] = []
    steps = iter(np.linspace(0, 1, max_k + len(degrees) + 3))

    def report() -> Progress:
        return part(progress, start := next(steps), start)

    def choquet(settings: Params) -> tuple[int, float]:
        """The k that it came to, and its accuracy."""
        try:
            model = fit_model(settings, training, report())
        except InputError as error:  # Such a split counts as chance; skipping it would flatter.
            troubles.append(f"{_AS_CHANCE}: {error}")
            return 1, 0.5
        if model.training.gap > params.tol:
            troubles.append("In some splits the solver stopped short of the tolerance.")
        k = model.capacity.k if params.method.learns_shapes else model.training.k
        return k, accuracy(model.scores(test.options))

    with collect_warnings(), one_blas_thread():
        plain = params.monotone(k=1, scaling="none" if params.scaling == "none" else "minmax")
        svms = [RANK_SVMS[degree] for degree in degrees]
        by_method = dict.fromkeys([WEIGHTED_MEAN, *svms, CHOQUET, BOOSTING], 0.5)
        _, by_method[WEIGHTED_MEAN] = mean = choquet(plain)
        try:  # The weighted mean's directions, level orders and scaling serve the rivals too.
            scales, _ = learn_scales(plain, training)
            known, unseen = (utilities_of(scales, side.options) for side in (training, test))
        except InputError as error:
            troubles.append(f"{_AS_CHANCE}: {error}")
        else:
            evidence = training.with_utilities(known)
            for degree in degrees:
                scores = rank_svm_scores(evidence, unseen, degree, seed, report())
                by_method[RANK_SVMS[degree]] = accuracy(scores)
            by_method[BOOSTING] = accuracy(boosting_scores(evidence, unseen, seed))
        for name, scores in measure_of(data.outcome).rivals(training, test.options).items():
            by_method[name] = accuracy(scores)
        by_k = {k: params.changed(k=k) for k in range(1, max_k + 1)}
        fixed = {k: mean if at_k == plain else choquet(at_k) for k, at_k in by_k.items()}
        chosen = fixed[1] if max_k == 1 else choquet(params.changed(k="auto"))
        chosen_k, by_method[CHOQUET] = chosen if chosen[0] <= max_k else fixed[max_k]
    return by_method, {k: c_index for k, (_, c_index) in fixed.items()}, chosen_k, troubles
