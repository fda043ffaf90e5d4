"""What a choice study shows of tastes: part-worths, worth in money, traits and segments."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas._util.errors import Finding
from capacitas._util.wording import counted, listed, quoted, roughly
from capacitas.choquet.fitted import worths
from capacitas.choquet.people.hierarchy import censored
from capacitas.choquet.people.tastes import Tastes
from capacitas.study.figures.marks import interval_plot, named_heatmap
from capacitas.study.options.choosers import Choosers, flat_names, leanings, value_text
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section

_MOST_DRAWN, _MOST_IN_BRIEF = 60, 5
# With fewer people than this, only very different tastes would make a second segment.
_FEW_PEOPLE = 100


def on_people(tastes: Tastes) -> Finding:
    """Whether they differ."""
    who, beyond = f"The {tastes.people:,} people", ", beyond their traits" if tastes.traits else ""
    if tastes.differ == "yes":
        return Finding(f"{who} differ{beyond}, so each has personal tastes.", "people_differ")
    if tastes.differ == "no":
        return Finding(f"{who} are not shown to differ{beyond}: one model serves.", "people_alike")
    text = f"It cannot tell whether people differ{beyond}: that takes many, with several sets each."
    return Finding(text, "people_unknown")


def part_worths(results: Worked) -> Section | None:
    """A row for each criterion and value."""
    if (tastes := results.model.tastes) is None or (
        table := worths.part_worths(results.model)
    ).empty:
        return None
    by_criterion = table.groupby("criterion", sort=False)
    reach, spread = by_criterion["worth"].agg(np.ptp), by_criterion["spread"].max()
    ends = table[table["criterion"] == reach.idxmax()].sort_values("worth")["value"].iloc[[0, -1]]
    finding = (
        f"On average, {quoted(reach.idxmax())} makes the most difference: "
        f"{' to '.join(map(value_text, ends))} adds {reach.max():.2f} to the log-odds."
    )
    more: list[str] = [on_people(tastes)]
    if spread.max() > 0.005:
        more.append(f"They differ most on {quoted(spread.idxmax())}.")
    table.index = flat_names(
        pd.MultiIndex.from_arrays([table.pop("criterion"), table.pop("value").map(value_text)])
    )
    table.columns = pd.Index(["part-worth", "from", "to", "spread"])
    return Section(
        "part_worths",
        "Part-worths",
        Finding(finding, "part_worths"),
        note="Each is against its criterion's mean, with a 95% interval. A lead of 0.7 doubles the "
        "odds. The spread is the standard deviation among people.",
        table=table if spread.max() > 0.005 else table.iloc[:, :3],
        draw=partial(interval_plot, table.iloc[:_MOST_DRAWN, :3], "Part-worth", "+.2f", 0),
        style="z.2f",
        is_shown=True,
        more=more,
    )


def trade_offs(results: Worked) -> Section | None:
    """A row a step, in terms of money or another number."""
    if (unit := results.money) is None or (steps := worths.trade_offs(results.model, unit)).empty:
        return None
    told = "trade_offs", f"Worth in terms of {unit}"
    if np.isinf(steps["lower"]).any():
        return Section(
            *told,
            Finding(f"It cannot tell: {quoted(unit)} is not shown to matter.", "no_trade_offs"),
        )
    starts, ends = (steps[side].map(value_text) for side in ("start", "end"))
    table = steps.iloc[:, 3:].set_axis(["worth", "from", "to"], axis=1)
    table.index = pd.Index(steps["criterion"] + ": " + starts + " → " + ends, name="step")
    are_numbers = steps["end"].map(lambda value: isinstance(value, float))
    spans = steps.loc[are_numbers, ["start", "end"]].astype(float).reindex(steps.index)
    lengths = spans["end"] - spans["start"]
    if (lengths.fillna(1) != 1).any():
        table["worth a unit"] = (steps["worth"] / lengths).to_numpy()
    finding = f"No step is shown to be worth anything in {quoted(unit)}."
    if len(clear := table[table["from"] * table["to"] > 0]):
        step, worth, low, high, *each = max(clear.itertuples(), key=lambda row: abs(row[1]))
        rate = f", or {roughly(each[0])} a unit" if each and each[0] == each[0] != worth else ""
        finding = (
            f"On average, the largest step is {quoted(step)}, worth {roughly(worth)} in "
            f"{quoted(unit)} ({roughly(low)} to {roughly(high)}){rate}."
        )
    digits = int(np.clip(2 - np.log10(table["worth"].abs().max() or 1) // 1, 0, 8))
    return Section(
        *told,
        Finding(finding, "trade_offs"),
        note=f"A step is worth as much of {quoted(unit)} as would offset it, at its usual values. "
        "A loss has a worth below 0. Intervals hold 95%.",
        table=table,
        draw=partial(interval_plot, table.iloc[:_MOST_DRAWN, :3], unit, f",.{digits}f", 0),
        style=f"z,.{digits}f",
        styles={"worth a unit": "z,.3g"},
        is_shown=True,
    )


def traits(results: Worked) -> Section | None:
    """For each level of a trait that tells tastes, what gains most."""
    if (choosers := results.choosers) is None or not (tastes := choosers.model.known_tastes).tried:
        return None
    names = [trait.name for trait in tastes.traits]
    rest = [name for name in tastes.tried if name not in names]
    if not names:
        finding = f"No trait is shown to shift tastes, of {listed(rest, most=12)}."
        return Section("traits", "Traits", Finding(finding, "no_traits", rest))
    table = _by_trait(choosers)
    return Section(
        "traits",
        "Traits",
        Finding(f"Tastes clearly go with {listed(names)}.", "traits", names),
        f"Beyond those, nothing is shown for {listed(rest, most=12)}." if rest else "",
        "Each row gives the largest gap to everyone's part-worths, with the other "
        "traits held average. A trait goes with tastes; it need not cause them.",
        table,
        styles={"share of people": ".0%", "by up to": ".2f"},
    )


def _by_trait(choosers: Choosers) -> pd.DataFrame:
    tastes, profiles, rows = choosers.model.known_tastes, choosers.profiles, []
    shifts, start = np.array(tastes.shifts), 1
    everyone = pd.Series(profiles.to_numpy() @ censored(shifts[0], tastes.bounded), profiles.index)
    for trait in tastes.traits:
        values: Any = trait.levels or (trait.quantiles[1], trait.quantiles[-2])
        weights = shifts[0] + trait.columns(pd.Series(values)) @ shifts[start : start + trait.width]
        gains = (
            censored(weights, tastes.bounded) - censored(shifts[0], tastes.bounded)
        ) @ profiles.to_numpy().T
        shares, start = trait.shares or (np.nan, np.nan), start + trait.width
        for value, share, gain in zip(values, shares, gains, strict=True):
            who = value if trait.levels else f"about {roughly(value)}"
            rows.append((trait.name, who, share, *leanings(choosers.model, everyone, gain)[0]))
    return pd.DataFrame(
        rows, columns=["trait", "who", "share of people", "against the rest", "by up to"]
    )


def segments(results: Worked, *, in_full: bool = False) -> Section | None:
    """Each segment's size and part-worths, and who is in it."""
    if (choosers := results.choosers) is None or (classes := choosers.segments) is None:
        return None
    flagged, people = int(choosers.guessers.sum()), len(classes.chances)
    guessing = (
        f"The answers of {flagged:,} of {counted(people, 'person', 'people')} look random: "
        "guessing explains them far better than anyone's tastes. They still count, and the file of "
        "personal tastes marks them."
    )
    more = [
        Finding(guessing, "random_answers") if flagged else "Nobody's answers stand out as random."
    ]
    if len(classes.shares) == 1:
        thin = (
            " With so few people, only very different ones would show."
            if people < _FEW_PEOPLE
            else ""
        )
        finding = f"No separate segments stand out: tastes vary by degrees.{thin}"
        return Section("segments", "Segments", Finding(finding, "one_segment"), more=more)
    table = classes.worths.T.set_axis(flat_names(classes.worths.columns))
    table.columns = pd.Index([f"{name} ({share:.0%})" for name, share in classes.shares.items()])
    finding = (
        f"People fall into {len(classes.shares)} segments with different tastes. On average, the "
        f"likeliest segment has a chance of {min(classes.chances.max(axis=1).mean(), 0.99):.0%}."
    )
    section = Section(
        "segments",
        "Segments",
        Finding(finding, "segments"),
        note="Mean part-worths. Segments summarise tastes; they need not be separate groups.",
        table=table,
        draw=partial(_heatmap, table[:_MOST_DRAWN]),
        style="z.2f",
        more=more,
    )
    return classes.described(section, in_full=in_full)


def _heatmap(worths: pd.DataFrame) -> go.Figure:
    reach, ticks = float(worths.abs().to_numpy().max()), ["disliked", "average", "liked"]
    figure = named_heatmap(worths, span=(-reach, reach), ticks=ticks, joiner="for")
    return figure.update_layout(height=170 + 28 * len(worths))


def leaders(results: Worked) -> Section | None:
    """For a first page: the findings above, and the steps that are worth most."""
    if not results.is_choice_study or (first := part_worths(results)) is None:
        return None
    steps, others = trade_offs(results), filter(None, (traits(results), segments(results)))
    said = [first.more[0], *(section.finding for section in others)]
    if steps is None or steps.table is None:
        return Section("leaders", "What people value", first.finding, more=said)
    table = steps.table.iloc[
        np.argsort(-steps.table["worth"].abs().to_numpy(), kind="stable")[:_MOST_IN_BRIEF], :3
    ]
    table = table.rename(columns={"worth": f"worth in {results.money}"})
    return Section(
        "leaders", "What people value", steps.finding, table=table, style=steps.style, more=said
    )
