"""The settings of a Choquet fit, as one value that can be compared and saved."""

from dataclasses import dataclass
from typing import Literal

from capacitas.capacity.capacity import Capacity


@dataclass(frozen=True)
class Settings:
    """The settings of `ChoquetRanker` that the columns' description does not fix."""

    k: int | Literal["auto"] = 2
    C: float | Literal["auto"] = "auto"
    gamma: float | Literal["auto"] = "auto"
    solver: str = "cutting_plane"
    scaling: str = "minmax"
    max_interactions: int | None = None
    missing: str = "drop"
    bins: int | None = None
    binning: str = "width"
    tol: float = 1e-3
    max_iter: int = 2000
    knowledge: tuple[str, ...] = ()
    margin: float = 0.01
    reference: Capacity | None = None
    random_state: int = 0
