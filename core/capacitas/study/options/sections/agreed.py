"""What a committee says, beside what it does: agreed weights against learned ones."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Ints
from capacitas._util.errors import Finding, InputError
from capacitas._util.wording import counted, listed, plain, quoted
from capacitas.capacity.reweighting import NO_WEIGHT, weighted_mean
from capacitas.capacity.themes import THE_REST, Blocks, membership
from capacitas.choquet.analysis.bootstrap import shortfall_of, weight_intervals
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.shapes.certainty import CANNOT_TELL
from capacitas.study.capacities import too_few
from capacitas.study.options.accuracy import paired_finding
from capacitas.study.options.figures.weights import agreed_plot
from capacitas.study.options.sections.worked import Worked
from capacitas.study.options.tables import ranking_table
from capacitas.study.section import Section

MORE, LESS, CLOSE = "clearly more", "clearly less", "close"
# An interval that lies within this of the agreed weight is close to it.
_CLOSE = 0.05
_MOST_CHANGES = 20
_BY_THE_RULE = "Each side has chances of its own, and so its own cut-offs by your rule."
_BY_THE_MARKS = "Both ranks are by the marks alone, with the judges' harshness allowed for."
_NO_INTERVALS = "Intervals need a model that uses the learned weights."
_NO_DECISION = "No decision changes."


def _side(results: Worked, side: str) -> ChoquetModel | None:
    """The model of the "learned" or the "agreed" weights. One not yet fitted gives only scores."""
    model, fit = results.model, results.fit
    if model.params.agreed_margin == {"learned": None, "agreed": 0}[side]:
        return model
    if side in fit.sides:
        options = fit.description and fit.description.problem.options
        return fit.sides[side].deciding(model.decision.policy if model.decision else None, options)
    if model.params.agreed_margin is not None:
        return None
    mean = weighted_mean(model.capacity, *model.params.agreed_among(model.inputs))
    return model.model_copy(update={"capacity": mean, "decision": None})


def agreed(results: Worked) -> Section | None:
    """Both sets of weights, where they clearly differ, and how accurate each is."""
    model, refits, names = results.model, results.fit.refits, ("agreed", "Agreed against learned")
    if not model.params.agreed:
        return None
    try:
        blocks, weights = model.params.agreed_among(model.inputs)
    except InputError as fault:
        return Section(*names, cautions=[Finding(f"Among the agreed weights: {fault}", "agreed")])
    members, margin = membership(blocks, model.inputs), model.params.agreed_margin
    table, told = weights.rename_axis("weight of").to_frame("agreed"), list[str]()
    if (learned := _side(results, "learned")) is not None:
        table["learned"] = learned.capacity.shapley() @ members
    if margin:
        table["in use"] = model.capacity.shapley() @ members
        told.append(f"The model is held within {plain(100 * margin)} points of each agreed weight.")
    elif margin == 0:
        told.append("The model uses the agreed weights, as a weighted mean on the learned curves.")
    elif refits:  # Those of a model that is held say nothing of the learned weights.
        low, high = weight_intervals(refits, members)[["low", "high"]].to_numpy().T
        is_close = np.maximum(high - weights, weights - low) <= _CLOSE
        kinds = [low > weights + NO_WEIGHT, high < weights - NO_WEIGHT, is_close]
        verdicts = np.select(kinds, [MORE, LESS, CLOSE], CANNOT_TELL)
        table = table.assign(low=low, high=high, verdict=verdicts)
        if shortfall := shortfall_of(refits):
            table["verdict"] = CANNOT_TELL
            told.append(f"The intervals are rough: {too_few(shortfall, 'what departs')}.")
    if learned is not None:
        told.insert(0, Finding(_departures(table), "departures"))
    table = table.sort_values("agreed", ascending=False, kind="stable")
    return Section(
        *names,
        base=_NO_INTERVALS if margin is not None and model.outcome.has_merit else "",
        note="A learned weight is a Shapley value: what going from worst to best adds, on the same "
        "curves. An agreed theme is split among its criteria as it was learned.",
        table=table,
        draw=partial(agreed_plot, table),
        style="z.0%",
        is_shown=True,
        more=[*told, *_accuracies(results)],
        cautions=_cautions(model, learned, blocks, weights),
    )


def _departures(table: pd.DataFrame) -> str:
    gaps = (table["learned"] - table["agreed"]).abs().sort_values(ascending=False, kind="stable")
    table = table.loc[gaps.index]
    cited = pd.Series(
        f"{quoted(name)} ({learned:z.0%} against the agreed {weight:.0%})"
        for name, weight, learned in table[["agreed", "learned"]].itertuples()
    )
    widest = f"The widest gap is for {cited[0]}."
    if "verdict" not in table:
        if gaps.max() < 0.005:
            return "The learned weights are the agreed ones, to within half a point."
        return f"{widest} Without intervals, that may be chance."
    ways = [
        f"{word} weight to {listed(names, quote=False, most=4)}"
        for word, verdict in (("more", MORE), ("less", LESS))
        if (names := cited[table["verdict"].to_numpy() == verdict].tolist())
    ]
    if ways:
        return f"Practice clearly gives {', and '.join(ways)}."
    if (table["verdict"] == CLOSE).all():
        return f"Practice follows the agreed weights, each to within {100 * _CLOSE:g} points."
    return f"The data cannot tell whether practice departs from the agreed weights. {widest}"


def _accuracies(results: Worked) -> list[Finding]:
    if (measured := results.fit.evaluation) is None or not (measured.learned and measured.agreed):
        return []
    sides = {"the agreed weights": measured.agreed, "the learned ones": measured.learned}
    text = paired_finding(measured, sides)
    if results.model.params.agreed_margin:
        text += f" Within the margin, {measured.model.c_indices.mean():.1%} are."
    return [Finding(text, "agreed_accuracy")]


def _cautions(
    model: ChoquetModel, learned: ChoquetModel | None, blocks: Blocks, weights: pd.Series
) -> list[str]:
    told, total = list[str](), sum((model.params.agreed or {}).values())
    if THE_REST in blocks:
        left = f"{weights[THE_REST]:.0%} is" if weights[THE_REST] else "Nothing is"
        told.append(
            Finding(
                f"{left} left for {listed(blocks[THE_REST])}, with no agreed weight.", "the_rest"
            )
        )
    if not weights.get(THE_REST) and not np.isclose(total, [1, 100]).any():
        shown = f"{plain(100 * total)}%" if total < 2 else plain(total)
        told.append(
            Finding(f"The agreed weights sum to {shown}, and are scaled to 100%.", "scaled")
        )
    if learned is not None:
        shapley, by_hand = learned.capacity.shapley(), model.params.curves or {}
        unlearned = [
            b for label, b in blocks.items() if weights[label] and shapley[b].sum() < NO_WEIGHT
        ]
        if names := [name for block in unlearned for name in block if name not in by_hand]:
            text = (
                f"No effect of {listed(names)} was learned, so the curve that gets the agreed "
                "weight is a guess. Check it, or set it by hand."
            )
            told.append(Finding(text, "unlearned_curve", names))
    return told


def agreed_changes(results: Worked, *, in_full: bool = False) -> Section | None:
    """The options whose decision changes under the agreed weights, then those whose rank does."""
    if results.table is None or not results.model.params.agreed:
        return None
    try:
        sides = {side: model for side in ("learned", "agreed") if (model := _side(results, side))}
    except InputError:  # The section of the weights says why.
        return None
    if len(sides) < 2 or not len((scored := results.scored).order):
        return None
    kinds = ["rank", "decision"] if all(model.decision for model in sides.values()) else ["rank"]
    if (sheets := results.standings) is None:
        tables = {
            side: ranking_table(model, scored.rows).set_axis(scored.labels).iloc[scored.order]
            for side, model in sides.items()
        }
        sets, note = scored.sets.numbers[scored.order], ""
    else:
        tables = {
            side: replace(sheets, model=model, grades=None, warnings=[])
            .panel.options(None)
            .set_axis(sheets.labels)
            for side, model in sides.items()
        }
        kinds, sets, note = ["rank"], np.zeros(len(sheets.labels), dtype=int), _BY_THE_MARKS
    table = pd.DataFrame({f"{k}, {side}": tables[side][k].array for k in kinds for side in sides})
    table = table.set_axis(tables["agreed"].index.rename("option"))
    ranks = table.iloc[:, :2].to_numpy(dtype=int)
    moves = np.abs(ranks[:, 0] - ranks[:, 1])
    told = [_first_place(ranks == 1, sets, table.index), "No option changes rank."]
    if moves.any():
        usual = np.quantile(moves[moves > 0], 0.5, method="higher")
        count = f"{np.count_nonzero(moves):,} of {counted(len(table), 'option')}"
        told[1] = (
            f"{count} change rank, at least half of them by {counted(int(usual), 'place')} or more."
        )
    differs = np.zeros(len(table), dtype=bool)
    if "decision" in kinds:
        before, after = table["decision, learned"], table["decision, agreed"]
        differs, note = (before != after).to_numpy(), _BY_THE_RULE
        ways = (before + " to " + after)[differs].value_counts()
        each = listed([f"{count:,} from {way}" for way, count in ways.items()], quote=False)
        told.append(f"The decision changes for {ways.sum():,}: {each}." if each else _NO_DECISION)
    if sets.any():
        table.insert(0, "set", np.array(scored.sets.names())[sets])
    order = np.lexsort([ranks.min(axis=1), ~differs])
    table = table.iloc[order[(differs | (moves > 0))[order] & (not results.is_choice_study)]]
    shown = table if in_full else table.head(_MOST_CHANGES)
    cut = f"These are the first {len(shown)} of {len(table):,}." if len(shown) < len(table) else ""
    title, shown_table = "What the agreed weights change", shown if len(shown) else None
    return Section("agreed_changes", title, "", cut, note, shown_table, more=told)


def _first_place(is_first: Bools, sets: Ints, names: pd.Index) -> str:
    """``is_first`` is (options, 2): by the learned weights, and by the agreed."""
    changed = pd.Series(is_first[:, 0] != is_first[:, 1]).groupby(sets).any()
    if len(changed) > 1:
        return f"The favourite changes in {changed.sum():,} of {len(changed):,} sets."
    learned, by_agreed = (listed(names[first], most=3) for first in is_first.T)
    if not changed.any():
        return f"The first place goes to {learned} either way."
    return f"The first place goes to {learned} as learned, and to {by_agreed} as agreed."
