"""A fitted Choquet ranker as plain data: the body of its model file."""

from typing import Any, Self

from pydantic import model_validator

from capacitas.base.model_file import Record
from capacitas.choquet.criteria import Criterion
from capacitas.choquet.fitting import Training
from capacitas.choquet.grades import GradeScale
from capacitas.choquet.ordinal_link import OrdinalLink

KIND = "choquet_ranker"


class MobiusTerm(Record):
    """The Möbius value of one set of criteria."""

    criteria: list[str]
    value: float


class RankerRecord(Record):
    """Everything that scoring needs, and how it came about. It holds no training rows.

    ``named`` tells whether the criteria's names came with the data.
    """

    settings: dict[str, Any]
    named: bool
    criteria: list[Criterion]
    mobius: list[MobiusTerm]
    grades: GradeScale
    link: OrdinalLink
    training: Training

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(self.link.thresholds) != len(self.grades.classes) - 1:
            raise ValueError("there must be one threshold between each two grades")
        if len(self.training.objectives) != len(self.training.bounds):
            raise ValueError("each iteration needs an objective and a bound")
        return self
