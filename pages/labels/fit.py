"""Fit and compare: learners on the same folds, beside the consensus."""

import streamlit as st

from capacitas.label_ranking.learners.catalogue import BASELINES, LEARNERS
from capacitas.study.labels import findings
from capacitas.study.section import ACCURACY
from pages.components import controls, routes, section_view, status, text
from pages.components.state import action, workspace
from pages.labels import cases
from pages.labels.results import results_of

space = workspace()
study = space.labels
st.title("Fit and compare")
description = status.need_data(study)

answer, heading = st.container(), st.container()
if description.problem.features.shape[1]:
    names = [name for name in LEARNERS if name not in BASELINES]
    controls.edit(
        st.pills,
        "Learners to compare with one consensus ranking",
        names,
        value=[name for name in study.settings.learners if name in names],
        apply=lambda picked: study.change_settings(learners=tuple(picked)),
        name="learners",
        selection_mode="multi",
        format_func=lambda name: LEARNERS[name].title,
    )
else:
    st.markdown("With no features there is one model to fit: the consensus ranking.")
status.start_button("Fit", study.fitting)
with answer:
    fit = status.work(study)
    if fit is None or (space.is_fitting and fit is study.fit):
        st.stop()
    heading.subheader("Fit other learners")
    status.provenance(study, fit, offer_refit=False)
    text.warnings(fit.warnings)
    if fit.comparison is None:
        if not space.busy:
            st.markdown(
                "Held-out accuracy has not been measured for this model. A full fit measures it."
            )
        st.stop()
    section_view.show_all(results_of(fit).at(ACCURACY))
    cases.choose_learner(study, fit)
    if study.picked not in fit.models and (note := findings.passed_over_note(fit.comparison)):
        st.caption(text.literal(note))
    status.link(routes.LABEL_PREDICTIONS, "See its predictions")

section_view.show_all(results_of(fit).at("missing labels"))
if fit.experiment is None:
    st.subheader("When labels are missing")
    st.markdown(
        "How much would each learner lose if people ranked fewer labels? This deletes ever more "
        "training labels at random, and takes about five times as long as the comparison."
    )
    st.button(
        "Run the experiment",
        on_click=action(lambda: space.start(study.experimenting())),
        disabled=space.busy,
    )
