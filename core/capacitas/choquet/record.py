"""A fitted Choquet ranker as plain data: the body of its model file."""

from typing import Any, Self

from pydantic import TypeAdapter, model_validator

from capacitas._util.model_file import Record
from capacitas._util.validation import plain
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.fitting import Training
from capacitas.choquet.grades import GradeScale
from capacitas.choquet.ordinal_link import OrdinalLink
from capacitas.choquet.scales import Criterion

KIND = "choquet_ranker"


class MobiusTerm(Record):
    """The Möbius value of one set of criteria."""

    criteria: list[str]
    value: float


class RankerRecord(Record):
    """Everything that scoring needs, and how it came about. It holds no training rows.

    ``named`` tells whether the criteria's names came with the data. A model that was fitted without
    grades has no ``grades`` and no ``link``.
    """

    settings: dict[str, Any]
    named: bool
    criteria: list[Criterion]
    mobius: list[MobiusTerm]
    grades: GradeScale | None
    link: OrdinalLink | None
    training: Training

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        thresholds = None if self.link is None else len(self.link.thresholds)
        if thresholds != (None if self.grades is None else len(self.grades.classes) - 1):
            raise ValueError("there must be one threshold between each two grades")
        if len(self.training.objectives) != len(self.training.bounds):
            raise ValueError("each iteration needs an objective and a bound")
        return self


def terms_of(capacity: Capacity) -> list[MobiusTerm]:
    """A capacity as plain data. Single criteria come first, in their order."""
    return [MobiusTerm(criteria=list(names), value=m) for names, m in capacity.mobius().items()]


def capacity_from(terms: list[MobiusTerm], criteria: list[str] | None = None) -> Capacity:
    """The inverse of `terms_of`."""
    return Capacity.from_mobius({tuple(term.criteria): term.value for term in terms}, criteria)


def plain_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """A ranker's settings as JSON can hold them."""
    if (reference := settings["reference"]) is not None:
        settings = settings | {"reference": [term.model_dump() for term in terms_of(reference)]}
    return dict(plain(settings))


def settings_from(data: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `plain_settings`."""
    if data.get("reference") is None:
        return data
    terms = TypeAdapter(list[MobiusTerm]).validate_python(data["reference"])
    return data | {"reference": capacity_from(terms)}
