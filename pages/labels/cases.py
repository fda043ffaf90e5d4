"""Choosing the learner, and the case to predict for: a row of a table, or one typed in."""

from typing import Any

import pandas as pd
import streamlit as st

from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import LEARNERS
from capacitas.study.figures.style import shortened
from capacitas.study.labels.predictions import Predictions
from capacitas.study.labels.study import LabelFit, LabelStudy
from pages.components import check_view, controls, text, widgets
from pages.components.matching_form import table_for
from pages.components.state import workspace

_MOST_LISTED = 2_000


def choose_learner(study: LabelStudy, fit: LabelFit) -> None:
    """Let the user pick which of the fitted learners is in use."""
    controls.edit(
        st.selectbox,
        "Learner to predict with",
        list(fit.models),
        value=study.learner_of(fit),
        apply=study.pick,
        format_func=lambda name: LEARNERS[name].title,
        width=340,
    )


def fitted_row(study: LabelStudy, fit: LabelFit) -> tuple[Predictions, int, str]:
    """The predictions for the fitted table, one of its rows, and what to say of that row."""
    assert fit.description is not None
    with st.spinner("Predicting each row by a model that has not seen it"):
        predictions = fit.predictions(study.learner_of(fit))
    names = None if predictions.names is None else predictions.names.iloc[predictions.cases]
    key = f"fitted_row_{id(fit.description)}"
    row = int(predictions.cases[_pick_row(predictions.rows[predictions.cases], names, key)])
    assert predictions.is_held_out is not None
    seen = (
        "was held out for this prediction" if predictions.is_held_out[row] else "the model has seen"
    )
    if not fit.description.answers.named[row].any():
        return predictions, row, "The row itself has no answer."
    answer = fit.description.rankings.in_words(row)
    return predictions, row, f"The row itself, which {seen}, says {answer}."


def typed_case(model: LabelRanker) -> pd.DataFrame:
    """A form with a field a feature, starting from typical values."""
    values: dict[str, object] = {}
    look: dict[str, Any] = {"persist_state": "session", "width": 172}
    with st.container(horizontal=True):
        for feature in model_of(model).features:
            label, key = text.literal(feature.name), f"case_{id(model)}_{feature.name}"
            if feature.kind == "number":
                values[feature.name] = st.number_input(
                    label, value=feature.median, step=feature.step, format="%g", key=key, **look
                )
            else:
                usual = int(feature.median)
                values[feature.name] = st.selectbox(label, feature.levels, usual, key=key, **look)
    return pd.DataFrame(values, index=[1])


def row_of_new_file(model: LabelRanker, threshold: float) -> tuple[Predictions, int]:
    """Predictions for all rows of an upload, and one of those rows; without one the page ends."""
    table = table_for(model_of(model), "cases", "Upload cases with the same features")
    if table is None:
        st.stop()
    cached, views = workspace().cached, ["Predictions", check_view.TITLE]
    view = st.segmented_control(
        "Show", views, default=views[0], required=True, key="cases_view", persist_state="session"
    )
    if view == check_view.TITLE:
        check_view.show(workspace().labels, model, table)
        st.stop()
    with text.stopping_at_faults():
        predictions = cached("cases", (model, table), lambda: Predictions.of_file(model, table))
    text.warnings(predictions.warnings)
    results = cached("case table", (predictions, threshold), lambda: predictions.table(threshold))
    shown = {
        name: st.column_config.NumberColumn(shortened(name, 24), help=text.literal(name))
        for name in results.columns[2:]
        if len(name) > 24
    }
    confidence = st.column_config.NumberColumn(format="%.2f")
    widgets.paged_table(results, "predictions", column_config=shown | {"confidence": confidence})
    widgets.csv_download("Predictions (CSV)", "new_predictions.csv", lambda: results)
    return predictions, _pick_row(predictions.rows, predictions.names, f"new_row_{id(table)}")


def _pick_row(rows: pd.Index, names: pd.Series | None, key: str) -> int:
    def describe(i: int) -> str:
        return f"Row {rows[i]} of the file" + ("" if names is None else f": {names.iloc[i]}")

    if len(rows) <= _MOST_LISTED:
        return widgets.pick_one("Case", len(rows), describe, key)
    first, last = int(rows.min()), int(rows.max())
    label = f"Case, by its row in the file, from {first:,} to {last:,}"
    row = st.number_input(label, first, last, key=key, persist_state="session")
    nearest = int(abs(rows.to_numpy() - row).argmin())
    instead = "" if rows[nearest] == row else f"Row {row} starts no case. The nearest is: "
    st.caption(text.literal(instead + describe(nearest)))
    return nearest
