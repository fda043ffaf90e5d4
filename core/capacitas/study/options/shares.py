"""What a change to an option does to the shares of choice, and what it is worth."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.errors import collect_warnings
from capacitas._util.wording import listed, quoted, roughly
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.roles.names import is_called
from capacitas.study.options.explanations import fields_of
from capacitas.study.options.figures.chances import share_bars
from capacitas.study.options.scored import Option, Scored
from capacitas.study.section import Section

_POINTS, _MOST_LEVELS = 2_001, 6


def shares_of_choice(one_set: Scored, option: Option, score: float) -> Section:
    """Each option's share ``now``, and ``then``, when this one has another score."""
    scores, name = one_set.results["score"], quoted(option.name)
    changed = scores.mask(scores.index == option.row.index[0], score).to_numpy()
    with collect_warnings():  # Scoring has told of gaps.
        chances = partial(one_set.model.outcome.choice_chances, sets=one_set.sets)
        columns = {"now": chances(scores.to_numpy()), "then": chances(changed)}
    table = pd.DataFrame(columns, one_set.labels.rename("option")).dropna()
    table = table.sort_values("now", ascending=False, kind="stable")
    now, then = table.loc[option.name].to_numpy()
    finding = f"{name} has a share of {now:.1%}. Change a value to see the shares move."
    if abs(then - now) >= 0.0005:
        moves = (table["then"] - table["now"]).drop(option.name).abs()
        finding = (
            f"The share of {name} {'rises' if then > now else 'falls'} from {now:.1%} to "
            f"{then:.1%}. {quoted(moves.idxmax())} {'loses' if then > now else 'gains'} most: "
            f"{100 * moves.max():.1f} points."
        )
    draw = partial(share_bars, table)
    return Section("shares", "Shares of choice", finding, table=table, draw=draw)


def units_of(model: ChoquetModel) -> list[str]:
    """The numbers in which another change can be told, with money first."""
    shapley = model.capacity.shapley()
    names = [s.name for s in model.scales if not s.levels and s.varies and shapley[s.name] > 0.005]
    return sorted(names, key=lambda name: (not is_called(name, "money"), -shapley[name]))


def offset(
    model: ChoquetModel, values: Mapping[str, object], score: float, unit: str
) -> float | None:
    """The least change in ``unit`` that gives these values that score.

    Beyond the fitted range, the unit's mean slope is carried on.
    """
    (scale,) = (scale for scale in model.scales if scale.name == unit)
    row = pd.DataFrame([values])
    if np.isnan(now := scale.positions(row[unit])[0]):
        return None
    grid = np.union1d(np.linspace(*scale.span, _POINTS), [*scale.knots, now])
    with collect_warnings():  # The form tells of values beyond the range.
        gaps = model.scores(row.iloc[[0] * len(grid)].assign(**{unit: grid})) - score
    if abs(gaps[grid == now][0]) <= model.tie:
        return 0.0
    at = np.flatnonzero((gaps[:-1] * gaps[1:] <= 0) & (gaps[:-1] != gaps[1:]))
    crossings = grid[at] + np.diff(grid)[at] * gaps[at] / -np.diff(gaps)[at] - now
    if len(at):
        return float(crossings[np.abs(crossings).argmin()])
    slope, end = (gaps[-1] - gaps[0]) / np.ptp(grid), -1 if abs(gaps[-1]) < abs(gaps[0]) else 0
    return (
        None if abs(gaps[-1] - gaps[0]) <= model.tie else float(grid[end] - gaps[end] / slope - now)
    )


def current_values(model: ChoquetModel, option: Option) -> dict[str, object]:
    """As a form has them."""
    return {
        field.name: field.levels[int(field.value)]
        if field.levels and field.value is not None
        else field.value
        for field in fields_of(model, option.row)
    }


def worth_finding(
    model: ChoquetModel, option: Option, values: Mapping[str, object], unit: str
) -> str:
    """What the changes in a form are worth, other than any to the unit itself."""
    before = current_values(model, option)
    if not (changed := [name for name in before if name != unit and values[name] != before[name]]):
        return ""
    opening = f"The change to {listed(changed)}"
    amount = offset(model, {**values, unit: before[unit]}, option.score, unit)
    if amount is None:
        return f"{opening} cannot be offset: {quoted(unit)} makes no difference here."
    if amount == 0:
        return f"{opening} makes no difference to this option."
    return (
        f"{opening} is worth {roughly(abs(amount))} in {quoted(unit)}: with that much "
        f"{'more' if amount > 0 else 'less'}, {quoted(option.name)} would keep its share."
    )


def worths(model: ChoquetModel, option: Option, unit: str) -> Section:
    """For a step in each other criterion, the change in ``unit`` that would offset it."""
    before, rows = current_values(model, option), []
    for field, scale in zip(fields_of(model, option.row), model.scales, strict=True):
        if field.name == unit or field.value is None or not scale.varies:
            continue
        step = field.step * (1 if field.value + field.step <= scale.knots[-1] else -1)
        changes: dict[str, object] = {_signed(step): field.value + step}
        if field.levels:
            others = [level for level in field.levels if level != before[field.name]]
            changes = {f"to {level}": level for level in others[:_MOST_LEVELS]}
        for change, value in changes.items():
            amount = offset(model, before | {field.name: value}, option.score, unit)
            rows.append((field.name, change, "none would" if amount is None else _signed(amount)))
    return Section(
        "worths",
        "What a change is worth",
        note="Each change alone, from this option's own values. Offset by that much, the option "
        "keeps its share; beyond the tested range, the mean rate is carried on. Another option may "
        "have other rates. The Tastes page has the mean ones, with intervals.",
        table=pd.DataFrame(rows, columns=["criterion", "change", f"offset by {unit}"])
        if rows
        else None,
    )


def _signed(change: float) -> str:
    return ("+" if change > 0 else "−" if change < 0 else "") + roughly(abs(change))
