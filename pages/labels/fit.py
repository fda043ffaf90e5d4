"""Fit and compare: learners on the same folds, beside the consensus."""

import streamlit as st

from capacitas.label_ranking.learners.catalogue import BASELINE, BASELINES, LEARNERS
from capacitas.study.labels import findings, tables
from capacitas.study.labels.figures import comparison_bars, missing_labels_plot
from pages.components import controls, routes, status, text, widgets
from pages.components.state import action, workspace
from pages.labels import cases

space = workspace()
study = space.labels
st.title("Fit and compare")
description = status.need_data(study)


def title(name: str) -> str:
    return LEARNERS[name].title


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
        format_func=title,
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
    text.finding(findings.comparison_finding(fit.comparison))
    table = tables.comparison_table(fit.comparison)
    widgets.figure(comparison_bars(table, title(BASELINE)), "comparison", table)
    base = (fit.description or description).answers.base(comparing=True)
    st.caption(text.literal(f"{base} {findings.TAU_NOTE}"))
    if fit.comparison[BASELINE].sets is not None:
        st.subheader(
            "As sets of labels",
            help="Ranking loss: the share of pairs in which a label that does not apply is ahead "
            "of one that does. Hamming loss: the share of wrong yes-or-no calls. F1 is "
            "micro-averaged.",
        )
        text.finding(findings.sets_finding(fit.comparison))
        measures = tables.sets_table(fit.comparison)
        three = st.column_config.NumberColumn(format="%.3f")
        st.dataframe(
            measures, width="content", column_config=dict.fromkeys(measures.columns, three)
        )
    cases.choose_learner(study, fit)
    if study.picked not in fit.models and (note := findings.passed_over_note(fit.comparison)):
        st.caption(text.literal(note))
    st.page_link(
        routes.LABEL_PREDICTIONS, label="See its predictions", icon=":material/arrow_forward:"
    )

st.subheader("When labels are missing")
if fit.experiment is None:
    st.markdown(
        "How much would each learner lose if people ranked fewer labels? This deletes ever more "
        "training labels at random, and takes about five times as long as the comparison."
    )
    st.button(
        "Run the experiment",
        on_click=action(lambda: space.start(study.experimenting())),
        disabled=space.busy,
    )
else:
    text.finding(findings.missing_labels_finding(fit.experiment))
    widgets.figure(
        missing_labels_plot(fit.experiment, title(BASELINE)), "missing_labels", fit.experiment
    )
