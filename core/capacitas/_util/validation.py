"""Checking arguments against their types, by pydantic."""

from collections.abc import Collection
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from capacitas._util.bounds import Seed
from capacitas._util.errors import InputError

_adapter_of = cache(TypeAdapter)


class Record(BaseModel):
    """A checked value that cannot change, equals its copies, and can be saved."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, defer_build=True)

    @classmethod
    def of(cls, **arguments: Any) -> Self:
        """Raises `InputError` for a field of the wrong kind, or out of its range."""
        try:
            return cls(**{name: as_builtin(value) for name, value in arguments.items()})
        except ValidationError as error:
            raise input_error(error) from None

    def changed(self, **arguments: Any) -> Self:
        """The same but for these fields, which are checked."""
        return self.of(**dict(self) | arguments)


def check(name: str, value: object, kind: Any) -> None:
    """Raise `InputError` unless the value is of this type, and within its bounds."""
    try:
        _adapter_of(kind).validate_python(as_builtin(value), strict=True)
    except ValidationError as error:
        raise input_error(error, name) from None


def check_arguments(estimator: Any, but: Collection[str] = ()) -> None:
    """`check` each field of an estimator that is a dataclass."""
    for field in fields(estimator) if is_dataclass(estimator) else ():
        if field.name not in but:
            check(field.name, getattr(estimator, field.name), field.type)


def input_error(error: ValidationError, name: str | None = None) -> InputError:
    """What a value, or a record's first faulty field, would have to be."""
    first, faults = error.errors()[0], error.errors()
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return cause
    if name is None:
        name, faults = str(first["loc"][0]), [f for f in faults if f["loc"][0] == first["loc"][0]]
    wanted = ", or ".join(fault["msg"].removeprefix("Input should be ") for fault in faults)
    return InputError(f"{name} must be {wanted}, not {first['input']!r}.")


def as_builtin(value: Any) -> Any:
    """A NumPy scalar as Python's own; anything else as it is."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def seed_of(random_state: object) -> int:
    """One integer from a seed, a NumPy generator or None (a fresh one)."""
    import numpy as np

    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    check("random_state", random_state, Seed)
    return int(as_builtin(random_state))
