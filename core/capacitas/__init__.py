"""Capacitas learns how people rank things, and shows why.

The names in ``__all__`` are the public interface. They load on first use, so that the command
line starts without waiting for scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from capacitas.base.errors import DataWarning, InputError, SolverError
    from capacitas.base.metrics import c_index
    from capacitas.capacity.capacity import Capacity
    from capacitas.choquet.ranker import ChoquetRanker
    from capacitas.data.reader import read_table
    from capacitas.export.models import load_model

__version__ = "0.1.0"
__all__ = [
    "Capacity",
    "ChoquetRanker",
    "DataWarning",
    "InputError",
    "SolverError",
    "c_index",
    "load_model",
    "read_table",
]

_HOMES = {
    "Capacity": "capacity.capacity",
    "ChoquetRanker": "choquet.ranker",
    "DataWarning": "base.errors",
    "InputError": "base.errors",
    "SolverError": "base.errors",
    "c_index": "base.metrics",
    "load_model": "export.models",
    "read_table": "data.reader",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'capacitas' has no attribute {name!r}")
    return getattr(import_module(f"capacitas.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
