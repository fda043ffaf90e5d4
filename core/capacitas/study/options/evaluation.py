"""What a Choquet ranker, and the models beside it, made of rows that were held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas.choquet.data.outcome import Outcome
from capacitas.choquet.links.ordinal import OrdinalLink
from capacitas.study.significance import noise_margin, paired_margin

#: Confidences are given to so many decimals, so that a cut-off picks the same rows everywhere.
DECIMALS = 3
#: The columns of `Measure.confidences`, as `rejection_curve` takes them.
CONFIDENCES = ["confidence", "right", "weights"]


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
    #: For choice sets, a row each, by which the ``pair_curve`` then rejects. See `set_results`.
    choices: pd.DataFrame | None = None
    #: Each unit's error in the mean C-index. An analysis of an older format has none.
    pieces: Floats | None = None

    @property
    def curve(self) -> pd.DataFrame:
        """That of the grades, or else of the order."""
        return self.pair_curve if self.grade_curve is None else self.grade_curve

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The rows of all ``folds``, with their `Measure.confidences` and grades."""
        fields = "grades", "predicted", "confidence", "weights"
        rows = pd.DataFrame(
            {name: np.concatenate([getattr(fold, name) for fold in self.folds]) for name in fields}
        )
        return rows.assign(right=(rows["grades"] == rows["predicted"]).astype(float))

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

    outcome: Outcome
    model: Accuracy
    additive: Accuracy
    baseline: Accuracy
    unconstrained: Accuracy
    rival: Accuracy | None = None
    #: The rows or statements that were held out, and how far above ½ chance may lift a C-index.
    size: int = 1
    chance_margin: float = 0.0
    #: Whether the held-out rows were later ones, and what their units are called if they were new.
    is_later: bool = False
    units: str | None = None
    #: Columns that seem made from the grade, and the other model: with them, or without.
    disputed: tuple[str, ...] = ()
    uses_disputed: bool = False
    otherwise: Accuracy | None = None
    #: Of sets of people whose other sets were learned from: the model's, and its baseline's.
    known: Accuracy | None = None
    known_baseline: Accuracy | None = None
    #: The model without its curves set by hand; and with the learned and the agreed weights.
    unedited: Accuracy | None = None
    learned: Accuracy | None = None
    agreed: Accuracy | None = None

    @property
    def cases(self) -> str:
        """What was held out."""
        return f"{'later ' if self.is_later else ''}{self.outcome.case}s"

    @property
    def question(self) -> str:
        """What the figures are of: new suppliers, or later rows."""
        if self.units is None:
            return self.cases if self.is_later else f"{self.cases} it has not seen"
        return f"new {self.units}" if self.cases == "rows" else f"{self.cases} of new {self.units}"


def weighted_mean(cases: pd.DataFrame | None, column: str) -> float:
    """Over held-out cases, which have ``weights``."""
    assert cases is not None
    return float(np.average(cases[column], weights=cases["weights"]))
