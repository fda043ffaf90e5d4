"""A ranker's settings once they are checked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from math import inf
from typing import Annotated, Any, Literal, Self, TypeAlias

import pandas as pd
from pydantic import PlainSerializer, PlainValidator, field_validator, model_validator

from capacitas._util.bounds import Auto
from capacitas._util.errors import InputError
from capacitas._util.parallel import check_jobs
from capacitas._util.validation import Record, as_builtin, seed_of
from capacitas._util.wording import listed
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.knowledge import Claim, Knowledge, read_knowledge
from capacitas.capacity.themes import Blocks, agreed_shares, themes_among
from capacitas.choquet.settings.arguments import DIRECTIONS, SETTINGS, Arguments
from capacitas.choquet.settings.hand_curves import HandCurve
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


def _themes(themes: Any) -> dict[str, tuple[str, ...]] | None:
    try:
        read = {
            as_text(theme): tuple(dict.fromkeys(map(as_text, [m] if isinstance(m, str) else m)))
            for theme, m in ({} if themes is None else themes).items()
        }
    except (AttributeError, TypeError):
        raise InputError("themes must list criteria by name: {'Cost': ['price', 'tax']}.") from None
    if twice := [name for name, count in Counter(chain(*read.values())).items() if count > 1]:
        raise InputError(f"{listed(twice)} is in two themes. Keep each criterion in one.")
    return read or None


def _agreed(agreed: Any) -> dict[str, float] | None:
    with suppress(AttributeError, TypeError, ValueError):
        read = {as_text(name): float(w) for name, w in ({} if agreed is None else agreed).items()}
        if all(0 <= weight < inf for weight in read.values()):
            return read or None
    raise InputError("agreed must give criteria or themes a weight of 0 or more: {'Cost': 0.4}.")


def _curves(curves: Any) -> dict[str, HandCurve] | None:
    if not isinstance(curves, Mapping | None):
        raise InputError("curves must map criteria to what is set: {'age': {'cap': 60}}.")
    return {as_text(n): HandCurve.read(n, given) for n, given in (curves or {}).items()} or None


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
    themes: dict[str, tuple[str, ...]] | None = None
    agreed: dict[str, float] | None = None
    curves: dict[str, HandCurve] | None = None
    _check_gamma = field_validator("gamma")(_bounded)
    _copy_directions = field_validator("directions", mode="before")(_copied)
    _check_knowledge = field_validator("knowledge", mode="before")(_sentences)
    _check_codes = field_validator("codes", mode="before")(_codes)
    _check_themes = field_validator("themes", mode="before")(_themes)
    _check_agreed = field_validator("agreed", mode="before")(_agreed)
    _check_curves = field_validator("curves", mode="before")(_curves)
    _draw_seed = field_validator("random_state", mode="before")(_seed)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        """What was left open is what suits the method."""
        if not isinstance(given, dict):
            return given
        usual = _usual(given.get("scaling", Arguments.scaling))
        return given | {name: value for name, value in usual.items() if given.get(name) is None}

    @model_validator(mode="after")
    def _margin_has_weights(self) -> Self:
        if self.agreed_margin is not None and not self.agreed:
            raise InputError("A margin is about agreed weights. Give those too, or drop it.")
        return self

    def agreed_among(self, criteria: Sequence[str]) -> tuple[Blocks, pd.Series]:
        """See `agreed_shares`."""
        return agreed_shares(self.agreed or {}, themes_among(self.themes, criteria), criteria)

    def claims(self, criteria: Sequence[str]) -> Knowledge:
        """What a capacity on these must obey: the knowledge, and any margin of agreed weights."""
        known = read_knowledge(self.knowledge, criteria, themes_among(self.themes, criteria))
        if (margin := self.agreed_margin) is None:
            return known
        blocks, weights = self.agreed_among(criteria)
        held = (
            Claim(
                f"{label} is within {margin:.1%} of its agreed {weight:.1%}",
                first=(),
                low=weight - margin,
                high=weight + margin,
                terms=tuple(((criteria.index(name),), 1) for name in blocks[label]),
            )
            for label, weight in zip(blocks, weights, strict=True)
        )
        return Knowledge((*known.claims, *held))

    @property
    def binds_capacity(self) -> bool:
        """Whether it has any `claims`."""
        return bool(self.knowledge) or self.agreed_margin is not None

    def learning_freely(self) -> Self:
        """Without the knowledge, its themes, agreed weights, or curves set by hand."""
        dropped = "knowledge", "themes", "agreed", "agreed_margin", "curves"
        return self.changed(**dict.fromkeys(dropped))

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
        if is_possible or self._asks_for_shapes or not self.chosen_method.learns_shapes:
            return self
        return self.monotone(curves=self.curves, agreed_margin=self.agreed_margin)

    def monotone(self, **changes: Any) -> Self:
        """The nearest plain settings: suggested directions, median gaps, nothing set by hand."""
        said = self.directions
        if isinstance(said, str | None):
            said = "auto" if said in DIRECTIONS[3:] else said
        else:
            ways = ["auto" if way in DIRECTIONS[3:] else way for way in self.stated_directions]
            said = dict(zip(said, ways, strict=True)) if isinstance(said, dict) else ways
        nearest = {
            "directions": said,
            "curves": None,
            "agreed_margin": None,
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
        copies["themes"] = self.themes and {name: list(m) for name, m in self.themes.items()}
        copies["curves"] = self.curves and {name: c.argument() for name, c in self.curves.items()}
        return dict(self) | {"knowledge": knowledge, "agreed": _copied(self.agreed)} | copies

    def open_arguments(self) -> dict[str, Any]:
        """As `arguments`, with None for each that suits the method anyway."""
        usual = (
            name for name, value in _usual(self.scaling).items() if value == getattr(self, name)
        )
        return self.arguments() | dict.fromkeys(usual)
