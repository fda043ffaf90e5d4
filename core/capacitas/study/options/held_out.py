"""Cross-validated predictions of a Choquet ranker, beside those of the weighted mean."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, collect_warnings, warn_again
from capacitas._util.folds import FOLDS, Fold
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import seed_of
from capacitas.choquet.choice_link import chances_within
from capacitas.choquet.copies import with_copies_together
from capacitas.choquet.dataset import Rows
from capacitas.choquet.fitting import fit_model
from capacitas.choquet.metrics import concordance
from capacitas.choquet.ordinal_link import MANY_GRADES, OrdinalLink, fit_link
from capacitas.choquet.params import Params
from capacitas.choquet.solvers import DEFAULT_SOLVER
from capacitas.study.options.logit import logit_scores
from capacitas.study.rejection import pair_rejection_curve, rejection_curve
from capacitas.study.significance import chance_deviation

#: Fewer statements that one option is better are not worth holding any out.
LEAST_STATEMENTS = 10
# In standard deviations of independent folds. These share training rows, so noise goes further.
_BEYOND_CHANCE = 2.2
_NO_LINK = OrdinalLink(slope=0, thresholds=())


@dataclass(frozen=True, eq=False)
class FoldPrediction:
    """One model's view of the rows it did not see. Grades are positions from 0, the worst."""

    grades: Ints
    scores: Floats
    weights: Floats
    link: OrdinalLink
    trouble: str | None = None

    @cached_property
    def predicted(self) -> Ints:
        """Each row's predicted grade."""
        return self.link.grades(self.scores)

    @property
    def confidence(self) -> Floats:
        """That grade's probability."""
        return self.link.confidence(self.scores)


@dataclass(frozen=True, eq=False)
class Accuracy:
    """A C-index a fold, and accuracy by share rejected. Many grades have no ``grade_curve``."""

    c_indices: Floats
    grade_curve: pd.DataFrame | None
    pair_curve: pd.DataFrame
    #: The rows behind the ``grade_curve``. An analysis of format version 1 has none.
    folds: tuple[FoldPrediction, ...] = ()
    #: For choice sets, a row each, by which the ``pair_curve`` then rejects. See `_set_results`.
    choices: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """All on the same folds; equal models are one object.

    ``additive`` is the model at k = 1, and ``unconstrained`` the model without its knowledge. The
    ``rival`` of an automatic model is the classic one, and the other way round.
    """

    model: Accuracy
    additive: Accuracy
    weighted_mean: Accuracy
    unconstrained: Accuracy
    #: Whether grades were held out, and not statements.
    graded: bool = True
    rival: Accuracy | None = None
    #: The rows or statements that were held out, and how far above ½ chance may lift a C-index.
    size: int = 1
    chance_margin: float = 0.0
    #: The baseline for choice sets, where no weighted mean is measured.
    logit: Accuracy | None = None

    @property
    def cases(self) -> str:
        """What was held out."""
        return "sets" if self.logit else "rows" if self.graded else "statements"


def held_out_folds(params: Params, data: Rows) -> list[Fold]:
    """Those of `evaluate`; none if there are too few rows."""
    return with_copies_together(data).folds(seed_of(params.random_state), FOLDS)


