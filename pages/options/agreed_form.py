"""Typing or uploading agreed weights, and choosing which weights the model uses."""

from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.errors import InputError, blame
from capacitas.capacity.themes import block_called, blocks_by, themes_among
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.study import OptionStudy
from capacitas.study.options.weights_file import weights_from_file, weights_from_texts
from pages.components import controls, text
from pages.components.state import action, workspace
from pages.options.results import offer_refits

_WAYS = "The learned weights", "Learned, within a margin of the agreed", "The agreed weights"
_FIRST_MARGIN = 0.05


def agreed_form(study: OptionStudy) -> None:
    """A field for each theme, or for each criterion, and an uploader."""
    space, criteria, agreed = workspace(), study.criteria, study.settings.agreed or {}
    themes = themes_among(study.settings.themes, criteria)
    st.markdown("Give the weights that were agreed, in per cent, to set them beside the learned.")
    names = criteria
    if themes:
        by_theme = list(blocks_by("theme", themes, criteria))
        is_by_criterion = any(name in criteria and name not in by_theme for name in agreed)
        about = "Typing a weight of one kind drops any of the other."
        by = st.radio(
            "Weigh", ["Themes", "Criteria"], int(is_by_criterion), horizontal=True, help=about
        )
        names = by_theme if by == "Themes" else criteria
    unit = 1 if max(agreed.values(), default=0) > 1 else 100

    def set_weight(name: str, entry: str) -> None:
        others = {
            n: w for n, w in (study.settings.agreed or {}).items() if n in names and n != name
        }
        typed = weights_from_texts([name], [entry.replace("%", "")]) if entry.strip() else {}
        if typed.get(name, 0) > 100:
            raise InputError("A weight is at most 100%. Give a smaller one.")
        study.set_agreed(others | {n: weight / unit for n, weight in typed.items()})

    fields, faults = st.container(horizontal=True), st.container()
    for name in names:
        value = f"{unit * agreed[name]:.6g}" if name in agreed else ""
        look: dict[str, Any] = {
            "value": value,
            "apply": partial(set_weight, name),
            "name": f"agreed_{name}",
        }
        with fields:
            controls.edit(st.text_input, text.literal(name), **look, faults=faults, width=170)

    def take_file(key: str) -> None:
        try:
            if (file := controls.new_file(key)) is not None:
                with blame(file.name):
                    weights = weights_from_file(file.getvalue())
                    study.settings.changed(agreed=weights).agreed_among(criteria)
                    spelt = {block_called(n, themes, criteria)[0]: w for n, w in weights.items()}
                    study.set_agreed(spelt)
        except InputError as fault:
            space.notice = f"{fault} No weight was changed."

    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Upload weights", icon=":material/upload:"):
            key, label = space.key("weights_file"), "Two columns: a name, and its weight"
            st.file_uploader(label, key=key, on_change=action(take_file, key))
        if agreed:
            controls.button("Clear", partial(study.set_agreed, {}), type="tertiary")
            st.caption(f"They sum to {unit * sum(agreed.values()):.4g}%.", width="content")


def choose_weights(study: OptionStudy, fit: OptionFit) -> None:
    """Measuring the agreed weights, and adopting them. A choice starts a new fit."""
    space, margin = workspace(), study.settings.agreed_margin
    if fit.description is None or fit.model.is_given:
        return

    def hold(new: float | None) -> None:
        study.revise("the choice of weights", agreed_margin=new)
        space.start(study.fitting())

    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.edit(
            st.radio,
            "The model uses",
            list(_WAYS),
            value=_WAYS[0 if margin is None else 1 if margin else 2],
            apply=lambda way: hold([None, _FIRST_MARGIN, 0.0][_WAYS.index(way)]),
            horizontal=True,
        )
        if margin:
            look: dict[str, Any] = {
                "value": round(100 * margin, 6),
                "apply": lambda points: hold(points / 100),
            }
            controls.edit(
                st.number_input,
                "Margin, in points",
                0.0,
                99.0,
                step=1.0,
                format="%g",
                width=160,
                **look,
            )
    with st.container(horizontal=True):
        if not fit.sides and margin is None:
            label = "Measure their accuracy and decisions"
            controls.button(
                label, lambda: space.start(study.weighing()), type="primary", disabled=space.busy
            )
        if margin is None:
            offer_refits(fit, "intervals, which tell a departure from chance")
