"""The controls of a Choquet fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from capacitas import InputError
from capacitas.capacity.subsets import count_coefficients
from capacitas.choquet.fitting import check_size
from capacitas.study.options.problem import Options
from pages.components import text
from pages.components.state import Workspace

_SCALINGS = {
    "minmax": "Min–max: straight",
    "quantile": "Quantiles: for skewed columns",
    "learned": "Learned: a curve for each",
    "auto": "Choose for me",
    "none": "None: already 0 to 1",
}
_SOLVERS = {
    "cutting_plane": "Cutting planes",
    "lp": "Linear programme",
    "least_squares": "Least squares on numeric scores",
    "max_split": "Maximum split",
    "min_variance": "Minimum variance",
    "min_distance": "Minimum distance",
}


def choose_k(space: Workspace, n: int) -> None:
    """How many of the n criteria may interact at once."""
    meanings = {1: "no interactions", 2: "pairs interact", 3: "pairs and triples interact"}

    def describe(k: int | str) -> str:
        if isinstance(k, str):
            return "Choose for me, by cross-validation"
        meaning = meanings.get(k, f"up to {k} criteria interact")
        return f"k = {k}: {meaning} ({count_coefficients(n, k):,} coefficients)"

    options: list[Any] = [*range(1, n + 1), "auto"]
    shown = "auto" if space.settings.k == "auto" else min(space.settings.k, n)
    k = st.selectbox(
        "How many criteria may interact (k-additivity)",
        options,
        options.index(shown),
        format_func=describe,
        key=space.key(f"k_of_{n}"),
        width=420,
    )
    if k != shown:
        space.settings = replace(space.settings, k=k)


def choose_scaling(space: Workspace, among: Sequence[str] = tuple(_SCALINGS)) -> None:
    """How each criterion's values become a utility from 0 to 1."""
    scaling = st.selectbox(
        "Scaling of the criteria",
        among,
        among.index(space.settings.scaling) if space.settings.scaling in among else 0,
        format_func=_SCALINGS.__getitem__,
        key=space.key(f"scaling_of_{len(among)}"),
        width=270,
    )
    space.settings = replace(space.settings, scaling=scaling)


def expert_settings(space: Workspace) -> None:
    """Everything else, out of the way."""
    now = space.settings
    with st.expander("Expert settings"):
        left, middle, right = st.columns(3)
        changes: dict[str, Any] = {}
        changes["max_interactions"] = left.number_input(
            "Most interactions to keep",
            1,
            value=now.max_interactions,
            placeholder="all",
            help="With many criteria, keeping the few strongest makes the heatmap readable.",
            key=space.key("max_interactions"),
        )
        changes["solver"] = left.selectbox(
            "Solver",
            list(_SOLVERS),
            list(_SOLVERS).index(now.solver),
            format_func=_SOLVERS.__getitem__,
            help="The last three need grades and statements that a capacity can fit exactly.",
            key=space.key("solver"),
        )
        with middle:
            changes |= _of_the_solver(space, changes["solver"])
        changes["random_state"] = middle.number_input(
            "Seed of the folds", 0, value=now.random_state, key=space.key("seed")
        )
        changes["tol"] = right.number_input(
            "Tolerance (relative gap)", 1e-9, 0.5, now.tol, 1e-3, "%g", key=space.key("tol")
        )
        changes["max_iter"] = right.number_input(
            "Most cutting planes (max_iter)", 1, value=now.max_iter, key=space.key("max_iter")
        )
    space.settings = replace(now, **changes)


def _of_the_solver(space: Workspace, solver: str) -> dict[str, Any]:
    now = space.settings
    changes: dict[str, Any] = {"reference": space.given if solver == "min_distance" else None}
    if name := {"lp": "gamma", "cutting_plane": "C"}.get(solver):
        value = st.number_input(
            "Cost of slack (γ)" if name == "gamma" else "Weight of the loss (C)",
            value=None if getattr(now, name) == "auto" else float(getattr(now, name)),
            step=1.0,
            format="%g",
            placeholder="chosen from the data",
            help="Higher values follow the data more closely. Leave it empty to have it chosen.",
            key=space.key(name),
        )
        changes[name] = "auto" if value is None else value
    elif solver != "max_split":
        label = "Least lead of a better option"
        changes["margin"] = st.number_input(
            label, 1e-4, 0.5, now.margin, 0.01, "%g", key=space.key("margin")
        )
    if solver == "min_distance":
        st.caption(
            "It stays close to the capacity that you opened."
            if space.given
            else "It stays close to the plain mean, or to a capacity CSV opened on the Data page."
        )
    return changes


def flag_too_large(space: Workspace, problem: Options) -> None:
    """Say at once if the chosen k is beyond the limits."""
    try:
        check_size(*problem.options.shape, 1 if space.settings.k == "auto" else space.settings.k)
    except InputError as fault:
        text.warnings([str(fault)])
