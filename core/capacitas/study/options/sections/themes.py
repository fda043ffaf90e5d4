"""Importance, interactions, reasons and A against B, read by theme.

The themes that are ``opened`` show their criteria; by default all do.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.wording import quoted
from capacitas.capacity.background import Background, Spread
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.contrast import gap_shares
from capacitas.capacity.themes import blocks_by, membership
from capacitas.choquet.analysis.bootstrap import (
    score_intervals,
    shortfall_of,
    utilities_by_refit,
    weight_intervals,
)
from capacitas.choquet.analysis.explanations import shares_of_gap
from capacitas.choquet.shapes.certainty import CANNOT_TELL, CLEAR, SMALL, SMALL_INTERACTION
from capacitas.study import capacity_sections
from capacitas.study.capacities import importance_finding, intervals_finding
from capacitas.study.options.figures.weights import theme_tree
from capacitas.study.options.reasons import ON_ROWS, SHAPLEY, reasons_at
from capacitas.study.options.scored import Option, Scored
from capacitas.study.options.sections.ranking import first_set, named_pair
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section

# Of the fitted rows, so many stand for each refit's typical option.
_TYPICAL_ROWS = 500
_SLIGHT = 0.0005
_CELLS = (
    "A cell sums those pairs of two themes that are clear or in the model. Its interval allows for "
    "all their pairs, so one clear pair may not make it clear."
)
_SUMS = "A theme has the sum of its criteria's."


def _tree(results: Worked, measure: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    """Each theme and then its criteria, the largest first. ``measure`` takes a `membership`."""
    model, rows = results.model, list[pd.DataFrame]()
    whole, parts = (measure(model.membership(by)) for by in ("theme", "criterion"))
    by_size: dict[str, Any] = {
        "by": whole.columns[0],
        "key": np.abs,
        "ascending": False,
        "kind": "stable",
    }
    for theme in whole.sort_values(**by_size).index:
        members = parts.loc[model.themes.get(theme, [])].sort_values(**by_size)
        both = pd.concat([whole.loc[[theme]], members]).set_axis([theme] * (len(members) + 1))
        rows.append(both.assign(criterion=["", *members.index])[["criterion", *whole.columns]])
    return pd.concat(rows).rename_axis("theme")


def themes(results: Worked, *, opened: Collection[str] | None = None) -> Section | None:
    """Both importances as a tree; with refits, intervals."""
    model, refits, weights = results.model, results.fit.refits, results.weights
    if not model.themes:
        return None
    values = model.capacity.shapley().to_frame(SHAPLEY) if weights is None else weights

    def measure(members: pd.DataFrame) -> pd.DataFrame:
        sums = members.T @ values
        return sums.join(weight_intervals(refits, members)[["low", "high"]]) if refits else sums

    table, more = _tree(results, measure), list[str]()
    whole = table[table["criterion"] == ""]
    finding = f"{quoted(whole.index[0])} holds every criterion."
    if len(whole) > 1:
        finding = importance_finding(Capacity.from_mobius(whole[SHAPLEY].to_dict(), check=False))
    if refits:
        intervals = whole.rename(columns={SHAPLEY: "shapley"})
        more.append(intervals_finding(intervals, shortfall_of(refits)))
    if weights is not None and (leader := whole[ON_ROWS].idxmax()) != whole.index[0]:
        share = whole[ON_ROWS].max()
        more.append(f"On these rows, {quoted(leader)} moves the scores most ({share:.0%}).")
    return Section(
        "themes",
        "What matters, by theme",
        finding,
        note=f"Bars are Shapley values. {_SUMS} The ranking gives each option's sub-scores.",
        table=table,
        draw=partial(theme_tree, table, opened, "Importance", "z.0%"),
        style="z.0%",
        more=more,
    )


def theme_interactions(results: Worked, *, opened: Collection[str] | None = None) -> Section | None:
    """The heatmap of the sums over each two themes' pairs. By default no theme is opened."""
    model = results.model
    closed = {theme: names for theme, names in model.themes.items() if theme not in (opened or ())}
    blocks = blocks_by("theme" if closed else "criterion", closed, model.inputs)
    if not model.themes or len(blocks) < 2:
        return None
    members = membership(blocks, model.inputs)
    sums = members.T @ model.capacity.interactions().fillna(0) @ members
    across = {(first, second): sums[first][second] for first, second in combinations(blocks, 2)}
    alone = model.capacity.shapley() @ members - (sums.sum() - np.diag(sums)) / 2
    capacity = Capacity.from_mobius(alone.to_dict() | across, check=False)
    pairs = None if results.pairs is None else _summed_pairs(results.pairs, members)
    section = capacity_sections.interactions(capacity, pairs=pairs)
    finding = section.finding.replace("pair of criteria", "pair of themes")
    if capacity.k == 1 and pairs is None:
        finding = "No criteria of two different themes interact in this model."
    if section.table is not None:
        section = replace(section, table=section.table.drop(columns="rows_needed", errors="ignore"))
    title = "Which themes go together"
    return replace(section, name="theme_interactions", title=title, finding=finding, base=_CELLS)


