"""The controls of a Choquet fit. They follow from the table of settings."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from capacitas._util.errors import InputError
from capacitas._util.wording import capitalised
from capacitas.capacity.subsets import count_coefficients
from capacitas.choquet.settings.arguments import SCALINGS, SETTINGS, Arguments
from capacitas.choquet.settings.methods import AUTOMATIC, CLASSIC
from capacitas.values.names import as_text
from pages.components import controls, text
from pages.components.state import workspace

_METHODS = {capitalised(method.name): method for method in (AUTOMATIC, CLASSIC)}


def setting(name: str, among: Sequence[str] | None = None, /, **look: Any) -> None:
    """One setting: a list of its choices, or a number that is its default when left empty."""
    study, about, default = workspace().options, SETTINGS[name], getattr(Arguments, name)

    def apply(entry: str) -> None:
        study.change_settings(**{name: about.read(entry.strip()) if entry.strip() else default})

    look = {"value": getattr(study.settings, name), "apply": apply, "help": about.help} | look
    if about.choices:
        choices = {choice: capitalised(about.choices[choice]) for choice in among or about.choices}
        controls.edit(st.selectbox, about.title, choices, **look)
    else:
        look["value"] = "" if look["value"] in ("auto", None) else as_text(look["value"])
        empty = {"auto": "chosen from the data", None: "no limit"}.get(default, str(default))
        controls.edit(st.text_input, about.title, placeholder=empty, **look)


def choose_method() -> None:
    """The automatic model, or the paper's."""
    study = workspace().options
    controls.edit(
        st.radio,
        "Method",
        list(_METHODS),
        value=capitalised(study.method.name),
        apply=lambda name: study.set_method(_METHODS[name]),
        name="method",
        captions=["learns each curve", "the paper's: straight lines"],
        horizontal=True,
    )


def choose_scaling() -> None:
    """Shapes are on offer only where they can be learned."""
    study = workspace().options
    ways = [way for way in SCALINGS if way != "shapes"]
    ways = ["shapes", *ways] if study.can_be_automatic else ways
    setting("scaling", ways, value=study.effective.scaling, width=270)


def choose_k(n: int) -> None:
    """How many of the n criteria may interact at once."""
    study = workspace().options
    meanings = {1: "no interactions", 2: "pairs interact", 3: "pairs and triples interact"}
    is_automatic = study.method.learns_shapes

    def describe(k: int | str) -> str:
        if isinstance(k, str):
            return "Choose for me" if is_automatic else "Choose for me, by cross-validation"
        meaning = meanings.get(k, f"up to {k} criteria interact")
        if is_automatic:
            return f"k = {k}: {meaning}" + (", where the data shows it" if k > 1 else "")
        return f"k = {k}: {meaning} ({count_coefficients(n, k):,} coefficients)"

    choices: list[int | str] = [*range(1, n + 1), "auto"]
    controls.edit(
        st.selectbox,
        "How many criteria may interact (k-additivity)",
        {k: describe(k) for k in choices},
        value="auto" if study.settings.k == "auto" else min(study.settings.k, n),
        apply=lambda k: study.change_settings(k=k),
        width=420,
    )


def expert_settings() -> None:
    """Everything else that the chosen solver reads, out of the way."""
    study = workspace().options
    names = [
        name for name in SETTINGS if SETTINGS[name].expert and study.settings.bears_on_fit(name)
    ]
    with st.expander("Expert settings"):
        with st.container(horizontal=True):
            for name in sorted(names, key=lambda name: not SETTINGS[name].choices):
                with st.container(width=240):
                    setting(name)
        if "reference" in study.settings.solving.settings:
            st.caption(
                "It stays close to the capacity that you opened."
                if study.given
                else "It stays close to the plain mean, or to a capacity opened on the Data page."
            )


def flag_too_large() -> None:
    """Say at once if the chosen k is beyond the limits."""
    try:
        workspace().options.check_size()
    except InputError as fault:
        text.warnings([str(fault)])
