"""A ranker's settings: checked, and put in terms of the criteria at hand."""

from typing import TYPE_CHECKING

import numpy as np

from capacitas._util.errors import InputError
from capacitas._util.validation import check_choice, check_count, check_positive, seed_of
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.knowledge import read_knowledge
from capacitas.choquet.choice import Wishes
from capacitas.choquet.design import GRIDS, Method
from capacitas.choquet.scales import Criterion
from capacitas.choquet.solvers.margin_lp import check_gamma
from capacitas.values.names import find_column

if TYPE_CHECKING:
    from capacitas.choquet.ranker import ChoquetRanker


def plan(ranker: "ChoquetRanker", criteria: list[Criterion]) -> tuple[list[int], Wishes]:
    """The criteria that get weight, and the settings in terms of those."""
    by_distance = ranker.solver == "min_distance" and ranker.reference is not None
    all_count = bool(ranker.knowledge) or by_distance  # Either may speak of any criterion.
    columns = [i for i, criterion in enumerate(criteria) if criterion.varies or all_count]
    names = [criteria[i].name for i in columns]
    reference: dict[tuple[int, ...], float] = {(i,): 1 / len(names) for i in range(len(names))}
    if ranker.reference is not None and by_distance:
        reference = {
            tuple(sorted(find_column(name, names) for name in members)): value
            for members, value in ranker.reference.mobius().items()
        }
    value = {"lp": ranker.gamma, "cutting_plane": ranker.C}.get(ranker.solver, "auto")
    return columns, Wishes(
        Method(
            ranker.solver,
            ranker.max_iter,
            ranker.max_interactions,
            read_knowledge(ranker.knowledge, names),
            ranker.margin,
            reference,
            scores_as_given=ranker.scaling == "none",
        ),
        ranker.scaling,
        k=None if ranker.k == "auto" else int(ranker.k),
        value=None if value == "auto" else float(value),
        tol=ranker.tol,
        seed=seed_of(ranker.random_state),
        n_jobs=ranker.n_jobs,
    )


def check_settings(ranker: "ChoquetRanker") -> None:
    """Refuse any setting that is of the wrong kind or out of range."""
    check_count("k", ranker.k, 1, also=["auto"])
    check_count("max_interactions", ranker.max_interactions, 0, also=[None])
    check_positive("C", ranker.C, 1e13, also=["auto"])
    check_choice("scaling", ranker.scaling, ("minmax", "quantile", "learned", "none", "auto"))
    check_choice("missing", ranker.missing, ("drop", "median", "worst"))
    check_count("bins", ranker.bins, 2, also=[None])
    check_choice("binning", ranker.binning, ("width", "count"))
    check_choice("best_grade", ranker.best_grade, ("highest", "lowest"))
    check_positive("tol", ranker.tol, 1)
    check_count("max_iter", ranker.max_iter, 1)
    check_choice("solver", ranker.solver, GRIDS)
    if isinstance(ranker.gamma, int | float | np.number):
        check_gamma(float(ranker.gamma))
    check_positive("gamma", ranker.gamma, also=["auto"])
    check_positive("margin", ranker.margin, 1)
    if not isinstance(ranker.reference, Capacity | None):
        raise InputError("reference must be a Capacity, or None for the plain mean.")
