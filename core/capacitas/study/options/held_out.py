"""Cross-validated predictions of a Choquet ranker, beside those of the weighted mean."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import Finding, InputError, collect_warnings, warn_again
from capacitas._util.folds import FOLDS, Fold, later_folds
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import seed_of
from capacitas.choquet.data.copies import with_copies_together
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.links.choice import chances_within
from capacitas.choquet.links.ordinal import MANY_GRADES, OrdinalLink, fit_link
from capacitas.choquet.settings.params import Params
from capacitas.choquet.settings.solvers import DEFAULT_SOLVER
from capacitas.study.options.logit import logit_scores
from capacitas.study.rejection import pair_rejection_curve, rejection_curve
from capacitas.study.significance import by_unit, chance_deviation, noise_margin, paired_margin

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
    #: Each unit's error in the mean C-index. An analysis of an older format has none.
    pieces: Floats | None = None

    def lead_over(self, other: "Accuracy") -> tuple[float, float]:
        """In the C-index, and the half-width of its 95 % interval by a paired test of the units."""
        gains = self.c_indices - other.c_indices
        if self.pieces is None or other.pieces is None:
            return float(gains.mean()), noise_margin(gains, 1 / len(gains))
        return float(gains.mean()), paired_margin(self.pieces - other.pieces)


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
    #: Whether the held-out rows were later ones, and what their units are called if they were new.
    is_later: bool = False
    units: str | None = None
    #: Columns that seem made from the grade, and the other model: with them, or without.
    disputed: tuple[str, ...] = ()
    uses_disputed: bool = False
    otherwise: Accuracy | None = None

    @property
    def question(self) -> str:
        """What the figures are of: new suppliers, or later rows."""
        if self.is_later:
            return f"{self.cases} of new {self.units}" if self.units else self.cases
        if self.units is None:
            return f"{self.cases} it has not seen"
        return f"sets of new {self.units}" if self.logit else f"new {self.units}"

    def as_data(self) -> dict[str, Any]:
        """The main figures, as JSON holds them."""
        measured = {
            "c_index": self.model,
            "baseline_c_index": self.logit or self.weighted_mean,
            "other_method_c_index": self.rival,
            f"c_index_{'without' if self.uses_disputed else 'with'}_disputed": self.otherwise,
        }
        figures = {name: float(one.c_indices.mean()) for name, one in measured.items() if one}
        if (sets := self.model.choices) is not None:
            for name, column in (("hit_rate", "right"), ("log_loss", "loss")):
                figures[name] = float(np.average(sets[column], weights=sets["weights"]))
        return figures | {"question": self.question, "size": self.size}

    @property
    def cases(self) -> str:
        """What was held out."""
        cases = "sets" if self.logit else "rows" if self.graded else "statements"
        return f"later {cases}" if self.is_later else cases


def held_out_folds(params: Params, data: Rows) -> list[Fold]:
    """Those of `evaluate`; none if there are too few rows."""
    data, seed = with_copies_together(data), seed_of(params.random_state)
    if data.times is not None and len(data.graded):
        times = data.times[data.graded]
        if folds := later_folds(data.grades, times, FOLDS, seed, data.graded_groups):
            return folds
    return data.folds(seed, FOLDS)


def evaluate(
    params: Params,
    data: Rows,
    progress: Progress = silent,
    rival: tuple[Params, Rows] | None = None,
    otherwise: tuple[Params, Rows] | None = None,
) -> Evaluation:
    """Repeat the whole fit on each fold, so that no figure comes from rows that made a choice.

    Where there are no grades, statements of "better" are held out. A ``rival`` is the other kind
    of model, and ``otherwise`` has or lacks the columns that seem made from the grade.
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
    bare = replace(with_copies_together(data), options=data.options.iloc[:, :0])
    if bare.groups is None:
        bare = replace(bare, groups=np.arange(len(bare.merit)))
    tests = [bare.split(fold)[1] for fold in folds]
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
        return _summarise(found, tests) if graded else _summarise_statements(found)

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
        other = measure(0.75, 0.95, f"Measuring the {kind} model", rival[0], rival[1].unlinked)
    logit = None
    if data.sets is not None:
        parts = map(data.split, folds)
        logit = _summarise_sets([_set_results(b, logit_scores(a, b.options), 1) for a, b in parts])
    size, margin = chance_of(data, folds)
    if data.units is not None and model.pieces is not None:  # A unit's rows do not err one by one.
        error = np.linalg.norm(model.pieces - model.pieces.mean())
        margin = max(margin, _BEYOND_CHANCE * float(error))
    found = Evaluation(model, additive, mean, free, graded, other, size, margin, logit)
    found = replace(found, is_later=_are_later(data, folds), units=data.units)
    if otherwise is None or len(otherwise[1].merit) != len(data.merit):
        return found
    own, others = data.options.columns, otherwise[1].options.columns
    return replace(
        found,
        disputed=tuple(own.symmetric_difference(others, sort=False)),
        uses_disputed=len(own) > len(others),
        otherwise=measure(
            0.95, 1, "Measuring it with other columns", otherwise[0], otherwise[1].unlinked
        ),
    )


