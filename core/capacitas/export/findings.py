"""What each result says, in one plain sentence."""

import numpy as np
import pandas as pd

from capacitas.base.wording import counted, in_rows, listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.evaluation.held_out import Evaluation
from capacitas.evaluation.significance import noise_margin

# An interaction index below this prints as 0.00 or 0.01.
_NEGLIGIBLE = 0.015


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


def interaction_finding(capacity: Capacity) -> str:
    """The most complementary and the most redundant pair."""
    matrix = capacity.interactions()
    values, names = np.nan_to_num(matrix.to_numpy()), capacity.criteria
    found = []
    for sign, meaning in ((1, "you need both {} and {}"), (-1, "either {} or {} will do")):
        i, j = np.unravel_index(np.argmax(sign * values), values.shape)
        if sign * values[i, j] >= _NEGLIGIBLE:
            pair = meaning.format(quoted(names[i]), quoted(names[j]))
            found.append(f"{pair} ({values[i, j]:+.2f})")
    if not found:
        return "No pair of criteria interacts much: the model is close to a weighted mean."
    return f"Above all, {', while '.join(found)}."


def accuracy_finding(evaluation: Evaluation) -> str:
    """Whether interactions pay, allowing for noise."""
    model, baseline = evaluation.model.c_indices, evaluation.weighted_mean.c_indices
    opening = f"On rows it has not seen, the model orders {model.mean():.1%} of pairs rightly"
    if model.mean() < 0.6:
        return f"{opening}, near the 50% of chance: these criteria say little about the grade."
    if evaluation.model is evaluation.weighted_mean:
        return f"{opening}. It is a weighted mean; try k = 2 to see whether interactions help."
    gain, margin = (model - baseline).mean(), noise_margin(model - baseline, 1 / len(model))
    opening += f", against {baseline.mean():.1%} for a weighted mean"
    if gain > margin:
        return f"{opening}: interactions help here."
    if gain > 0.002:
        return f"{opening}: interactions may help, but the difference is within noise."
    return f"{opening}: interactions do not help here, and k = 1 is simpler."


def convergence_finding(ranker: ChoquetRanker) -> str:
    """How close to the optimum the solver is known to be."""
    if ranker.C_ is None:
        return f"The linear programme was solved to its optimum, {ranker.objective_:.4g}."
    short = "" if ranker.gap_ <= ranker.tol else f", short of the tolerance of {ranker.tol:.2%}"
    return (
        f"After {counted(ranker.n_iter_, 'cutting plane')} the objective is certified to be within "
        f"{ranker.gap_:.3%} of the best possible{short}."
    )


def rejection_finding(curve: pd.Series, rejected: int, cases: str) -> str:
    """The reading of an accuracy–rejection curve at one point."""
    if rejected == 0:
        return f"With no review, {_per_cent(curve[0])} of {cases} are right."
    return (
        f"Review these {rejected}% of {cases}; the rest are {_per_cent(curve[rejected])} right, "
        f"against {_per_cent(curve[0])} with no review."
    )


def _per_cent(share: float) -> str:
    """Near the top, rounding must not promise perfection."""
    return f"{np.floor(share * 1000 + 1e-6) / 10:g}%" if share > 0.98 else f"{share:.0%}"


def settings_summary(ranker: ChoquetRanker) -> str:
    """The settings that made a model, in a line."""
    record = ranker._record
    trade_off = (
        f"C = {ranker.C_:,.10g}" if ranker.C_ else f"linear programme, γ = {ranker.gamma_:g}"
    )
    return (
        f"k = {ranker.k_}, {trade_off}; {counted(record.training.rows, 'row')}, "
        f"{counted(len(record.criteria), 'criterion', 'criteria')}, "
        f"{counted(len(ranker.classes_), 'grade')}"
    )


def ranking_finding(results: pd.DataFrame, source: str) -> str:
    """Who comes first in a table of results."""
    first = results[results["rank"].eq(1).fillna(False)]
    if first.empty:
        return f"No row of {source} could be scored."
    who = listed(first.iloc[:, 0], most=3) if results.shape[1] > 3 else in_rows(first.index)
    return (
        f"Of the {counted(int(results['rank'].count()), 'option')} in {source}, {who} "
        f"{'comes' if len(first) == 1 else 'come'} first, scoring {first['score'].iloc[0]:.3f}."
    )
