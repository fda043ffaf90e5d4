"""The controls of a Choquet fit."""

from dataclasses import replace
from typing import Any

import streamlit as st

from capacitas import InputError
from capacitas.capacity.subsets import count_coefficients
from capacitas.choquet.fitting import check_size
from capacitas.data.problem import Problem
from pages.components import text
from pages.components.state import Workspace

_SCALINGS = {
    "minmax": "Min–max: straight",
    "quantile": "Quantiles: for skewed columns",
    "learned": "Learned: a curve for each",
    "auto": "Choose for me",
    "none": "None: already 0 to 1",
}
_SOLVERS = {"cutting_plane": "Cutting planes", "lp": "Linear programme"}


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


def choose_scaling(space: Workspace) -> None:
    """How each criterion's values become a utility from 0 to 1."""
    scaling = st.selectbox(
        "Scaling of the criteria",
        list(_SCALINGS),
        list(_SCALINGS).index(space.settings.scaling),
        format_func=_SCALINGS.__getitem__,
        key=space.key("scaling"),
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
            key=space.key("solver"),
        )
        name = "gamma" if changes["solver"] == "lp" else "C"
        value = middle.number_input(
            "Cost of slack (γ)" if name == "gamma" else "Weight of the loss (C)",
            value=None if getattr(now, name) == "auto" else float(getattr(now, name)),
            step=1.0,
            format="%g",
            placeholder="by cross-validation",
            help="Higher values follow the data more closely. Leave it empty to have it chosen.",
            key=space.key(name),
        )
        changes[name] = "auto" if value is None else value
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


def flag_too_large(space: Workspace, problem: Problem) -> None:
    """Say at once if the chosen k is beyond the limits."""
    try:
        check_size(*problem.options.shape, 1 if space.settings.k == "auto" else space.settings.k)
    except InputError as fault:
        text.warnings([str(fault)])