def _are_later(data: Rows, folds: list[Fold]) -> bool:
    if data.times is None or not len(data.graded):
        return False
    times = data.times[data.graded]
    return all(times[fold.train].max() < times[fold.test].min() for fold in folds)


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
    tested = np.concatenate([fold.test for fold in folds])
    size = len(tested if data.sets is None else np.unique(data.sets[tested]))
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
    a blind guess's chance of a hit, the weight, its share of the C-index, and who chose. Ties on
    either side share.
    """
    assert unseen.sets is not None and unseen.groups is not None
    sets, chances = unseen.sets, chances_within(slope * scores, unseen.sets)
    rows = pd.DataFrame({"score": scores, "merit": unseen.merit}).groupby(sets).transform("max")
    is_favourite, is_chosen = scores >= rows["score"] - 1e-9, unseen.merit == rows["merit"]

    def mean(values: np.ndarray | pd.Series, among: Any) -> Floats:
        return np.asarray(np.bincount(sets, values * among) / np.bincount(sets, among))

    everyone = np.ones(len(sets))
    return unseen.concordance(scores), pd.DataFrame(
        {
            "confidence": mean(chances, is_favourite),
            "right": mean(is_chosen, is_favourite),
            "loss": mean(-np.log(np.maximum(chances, 1e-12)), is_chosen),
            "guess": mean(is_chosen, everyone),
            "weights": mean(unseen.row_weights, everyone),
            "credit": unseen.credit(scores),
            "unit": mean(unseen.groups, everyone).round(),
        }
    )


def _summarise_sets(folds: list[tuple[float, pd.DataFrame]]) -> Accuracy:
    sets = pd.concat([own.assign(fold=i) for i, (_, own) in enumerate(folds)], ignore_index=True)
    curve = rejection_curve(*sets[["confidence", "right", "weights"]].to_numpy().T)
    pieces = by_unit(sets.pop("credit").to_numpy() / len(folds), sets["unit"].to_numpy(dtype=int))
    return Accuracy(np.array([c for c, _ in folds]), None, curve, choices=sets, pieces=pieces)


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
    credit = np.concatenate([(own - 0.5) / len(own) / len(folds) for own in right])
    pieces = by_unit(credit, np.arange(len(credit)))
    return Accuracy(np.array([own.mean() for own in right]), None, curve, pieces=pieces)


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


def _summarise(folds: list[FoldPrediction], tests: list[Rows]) -> Accuracy:
    """``tests`` are the folds' rows, each with a group. Pairs are formed within any periods."""
    warn_again(Finding(fold.trouble, "fold_failed") for fold in folds if fold.trouble)
    credits = [test.credit(fold.scores) for fold, test in zip(folds, tests, strict=True)]
    c_indices = [test.concordance(fold.scores) for fold, test in zip(folds, tests, strict=True)]
    units = np.concatenate([np.asarray(test.groups) for test in tests])
    pairs, weights = [], list[Floats | None]()
    for fold, test in zip(folds, tests, strict=True):
        periods = np.zeros(len(fold.scores)) if test.periods is None else test.periods
        for own in (periods == period for period in np.unique(periods)):
            pairs.append((fold.grades[own], fold.scores[own]))
            weights.append(None if test.weights is None else fold.weights[own])
    pieces = by_unit(np.concatenate(credits) / len(folds), units)
    accuracy = Accuracy(
        np.array(c_indices), None, pair_rejection_curve(pairs, weights), pieces=pieces
    )
    if folds[0].link == _NO_LINK:
        return accuracy
    curve = rejection_curve(
        np.concatenate([fold.confidence for fold in folds]),
        np.concatenate([fold.predicted == fold.grades for fold in folds]).astype(float),
        np.concatenate([fold.weights for fold in folds]),
    )
    return replace(accuracy, grade_curve=curve, folds=tuple(folds))
