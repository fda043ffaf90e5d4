"""A ranker's settings once they are checked."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import PlainSerializer, PlainValidator, field_validator, model_validator

from capacitas._util.bounds import Auto
from capacitas._util.errors import InputError
from capacitas._util.parallel import check_jobs
from capacitas._util.validation import Record, as_builtin, seed_of
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.settings.arguments import DIRECTIONS, SETTINGS, Arguments
from capacitas.choquet.settings.methods import AUTOMATIC, CLASSIC, Method
from capacitas.choquet.settings.solvers import SOLVERS, Solver
from capacitas.values.names import as_text


def _bounded(gamma: float | Auto) -> float | Auto:
    if gamma != "auto" and gamma < 1:
        raise InputError(
            f"gamma is {gamma:g}, but below 1 the linear programme is unbounded: adding the same "
            "slack to every row raises the margin by more than it costs. Use a gamma of at least "
            "1, or 'auto'."
        )
    return gamma


def _capacity(value: Any) -> Capacity:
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
    is_sequence = getattr(directions, "ndim", 0) or isinstance(directions, list | tuple)
    return list(directions) if is_sequence else directions


def _sentences(knowledge: Any) -> tuple[str, ...] | None:
    if knowledge is not None and not (
        isinstance(knowledge, list | tuple) and all(isinstance(one, str) for one in knowledge)
    ):
        raise InputError("knowledge must be a list of sentences: ['a matters more than b'].")
    return tuple(knowledge or ()) or None


def _codes(codes: Any) -> dict[str, tuple[float, ...]] | None:
    try:
        return codes and {
            as_text(n): tuple(sorted({*map(float, values)})) for n, values in codes.items()
        }
    except (AttributeError, TypeError, ValueError):
        raise InputError("codes must list numbers by column: {'income': [-9, 9999]}.") from None


def _named_by(scaling: str) -> Method:
    return AUTOMATIC if scaling == AUTOMATIC.scaling else CLASSIC


def _usual(scaling: str) -> dict[str, str]:
    return {"missing": _named_by(scaling).missing, "best_grade": "highest"}


def _seed(state: Any) -> Any:
    return seed_of(state) if hasattr(state, "permutation") else state


#: A capacity is saved as a list of its Möbius terms, the single criteria first and in their order.
SavedCapacity: TypeAlias = Annotated[Capacity, PlainValidator(_capacity), PlainSerializer(_terms)]


class Params(Record, Arguments, strict=True):
    """`Arguments` as a value that can be compared and saved."""

    missing: Annotated[str, SETTINGS["missing"]] = "learned"
    codes: dict[str, tuple[float, ...]] | None = None
    best_grade: Literal["highest", "lowest"] = "highest"
    reference: SavedCapacity | None = None
    _check_gamma = field_validator("gamma")(_bounded)
    _copy_directions = field_validator("directions", mode="before")(_copied)
    _check_knowledge = field_validator("knowledge", mode="before")(_sentences)
    _check_codes = field_validator("codes", mode="before")(_codes)
    _draw_seed = field_validator("random_state", mode="before")(_seed)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        """What was left open is what suits the method."""
        if not isinstance(given, dict):
            return given
        usual = _usual(given.get("scaling", Arguments.scaling))
        return given | {name: value for name, value in usual.items() if given.get(name) is None}

    @property
    def solving(self) -> Solver:
        """What the chosen solver can do."""
        return SOLVERS[self.solver]

    @property
    def stated_directions(self) -> list[Any]:
        """Those that are named, in any order."""
        said = self.directions
        if isinstance(said, dict):
            return [*said.values()]
        return said if isinstance(said, list) else [said]

    @property
    def method(self) -> Method:
        """Automatic if the scaling says so, or if some setting can only be met by that."""
        needs_shapes = self._asks_for_shapes or self.missing == AUTOMATIC.missing
        return AUTOMATIC if needs_shapes else self.chosen_method

    @property
    def chosen_method(self) -> Method:
        """The one that the scaling names, which is what a form or a flag sets."""
        return _named_by(self.scaling)

    def usual_direction(self, *, graded: bool = True) -> str:
        """That of a criterion for which none is named. Only grades can suggest one."""
        if self.chosen_method.learns_shapes:
            return "learned"
        return "auto" if graded and self.scaling != "none" else "benefit"

    def with_changes(self, **changes: Any) -> Self:
        """As `changed`. With another method, the usual way with gaps becomes that one's."""
        before, after = self.chosen_method, _named_by(changes.get("scaling", self.scaling))
        usual = {"missing": after.missing} if self.missing == before.missing else {}
        return self.changed(**usual | changes)

    @property
    def _asks_for_shapes(self) -> bool:
        return any(isinstance(way, str) and way in DIRECTIONS[3:] for way in self.stated_directions)

    def for_data(self, *, graded: bool = True) -> Self:
        """The classic model in place of the default, without grades or with another solver."""
        check_jobs(self.n_jobs)  # Not a validator: a saved file must open whatever it holds.
        is_possible = graded and self.solving.takes_shapes
        keeps = is_possible or self._asks_for_shapes or not self.chosen_method.learns_shapes
        return self if keeps else self.monotone()

    def monotone(self, **changes: Any) -> Self:
        """The nearest settings without shapes: suggested directions, and the median for gaps."""
        said = self.directions
        if isinstance(said, str | None):
            said = "auto" if said in DIRECTIONS[3:] else said
        else:
            ways = ["auto" if way in DIRECTIONS[3:] else way for way in self.stated_directions]
            said = dict(zip(said, ways, strict=True)) if isinstance(said, dict) else ways
        nearest = {
            "directions": said,
            "scaling": CLASSIC.scaling if self.chosen_method.learns_shapes else self.scaling,
            "missing": "median" if self.missing == "learned" else self.missing,
        }
        return self.changed(**nearest | changes)

    def bears_on_fit(self, name: str) -> bool:
        """False for a setting that only other solvers read."""
        is_general = all(name not in solver.settings for solver in SOLVERS.values())
        return is_general or name in self.solving.settings

    def arguments(self) -> dict[str, Any]:
        """A copy, as the estimator takes them."""
        knowledge = self.knowledge and list(self.knowledge)
        copies = {"directions": _copied(self.directions), "codes": _copied(self.codes)}
        return dict(self) | {"knowledge": knowledge} | copies

    def open_arguments(self) -> dict[str, Any]:
        """As `arguments`, with None for each that suits the method anyway."""
        usual = (
            name for name, value in _usual(self.scaling).items() if value == getattr(self, name)
        )
        return self.arguments() | dict.fromkeys(usual)
