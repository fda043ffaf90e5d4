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

_SCALINGS = {"minmax": "Min–max", "none": "None: already 0 to 1"}
_SOLVERS = {"cutting_plane": "Cutting planes", "lp": "Linear programme"}


def choose_k(space: Workspace, n: int) -> None:
    """How many of the n criteria may interact at once."""
    meanings = {1: "a weighted mean", 2: "pairs interact", 3: "pairs and triples interact"}

    def describe(k: int) -> str:
        meaning = meanings.get(k, f"up to {k} criteria interact")
        return f"k = {k}: {meaning} ({count_coefficients(n, k):,} coefficients)"

    shown = min(space.settings.k, n)
    k = st.selectbox(
        "How many criteria may interact (k-additivity)",
        range(1, n + 1),
        shown - 1,
        format_func=describe,
        key=space.key(f"k_of_{n}"),
        width=440,
    )
    if k != shown:
        space.settings = replace(space.settings, k=k)


def expert_settings(space: Workspace) -> None:
    """Everything else, out of the way."""
    now = space.settings
    with st.expander("Expert settings"):
        left, middle, right = st.columns(3)
        changes: dict[str, Any] = {}
        for name, label, options in (
            ("scaling", "Scaling", _SCALINGS),
            ("solver", "Solver", _SOLVERS),
        ):
            changes[name] = left.selectbox(
                label,
                list(options),
                list(options).index(getattr(now, name)),
                format_func=options.__getitem__,
                key=space.key(name),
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
        check_size(*problem.options.shape, space.settings.k)
    except InputError as fault:
        text.warnings([str(fault)])
