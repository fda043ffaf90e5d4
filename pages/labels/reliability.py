"""Reliability: abstaining on whole rows, and on single pairs."""

from functools import partial

import streamlit as st

from capacitas.label_ranking.learners.catalogue import BASELINE, LEARNERS
from capacitas.study.labels import findings
from capacitas.study.labels.figures import completeness_plot
from pages.components import rejection_view, routes, status, text, widgets
from pages.components.state import workspace

study = workspace().labels
st.title("Reliability")
fit = status.need_fit(study)
if fit.comparison is None:
    rejection_view.stop_without_curves(routes.LABEL_FIT)

st.markdown(
    "A model may abstain: on the rows it is least sure of, or on single pairs of labels. Both "
    "curves use only rows that it had not seen."
)
learners = {
    LEARNERS[name].title: fit.comparison[name] for name in (study.learner_of(fit), BASELINE)
}
on_rows, on_pairs = st.columns(2, gap="large")
with on_rows:
    st.subheader("Setting rows aside")
    if study.learner_of(fit) == BASELINE:
        st.markdown("The consensus predicts the same for every row, so none is less sure.")
    else:
        by_fold, size = fit.comparison[study.learner_of(fit)].taus, len(fit.data[0])
        rejection_view.rejection(
            {name: accuracy.rejection for name, accuracy in learners.items()},
            partial(findings.tau_rejection_finding, by_fold=by_fold, size=size),
            cases="rankings",
            titles=("Least sure rows reviewed", "Kendall's τ on the rest"),
            style=".2f",
        )
        st.caption("The predictions on the Export page give each row's held-out confidence.")
with on_pairs:
    st.subheader("Leaving pairs open")
    threshold = rejection_view.threshold()
    curves = {name: accuracy.partial_orders for name, accuracy in learners.items()}
    own = next(iter(curves.values()))
    text.finding(findings.completeness_finding(own, threshold))
    widgets.figure(completeness_plot(curves, threshold), "completeness_correctness", own)
