"""Checks on an estimator's settings."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from capacitas._util.errors import InputError


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def check_count(name: str, value: object, least: int, *, also: Collection[object] = ()) -> None:
    """Refuse anything but a whole number from ``least`` up, or one of ``also``."""
    whole = isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least
    _require(whole, name, value, f"a whole number of at least {least}", also)


def check_positive(
    name: str, value: object, below: float = math.inf, *, also: Collection[object] = ()
) -> None:
    """Refuse anything but a number above 0 and under ``below``, or one of ``also``."""
    fits = isinstance(value, Real) and 0 < float(value) < below
    limit = "" if below == math.inf else f" and below {below:g}"
    _require(fits, name, value, f"a number above 0{limit}", also)


def _require(fits: bool, name: str, value: object, wanted: str, also: Collection[object]) -> None:
    if not fits and not (isinstance(value, str | None) and value in also):
        options = "".join(f", or {other!r}" for other in also)
        raise InputError(f"{name} must be {wanted}{options}, not {value!r}.")


def seed_of(random_state: object) -> int:
    """One integer from a seed, a NumPy generator or None (a fresh one)."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    check_count("random_state", random_state, 0, also=[None])
    assert isinstance(random_state, Integral)
    return int(random_state)


def plain(value: Any) -> Any:
    """A setting as JSON can hold it. A random generator has no such form and becomes None."""
    if isinstance(value, np.random.RandomState | np.random.Generator):
        return None
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "items"):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    return value