def evaluate(
    params: Params,
    data: Rows,
    progress: Progress = silent,
    rival: tuple[Params, Rows] | None = None,
) -> Evaluation:
    """Repeat the whole fit on each fold, so that no figure comes from rows that made a choice.

    Where there are no grades, statements of "better" are held out.
    """
    graded = len(data.graded) > 0
    if not graded and (~data.statements.tied).sum() < LEAST_STATEMENTS:
        raise InputError(
            f"There are too few statements to measure accuracy. It takes {LEAST_STATEMENTS} of the "
            "form 'A is better than B'."
        )
    if not (folds := held_out_folds(params, data)):
        raise InputError(
            "There are too few rows to hold any out, so accuracy cannot be measured. "
            "It takes at least two rows, in different groups, in each of two grades."
        )

    # Grades are predicted only for the curves that are shown, and with few enough to hit.
    unlinked = data.unlinked
    linked = data if data.choice or (graded and data.grades.max() < MANY_GRADES) else unlinked
    is_straight = not params.learns_shapes and params.scaling in ("minmax", "none")

    def measure(
        start: float, end: float, activity: str, own: Params, rows: Rows = unlinked
    ) -> Accuracy:
        predict = (
            _judge_fold if not graded else _predict_fold if data.sets is None else _choose_fold
        )
        work = partial(predict, own.changed(n_jobs=1), rows)
        report = part(progress, start, end, activity)
        found: list[Any] = run_each(work, folds, n_jobs=params.n_jobs, progress=report)
        if data.sets is not None:
            return _summarise_sets(found)
        return _summarise(found) if graded else _summarise_statements(found)

    split = 0.25 if params.knowledge else 0.5
    model = free = additive = measure(0, split, "Measuring held-out accuracy", params, linked)
    if params.knowledge:
        free = measure(
            split, 0.5, "Measuring it without the knowledge", params.changed(knowledge=None)
        )
    # A baseline must bear noise, and owes nothing to the knowledge.
    solver = DEFAULT_SOLVER if params.method.obeys_grades else params.solver
    baseline = params.changed(k=1, knowledge=None, solver=solver)
    if params.k != 1:
        additive = measure(
            0.5,
            0.65,
            "Measuring it without interactions",
            baseline,
            linked if is_straight else unlinked,
        )
    mean, other = additive, None
    if not is_straight and data.sets is None:
        mean = measure(
            0.65, 0.75, "Measuring the weighted mean", baseline.monotone(scaling="minmax"), linked
        )
    if rival is not None:
        kind = "automatic" if rival[0].learns_shapes else "classic"
        other = measure(0.75, 1, f"Measuring the {kind} model", rival[0], rival[1].unlinked)
    logit = None
    if data.sets is not None:
        parts = map(data.split, folds)
        logit = _summarise_sets([_set_results(b, logit_scores(a, b.options), 1) for a, b in parts])
    return Evaluation(model, additive, mean, free, graded, other, *chance_of(data, folds), logit)


def chance_of(data: Rows, folds: list[Fold]) -> tuple[int, float]:
    """`Evaluation.size` and `Evaluation.chance_margin`."""
    if data.sets is not None:
        sizes = np.bincount(data.sets)[data.sets]
        pairs, spread = (
            (sizes - 1) * data.row_weights,
            (sizes + 1) / (sizes - 1) / 12,
        )  # For one chosen.
        deviations = [
            ((pairs**2 * spread / sizes)[f.test].sum()) ** 0.5 / (pairs / sizes)[f.test].sum()
            for f in folds
        ]
    elif len(data.graded):
        weights = data.graded_weights
        deviations = [chance_deviation(data.grades[f.test], weights[f.test]) for f in folds]
    else:
        deviations = [0.5 / len(fold.test) ** 0.5 for fold in folds]
    margin = _BEYOND_CHANCE * np.linalg.norm(deviations) / len(folds)
    size = sum(len(fold.test) for fold in folds) if data.sets is None else data.sets.max() + 1
    return int(size), float(margin)


def _choose_fold(
    params: Params, data: Rows, fold: Fold, progress: Progress
) -> tuple[float, pd.DataFrame]:
    known, unseen = data.split(fold)
    with collect_warnings(), suppress(InputError):
        model = fit_model(params, known, progress)
        return _set_results(
            unseen, model.scores(unseen.options), model.choice.slope if model.choice else 0
        )
    return _set_results(unseen, np.zeros(len(fold.test)), 0)  # No model counts as chance.


