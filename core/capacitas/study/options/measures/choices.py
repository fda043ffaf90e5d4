"""Choice sets that are held out, beside a conditional logit."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.folds import Fold
from capacitas._util.progress import Progress
from capacitas._util.wording import counted, per_cent
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.fitting.reading import FEW_SETS
from capacitas.choquet.fitting.tastes import LEAST_PEOPLE, with_tastes
from capacitas.choquet.links.choice import chances_within
from capacitas.choquet.settings.params import Params
from capacitas.study.checks.outcomes import Later, Outcomes, of_choices
from capacitas.study.options.accuracy import beats_chance
from capacitas.study.options.audit import OF_CHOICES
from capacitas.study.options.evaluation import CONFIDENCES, Accuracy, Evaluation, weighted_mean
from capacitas.study.options.in_words import option_names
from capacitas.study.options.logit import logit_scores
from capacitas.study.options.measures.base import Measure
from capacitas.study.rejection import rejection_curve, review_advice
from capacitas.study.significance import by_unit, paired_margin

#: A fold's C-index, and its `set_results`.
Chosen: TypeAlias = tuple[float, pd.DataFrame]
# Log losses closer than this print alike.
_SAME_LOSS = 0.001


class OfChoices(Measure):
    """What counts is each set's favourite, and its chance."""

    baseline_title = "Conditional logit"
    note = (
        "The hit rate is the share of sets in which the favourite was chosen. Log loss judges the "
        "chances: lower is better. The conditional logit is linear in each number, with a constant "
        "for each level."
    )
    closest, hits, top = "Least clear sets", "favourites are chosen", 1
    narrower_range = "of which a set spans only a part"
    checks = OF_CHOICES

    def predict(self, params: Params, data: Rows, fold: Fold, progress: Progress) -> Chosen:
        known, unseen = data.split(fold)
        with collect_warnings(), suppress(InputError):
            return _predicted(params, known, unseen, progress, personal=False)
        return set_results(unseen, np.zeros(len(fold.test)), 0)

    def of_known_people(self, params: Params, data: Rows, progress: Progress) -> dict[str, Any]:
        """Every fourth set of each person is held out, or of two or three the last."""
        if data.people is None:
            return {}
        turns = pd.Series(data.sets).groupby(data.people).rank(method="dense")
        last = turns.groupby(data.people).transform("max")
        is_held = ((turns % 4 == 0) | ((turns == last) & last.between(2, 3))).to_numpy()
        if len(np.unique(data.people[is_held])) < LEAST_PEOPLE:
            return {}
        known, unseen = data.take(np.flatnonzero(~is_held)), data.take(np.flatnonzero(is_held))
        with collect_warnings(), suppress(InputError):
            ours = _predicted(params, known, unseen, progress, personal=True)
            logit = set_results(unseen, logit_scores(known, unseen.options), 1)
            return {
                "known": self.summarise([ours], []),
                "known_baseline": self.summarise([logit], []),
            }
        return {}

    def summarise(self, folds: list[Chosen], tests: list[Rows]) -> Accuracy:
        c_indices, by_fold = zip(*folds, strict=True)
        sets = pd.concat([some.assign(fold=i) for i, some in enumerate(by_fold)], ignore_index=True)
        curve = rejection_curve(*sets[CONFIDENCES].to_numpy().T)
        credit = sets.pop("credit").to_numpy() / len(folds)
        pieces = by_unit(credit, sets["unit"].to_numpy(dtype=int))
        return Accuracy(np.array(c_indices), None, curve, choices=sets, pieces=pieces)

    def baseline(self, data: Rows, folds: list[Fold], mean: Callable[[], Accuracy]) -> Accuracy:
        parts = map(data.split, folds)
        return self.summarise([set_results(b, logit_scores(a, b.options), 1) for a, b in parts], [])

    def rivals(self, known: Rows, options: pd.DataFrame) -> dict[str, Floats]:
        return {self.baseline_title: logit_scores(known, options)}

    def chance_deviation(self, data: Rows, tested: Ints) -> float:
        """For sets in which one is chosen."""
        sets = np.asarray(data.sets)
        sizes = np.bincount(sets)[sets][tested]
        pairs, spread = (sizes - 1) * data.row_weights[tested], (sizes + 1) / (sizes - 1) / 12
        return float((pairs**2 * spread / sizes).sum() ** 0.5 / (pairs / sizes).sum())

    def count(self, data: Rows, tested: Ints) -> int:
        return len(np.unique(np.asarray(data.sets)[tested]))

    def finding(self, evaluation: Evaluation) -> str:
        """The hit rate and log loss, beside a blind guess's and a conditional logit's."""
        model, logit = evaluation.model.choices, evaluation.baseline.choices
        assert model is not None and logit is not None
        gain, margin = _saved_loss(model, logit)
        verdict = "the model is clearly " + ("better" if gain > 0 else "worse")
        if abs(gain) <= max(margin, _SAME_LOSS):
            verdict = "the difference is within noise"
        doubt = "" if beats_chance(evaluation) else " The model is not shown to beat chance."
        hits, logit_hits = (per_cent(weighted_mean(sets, "right")) for sets in (model, logit))
        loss, logit_loss = (weighted_mean(sets, "loss") for sets in (model, logit))
        return (
            f"In {evaluation.size:,} {evaluation.question}, the model picks the chosen option "
            f"{hits} of the time, against {logit_hits} for a conditional logit and "
            f"{per_cent(weighted_mean(model, 'guess'))} for a blind guess. Its log loss is "
            f"{loss:.3f}, against the logit's {logit_loss:.3f}: {verdict}.{doubt}"
            f"{_on_known_people(evaluation)}"
        )

    def figures(self, accuracy: Accuracy) -> dict[str, float]:
        sets = accuracy.choices
        return {"hit rate": weighted_mean(sets, "right"), "log loss": weighted_mean(sets, "loss")}

    def confidences(self, accuracy: Accuracy) -> pd.DataFrame | None:
        return accuracy.choices

    def review_finding(self, curve: pd.DataFrame, rejected: int, size: int) -> str:
        hits, cutoff = curve["accuracy"], curve["cutoff"][rejected]
        if size < FEW_SETS:
            return f"{size} sets are too few to tell what reviewing would gain."
        if rejected == 0:
            return f"With no review, the favourite is chosen in {per_cent(hits[0])} of the sets."
        chance = f"a chance of up to about {cutoff:.0%}"
        which = f"the {rejected}% least clear sets, whose favourite has {chance}"
        figures = (
            f"the favourite is chosen in {per_cent(hits[rejected])} of the rest, against "
            f"{per_cent(hits[0])} of all"
        )
        return review_advice(which, figures, hits[0], hits[rejected], rejected, size, cases="sets")

    def names(self, model: ChoquetModel, rows: pd.DataFrame, sets: Sets) -> pd.Series | None:
        """By a category such as a brand, or else by the criteria that matter most."""
        criteria, shapley = model.columns_of(rows), model.capacity.shapley()
        return option_names(criteria[shapley.sort_values(ascending=False).index], sets.numbers)

    def probabilities(self, model: ChoquetModel, scores: Floats) -> dict[str, Floats]:
        """None more: a choice's chance is always given."""
        return {}

    def ranking_finding(self, results: pd.DataFrame, sets: Sets, source: str) -> str:
        """How many sets there are, and how clear their favourites."""
        best = results["chance"].groupby(sets.numbers).max().dropna()
        mean = f"on average {best.mean():.0%}" if len(best) > 1 else f"{best.mean():.0%}"
        return (
            f"{source} has {counted(len(best), 'set')}. Ranks and chances are within each set; "
            f"the favourite's chance is {mean}."
        )

    def later(self, model: ChoquetModel, rows: Later) -> Outcomes:
        return of_choices(model, rows)


