"""Explanations of single options as tables and sentences, with values in their own units."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import Finding, collect_warnings
from capacitas._util.wording import listed, plain, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.contrast import entangled_pairs
from capacitas.choquet.analysis.explanations import one_option, shares_of_gap
from capacitas.choquet.data.metrics import TIE
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.shapes.certainty import CLEAR
from capacitas.study.section import Section
from capacitas.values.names import as_text


def value_text(value: object, digits: int = 7) -> str:
    """A cell for reading."""
    if isinstance(value, float | np.floating):
        return "missing" if np.isnan(value) else plain(float(value), digits)
    return "missing" if value is None or value is pd.NA else str(value)


def gap_table(model: ChoquetModel, a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """By criterion: the values of ``A`` and ``B``, and its ``share`` of A's lead."""
    rows = {"A": one_option(model, a)[0], "B": one_option(model, b)[0]}
    values = {side: row.astype(object).iloc[0].map(value_text) for side, row in rows.items()}
    table = pd.DataFrame(values).assign(share=shares_of_gap(model, a, b)).rename_axis("criterion")
    return table.sort_values("share", ascending=False, kind="stable")


def gap_finding(model: ChoquetModel, options: dict[str, pd.DataFrame]) -> str:
    """Which of two named options is ahead, and why."""
    capacity = model.capacity
    utilities = {name: one_option(model, row)[1] for name, row in options.items()}
    winner, loser = sorted(options, key=lambda name: -float(capacity.integral(utilities[name])))
    table = gap_table(model, options[winner], options[loser])
    if (gap := table["share"].sum()) <= model.tie:
        return f"{quoted(winner)} and {quoted(loser)} tie: they have the same score."

    def cited(row: int) -> str:
        return f"{quoted(table.index[row])} ({table['A'].iloc[row]} against {table['B'].iloc[row]})"

    lead = f"{gap:.3f}" if gap >= 0.0005 else "less than 0.001"
    text = f"{quoted(winner)} is ahead of {quoted(loser)} by {lead}, above all on {cited(0)}"
    if table["share"].iloc[-1] >= -TIE:
        return f"{text}; nothing that counts speaks for {quoted(loser)}."
    deciding = _deciding_interaction(
        capacity, utilities[winner], utilities[loser], winner, model.pair_table()
    )
    return f"{text}, although it is behind on {cited(-1)}.{deciding}"


def _deciding_interaction(
    capacity: Capacity, ahead: Floats, behind: Floats, winner: str, pairs: pd.DataFrame | None
) -> str:
    """The integral is the Shapley-weighted mean, less ½ I_ij |x_i − x_j|, plus higher terms."""
    by_importance = float(capacity.shapley().to_numpy() @ (ahead - behind))
    if by_importance > TIE:
        return ""
    opening = " By importance alone it would not be ahead; "
    interactions = np.nan_to_num(capacity.interactions().to_numpy())
    gains = interactions * (abs(behind[:, None] - behind) - abs(ahead[:, None] - ahead)) / 2
    i, j = np.unravel_index(gains.argmax(), gains.shape)
    lead = float(capacity.integral(ahead) - capacity.integral(behind))
    higher = lead - by_importance - gains.sum() / 2
    if gains[i, j] <= TIE or (higher > gains[i, j] and by_importance + gains.sum() / 2 <= 0):
        return f"{opening}interactions among three or more criteria decide."
    first, second = quoted(capacity.criteria[i]), quoted(capacity.criteria[j])
    if interactions[i, j] > 0:
        why = f"you need both {first} and {second}, and {quoted(winner)} is the more even on them"
    else:
        why = f"either {first} or {second} will do, and {quoted(winner)} stands out more on one"
    doubt, pair = "", (capacity.criteria[i], capacity.criteria[j])
    if pairs is not None and pairs.set_index(["first", "second"])["verdict"][pair] != CLEAR:
        doubt = " The data does not show it clearly, though."
    return f"{opening}an interaction decides: {why}.{doubt}"


def needs_section(name: str, title: str, needs: pd.DataFrame, goal: str) -> Section:
    """`least_improvements`, with those that would do first. ``goal`` is such as "be accepted"."""
    reachable = needs["score"].notna()
    in_full = needs["needed"].map(partial(value_text, digits=15))  # It is to be typed in again.
    steps = [
        f"{'+' if needed > now else ''}{plain(needed - now)}"
        if isinstance(needed, float) and not isinstance(now, str) and pd.notna([now, needed]).all()
        else ""
        for now, needed in zip(needs["now"], needs["needed"], strict=True)
    ]
    table = pd.DataFrame(
        {
            "now": needs["now"].map(value_text),
            "needed": in_full.where(reachable, "not reachable"),
            "change": steps,
            "new score": needs["score"],
        }
    )
    finding = f"No single criterion can improve enough to {goal}."
    if changes := [f"{quoted(at)} at {value}" for at, value in in_full[reachable].items()]:
        more = ", or one of the others below" if len(changes) > 3 else ""
        finding = f"To {goal}, it needs {' or '.join(changes[:3])}{more}."
    table = pd.concat([table[reachable], table[~reachable]])
    return Section(name, title, finding, table=table, style=".3f")


class Field(NamedTuple):
    """A criterion in a form. With ``levels``, the value is a position among them."""

    name: str
    levels: Sequence[str] | None
    value: float | None
    step: float


def fields_of(model: ChoquetModel, option: pd.DataFrame) -> list[Field]:
    """An option's values, each with a round step of about a fiftieth of its range."""
    row, fields = one_option(model, option)[0], []
    for scale in model.scales:
        value = float(scale.positions(row[scale.name])[0])
        step = 10.0 ** round(np.log10(np.ptp(scale.knots) / 50 or 1))
        step = max(step, 1.0) if scale.is_whole or row.dtypes[scale.name].kind in "iu" else step
        levels, cell = scale.levels, row[scale.name].iloc[0]
        if levels and np.isnan(value) and pd.notna(cell):  # A level that counts as average.
            levels, value = (*levels, as_text(cell)), len(levels)
        fields.append(Field(scale.name, levels, None if np.isnan(value) else value, step))
    return fields


def entanglement_warnings(model: ChoquetModel, rows: pd.DataFrame) -> list[str]:
    """The interactions that the rows of the fit cannot identify."""
    if model.training.k == 1:
        return []
    with collect_warnings():
        utilities = model.utilities(rows.iloc[:: 1 + len(rows) // 2_000])
    twins, nested = list[str](), list[str]()
    for i, j, correlation in entangled_pairs(utilities.to_numpy()):
        pair = f"{quoted(utilities.columns[i])} with {quoted(utilities.columns[j])}"
        if correlation <= 0.9 and model.method.learns_shapes:
            continue  # Such a fit has an interaction only where the data asks for it.
        (twins if correlation > 0.9 else nested).append(pair)
    messages = [
        f"Near-duplicates: {listed(twins, quote=False, most=4)}. The data cannot split importance "
        "between them, nor identify any interaction that they are in. Keep one of each.",
        f"The interaction of {listed(nested, quote=False, most=4)} cannot be identified, as one of "
        "the two is nearly always the weaker. Quantile scaling may help.",
    ]
    with_pairs = zip(messages, (twins, nested), strict=True)
    return [Finding(message, "entangled") for message, pairs in with_pairs if pairs]
