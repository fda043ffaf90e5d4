"""Export: the report and its tables, the label ranker, its predictions and its capacities."""

import streamlit as st

from capacitas.formats.exports import tables_format
from capacitas.label_ranking import ChoquetPlackettLuce
from capacitas.study.labels import drivers, findings
from capacitas.study.labels.results import LabelResults
from pages.components import export_view, rejection_view, text
from pages.components.state import workspace
from pages.labels import cases

study = workspace().labels
st.title("Export")
if study.description is not None:
    st.subheader("To share")
    export_view.report(study, LabelResults)
    export_view.file(tables_format(), study)
    if study.results().fit is None and study.described.may_have_features:
        st.caption("With a model fitted to these answers, both also tell what drives each label.")
export_view.analysis(study)
fit = export_view.kept_fit(study)
if len(fit.models) > 1:
    cases.choose_learner(study, fit)
model = study.model_of(fit)
st.subheader("To use again")
export_view.model(study, findings.privacy_note(model))

if fit.description is not None:
    st.subheader("Predictions")
    with st.container(width=300):
        threshold, learner = rejection_view.threshold(), study.learner_of(fit)
    about = (
        "For each row of the fitted table, by a model that has not seen it: the confidence, every "
        "label's position, and the sure pairs."
    )
    export_view.table("Predictions", about, lambda: fit.predictions(learner).table(threshold))

if (choquet := fit.find(ChoquetPlackettLuce)) is not None:
    st.subheader("A label's capacity")
    label = st.selectbox("Label", drivers.real_labels(choquet), width=300)
    if (capacity := choquet.capacities_[label]) is None:
        text.finding(drivers.Drivers(choquet, label).finding)
    else:
        number = f"label_{choquet.labels_.index(label) + 1}_"
        export_view.capacity_files(capacity, choquet.directions_.T[label].to_dict(), number)