def _summed_pairs(pairs: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    """As `pairs_of`, for blocks. The ends add up, so an interval holds however its pairs covary."""
    ends = np.sort(
        [members.loc[pairs[end]].to_numpy().argmax(axis=1) for end in ("first", "second")], axis=0
    )
    is_clear = pairs["verdict"] == CLEAR
    parts = pairs.assign(
        clear=is_clear, count=1, used=pairs["estimate"].where(is_clear, pairs["own"])
    )
    sums = (
        parts.groupby(list(ends))
        .sum(numeric_only=True)
        .loc[[*combinations(range(members.shape[1]), 2)]]
    )
    # The guesses at many pairs would add up to a large number that means nothing.
    estimates = sums["used"].where(sums["count"] > 1, sums["estimate"])
    lower, upper = (
        sums["lower"].clip(lower=-1).clip(upper=estimates),
        sums["upper"].clip(upper=1).clip(lower=estimates),
    )
    kinds = [
        (sums["clear"] > 0) & (lower * upper > 0),
        np.maximum(upper, -lower) <= SMALL_INTERACTION,
    ]
    table = pd.DataFrame(combinations(members.columns, 2), sums.index, ["first", "second"])
    table = table.assign(estimate=estimates, lower=lower, upper=upper)
    return table.assign(
        verdict=np.select(kinds, [CLEAR, SMALL], CANNOT_TELL), own=sums["own"], needed=0
    )


def _split(
    results: Worked,
    values: pd.Series,
    of_refits: Floats | None,
    opened: Collection[str] | None,
    words: tuple[str, str, str],
) -> tuple[Section, pd.Series]:
    """A difference of scores as a tree, whose ``words`` are name, title and axis; and by theme."""
    refits, (name, title, axis) = results.fit.refits, words

    def measure(members: pd.DataFrame) -> pd.DataFrame:
        sums = (values @ members).to_frame()
        if refits is None or of_refits is None:
            return sums
        low, high = score_intervals(refits, sums.to_numpy()[:, 0], of_refits @ members.to_numpy())
        return sums.assign(low=low, high=high)

    table = _tree(results, measure)
    note = _SUMS if of_refits is None else f"{_SUMS} Lines show 95% intervals."
    draw = partial(theme_tree, table, opened, axis, "+z.3f")
    section = Section(name, title, note=note, table=table, draw=draw, style="+z.3f")
    return section, table[table["criterion"] == ""].iloc[:, 1]


def _largest_each_way(sums: pd.Series, up: str, down: str) -> str:
    sums = sums[sums.abs() >= _SLIGHT]
    leading = sums[~np.sign(sums).duplicated()].items()
    told = [
        f"{quoted(theme)} {up if one > 0 else down} by {abs(one):.3f}" for theme, one in leading
    ]
    return f"Above all, {', while '.join(told)}." if told else "No theme makes a difference."


def _reasons_by_refit(results: Worked, scored: Scored, position: int) -> Floats:
    """(refits, criteria), each against the typical option on its own curves."""
    model, refits, described = results.model, results.fit.refits, results.fit.description
    assert refits is not None and described is not None
    rivals, known = (
        model.outcome.rivals(scored.sets, np.array([position])),
        described.problem.options,
    )
    rows, known = scored.rows.iloc[rivals], known.iloc[:: 1 + len(known) // _TYPICAL_ROWS]
    frame = pd.concat([model.columns_of(rows), model.columns_of(known)], ignore_index=True)
    sets, by_refit = model.outcome.sets_in(rows), []
    for capacity, utilities in zip(
        refits.capacities, utilities_by_refit(refits, frame), strict=True
    ):
        spreads = [Spread.from_rows(u[~np.isnan(u)]) for u in utilities[len(rows) :].T]
        reasons = Background(capacity, spreads).shapley(np.nan_to_num(utilities[: len(rows)]))
        by_refit.append(model.outcome.against_rivals(reasons, sets)[rivals == position])
    return np.concatenate(by_refit)


def theme_reasons(
    results: Worked,
    *,
    scored: Scored | None = None,
    a: Option | None = None,
    opened: Collection[str] | None = None,
) -> Section | None:
    """They sum to the score less that of the outcome's yardstick."""
    model = results.model
    if not model.themes or (scored := scored or first_set(results)) is None:
        return None
    a, of_refits = a or scored.option(0), None
    values = reasons_at(model, scored.rows, np.array([a.position])).iloc[0].rename("reason")
    if results.fit.refits and results.fit.description:
        if (key := (scored, a.position)) not in results.refit_reasons:
            results.refit_reasons[key] = _reasons_by_refit(results, *key)
        of_refits = results.refit_reasons[key]
    words = "theme_reasons", "Why it scores as it does, by theme", "What it adds to the score"
    section, sums = _split(results, values, of_refits, opened, words)
    typical = f"against {a.score - sums.sum():z.3f} for {model.outcome.yardstick}"
    largest = _largest_each_way(sums, "raises the score", "lowers the score")
    return replace(section, finding=f"{quoted(a.name)} scores {a.score:z.3f}, {typical}. {largest}")


def theme_a_against_b(
    results: Worked,
    *,
    a: Option | None = None,
    b: Option | None = None,
    opened: Collection[str] | None = None,
) -> Section | None:
    """They sum to A's lead."""
    model, refits, of_refits = results.model, results.fit.refits, None
    if not model.themes or (pair := named_pair(results, a, b)) is None:
        return None
    if (a := pair[0]).position == (b := pair[1]).position:
        return None
    if refits:
        utilities = utilities_by_refit(refits, model.columns_of(pd.concat([a.row, b.row])))
        of_refits = np.array(
            [gap_shares(c, *u) for c, u in zip(refits.capacities, utilities, strict=True)]
        )
    words = "theme_a_against_b", "One against the other, by theme", "← for B    ·    for A →"
    section, sums = _split(results, shares_of_gap(model, a.row, b.row), of_refits, opened, words)
    ways = (f"speaks for {quoted(option.name)}" for option in pair)
    who = f"A is {quoted(a.name)}, and B is {quoted(b.name)}."
    return replace(section, finding=_largest_each_way(sums, *ways), base=who)
