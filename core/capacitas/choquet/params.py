"""Every setting of a Choquet ranker: its type, bounds, default and one line of help.

The estimator's arguments, the command line's flags, the app's form, the report and saved files all
derive from `Arguments`. The command line's help reads this module, so it imports nothing slow.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator

from capacitas._util.errors import InputError
from capacitas._util.validation import (
    Auto,
    Count,
    Record,
    Seed,
    Share,
    TwoOrMore,
    as_builtin,
    seed_of,
)
from capacitas.choquet.solvers import DEFAULT_SOLVER, SOLVERS, Solver

if TYPE_CHECKING:
    from capacitas.capacity.capacity import Capacity
else:
    Capacity = Any

SCALINGS = {
    "minmax": "min–max scaling",
    "quantile": "quantile scaling",
    "learned": "learned scaling",
    "none": "no scaling",
    "auto": "scaling chosen from the data",
}
#: The scalings that need no grades.
FIXED_SCALINGS = ("minmax", "quantile", "none")
_MISSING = {"drop": "leave those rows out", "median": "take the median", "worst": "take the worst"}
_BINNINGS = {"width": "classes of equal width", "count": "classes of equal count"}
_SOLVERS = {name: solver.title for name, solver in SOLVERS.items()}


@dataclass(frozen=True, eq=False)
class Setting:
    """How a setting is offered: with ``choices`` and their titles, or else as a ``number``.

    An ``expert`` one joins that part of the app's form, and one that is a ``flag`` gets its own.
    """

    title: str
    help: str
    number: type[int] | type[float] | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    expert: bool = True
    flag: bool = True

    def read(self, text: str) -> float | str:
        """A number as it is typed, or "auto"."""
        try:
            return text if text == "auto" or not self.number else self.number(text)
        except ValueError:
            kind = "a whole number, such as 5" if self.number is int else "a number, such as 0.5"
            raise InputError(f"{text!r} is not {kind}.") from None

    def __get_pydantic_core_schema__(self, kind: Any, handler: Any) -> Any:
        return (
            handler.generate_schema(Literal[tuple(self.choices)]) if self.choices else handler(kind)
        )


def _bounded(gamma: float | Auto) -> float | Auto:
    if gamma != "auto" and gamma < 1:
        raise InputError(
            f"gamma is {gamma:g}, but below 1 the linear programme is unbounded: adding the same "
            "slack to every row raises the margin by more than it costs. Use a gamma of at least "
            "1, or 'auto'."
        )
    return gamma


def _capacity(value: Any) -> Capacity:
    from capacitas.capacity.capacity import Capacity

    if isinstance(value, list) and value and all(isinstance(term, dict) for term in value):
        return Capacity.from_mobius({tuple(term["criteria"]): term["value"] for term in value})
    if not isinstance(value, Capacity):
        raise InputError("reference must be a Capacity, or None for the plain mean.")
    return value


def _terms(capacity: Capacity) -> list[dict[str, Any]]:
    return [{"criteria": list(names), "value": m} for names, m in capacity.mobius().items()]


def _copied(directions: Any) -> Any:
    if hasattr(directions, "items"):
        return {as_builtin(name): as_builtin(way) for name, way in directions.items()}
    return (
        list(directions)
        if getattr(directions, "ndim", 0) or isinstance(directions, list | tuple)
        else directions
    )


def _sentences(knowledge: Any) -> tuple[str, ...] | None:
    if knowledge is not None and not (
        isinstance(knowledge, list | tuple) and all(isinstance(one, str) for one in knowledge)
    ):
        raise InputError("knowledge must be a list of sentences: ['a matters more than b'].")
    return tuple(knowledge or ()) or None


def _seed(state: Any) -> Any:
    return seed_of(state) if hasattr(state, "permutation") else state


#: A capacity is saved as a list of its Möbius terms, the single criteria first and in their order.
SavedCapacity: TypeAlias = Annotated[Capacity, PlainValidator(_capacity), PlainSerializer(_terms)]


@dataclass(kw_only=True, eq=False, repr=False)
class Arguments:
    """The settings as the estimator holds them: as they were given, and unchecked."""

    k: Annotated[
        Count | Auto,
        Setting("k", "The most criteria that may interact, or auto.", int, expert=False),
    ] = 2
    C: Annotated[
        Annotated[float, Field(gt=0, lt=1e13)] | Auto,
        Setting("Weight of the loss (C)", "A higher C follows the data more closely.", float),
    ] = "auto"
    directions: Annotated[Any, BeforeValidator(_copied)] = None
    scaling: Annotated[
        str,
        Setting(
            "Scaling of the criteria",
            "How values become utilities from 0 to 1: in a straight line, by quantiles (for skewed "
            "columns), or on a learned curve.",
            choices=SCALINGS,
            expert=False,
        ),
    ] = "minmax"
    max_interactions: Annotated[
        Annotated[int, Field(ge=0)] | None,
        Setting("Most interactions to keep", "Keep only the strongest interacting sets.", int),
    ] = None
    missing: Annotated[
        str,
        Setting(
            "Missing values",
            "What to do with gaps in the criteria.",
            choices=_MISSING,
            expert=False,
        ),
    ] = "drop"
    bins: Annotated[
        TwoOrMore | None,
        Setting("Classes", "Cut a numeric grade into this many classes.", int, expert=False),
    ] = None
    binning: Annotated[
        str, Setting("Binning", "Equally wide or full classes.", choices=_BINNINGS, expert=False)
    ] = "width"
    best_grade: Literal["highest", "lowest"] = "highest"
    tol: Annotated[Share, Setting("Tolerance", "The certified relative gap to stop at.", float)] = (
        1e-3
    )
    max_iter: Annotated[
        Count, Setting("Most iterations (max_iter)", "The most cutting planes for one C.", int)
    ] = 2000
    solver: Annotated[
        str,
        Setting(
            "Solver", "The last three need data that a capacity can fit exactly.", choices=_SOLVERS
        ),
    ] = DEFAULT_SOLVER
    gamma: Annotated[
        Annotated[float, Field(allow_inf_nan=False)] | Auto,
        AfterValidator(_bounded),
        Setting("Cost of slack (γ)", "For the linear programme; at least 1.", float),
    ] = "auto"
    knowledge: Annotated[Sequence[str] | None, BeforeValidator(_sentences)] = None
    margin: Annotated[
        Share, Setting("Margin", "The least lead in score of an option that is better.", float)
    ] = 0.01
    reference: SavedCapacity | None = None
    random_state: Annotated[
        Seed | None, BeforeValidator(_seed), Setting("Seed", "Seeds the folds.", int, flag=False)
    ] = 0
    n_jobs: Any = None


class Params(Record, Arguments, strict=True):
    """The settings once checked: a value that can be compared and saved."""

    @property
    def method(self) -> Solver:
        """What the chosen solver can do."""
        return SOLVERS[self.solver]

    def bears_on_fit(self, name: str) -> bool:
        """False for a setting that only other solvers read."""
        return name in self.method.settings or all(name not in s.settings for s in SOLVERS.values())

    def arguments(self) -> dict[str, Any]:
        """A copy, as the estimator takes them."""
        knowledge = self.knowledge and list(self.knowledge)
        return dict(self) | {"knowledge": knowledge, "directions": _copied(self.directions)}


#: The settings that forms and flags offer.
SETTINGS = {
    name: about
    for name, kind in Arguments.__annotations__.items()
    for about in getattr(kind, "__metadata__", ())
    if isinstance(about, Setting)
}
