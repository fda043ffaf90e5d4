"""A capacity as tables and sentences. Both jobs show capacities."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.wording import counted, listed, quoted
from capacitas.capacity.capacity import Capacity

# An interaction index below this prints as 0.00 or 0.01.
NEGLIGIBLE = 0.015


def importance_finding(capacity: Capacity) -> str:
    """The criteria that matter most and least."""
    values = capacity.shapley().sort_values(ascending=False)
    top, bottom = values.iloc[0], values.iloc[-1]
    if len(values) == 1:
        return f"{quoted(values.index[0])} is the only criterion."
    if top - bottom < 0.01:
        return "All criteria matter about equally."
    most, least = values.index[values > top - 0.005], values.index[values < bottom + 0.005]
    return (
        f"{listed(most, most=3)} {'matters' if len(most) == 1 else 'matter'} most ({top:.0%}), "
        f"and {listed(least, most=3)} least ({abs(bottom):.0%})."
    )


def interaction_finding(capacity: Capacity, intervals: pd.DataFrame | None = None) -> str:
    """The most complementary and the most redundant pair; with ``intervals``, among the sure."""
    if capacity.k == 1:
        return "No criteria interact: the score is a weighted mean of their utilities."
    matrix = capacity.interactions()
    values, names = np.nan_to_num(matrix.to_numpy()), capacity.criteria
    if intervals is not None:
        values[np.triu_indices(len(names), 1)] *= intervals["sure"].to_numpy()
        values = np.triu(values)
    found = []
    for sign, meaning in ((1, "you need both {} and {}"), (-1, "either {} or {} will do")):
        i, j = np.unravel_index(np.argmax(sign * values), values.shape)
        if sign * values[i, j] >= NEGLIGIBLE:
            pair = meaning.format(quoted(names[i]), quoted(names[j]))
            found.append(f"{pair} ({values[i, j]:+.2f})")
    if not found and intervals is not None:
        return "No pair of criteria is sure to interact much."
    if not found:
        return "No pair of criteria interacts much: the model is close to a weighted mean."
    return f"Above all, {', while '.join(found)}."


def surface_finding(capacity: Capacity, first: str, second: str) -> str:
    """How to read a pair's contours."""
    index, a, b = capacity.interaction([first, second]), quoted(first), quoted(second)
    if abs(index) < NEGLIGIBLE:
        return f"{a} and {b} hardly interact ({index:+z.2f}): each counts on its own."
    if abs(index) < 0.25 * capacity.shapley()[[first, second]].max():
        kind = "complement" if index > 0 else "replace"
        return (
            f"{a} and {b} {kind} each other a little ({index:+.2f}), which bends the contours "
            "slightly."
        )
    if index > 0:
        return (
            f"You need both {a} and {b} ({index:+.2f}): the contours point to the lower left, so "
            "it pays most to improve the weaker of the two."
        )
    return (
        f"Either {a} or {b} will do ({index:+.2f}): the contours point to the upper right, so the "
        "stronger of the two counts most."
    )


def intervals_finding(intervals: pd.DataFrame) -> str:
    """Whether the most important criterion stands clear of the rest."""
    top = intervals.sort_values("shapley", ascending=False)
    rivals = top.index[1:][top["high"].iloc[1:] >= top["low"].iloc[0]]
    low, high = top["low"].iloc[0], top["high"].iloc[0]
    span = f"{quoted(top.index[0])} lies between {low:.0%} and {high:.0%}"
    overlap = f"overlapping with {listed(rivals, most=3)}" if len(rivals) else "clear of the rest"
    return f"Lines show 95% intervals: {span}, {overlap}."


def signs_finding(intervals: pd.DataFrame) -> str:
    """How many interactions have a sure sign."""
    if not intervals["sure"].any():
        return "All cells are faded, as their intervals hold 0."
    if intervals["sure"].all():
        return "Every pair's sign is sure."
    return (
        f"The sign is sure for {intervals['sure'].sum():,} of {counted(len(intervals), 'pair')}; "
        "the others are faded."
    )


def capacity_table(capacity: Capacity) -> pd.DataFrame:
    """A row a set of criteria: its members, Möbius value, weight μ and interaction index."""
    mobius = capacity.mobius()
    width = max(map(len, mobius))
    members = [[*names, *[""] * (width - len(names))] for names in mobius]
    return pd.DataFrame(members, columns=[f"criterion_{i + 1}" for i in range(width)]).assign(
        mobius=list(mobius.values()),
        capacity=[capacity.weight(names) for names in mobius],
        interaction=[capacity.interaction(names) for names in mobius],
    )


def indices_table(capacity: Capacity, directions: Mapping[Any, str] | None = None) -> pd.DataFrame:
    """A row a criterion: Shapley and Banzhaf values, veto, favour, and its pairs' interactions."""
    columns = [capacity.shapley(), capacity.banzhaf()]
    if directions is not None:
        columns.insert(0, pd.Series(dict(directions), name="direction"))
    if len(capacity.criteria) > 1:
        columns += [capacity.veto(), capacity.favour()]
    pairs = capacity.interactions().add_prefix("interaction with ")
    return pd.concat([*columns, pairs], axis=1).rename_axis("criterion").reset_index()


def higher_order_table(capacity: Capacity) -> pd.DataFrame:
    """The interaction index of sets of three or more criteria, strongest first."""
    sets = [names for names in capacity.mobius() if len(names) > 2]
    table = pd.DataFrame(
        {
            "criteria": [" + ".join(names) for names in sets],
            "size": [len(names) for names in sets],
            "interaction": np.array([capacity.interaction(names) for names in sets]),
        }
    )
    return table.sort_values("interaction", key=np.abs, ascending=False, ignore_index=True)


def shape_table(capacity: Capacity) -> pd.DataFrame:
    """Orness, entropy and variance. One that cannot be had for this capacity is left out."""
    rows = []
    for index, meaning in (
        (capacity.orness, "0: the weakest criterion decides; 1: the strongest does"),
        (capacity.entropy, "0: one criterion decides each score; 1: all count equally"),
        (capacity.variance, "0: all count equally; 1: one criterion decides each score"),
    ):
        with suppress(InputError):
            rows.append((index.__name__, index(), meaning))
    return pd.DataFrame(rows, columns=["index", "value", "meaning"])
