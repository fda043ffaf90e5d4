"""Choosing the learner, and the case to predict for: a row of a table, or one typed in."""

import pandas as pd
import streamlit as st

from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import LEARNERS
from capacitas.study.figures.style import shortened
from capacitas.study.labels.study import LabelFit, LabelStudy
from capacitas.study.labels.tables import predict_table
from pages.components import controls, text, widgets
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


def own_row(fit: LabelFit) -> tuple[pd.DataFrame, str]:
    """A row of the fitted table, and the ranking that it gave."""
    assert fit.description is not None
    problem = fit.description.problem
    row = _pick_row(problem.features, problem.names, f"own_row_{id(fit.description)}")
    return problem.features.iloc[[row]], problem.rankings.in_words(row)


def typed_case(model: LabelRanker) -> pd.DataFrame:
    """A form with a field a feature, starting from typical values."""
    values: dict[str, object] = {}
    with st.container(horizontal=True):
        for feature in model.fitted.features:
            label, key = text.literal(feature.name), f"case_{id(model)}_{feature.name}"
            if feature.kind == "number":
                values[feature.name] = st.number_input(
                    label,
                    value=feature.median,
                    step=feature.step,
                    format="%g",
                    key=key,
                    persist_state="session",
                    width=172,
                )
            else:
                values[feature.name] = st.selectbox(
                    label,
                    feature.levels,
                    int(feature.median),
                    key=key,
                    persist_state="session",
                    width=172,
                )
    return pd.DataFrame(values, index=[1])


def row_of_new_file(model: LabelRanker) -> pd.DataFrame:
    """Predictions for all rows of an upload, and one of those rows; without one the page ends."""
    table = table_for(model.fitted, "cases", "Upload cases with the same features")
    if table is None:
        st.stop()
    with text.stopping_at_faults():
        rows, names, results, warnings = workspace().cached(
            "cases", (model, table), lambda: predict_table(model, table)
        )
    text.warnings(warnings)
    shown = {
        name: st.column_config.NumberColumn(shortened(name, 24), help=text.literal(name))
        for name in results.columns[2:]
        if len(name) > 24
    }
    confidence = st.column_config.NumberColumn(format="%.2f")
    widgets.paged_table(results, "predictions", column_config=shown | {"confidence": confidence})
    widgets.csv_download("Predictions (CSV)", "new_predictions.csv", lambda: results)
    return rows.iloc[[_pick_row(rows, names, f"new_row_{id(table)}")]]


def _pick_row(rows: pd.DataFrame, names: pd.Series | None, key: str) -> int:
    def describe(i: int) -> str:
        return f"Row {rows.index[i]} of the file" + ("" if names is None else f": {names.iloc[i]}")

    if len(rows) <= _MOST_LISTED:
        return widgets.pick_one("Case", len(rows), describe, key)
    first, last = int(rows.index.min()), int(rows.index.max())
    label = f"Case, by its row in the file, from {first:,} to {last:,}"
    row = st.number_input(label, first, last, key=key, persist_state="session")
    nearest = int(abs(rows.index.to_numpy() - row).argmin())
    instead = "" if rows.index[nearest] == row else f"Row {row} starts no case. The nearest is: "
    st.caption(text.literal(instead + describe(nearest)))
    return nearest
