"""A panel's standings, with how many are to be funded and the switch for letters."""

from dataclasses import replace

import streamlit as st

from capacitas.study.options.letters import letters_of
from capacitas.study.options.results import OptionResults
from capacitas.study.options.study import OptionStudy
from capacitas.study.section import Section
from pages.components import controls, section_view, text, widgets
from pages.options.results import offer_report, show_overview

_VIEWS = {
    "Standings": "standings",
    "What depended on who judged": "who judged",
    "The judges": "judges",
}


def letters_switch(study: OptionStudy, name: str) -> None:
    """One for all that is shown of the results, and all that is exported."""
    controls.edit(
        st.toggle,
        "Letters in place of the judges' names",
        value=study.asked.letters,
        apply=lambda letters: study.ask(letters=letters),
        name=f"letters_{name}",
        help="In the results and in every file that you export. The Data page keeps the names.",
    )


def _keyed(section: Section, file: str) -> Section:
    """The fitted table's and a later one's stand on one page."""
    parts = [_keyed(part, file) for part in section.parts]
    return replace(section, name=f"{section.name}_of_{file.removesuffix('.csv')}", parts=parts)


def show(study: OptionStudy, results: OptionResults, file: str) -> None:
    """The results must have standings."""
    standings, top = results.standings, study.asked.top
    assert standings is not None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.edit(
            st.number_input,
            "How many are to be funded",
            value=standings.panel.places(top),
            apply=lambda count: study.ask(top=count),
            name=f"top_{file}",
            min_value=1,
            max_value=len(standings.labels),
            width=200,
        )
        letters_switch(study, file)
        if results.later is None:
            offer_report(study, results)
        widgets.csv_download("Standings (CSV)", file, lambda: standings.for_export(top, 3))
    for tab, place in zip(tabs := st.tabs(list(_VIEWS)), _VIEWS.values(), strict=True):
        with tab:
            for i, section in enumerate(results.at(place)):
                section_view.show(_keyed(section, file), is_titled=i > 0)
    if results.later is None and not results.model.is_given:
        with tabs[0]:
            st.subheader("The panel's rule")
            st.markdown(text.literal(" ".join([results.on_importance[0], results.on_pairs])))
            show_overview(results)
    described = study.fitted.description if study.fit else None
    if study.asked.letters and results.later is None and described and described.is_panel:
        person = described.with_role("person")[0].name
        key = described.table.as_typed(person).groupby(letters_of(described.table, person)).first()
        with tab, st.expander("Who is who, for your eyes only"):
            widgets.paged_table(key.rename_axis("letter").to_frame(), "key", hide_index=False)
