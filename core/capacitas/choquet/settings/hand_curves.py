"""What a user says of a criterion's curve: stretches that are flat, and points that it has."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeAlias

from pydantic import Field

from capacitas._util.errors import InputError
from capacitas._util.validation import Record
from capacitas._util.wording import listed, plain, quoted
from capacitas.values.corrections import builtin
from capacitas.values.names import folded

#: A number or a level. None is an open end of a stretch, or among points a gap.
Value: TypeAlias = float | str | None
_KEYS = "cap", "floor", "flat", "points"


class HandCurve(Record):
    """Each of the ``points`` is a value and its utility."""

    flat: tuple[tuple[Value, Value], ...] = ()
    points: tuple[tuple[Value, Annotated[float, Field(ge=0, le=1)]], ...] = ()

    @classmethod
    def read(cls, name: str, given: Any) -> Self:
        """From a criterion's entry in `ChoquetRanker`'s ``curves``."""
        if isinstance(given, cls):
            return given
        try:
            if not given or given.keys() - {*_KEYS}:
                raise ValueError
            flat = list(given.get("flat", ()))
            flat = [flat] if flat and not isinstance(flat[0], list | tuple) else flat
            flat += [(given["cap"], None)] if "cap" in given else []
            flat += [(None, given["floor"])] if "floor" in given else []
            points = dict(given.get("points", ())).items()
            return cls(
                flat=tuple(dict.fromkeys((_value(low), _value(high)) for low, high in flat)),
                points=tuple((_value(value), utility) for value, utility in points),
            )
        except (AttributeError, TypeError, ValueError):
            raise InputError(
                f"The curve of {quoted(name)} takes {listed(_KEYS)}, with utilities from 0 to 1: "
                "{'cap': 750}, {'flat': [(30, 60)]} or {'points': {500: 0, 800: 1}}."
            ) from None

    def argument(self) -> dict[str, Any]:
        """The inverse of `read`."""
        parts = {"flat": list(self.flat), "points": dict(self.points)}
        return {key: part for key, part in parts.items() if part}

    def joined(self, later: Self) -> Self:
        """With what both set. A later cap, floor, point or whole curve replaces an earlier one."""
        open_ends = {(low is None, high is None) for low, high in later.flat} - {(False, False)}
        flat = [s for s in self.flat if (s[0] is None, s[1] is None) not in open_ends]
        is_redrawn = sum(isinstance(value, float) for value, _ in later.points) > 1
        points = {v: u for v, u in self.points if not (is_redrawn and isinstance(v, float))}
        points.update(later.points)
        return self.changed(flat=[*dict.fromkeys([*flat, *later.flat])], points=[*points.items()])

    def with_levels_renamed(self, names: Mapping[str, str]) -> Self:
        """With other names for the levels of its points."""
        keys = {folded(level): name for level, name in names.items()}
        points = [(v if v is None else keys.get(folded(v), v), u) for v, u in self.points]
        return self.changed(points=points)

    def __str__(self) -> str:
        told = [
            f"flat up to {_shown(high)}"
            if low is None
            else f"flat from {_shown(low)} {'up' if high is None else f'to {_shown(high)}'}"
            for low, high in self.flat
        ]
        told += [f"{_shown(value)} has the utility {plain(u)}" for value, u in self.points]
        return "; ".join(told)


def _value(value: Any) -> Value:
    return None if value is None else builtin(value)


def _shown(value: Value) -> str:
    return "a gap" if value is None else quoted(value) if isinstance(value, str) else plain(value)
