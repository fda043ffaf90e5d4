"""Simulator: products that are typed or uploaded, and their shares. Every edit is kept."""

from functools import partial
from itertools import count
from pathlib import PurePath
from typing import Any

import streamlit as st

from capacitas._util.errors import InputError
from capacitas.choquet.analysis.simulation import MOST_PRODUCTS
from capacitas.study.options.asked import Product
from capacitas.study.options.scenarios import products_of, scenario_in
from pages.components import controls, section_view, text
from pages.components.state import action, workspace
from pages.components.uploads import table_uploader
from pages.options.choice_view import choose_money, need_tastes
from pages.options.results import offer_report

space = workspace()
study = space.options
st.title("Simulator")
results = need_tastes(study)
model, scenarios, key = results.model, results.scenarios, space.key("scenario")
name = st.session_state[key] if st.session_state.get(key) in scenarios else next(iter(scenarios))
scenario, products = scenarios[name], products_of(model, scenarios[name])


def change(**changes: Any) -> None:
    study.set_scenario(name, study.asked.scenarios.get(name, scenario).changed(**changes))


def change_product(place: int, field: str | None, value: Any) -> None:
    """A criterion's value, or with no ``field`` the name. Other edits may have come with it."""
    now = list(study.asked.scenarios.get(name, scenario).products)
    one = now[place]
    now[place] = (
        one.changed(name=value)
        if field is None
        else one.changed(values=one.values | {field: value})
    )
    change(products=now)


def keep(title: str, new: Any) -> None:
    """Under a name that no other has, and go to it."""
    study.set_scenario(name, scenario)
    free = next(
        n
        for i in count(1)
        if (n := f"{title} {i}" if i > 1 else title) not in study.asked.scenarios
    )
    study.set_scenario(free, new)
    st.session_state[key] = free


def rename(title: str) -> None:
    if not (title := title.strip()) or title in scenarios:
        raise InputError("Give it a name that no other scenario has.")
    study.ask(scenarios={title if old == name else old: one for old, one in scenarios.items()})
    st.session_state[key] = title


def card(place: int, product: Product) -> None:
    def edit(
        widget: Any, label: str, *options: Any, field: str | None, value: Any, **look: Any
    ) -> None:
        apply, known_as = partial(change_product, place, field), f"product_{name}_{place}_{field}"
        controls.edit(
            widget, text.literal(label), *options, value=value, apply=apply, name=known_as, **look
        )

    edit(st.text_input, "Name", field=None, value=product.name)
    for scale in (scale for scale in model.scales if scale.varies):
        value = product.values.get(scale.name, scale.example())
        if scale.levels:
            levels = list(dict.fromkeys([*scale.levels, *filter(None, [value])]))
            edit(st.selectbox, scale.name, levels, field=scale.name, value=value)
        else:
            number = float(value) if isinstance(value, int | float) else None
            edit(
                st.number_input,
                scale.name,
                field=scale.name,
                value=number,
                format="%.15g",
                step=1.0,
            )
    rest = scenario.products[:place] + scenario.products[place + 1 :]
    remove = partial(change, products=rest, focus=0)
    controls.quiet_button("Remove", "close", remove, key=f"remove_{place}", disabled=not rest)


with st.container(horizontal=True, vertical_alignment="bottom"):
    if len(scenarios) > 1:
        go = partial(st.session_state.__setitem__, key)
        controls.edit(st.selectbox, "Scenario", list(scenarios), value=name, apply=go, width=200)
    controls.edit(st.text_input, "Its name", value=name, apply=rename, width=200)
    controls.quiet_button("Copy", "content_copy", keep, name, scenario)
    controls.quiet_button(
        "Delete", "delete", study.set_scenario, name, None, disabled=not study.asked.scenarios
    )
    offer_report(study, results)
if not study.asked.scenarios:
    st.caption(
        "This is an example. Once you change it, it is kept with the study and joins the report."
    )
with st.container(horizontal=True):
    for place, product in enumerate(scenario.products):
        with st.container(border=True, width=170, gap="xsmall"):  # Two abreast on a phone.
            card(place, product)
    more = scenario.products[-1].changed(name=f"Product {len(scenario.products) + 1}")
    add = partial(change, products=(*scenario.products, more), focus=len(scenario.products))
    controls.quiet_button(
        "Add a product", "add", add, disabled=len(scenario.products) >= MOST_PRODUCTS
    )
with st.expander("Upload products", "products" in space.uploads):
    if (
        table := table_uploader("products", "A row a product, with a column for each criterion")
    ) is not None:
        with text.stopping_at_faults():
            uploaded = scenario_in(model, table)
        st.button(
            "Make it a scenario", on_click=action(keep, PurePath(table.source).stem, uploaded)
        )
with st.container(horizontal=True, vertical_alignment="bottom"):
    names = dict(enumerate(products.index[: len(scenario.products)]))
    focus = min(scenario.focus, len(names) - 1)
    controls.edit(
        st.selectbox,
        "Look closer at",
        names,
        value=focus,
        apply=lambda place: change(focus=place),
        width=220,
    )
    choose_money(study, results)
    if model.outcome.none is not None:
        controls.edit(
            st.toggle,
            "People may take none",
            value=scenario.with_none,
            apply=lambda on: change(with_none=on),
        )
for section in results.at("simulator", shown=name):
    section_view.show_all([part for part in section.parts if not part.name.endswith("_products")])
    st.caption(section.note)
