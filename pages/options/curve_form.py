"""Setting a criterion's curve by hand, beside its picture."""

from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.errors import InputError
from capacitas.choquet.scales.kinds import Scale
from capacitas.study.options.figures.shapes import shape_plot
from capacitas.study.options.results import OptionResults
from capacitas.study.options.shapes import shape_view
from capacitas.study.options.study import OptionStudy
from pages.components import controls, text, widgets
from pages.components.state import workspace

_CAP, _FLOOR, _FLAT = "Cap it", "Give it a floor", "Make a stretch flat"
_POINTS, _LEVEL, _GAP = "Give points", "Fix a level's place", "Fix a gap's place"
#: The fields of each kind of edit.
_FIELDS = {
    _CAP: ["Flat from"],
    _FLOOR: ["Flat up to"],
    _FLAT: ["From", "To"],
    _POINTS: ["Points"],
    _LEVEL: ["Level", "Utility"],
    _GAP: ["Utility"],
}


def curve_form(study: OptionStudy, results: OptionResults) -> None:
    """One edit at a time, each of which starts a new fit; and a way to take each curve back."""
    space, model, described = workspace(), results.model, results.fit.description
    scales: dict[str, Scale] = {s.name: s for s in model.scales if s.varies}
    form, picture = st.columns(2, gap="large")

    def set_curve(name: str, more: dict[str, Any] | None) -> None:
        study.set_curve(name, more)
        space.start(study.fitting())

    with form:
        name = st.selectbox(
            "Criterion", list(scales), key=space.key("curve_of"), persist_state="session"
        )
        scale, kinds = scales[name], [_CAP, _FLOOR, _FLAT, _POINTS]
        if scale.levels:
            kinds = [_LEVEL] if scale.kind == "categories" else [_LEVEL, _FLAT]
        kinds += [_GAP] if model.params.missing == "learned" else []
        kind = st.radio(
            "Change",
            kinds,
            horizontal=True,
            key=space.key(f"change_of_{name}"),
            persist_state="session",
        )
        keys = [space.key(f"curve_{name}_{kind}_{label}") for label in _FIELDS[kind]]
        with st.container(horizontal=True):
            for label, key in zip(_FIELDS[kind], keys, strict=True):
                _field(label, key, scale)

        def apply() -> None:
            entries = st.session_state.to_dict()  # With the edits that came with the click.
            set_curve(name, _edit(kind, [entries.get(key) for key in keys]))

        controls.button("Set it, and fit again", apply, type="primary")
    with picture:
        view = shape_view(
            scale,
            model.capacity.shapley()[name],
            described.problem.options[name] if described else None,
        )
        widgets.figure(shape_plot(view), "curve_to_set")
        st.caption(text.literal(f"{view.weight}. {view.finding}"))
    with st.container(horizontal=True):
        for edited in study.settings.curves or ():
            label, look = (
                text.literal(f"Take back the curve of {edited}"),
                {"type": "tertiary", "icon": ":material/undo:"},
            )
            controls.button(label, partial(set_curve, edited, None), **look)


def _field(label: str, key: str, scale: Scale) -> None:
    if label == "Points":
        about = "A value and its utility from 0 to 1 a line. Two or more are the whole curve."
        example = "\n".join(f"{value:g}: {end}" for end, value in enumerate(scale.span))
        st.text_area(about, key=key, placeholder=example)
    elif label == "Utility":
        st.number_input("Utility, from 0 to 1", 0.0, 1.0, None, 0.05, key=key, width=180)
    elif scale.levels:
        st.selectbox(label, scale.levels, None, key=key, width=200)
    else:
        st.number_input(label, value=None, format="%.15g", key=key, width=180)


def _edit(kind: str, entries: list[Any]) -> dict[str, Any]:
    """As `ChoquetRanker` takes it."""
    if any(entry in (None, "") for entry in entries):
        raise InputError("A field is empty. Fill it in, and set the curve again.")
    if kind == _POINTS:
        try:
            lines = (line.split(":") for line in entries[0].splitlines() if line.strip())
            return {"points": {float(value): float(utility) for value, utility in lines}}
        except ValueError:
            raise InputError("Write each point on a line of its own, as 750: 0.8") from None
    if kind in (_LEVEL, _GAP):
        return {"points": {entries[0] if kind == _LEVEL else None: entries[-1]}}
    return {"flat": entries} if kind == _FLAT else {"cap" if kind == _CAP else "floor": entries[0]}
