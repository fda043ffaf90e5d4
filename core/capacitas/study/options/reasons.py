"""Reasons in the user's words, and how much each criterion moves the rows at hand."""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.wording import plain, quoted
from capacitas.choquet.analysis.explanations import one_option
from capacitas.choquet.fitted.decisions import ACTIONS
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import importance, reasons
from capacitas.choquet.scales.kinds import Scale
from capacitas.study.options.measures import measure_of
from capacitas.values.names import as_text

# A reason below this prints as 0.000.
_SLIGHT = 0.0005
_MOST_ROWS = 20_000
_WAYS = {"accept": 1, "reject": -1}
SHAPLEY, ON_ROWS = "Shapley value", "on these rows"


def _value(cell: object, scale: Scale) -> str:
    if cell is None or cell is pd.NA or cell != cell:
        return "(missing)"
    if isinstance(cell, bool | np.bool_) or not isinstance(cell, int | float | np.number):
        return as_text(cell)
    if scale.are_codes(np.array(cell)):
        return f"(code {plain(float(cell))})"
    return plain(float(cell), grouped=not 1_800 < cell < 2_200)  # A year has no comma.


def _effect(reason: float) -> str:
    return f"{'raises' if reason > 0 else 'lowers'} the score by {abs(reason):.3f}"


def reasons_at(model: ChoquetModel, rows: pd.DataFrame, positions: Ints) -> pd.DataFrame:
    """Of the rows at these positions, against the outcome's yardstick."""
    outcome = model.outcome
    with collect_warnings():  # Scoring tells of gaps and clipped values.
        needed = outcome.rivals(outcome.sets_in(rows), positions)
        table = reasons(model, some := rows.iloc[needed])
        table[:] = outcome.against_rivals(table.to_numpy(), outcome.sets_in(some))
    return table.iloc[pd.Index(needed).get_indexer(pd.Index(positions))]


def reason_columns(
    model: ChoquetModel, rows: pd.DataFrame, count: int, positions: Ints | None = None
) -> pd.DataFrame:
    """Each row's largest reasons as text, such as "rent 1,400 lowers the score by 0.080".

    Where the model accepts or rejects a row, the reasons that speak for doing so come first.
    ``positions`` picks some of the rows.
    """
    positions = np.arange(len(rows)) if positions is None else positions
    signed = np.nan_to_num(reasons_at(model, rows, positions).to_numpy())
    rows = rows.iloc[positions]
    strengths = np.abs(signed)
    if model.decision:
        way = model.decision.actions(model.scores(rows)) - ACTIONS.index("review")
        strengths += signed * way[:, None] >= _SLIGHT
    order = np.argsort(-strengths, axis=1, kind="stable")[:, :count]
    texts = np.full(order.shape, None, dtype=object)
    for i, (name, (_, cells)) in enumerate(
        zip(model.inputs, model.columns_of(rows).items(), strict=True)
    ):
        row, place = np.nonzero((order == i) & (np.abs(signed[:, [i]]) >= _SLIGHT))
        pairs = zip(cells.iloc[row].tolist(), signed[row, i].tolist(), strict=True)
        texts[row, place] = [
            f"{name} {_value(cell, model.scales[i])} {_effect(reason)}" for cell, reason in pairs
        ]
    return pd.DataFrame(texts, rows.index, [f"reason {i + 1}" for i in range(order.shape[1])])


def reason_table(model: ChoquetModel, rows: pd.DataFrame, position: int) -> pd.DataFrame:
    """By criterion: one option's ``value`` and its ``reason``, the largest first."""
    row, _ = one_option(model, rows.iloc[[position]])
    values = list(map(_value, row.astype(object).iloc[0], model.scales))
    signed = reasons_at(model, rows, np.array([position])).to_numpy()[0]
    table = pd.DataFrame(
        {"value": values, "reason": signed}, pd.Index(model.inputs, name="criterion")
    )
    return table.sort_values("reason", key=np.abs, ascending=False, kind="stable")


def reason_finding(
    name: str,
    table: pd.DataFrame,
    typical: float,
    whom: str = "a typical option",
    decision: str | None = None,
) -> str:
    """The largest reason each way. First is that for the ``decision``, or else for the score."""
    way = _WAYS.get(decision or "", np.sign(table["reason"].sum()))
    opening = (
        f"{quoted(name)} scores {typical + table['reason'].sum():z.3f}, against {typical:z.3f} for "
        f"{whom}."
    )
    if (table := table[table["reason"].abs() >= _SLIGHT]).empty:
        return f"{opening} No criterion sets it apart."
    leading = table[~np.sign(table["reason"]).duplicated()]
    told = [f"{c} {value} {_effect(reason)}" for c, value, reason in leading.itertuples()]
    if leading["reason"].iloc[0] * way >= 0 or (len(told) == 1 and decision not in _WAYS):
        return f"{opening} Above all, {', while '.join(told)}."
    side, score = ("for", "high enough") if way > 0 else ("against", "too low")
    if len(told) == 1:
        return (
            f"{opening} No criterion counts {side} it, but its score is {score}, though {told[0]}."
        )
    return f"{opening} What counts most {side} it is that {told[1]}, though {told[0]}."


def importance_table(model: ChoquetModel, rows: pd.DataFrame) -> pd.DataFrame | None:
    """By criterion: its Shapley value and its importance on the rows, if any moves them."""
    sample = np.random.RandomState(0).permutation(len(rows))[:_MOST_ROWS]
    try:
        on_rows = importance(reasons_at(model, rows, sample))
    except InputError:
        return None
    table = pd.DataFrame({SHAPLEY: model.capacity.shapley().clip(lower=0), ON_ROWS: on_rows})
    return table.rename_axis("criterion")


def difference_finding(model: ChoquetModel, table: pd.DataFrame | None) -> str | None:
    """Why the two importances differ, where they do by much or put another criterion first."""
    if table is None or model.spreads is None:
        return None
    shapley, on_rows = table[SHAPLEY], table[ON_ROWS]
    excess, leader = shapley - on_rows, str(on_rows.idxmax())
    leads = on_rows.max() - on_rows.iloc[shapley.argmax()] >= 0.02
    if excess.max() < 0.05 and not leads:
        return None
    name = str(excess.idxmax())
    if why := measure_of(model.outcome).narrower_range:
        return (
            f"Within these {model.outcome.case}s, {quoted(leader)} moves the scores most "
            f"({on_rows.max():.0%}). A Shapley value weighs a criterion's whole range, {why}."
        )
    widths = pd.Series(
        [
            np.abs(np.subtract(s.utilities, np.dot(s.utilities, s.shares))) @ s.shares
            for s in model.spreads
        ],
        model.inputs,
    )
    if excess.max() < 0.05:
        wide = ": they spread over more of its range" if widths[leader] > widths @ shapley else ""
        return (
            f"On these rows, {quoted(leader)} moves the scores most ({on_rows.max():.0%}), though "
            f"its Shapley value is {shapley[leader]:.0%}{wide}."
        )
    why = "a Shapley value weighs its whole range, of which most rows use only a part"
    # Without interactions, each importance would be the Shapley value times the rows' width.
    if shapley[name] * (1 - widths[name] / (widths @ shapley)) < excess[name] / 2:
        why = "it counts together with other criteria, which in these rows leave it less say"
    text = f"On these rows, {quoted(name)} has {on_rows[name]:.0%} and not {shapley[name]:.0%}"
    first = f" {quoted(leader)} moves their scores most ({on_rows.max():.0%})." if leads else ""
    return f"{text}: {why}.{first}"
