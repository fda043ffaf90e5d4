"""What a model is learned from. Other code asks the outcome, and never which it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.folds import Fold, stratified_folds
from capacitas._util.progress import Progress
from capacitas._util.wording import listed
from capacitas.choquet.data.likelihood import Likelihood
from capacitas.choquet.data.oracles import Features, Oracle
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.settings.solvers import Solver
from capacitas.values.suggestions import rank_correlation

if TYPE_CHECKING:
    from capacitas.choquet.data.dataset import Dataset, Evidence, Rows

AnyData = TypeVar("AnyData", bound="Dataset[Any]")


class Fitted(NamedTuple):
    """What a link is calibrated from: the graded rows' scores under a model with so many degrees
    of freedom. ``refit`` gives their scores under one that has seen only a fold's training rows.
    """

    evidence: "Evidence"
    scores: Floats
    degrees_of_freedom: float
    refit: Callable[[Fold, Progress], Floats]
    seed: int


class Outcome(ABC):
    """A `Dataset` has one, and so has a model. The defaults suit rows that each have a merit."""

    #: What one outcome is called, and what is counted and held out.
    noun: ClassVar[str]
    case: ClassVar[str]
    #: What a model of it repeats, and whom an option's reasons set it against.
    source: ClassVar[str]
    yardstick: ClassVar[str] = "a typical option"
    #: Whether rows have a merit. That suggests directions, and lets rows be resampled and methods
    #: be compared. Without it, statements are met exactly where they can be.
    has_merit: ClassVar[bool] = True
    takes_statements: ClassVar[bool] = True
    #: The freest curve that a number may get.
    freest_curve: ClassVar[str] = "curve"

    # The data

    def blocks(self, data: "Dataset[Any]") -> Ints | None:
        """Each row's set or period, if only rows of one are compared."""
        return None

    def pair_weights(self, data: "Dataset[Any]") -> Floats | None:
        """For the graded rows, such that a pair counts as the product of its two."""
        return data.pair_weights

    @abstractmethod
    def oracle(self, data: "Dataset[Any]", features: Features) -> Oracle:
        """The hinge loss of weights on these (coefficients, rows) features."""

    @abstractmethod
    def likelihood(self, data: "Rows") -> Likelihood:
        """Of a `sample`."""

    @abstractmethod
    def sample(self, data: "Rows", positions: Sequence[Floats], most: int) -> tuple[Ints, "Rows"]:
        """The rows to learn shapes from, and their data. ``positions`` are each criterion's."""

    def concordance(self, data: "Dataset[Any]", scores: Floats) -> float:
        """The share of pairs that the rows' scores put in the right order."""
        return 0.5 + float(data.row_credit(scores).sum())

    @abstractmethod
    def credit(self, data: "Dataset[Any]", scores: Floats) -> Floats:
        """Independent pieces whose spread is that of `concordance` (the jackknife's)."""

    def folds(self, data: "Dataset[Any]", seed: int, count: int | None) -> list[Fold]:
        """Folds for `split`; by default, more where rows are few and fits are cheap."""
        count = count or (5 if len(data.graded) < 300 else 3)
        return stratified_folds(data.grades, count, seed, data.graded_groups)

    def split(self, data: AnyData, fold: Fold) -> tuple[AnyData, AnyData]:
        """The parts to learn from and to test on.

        A statement about a test row is in neither, as it would give that row's grade away.
        """
        known = np.append(data.graded[fold.train], np.flatnonzero(np.isnan(data.merit)))
        return data.take(known), data.take(data.graded[fold.test])

    def thinned(self, data: AnyData, most: int) -> AnyData:
        """So many graded rows, evenly over the grades, and those that statements name."""
        by_grade = data.graded[np.argsort(data.grades, kind="stable")]
        rows = by_grade[np.linspace(0, len(by_grade) - 1, min(most, len(by_grade))).astype(int)]
        return data.take(np.append(rows, np.setdiff1d(data.statements.pairs, rows)))

    def resampled(self, data: AnyData, rows: Ints, random: np.random.Generator) -> AnyData:
        """These graded rows, which were drawn with replacement, and statements drawn likewise."""
        stated = data.statements[random.integers(len(data.statements), size=len(data.statements))]
        named = stated.pairs.ravel()
        return replace(
            data.take(np.append(rows, named)),
            merit=np.append(data.merit[rows], np.full(len(named), np.nan)),
            statements=type(stated)(len(rows) + np.arange(len(named)).reshape(-1, 2), stated.tied),
        )

    def observations(self, data: "Rows") -> "Rows":
        """With each row counted as often as it was observed."""
        return data

    def row_count(self, data: "Dataset[Any]") -> int:
        """How many rows a model of it has learned from."""
        return len(data.graded)

    def clusters(self, data: "Rows") -> Ints | None:
        """Which rows err together, where the likelihood does not allow for that."""
        return None

    def facts(self, data: "Rows") -> dict[str, Any]:
        """What a model's schema keeps of it."""
        return {}

    def check(self, data: "Evidence", solver: Solver) -> None:
        """Refuse what the solver cannot learn from."""
        if len(data.statements) and not solver.takes_statements:
            raise InputError(
                f"The {solver.title} takes only grades. Use cutting planes for statements."
            )

    def warn_of_constants(self, names: list[str]) -> None:
        """Of criteria that a classic model gives no weight."""
        warn(
            f"Constant in every row, and so given no weight: {listed(names)}. "
            "Remove such a column, or add rows in which it differs.",
            "constant",
            names,
        )

    def no_signal(self, data: "Evidence", names: Sequence[str]) -> InputError:
        """The likely cause of a capacity with no weight at all."""
        backwards = [
            name
            for name, utility in zip(names, data.options.T, strict=True)
            if rank_correlation(utility, data.merit, data.blocks) < 0
        ]
        if not backwards:
            return InputError(
                "No criterion is related to the grade, so no capacity can be learned. Check the "
                "grade column and the directions, or add criteria."
            )
        return InputError(
            "No criterion rises with the grade, so no capacity can be learned. Most likely the "
            f"directions of {listed(backwards)} are backwards (benefit for cost), or the lowest "
            "grade is the best. Reverse one or the other."
        )

    # The link

    @property
    def unlinked(self) -> Self:
        """For a fit that only has to score."""
        return type(self)()

    def linked(self, fitted: Fitted, progress: Progress) -> dict[str, Any]:
        """A model's fields that turn scores into chances which hold on new rows."""
        return {}

    def completed(self, data: "Rows", scores: Callable[[pd.DataFrame], Floats]) -> dict[str, Any]:
        """A linked model's fields that need rows which were no `observations`."""
        return {}

    # A model
    def readable(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The criteria's columns, before their schema reads them."""
        return frame

    @property
    def none(self) -> float | None:
        """The score of a row with no values, if that stands for taking none."""
        return None

    @property
    def column(self) -> str | None:
        """The name of the column that held it."""
        return None

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that tell which options compete."""
        return ()

    @property
    def classes(self) -> NDArray[Any]:
        """The grades that a model predicts, from worst to best."""
        return np.array([])

    @property
    def counts(self) -> dict[str, int | None]:
        """For programs: the number of ``sets`` that were learned from."""
        return {"sets": None}

    @property
    def summary(self) -> list[str]:
        """What was learned from, as items of a line."""
        return []

    def sets_in(self, rows: pd.DataFrame) -> Sets:
        """Which of these options are ranked together."""
        return Sets.one(rows.index)

    def given_sets(self, sets: Data, rows: pd.DataFrame) -> Sets:
        """The same, from an argument of the library."""
        if sets is not None:
            raise InputError("This model was not fitted on choice sets. Drop sets.")
        return self.sets_in(rows)

    def predictions(self, scores: Floats, sets: Sets) -> dict[str, Any]:
        """By name, what follows from the scores besides ranks."""
        return {}

    def choice_chances(self, scores: Floats, sets: Sets) -> Floats:
        """Each option's chance of being chosen from its set."""
        raise InputError("This model has seen no choices. Fit it with sets=.")

    def next_cutoff(self, score: float) -> float:
        """The least score that gets a better grade than this one does."""
        raise InputError("This model has no grades to reach. Name a rival to pass.")

    def rivals(self, sets: Sets, rows: Ints) -> Ints:
        """These rows, and any others that their reasons depend on."""
        return rows

    def against_rivals(self, reasons: Floats, sets: Sets) -> Floats:
        """Reasons against a typical option, as reasons against the `yardstick`."""
        return reasons
