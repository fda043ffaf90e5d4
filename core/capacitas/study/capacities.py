"""A capacity as tables and sentences. Both jobs show capacities."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.wording import capitalised, counted, listed, quoted
from capacitas.capacity.capacity import Capacity, terms_of
from capacitas.choquet.analysis.intervals import Shortfall
from capacitas.choquet.shapes.certainty import CANNOT_TELL, CLEAR, SMALL

# An interaction index below this prints as 0.00 or 0.01.
NEGLIGIBLE = 0.015
# Values this close print alike, or all but.
_ALIKE = 0.005
# An interaction is slight below this share of the larger of its two importances.
_SLIGHT = 0.25


def importance_finding(
    capacity: Capacity, difference: str | None = None, verdicts: Mapping[str, str] | None = None
) -> str:
    """The criteria that matter most and least. Beside a ``difference``, it names its measure.

    One whose effect is not shown, by the ``verdicts``, is not said to matter.
    """
    values = capacity.shapley().sort_values(ascending=False, kind="stable")
    top, bottom = values.iloc[0], values.iloc[-1]
    if len(values) == 1:
        return f"{quoted(values.index[0])} is the only criterion."
    measure = "By Shapley value, " if difference else ""
    alike = min(_ALIKE, top / 10)  # Among many criteria, every importance is small.
    if top - bottom < 2 * alike:
        return capitalised(f"{measure}all criteria matter about equally.")
    most, least = values.index[values > top - alike], values.index[values < bottom + alike]
    digits = int(top - bottom < 2 * _ALIKE)
    highest, lowest = (
        f"{value:z.{digits}%}" if len(names) == 1 else f"about {value:z.{digits}%} each"
        for value, names in ((top, most), (bottom, least))
    )
    if verdicts and all(verdicts[name] in (SMALL, CANNOT_TELL) for name in most):
        shown = [name for name in values.index if verdicts[name] == CLEAR]
        but = f" The effect is clear for {listed(shown, most=3)}." if shown else ""
        return (
            f"{measure}{listed(most, most=3)} {'has' if len(most) == 1 else 'have'} "
            f"the most weight ({highest}), but the data does not show a large effect there.{but}"
        )
    return (
        f"{measure}{listed(most, most=3)} {'matters' if len(most) == 1 else 'matter'} most "
        f"({highest}), and {listed(least, most=3)} least ({lowest})."
    )


def interaction_finding(
    capacity: Capacity, pairs: pd.DataFrame | None = None, doubted: Collection[str] = ()
) -> str:
    """The most complementary and the most redundant pair; with `pairs_of`, among the clear.

    Nothing is claimed of a criterion whose whole effect is ``doubted``.
    """
    if len(names := capacity.criteria) == 1:
        return "A single criterion has no other to interact with."
    if capacity.k == 1 and pairs is None:
        return (
            "No criteria interact in this model: its score is a weighted mean of their utilities."
        )
    first, second = np.triu_indices(len(names), 1)
    values = capacity.interactions().to_numpy()[first, second]
    if pairs is not None:
        values = pairs["estimate"].where(pairs["verdict"] == CLEAR, 0).to_numpy()
    is_clear = np.array([name not in doubted for name in names])
    values = values * (is_clear[first] & is_clear[second])
    clauses, has_ties = [], False
    for signed in (values, -values):
        if signed[best := signed.argmax()] >= NEGLIGIBLE:
            pair = _relation(capacity, names[first[best]], names[second[best]], values[best])
            equals = int((signed > signed[best] - _ALIKE).sum()) - 1
            likewise = f", and likewise for {counted(equals, 'other pair')}" if equals else ""
            clauses.append(f"{pair} ({values[best]:+.2f}){likewise}")
            has_ties |= equals > 0
    if clauses:
        text = ", while ".join(clauses)
        return f"{capitalised(text)}." if has_ties else f"Above all, {text}."
    if doubted or (pairs is not None and (pairs["verdict"] == CANNOT_TELL).any()):
        return "No pair of criteria is shown to interact much."
    return f"No pair of criteria interacts much{_beyond_pairs(capacity)}."


def _relation(capacity: Capacity, first: str, second: str, index: float) -> str:
    """One criterion will do for the other only if the stronger of the two always counts most."""
    a, b = quoted(first), quoted(second)
    lesser, greater = sorted(capacity.shapley()[[first, second]])
    if abs(index) < _SLIGHT * greater:
        return f"{a} and {b} {'complement' if index > 0 else 'replace'} each other a little"
    if index > 0:
        return f"you need both {a} and {b}"
    if -index > greater - lesser:
        return f"either {a} or {b} will do"
    return f"{a} and {b} partly replace each other"


def _beyond_pairs(capacity: Capacity) -> str:
    """Weak pairs do not make a weighted mean: a median of three has no pair's interaction."""
    if capacity.k == 1:
        return ""
    subsets, mobius = terms_of(capacity)
    sizes, weights = subsets.sizes, np.abs(mobius)
    # No score is further than this from the mean that is weighted by the importances.
    if weights @ (1 - 1 / sizes) < 0.05:
        return ": the model is close to a weighted mean"
    return ", but larger sets do" if weights[sizes > 2].max(initial=0) >= NEGLIGIBLE else ""