def _set_results(unseen: Rows, scores: Floats, slope: float) -> tuple[float, pd.DataFrame]:
    """The C-index, and for each set: the favourite's chance, whether it was chosen, the log loss,
    a blind guess's chance of a hit, and the weight. Ties on either side share.
    """
    assert unseen.sets is not None
    sets, chances = unseen.sets, chances_within(slope * scores, unseen.sets)
    rows = pd.DataFrame({"score": scores, "merit": unseen.merit}).groupby(sets).transform("max")
    is_favourite, is_chosen = scores >= rows["score"] - 1e-9, unseen.merit == rows["merit"]

    def mean(values: Floats | pd.Series, among: Any) -> Floats:
        return np.asarray(np.bincount(sets, values * among) / np.bincount(sets, among))

    everyone = np.ones(len(sets))
    return unseen.concordance(scores), pd.DataFrame(
        {
            "confidence": mean(chances, is_favourite),
            "right": mean(is_chosen, is_favourite),
            "loss": mean(-np.log(np.maximum(chances, 1e-12)), is_chosen),
            "guess": mean(is_chosen, everyone),
            "weights": mean(unseen.row_weights, everyone),
        }
    )


def _summarise_sets(folds: list[tuple[float, pd.DataFrame]]) -> Accuracy:
    sets = pd.concat([own.assign(fold=i) for i, (_, own) in enumerate(folds)], ignore_index=True)
    curve = rejection_curve(*sets[["confidence", "right", "weights"]].to_numpy().T)
    return Accuracy(np.array([c_index for c_index, _ in folds]), None, curve, choices=sets)


def _judge_fold(
    params: Params, data: Rows, fold: Fold, progress: Progress
) -> tuple[Floats, Floats]:
    known, unseen = data.split(fold)
    scores: Floats = np.zeros(len(data.merit))  # A fold that gives no model counts as chance.
    with collect_warnings(), suppress(InputError):
        scores = fit_model(params, known, progress).scores(data.options)
    return unseen.statements.gaps(scores), unseen.statements.credit(scores)


def _summarise_statements(folds: list[tuple[Floats, Floats]]) -> Accuracy:
    gaps, right = zip(*folds, strict=True)
    curve = rejection_curve(np.abs(np.concatenate(gaps)), np.concatenate(right))
    return Accuracy(np.array([own.mean() for own in right]), None, curve)


def _predict_fold(params: Params, data: Rows, fold: Fold, progress: Progress) -> FoldPrediction:
    (known, unseen), link, trouble = data.split(fold), None, None
    scores: Floats = np.zeros(len(fold.test))
    with collect_warnings():  # Clipped values and constant columns are to be expected in a fold.
        try:
            model = fit_model(params, known, progress)
        except InputError as error:  # Such a fold counts as chance; skipping it would flatter.
            trouble = f"A fold counts as chance: {error}"
        else:
            scores, link = model.scores(unseen.options), model.link
            if model.training.gap > params.tol:
                trouble = "In some folds the solver stopped short of the tolerance."
    if data.grade_scale is None:
        link = _NO_LINK
    else:
        link = link or fit_link(np.zeros(len(known.grades)), known.grades, known.pair_weights, 0)
        link = link.among_more(np.unique(data.grades[fold.train]), data.grades.max() + 1)
    return FoldPrediction(data.grades[fold.test], scores, unseen.row_weights, link, trouble)


def _summarise(folds: list[FoldPrediction]) -> Accuracy:
    warn_again(fold.trouble for fold in folds if fold.trouble)
    weights = [None if (fold.weights == 1).all() else fold.weights for fold in folds]
    pairs = [(fold.grades, fold.scores) for fold in folds]
    c_indices = [concordance(*own, weights=w) for own, w in zip(pairs, weights, strict=True)]
    accuracy = Accuracy(np.array(c_indices), None, pair_rejection_curve(pairs, weights))
    if folds[0].link == _NO_LINK:
        return accuracy
    curve = rejection_curve(
        np.concatenate([fold.confidence for fold in folds]),
        np.concatenate([fold.predicted == fold.grades for fold in folds]).astype(float),
        np.concatenate([fold.weights for fold in folds]),
    )
    return replace(accuracy, grade_curve=curve, folds=tuple(folds))
