"""The table of solvers, with what each can do. `protocol` says how one is called.

The command line's help reads this table, so a solver's code is only imported when it runs.
"""

from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Solver:
    """``code`` is a `protocol.Prepare`, as "module:function". ``optimum`` says what it optimises.

    ``settings`` are the fields of `Params` that other solvers may ignore. Its ``trade_off`` between
    fit and simplicity is chosen from ``grid``, the simplest first, or without folds is ``usual``.
    """

    title: str
    code: str
    optimum: str
    settings: tuple[str, ...] = ()
    trade_off: str | None = None
    symbol: str = ""
    grid: tuple[float, ...] = (0.0,)
    usual: float = 0.0
    #: Whether it iterates towards a certified gap, and is not exact.
    iterates: bool = False
    needs_grades: bool = False
    takes_statements: bool = True
    takes_sets: bool = False
    takes_shapes: bool = False
    #: Whether statements, or grades, are constraints and not noisy data.
    obeys_statements: bool = False
    obeys_grades: bool = False
    #: Whether it gives a capacity even where the grades run against every criterion.
    fits_backwards: bool = False


CUTTING_PLANE = Solver(
    "cutting planes",
    "cutting_plane:prepare",
    "the objective",
    ("C", "tol"),
    trade_off="C",
    symbol="C",
    grid=(1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7),
    usual=1e3,
    iterates=True,
    takes_sets=True,
    takes_shapes=True,
)
_exact = partial(Solver, obeys_statements=True, obeys_grades=True)
DEFAULT_SOLVER = "cutting_plane"
SOLVERS = {
    DEFAULT_SOLVER: CUTTING_PLANE,
    "lp": Solver(
        "linear programme",
        "margin_lp:prepare",
        "margin less slack",
        ("gamma",),
        trade_off="gamma",
        symbol="γ",
        grid=(1.1, 1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0, 1000.0),
        usual=2.0,
        takes_statements=False,
        fits_backwards=True,
    ),
    "least_squares": Solver(
        "least squares",
        "identification:least_squares",
        "the mean squared error",
        ("margin",),
        needs_grades=True,
        obeys_statements=True,
    ),
    "max_split": _exact(
        "maximum split", "identification:max_split", "the least lead of a better option"
    ),
    "min_variance": _exact(
        "minimum variance", "identification:min_variance", "the variance", ("margin",)
    ),
    "min_distance": _exact(
        "minimum distance",
        "identification:min_distance",
        "the mean squared distance",
        ("margin", "reference"),
    ),
}