def surface_finding(capacity: Capacity, first: str, second: str) -> str:
    """How to read a pair's contours."""
    index, a, b = capacity.interaction([first, second]), quoted(first), quoted(second)
    weights = capacity.shapley()[[first, second]]
    if abs(index) < NEGLIGIBLE:
        opening = f"{a} and {b} hardly interact ({index:+z.2f})"
        if len(idle := weights.index[weights < _ALIKE]):
            verb = "has" if len(idle) == 1 else "have"
            return f"{opening}: {listed(idle)} {verb} next to no weight."
        mobius = capacity.mobius().items()
        if any({first, second} < {*names} and abs(m) >= NEGLIGIBLE for names, m in mobius):
            return f"{opening} on average, but they do together with other criteria."
        if abs(index) < _SLIGHT * weights.max():
            return f"{opening}: what one adds hardly depends on the other."
        return f"{opening}, as neither has much weight."
    opening = f"{capitalised(_relation(capacity, first, second, index))} ({index:+.2f})"
    if abs(index) < _SLIGHT * weights.max():
        return f"{opening}, which bends the contours slightly."
    if abs(index) <= weights.max() - weights.min():
        return (
            f"{opening}: each counts for {'more' if index > 0 else 'less'} where the other is "
            f"high, and {quoted(weights.idxmax())} matters more."
        )
    if index > 0:
        return (
            f"{opening}: the contours point to the lower left, so it pays most to improve the "
            "weaker of the two."
        )
    return (
        f"{opening}: the contours point to the upper right, so the stronger of the two counts most."
    )


def intervals_finding(intervals: pd.DataFrame, shortfall: Shortfall | None = None) -> str:
    """Whether the most important criterion stands clear of the rest. See `shortfall_of`."""
    if len(intervals) == 1:
        return "It has all the weight in every refit."
    if shortfall:
        return f"Lines show rough 95% intervals: {too_few(shortfall, 'what matters most')}."
    top = intervals.sort_values("shapley", ascending=False, kind="stable")
    rivals = top.index[1:][top["high"].iloc[1:] >= top["low"].iloc[0] - 1e-9]
    low, high = (f"{top[end].iloc[0]:z.0%}" for end in ("low", "high"))
    span = f"at {low}" if low == high else f"between {low} and {high}"
    overlap = f"overlapping with {listed(rivals, most=3)}" if len(rivals) else "clear of the rest"
    return f"Lines show 95% intervals: {quoted(top.index[0])} lies {span}, {overlap}."


def too_few(shortfall: Shortfall, question: str) -> str:
    """That the rows or groups cannot tell this, and how many would help."""
    count, unit = shortfall.count, shortfall.unit
    return (
        f"{counted(count, unit)} {'is' if count == 1 else 'are'} too few to tell {question}, and "
        f"about {shortfall.wanted:,} would help"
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
