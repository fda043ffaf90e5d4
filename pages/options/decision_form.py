"""Setting the rule by which options are accepted, reviewed or rejected."""

from typing import Any

import streamlit as st

from capacitas.study.options import decisions
from capacitas.study.options.study import OptionStudy
from pages.components import controls
from pages.components.state import workspace

_WAYS = "No rule", "At the least cost", "A share of the options"


def decision_form(study: OptionStudy) -> None:
    """The policy's controls."""
    fit, is_busy = study.fitted, workspace().busy
    model, policy = fit.model, study.policy

    def choose(way: str) -> None:
        share = study.last_share if way == _WAYS[2] else None
        study.set_policy(None if way == _WAYS[0] else study.last_policy(share=share))

    def change(**fields: Any) -> None:
        study.set_policy(study.last_policy(**fields))

    def control(widget: Any, label: str, field: str, *options: Any, **look: Any) -> None:
        look = {"value": getattr(policy, field), "apply": lambda new: change(**{field: new})} | look
        name, look["width"] = f"policy_{field}", 215 if field == "review" else 190
        controls.edit(widget, label, *options, **look, name=name, disabled=is_busy)

    controls.edit(
        st.radio,
        "Accept options",
        list(_WAYS),
        value=_WAYS[0 if policy is None else 1 if policy.share is None else 2],
        apply=choose,
        horizontal=True,
        disabled=is_busy,
    )
    if policy is None:
        st.caption(
            "Say what each mistake costs, or which share to accept, to get cut-offs for the score."
        )
        return
    with st.container(horizontal=True):
        grades = list(range(len(model.classes) - 1, 0, -1))
        wording = {grade: decisions.good_grades(model, grade) for grade in grades}
        control(st.selectbox, "Good means", "least_good", grades, format_func=wording.get)
        amount = {"min_value": 0.0, "max_value": 1e15, "step": 1.0, "format": "%.15g"}
        control(st.number_input, "Cost of accepting a bad one", "wrong_accept", **amount)
        control(st.number_input, "Cost of rejecting a good one", "wrong_reject", **amount)
        if policy.share is None:
            about = "A review is taken to decide rightly. With 0, nothing is reviewed."
            control(
                st.number_input,
                "Cost of a review (0: no reviews)",
                "review",
                value=policy.review or 0.0,
                apply=lambda new: change(review=new or None),
                help=about,
                **amount,
            )
        else:
            control(
                st.number_input,
                "Share to accept, in %",
                "share",
                value=round(100 * policy.share, 6),
                apply=lambda new: change(share=new / 100),
                **amount | {"min_value": 0.1, "max_value": 100.0},
            )
    st.caption(
        "The cut-offs are saved with the model: Ranking, `capacitas score` and the Excel scorer "
        "apply them."
    )
