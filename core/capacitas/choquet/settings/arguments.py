"""Every setting of a Choquet ranker: its type, bounds, default and one line of help.

The estimator's arguments, `Params`, the command line's flags, the app's form, the report and saved
files all derive from `Arguments`. The command line's help reads this, so it imports nothing slow.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal

from annotated_types import Ge, Gt, Lt

from capacitas._util.bounds import Auto, Count, Seed, Share, TwoOrMore
from capacitas._util.errors import InputError
from capacitas.choquet.settings.solvers import DEFAULT_SOLVER, SOLVERS

if TYPE_CHECKING:
    from capacitas.capacity.capacity import Capacity


SCALINGS = {
    "minmax": "min–max scaling",
    "quantile": "quantile scaling",
    "learned": "learned scaling",
    "none": "no scaling",
    "auto": "scaling chosen from the data",
    "shapes": "automatic shapes",
}
#: The scalings that need no grades.
FIXED_SCALINGS = ("minmax", "quantile", "none")
_MISSING = {
    "drop": "leave those rows out",
    "median": "take the median",
    "worst": "take the worst",
    "learned": "learn what a gap means",
}
#: What can be said of a criterion. The last three are for learned shapes.
DIRECTIONS = ("benefit", "cost", "auto", "peak", "free", "learned")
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


@dataclass(kw_only=True, eq=False, repr=False)
class Arguments:
    """The settings as the estimator holds them: as they were given, and unchecked."""

    k: Annotated[
        Count | Auto,
        Setting("k", "The most criteria that may interact, or auto.", int, expert=False),
    ] = 2
    C: Annotated[
        Annotated[float, Gt(0), Lt(1e13)] | Auto,
        Setting(
            "Weight of the loss (C)", "The loss's weight: a higher one fits more tightly.", float
        ),
    ] = "auto"
    directions: Any = None
    scaling: Annotated[
        str,
        Setting(
            "Scaling of the criteria",
            "How values become utilities from 0 to 1: in a straight line, by quantiles (for skewed "
            "columns), on a learned monotone curve, or as shapes of any form.",
            choices=SCALINGS,
            expert=False,
        ),
    ] = "shapes"
    max_interactions: Annotated[
        Annotated[int, Ge(0)] | None,
        Setting("Most interactions to keep", "Keep only the strongest interacting sets.", int),
    ] = None
    missing: Annotated[
        str | None,
        Setting(
            "Missing values",
            "What to do with gaps in the criteria. By default the automatic model learns what they "
            "mean, and the classic one takes the median.",
            choices=_MISSING,
            expert=False,
        ),
    ] = None
    codes: Any = None
    bins: Annotated[
        TwoOrMore | None,
        Setting("Classes", "Cut a numeric grade into this many classes.", int, expert=False),
    ] = None
    binning: Annotated[
        str, Setting("Binning", "Equally wide or full classes.", choices=_BINNINGS, expert=False)
    ] = "width"
    best_grade: Literal["highest", "lowest"] | None = None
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
        float | Auto,
        Setting("Cost of slack (γ)", "The linear programme's cost of slack; at least 1.", float),
    ] = "auto"
    knowledge: Sequence[str] | None = None
    themes: Any = None
    agreed: Any = None
    agreed_margin: Annotated[float, Ge(0), Lt(1)] | None = None
    curves: Any = None
    margin: Annotated[
        Share, Setting("Margin", "The least lead in score of an option that is better.", float)
    ] = 0.01
    reference: "Capacity | None" = None
    random_state: Annotated[Seed | None, Setting("Seed", "Seeds the folds.", int, flag=False)] = 0
    n_jobs: Any = None


#: The settings that forms and flags offer.
SETTINGS = {
    name: about
    for name, kind in Arguments.__annotations__.items()
    for about in getattr(kind, "__metadata__", ())
    if isinstance(about, Setting)
}
