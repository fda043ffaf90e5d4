"""Options with grades, and perhaps statements about them too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from capacitas._util.arrays import Floats, Ints
from capacitas._util.progress import Progress
from capacitas._util.wording import counted, quoted
from capacitas.choquet.data.copies import distinct_rows, merged_copies
from capacitas.choquet.data.dataset import Dataset, Rows
from capacitas.choquet.data.grades import GradeScale
from capacitas.choquet.data.likelihood import Likelihood
from capacitas.choquet.data.metrics import concordance
from capacitas.choquet.data.oracles import Features, MixedOracle, Oracle, PairOracle, SetOracle
from capacitas.choquet.data.outcome import Fitted, Outcome
from capacitas.choquet.data.pairs import dense_grades
from capacitas.choquet.data.sets import Sets, pairs_within
from capacitas.choquet.links.calibration import calibrated_link
from capacitas.choquet.links.ordinal import NEVER, OrdinalLink
from capacitas.choquet.shapes.likelihood import OrdinalLikelihood


@dataclass(frozen=True, eq=False)
class Grades(Outcome):
    """Every row is compared with every other, or with those of its period or its judge."""

    noun, case, source = "grade", "row", "past grading"

    scale: GradeScale | None = None
    link: OrdinalLink | None = None

    def blocks(self, data: Dataset[Any]) -> Ints | None:
        return data.periods

    def oracle(self, data: Dataset[Any], features: Features) -> Oracle:
        by_grade = PairOracle(features, data.grades, data.pair_weights)
        if len(data.statements) or len(data.graded) < len(data.merit):
            return MixedOracle(data.statements, by_grade, data.graded, data.graded_weights.sum())
        if data.periods is not None:
            return SetOracle(features, data.grades, data.periods, data.pair_weights)
        if data.people is not None and pairs_within(data.grades, data.people, None) > data.size:
            return SetOracle(features, data.grades, data.people, data.pair_weights)
        return by_grade

    def likelihood(self, data: Rows) -> Likelihood:
        return OrdinalLikelihood(data)

    def sample(self, data: Rows, positions: Sequence[Floats], most: int) -> tuple[Ints, Rows]:
        return distinct_rows(data, positions, most)

    def concordance(self, data: Dataset[Any], scores: Floats) -> float:
        if data.periods is not None:
            return super().concordance(data, scores)
        return concordance(data.grades, scores[data.graded], weights=data.pair_weights)

    def credit(self, data: Dataset[Any], scores: Floats) -> Floats:
        return 2 * data.row_credit(scores)  # Each pair counts in two rows.

    def clusters(self, data: Rows) -> Ints | None:
        """Where the likelihood has a term for each judge, it has none for each entry."""
        return None if data.people is None or data.groups is None else dense_grades(data.groups)

    def observations(self, data: Rows) -> Rows:
        return merged_copies(data)

    def facts(self, data: Rows) -> dict[str, Any]:
        return {"cases": len(data.graded), "design_effect": data.design_effect}

    def linked(self, fitted: Fitted, progress: Progress) -> dict[str, Any]:
        if self.scale is None:
            return {}
        merit = fitted.evidence.merit[fitted.evidence.graded]
        return {"grades": self.scale.among(merit), "link": calibrated_link(fitted, progress)}

    @property
    def column(self) -> str | None:
        return self.scale.name if self.scale else None

    @property
    def classes(self) -> NDArray[Any]:
        return super().classes if self.scale is None else self.scale.class_array

    @property
    def summary(self) -> list[str]:
        return [f"{counted(len(self.classes), 'grade')} of {quoted(self.column)}"]

    def predictions(self, scores: Floats, sets: Sets) -> dict[str, Any]:
        grades = self.grades_at(scores)  # One row without a grade makes whole grades floats.
        classes = self.classes
        is_whole = (
            classes.dtype.kind in "iuf" and not (classes % 1).any() and (abs(classes) < 2**53).all()
        )
        return {"grade": pd.array(grades, dtype="Int64") if is_whole else grades}

    def next_cutoff(self, score: float) -> float:
        assert self.link is not None
        return float(np.append(self.link.cutoffs(), NEVER)[self.link.grades(np.array([score]))[0]])

    def grades_at(self, scores: Floats) -> NDArray[Any]:
        """The predicted grade of each score, NaN where there is no score."""
        assert self.link is not None
        grades = self.classes[self.link.grades(np.nan_to_num(scores))]
        if (missing := np.isnan(scores)).any():
            grades = grades.astype(float if grades.dtype.kind in "iuf" else object)
            grades[missing] = np.nan
        return grades
