"""Export: the label ranker as JSON, its predictions, and each label's capacity."""

import pandas as pd
import streamlit as st

from capacitas._util.errors import collect_warnings
from capacitas.label_ranking import ChoquetPlackettLuce
from capacitas.study.labels import drivers, findings, tables
from pages.components import export_view, text
from pages.components.state import workspace
from pages.labels import cases

study = workspace().labels
st.title("Export")
export_view.analysis(study)
fit = export_view.kept_fit(study)
if len(fit.models) > 1:
    cases.choose_learner(study, fit)
model = study.model_of(fit)
st.subheader("To use again")
export_view.model(study, findings.privacy_note(model))

if fit.description is not None:
    problem = fit.description.problem

    def predictions() -> pd.DataFrame:
        with collect_warnings():  # The fit has told of these rows' gaps.
            return tables.detailed_predictions(model, problem.features, problem.names)

    st.subheader("Predictions")
    about = "For each row of the fitted table: the model's confidence, and every label's position."
    export_view.table("Predictions", about, predictions)

if (choquet := fit.find(ChoquetPlackettLuce)) is not None:
    st.subheader("A label's capacity")
    label = st.selectbox("Label", drivers.real_labels(choquet), width=300)
    if (capacity := choquet.capacities_[label]) is None:
        text.finding(drivers.drivers_finding(choquet, label))
    else:
        number = f"label_{choquet.labels_.index(label) + 1}_"
        export_view.capacity_files(capacity, choquet.directions_.T[label].to_dict(), number)
