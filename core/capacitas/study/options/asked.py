"""What the user asks of the results. None of it bears on a fit."""

from pydantic import Field

from capacitas._util.bounds import Count
from capacitas._util.validation import Record


class Product(Record):
    """One in the simulator, with its ``values`` by criterion."""

    name: str
    values: dict[str, float | str | None]


class Scenario(Record):
    """Products that compete, perhaps ``with_none``. One is looked at closely: its ``focus``."""

    products: tuple[Product, ...] = Field(min_length=1)
    with_none: bool = True
    focus: int = Field(default=0, ge=0)


class Asked(Record):
    """How many places are the ``top``, and whether ``letters`` stand for a panel's judges.

    Of a choice study: the criterion that is ``money``, and ``scenarios`` by name.
    """

    top: Count | None = None
    letters: bool = False
    money: str | None = None
    scenarios: dict[str, Scenario] = Field(default_factory=dict)
