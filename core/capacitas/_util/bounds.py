"""Types of settings, with their bounds. Unlike `validation`, this is quick to import."""

from typing import Annotated, Literal, TypeAlias

from annotated_types import Ge, Gt, Lt

Auto: TypeAlias = Literal["auto"]
Count: TypeAlias = Annotated[int, Ge(1)]
TwoOrMore: TypeAlias = Annotated[int, Ge(2)]
Positive: TypeAlias = Annotated[float, Gt(0), Lt(float("inf"))]
Share: TypeAlias = Annotated[float, Gt(0), Lt(1)]
Seed: TypeAlias = Annotated[int, Ge(0)]
