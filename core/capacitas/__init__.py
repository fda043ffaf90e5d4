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
    from capacitas.choquet.explanations import explain_gap, what_it_takes
    from capacitas.choquet.ranker import ChoquetRanker
    from capacitas.choquet.robust import RobustAnalysis, robust_analysis
    from capacitas.data.reader import read_table
    from capacitas.evaluation.bootstrap import Bootstrap, bootstrap
    from capacitas.export.capacity_csv import read_capacity
    from capacitas.export.models import load_model

__version__ = "0.1.0"
__all__ = [
    "Bootstrap",
    "Capacity",
    "ChoquetRanker",
    "DataWarning",
    "InputError",
    "RobustAnalysis",
    "SolverError",
    "bootstrap",
    "c_index",
    "explain_gap",
    "load_model",
    "read_capacity",
    "read_table",
    "robust_analysis",
    "what_it_takes",
]

_HOMES = {
    "Capacity": "capacity.capacity",
    "ChoquetRanker": "choquet.ranker",
    "DataWarning": "base.errors",
    "InputError": "base.errors",
    "SolverError": "base.errors",
    "Bootstrap": "evaluation.bootstrap",
    "bootstrap": "evaluation.bootstrap",
    "explain_gap": "choquet.explanations",
    "what_it_takes": "choquet.explanations",
    "read_capacity": "export.capacity_csv",
    "RobustAnalysis": "choquet.robust",
    "robust_analysis": "choquet.robust",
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