def _predicted(
    params: Params, known: Rows, unseen: Rows, progress: Progress, *, personal: bool
) -> Chosen:
    """With the people's traits; and if ``personal``, with what their other sets have shown."""
    model, tastes = with_tastes(
        fit_model(params, known, progress), known, progress, personal=personal
    )
    rows, sets = unseen.options, Sets(unseen.sets, unseen.options.index)
    if model.tastes is None:
        return set_results(unseen, model.scores(rows), model.choice.slope if model.choice else 0)
    chances = model.chances(
        rows if unseen.traits is None else pd.concat([rows, unseen.traits], axis=1), sets
    )
    if tastes is not None:
        of_people = tastes.chances(model.features(rows), sets.numbers, np.asarray(unseen.people))
        chances = np.where(np.isnan(of_people), chances, of_people)
    return set_results(unseen, np.log(np.maximum(chances, 1e-12)), 1)


def _on_known_people(evaluation: Evaluation) -> str:
    if evaluation.known is None or evaluation.known_baseline is None:
        return ""
    both = evaluation.known.choices, evaluation.known_baseline.choices
    hits, logit_hits = (per_cent(weighted_mean(sets, "right")) for sets in both)
    loss, logit_loss = (weighted_mean(sets, "loss") for sets in both)
    return (
        f" For people whose other answers it has seen, it picks {hits} against the logit's "
        f"{logit_hits}, with a log loss of {loss:.3f} against {logit_loss:.3f}."
    )


def set_results(unseen: Rows, scores: Floats, slope: float) -> Chosen:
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


def _saved_loss(sets: pd.DataFrame, others: pd.DataFrame) -> tuple[float, float]:
    """By how much the log loss is lower, and the margin of that by a paired test of who chose."""
    gains, shares = others["loss"] - sets["loss"], sets["weights"] / sets["weights"].sum()
    units = sets.get("unit", sets.index.to_series()).to_numpy(dtype=int)  # Older files have none.
    gain = float(gains @ shares)
    return gain, paired_margin(by_unit(((gains - gain) * shares).to_numpy(), units))
