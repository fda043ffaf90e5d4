"""Shares for products that compete: overall and by segment, along a price, and at whose cost."""

from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import Finding, InputError
from capacitas._util.wording import listed, plain, quoted
from capacitas.roles.names import is_called
from capacitas.study.figures.marks import interval_plot
from capacitas.study.options.asked import Scenario
from capacitas.study.options.choosers import Choosers, value_text
from capacitas.study.options.figures.sweep import sweep_plot
from capacitas.study.options.scenarios import products_of, untested
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section

_SWEEP_POINTS = 17


def simulator(results: Worked, *, shown: str | None = None) -> Section | None:
    """The user's scenarios; or just the one ``shown``, which may be the example."""
    scenarios = results.asked.scenarios if shown is None else {shown: results.scenarios[shown]}
    if (choosers := results.choosers) is None or not scenarios:
        return None
    parts, money = [], results.money
    if money != results.asked.money and not is_called(money, "money"):
        money = None  # Another number brings no revenue.
    for i, (name, scenario) in enumerate(scenarios.items()):
        try:
            parts += _of_scenario(choosers, scenario, money, f"scenario_{i}", name)
        except InputError as fault:  # It may have been made for another model.
            parts.append(
                Section(f"scenario_{i}", name, cautions=[Finding(str(fault), "scenario_failed")])
            )
    note = "Shares are of choice among these products alone, with all equally known and available."
    return Section("simulator", "Simulated shares", note=note, parts=parts)


def _of_scenario(
    choosers: Choosers, scenario: Scenario, money: str | None, key: str, name: str
) -> list[Section]:
    products, crowd = products_of(choosers.model, scenario), choosers.crowd
    chances, focus = crowd.chances(products), min(scenario.focus, len(scenario.products) - 1)
    shares = (
        crowd.shares(chances, choosers.weights)
        .set_axis(products.index)
        .set_axis(["share", "from", "to"], axis=1)
    )
    table, (share, low, high) = shares.copy(), shares.iloc[best := int(shares["share"].argmax())]
    if (segments := choosers.segments) is not None and len(segments.shares) > 1:
        for title, members in zip(segments.shares.index, segments.chances.T, strict=True):
            table[title] = crowd.shares(chances, members * segments.people.weights)[
                "share"
            ].to_numpy()
    cautions = []
    if (outside := untested(choosers.model, products)).any():
        table["not tested"] = outside
        text = (
            f"Nobody was shown some values of {listed(outside.index[outside != ''])}. A number "
            "counts as the nearest that was tested, and a level or a gap as average, so those "
            "shares are guesses."
        )
        cautions.append(Finding(text, "untested"))
    leader = quoted(products.index[best])
    finding = f"{leader} has the largest share: {share:.1%} ({low:.1%} to {high:.1%})."
    shown = (
        products.astype(object).map(value_text, na_action="ignore").iloc[: len(scenario.products)]
    )
    sections = [
        Section(f"{key}_products", f"{name}: products", table=shown),
        Section(
            f"{key}_shares",
            f"{name}: shares",
            Finding(finding, "shares"),
            table=table,
            draw=lambda: interval_plot(shares, "Share", ".1%").update_xaxes(
                tickformat=".0%", rangemode="tozero"
            ),
            style=".1%",
            is_shown=True,
            cautions=cautions,
        ),
    ]
    if len(products) > 2:
        sections.append(_sources(choosers, chances, products, focus, key))
    if len(products) > 1 and money is not None:
        sections.append(_sweep(choosers, products, focus, money, key))
    return sections


def _sources(
    choosers: Choosers, chances: Floats, products: pd.DataFrame, focus: int, key: str
) -> Section:
    """Each rival's share without the product, and with it."""
    crowd, rivals = choosers.crowd, products.drop(products.index[focus])
    without = crowd.shares(crowd.chances(rivals), choosers.weights)["share"].to_numpy()
    beside = np.delete(crowd.shares(chances, choosers.weights)["share"].to_numpy(), focus)
    table = pd.DataFrame({"without it": without, "with it": beside}, rivals.index)
    table["part of its share"] = parts = (without - beside) / max((without - beside).sum(), 1e-12)
    who, rival = quoted(products.index[focus]), quoted(rivals.index[parts.argmax()])
    finding = f"{who} takes most from {rival}: {parts.max():.0%} of its share."
    title = f"From whom {products.index[focus]} takes its share"
    return Section(f"{key}_sources", title, Finding(finding, "sources"), table=table, style=".1%")


def _sweep(choosers: Choosers, products: pd.DataFrame, focus: int, money: str, key: str) -> Section:
    """Over the prices that were tested, with all else as it is."""
    model, crowd, rows = choosers.model, choosers.crowd, []
    points = model.known_tastes.points[model.inputs.index(money)]
    prices = np.linspace(points[0], points[-1], _SWEEP_POINTS)
    for price in prices:
        changed = products.assign(
            **{money: products[money].mask(np.arange(len(products)) == focus, price)}
        )
        rows.append(crowd.shares(crowd.chances(changed)[..., [focus]], choosers.weights))
    table = (
        pd.concat(rows)
        .set_axis(pd.Index(prices.round(9), name=money))
        .set_axis(["share", "from", "to"], axis=1)
    )
    table["revenue"] = table["share"] * prices
    best, who = int(table["revenue"].argmax()), quoted(products.index[focus])
    edge = ", the end of this range" if best in (0, len(prices) - 1) else ""
    finding = (
        f"As {quoted(money)} goes from {plain(prices[0], 4)} to {plain(prices[-1], 4)}, the share "
        f"of {who} goes from {table['share'].iloc[0]:.0%} to {table['share'].iloc[-1]:.0%}. "
        f"Revenue is highest where it is {plain(prices[best], 4)}{edge}."
    )
    return Section(
        f"{key}_sweep",
        f"{products.index[focus]}, by {money}",
        Finding(finding, "sweep"),
        note=f"Revenue is the share times {quoted(money)}, a person. The rivals stay as they are.",
        table=table,
        draw=partial(sweep_plot, table),
        style=".1%",
        styles={"revenue": ",.4g"},
    )
