"""What the results of a study ask of an outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError
from capacitas._util.folds import Fold
from capacitas._util.progress import Progress
from capacitas._util.wording import in_rows, listed, per_cent, plain
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.data.statements import Statements
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.links.ordinal import MANY_GRADES
from capacitas.choquet.settings.params import Params
from capacitas.study.checks.outcomes import Later, Outcomes
from capacitas.study.names import names_in, option_labels
from capacitas.study.options.accuracy import pairs_right_finding
from capacitas.study.options.audit import Check
from capacitas.study.options.evaluation import Accuracy, Evaluation
from capacitas.study.options.problem import Problem
from capacitas.study.rejection import advice


class Measure(ABC):
    """The defaults count pairs in the right order, beside a weighted mean."""

    baseline_title: ClassVar[str] = "Weighted mean"
    note: ClassVar[str] = (
        "The C-index is the share of pairs that are put in the right order: 0.5 is chance and 1 is "
        "perfect."
    )
    #: What a review of the order sets aside first.
    closest: ClassVar[str] = "Closest pairs"
    #: What it is for a confidence to come true.
    hits: ClassVar[str] = ""
    #: How many places count as the top, unless the user says.
    top: ClassVar[int] = 5
    #: Why importance on the rows is not the Shapley value, if the outcome itself explains that.
    narrower_range: ClassVar[str] = ""
    #: What the audit looks for before a fit.
    checks: ClassVar[Sequence[Check]] = ()

    def shortfall(self, statements: Statements) -> str | None:
        """Why there is too little to hold any out."""
        return None

    def linked(self, data: Rows) -> Rows:
        """For the models whose chances are shown."""
        return data

    @abstractmethod
    def predict(self, params: Params, data: Rows, fold: Fold, progress: Progress) -> Any:
        """What `summarise` takes of a fold. One that gives no model counts as chance."""

    @abstractmethod
    def summarise(self, folds: list[Any], tests: list[Rows]) -> Accuracy:
        """``tests`` are the folds' held-out rows, each with a group."""

    def baseline(self, data: Rows, folds: list[Fold], mean: Callable[[], Accuracy]) -> Accuracy:
        """What the model stands beside. ``mean`` measures the weighted mean."""
        return mean()

    def of_known_people(self, params: Params, data: Rows, progress: Progress) -> dict[str, Any]:
        """Those fields of an `Evaluation`, where people have tastes."""
        return {}

    def rivals(self, known: Rows, options: pd.DataFrame) -> dict[str, Floats]:
        """For a comparison: the options' scores by any methods that only this outcome has."""
        return {}

    @abstractmethod
    def chance_deviation(self, data: Rows, tested: Ints) -> float:
        """The standard deviation of a fold's C-index under random scores."""

    def count(self, data: Rows, tested: Ints) -> int:
        """Of the cases that were held out."""
        return len(tested)

    def finding(self, evaluation: Evaluation) -> str:
        """How accurate the model is, beside the baseline."""
        return pairs_right_finding(evaluation)

    def figures(self, accuracy: Accuracy) -> dict[str, float]:
        """Any measures besides the C-index."""
        return {}

    def confidences(self, accuracy: Accuracy) -> pd.DataFrame | None:
        """Any held-out cases: their ``confidence``, if it was ``right``, and ``weights``."""
        return None

    def review_finding(self, curve: pd.DataFrame, rejected: int, size: int) -> str:
        """The reading of the curve of the `closest` at one point. ``size`` cases were held out."""
        if rejected == 0:
            return f"With no review, {per_cent(curve['accuracy'][0])} of pairs are right."
        gap = plain(curve["cutoff"][rejected].round(9), 2)
        which = f"the {rejected}% of pairs with scores within {gap}"
        return advice(which, curve["accuracy"], rejected, size)

    def names(self, model: ChoquetModel, rows: pd.DataFrame, sets: Sets) -> pd.Series | None:
        """What to call options that have no names."""
        return None

    def confidence(self, model: ChoquetModel, scores: Floats) -> Floats | None:
        """The probability of each predicted grade, rounded as it is shown."""
        return None

    def probabilities(self, model: ChoquetModel, scores: Floats) -> dict[str, Floats]:
        """Columns to add on request."""
        raise InputError(
            f"Probabilities need a model of 2 to {MANY_GRADES} grades, and this one has "
            f"{len(model.classes):,}. Fit on grades, cut into classes if they are many."
        )

    def class_edges(self, model: ChoquetModel) -> Sequence[float]:
        """Those of a grade that was cut into classes."""
        return ()

    def surprises(self, model: ChoquetModel, problem: Problem) -> list[str]:
        """What the model has learned against the look of its data."""
        return []

    def ranking_finding(self, results: pd.DataFrame, sets: Sets, source: str) -> str:
        """Who comes first in a table of results, of which some have a score."""
        first = results[results["rank"].eq(1).fillna(False)]
        names = names_in(first)
        who = in_rows(first.index)
        if names is not None and not names.hasnans:
            who = listed(option_labels(first.index, names), most=3)
        count, score = int(results["rank"].count()), f"{first['score'].iloc[0]:.3f}"
        if count == 1:
            return f"The only scored option in {source}, {who}, scores {score}."
        if count == len(first):
            return f"All {count:,} scored options in {source} tie, scoring {score}."
        place = "comes first" if len(first) == 1 else "share the first place"
        return f"Of the {count:,} scored options in {source}, {who} {place}, scoring {score}."

    def later(self, model: ChoquetModel, rows: Later) -> Outcomes:
        """What came of later rows, beside what the model expected."""
        raise InputError("This model has seen no grades. Check it without them.")
