"""A model of choices on a table: its sets, and what can be said of it in a sentence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from capacitas._util.errors import warn
from capacitas._util.wording import counted, listed, per_cent
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.reading import FEW_SETS
from capacitas.study.options.held_out import Accuracy, Evaluation
from capacitas.study.rejection import review_advice
from capacitas.study.significance import by_unit, paired_margin
from capacitas.values.names import find

# Log losses closer than this print alike.
_SAME_LOSS = 0.001

ABOUT = (
    "The hit rate is the share of sets in which the favourite was chosen. Log loss judges the "
    "chances: lower is better. The conditional logit is linear in each number, with a constant for "
    "each level."
)


def sets_in(model: ChoquetModel, rows: pd.DataFrame) -> Sets | None:
    """Those of a model of choices. Rows that lack its columns of sets are one set."""
    if model.choice is None:
        return None
    names = list(map(str, rows.columns))
    if places := [i for name in model.choice.columns if (i := find(name, names)) is not None]:
        return Sets(rows.iloc[:, places], rows.index)
    if len(rows) > 1:
        warn(
            f"There is no column {listed(model.choice.columns)}, so all rows count as one set.",
            "no_sets",
        )
    return Sets(np.ones(len(rows), dtype=int), rows.index)


def with_set_columns(results: pd.DataFrame, rows: pd.DataFrame, sets: Sets | None) -> pd.DataFrame:
    """Results for the rows, behind any of their columns that name the sets."""
    if sets is None:
        return results
    keys = [name for name in sets.keys if name in rows]
    return pd.concat([sets.keys[keys], results.drop(columns=keys, errors="ignore")], axis=1)


def names_within(model: ChoquetModel, rows: pd.DataFrame, sets: Sets) -> pd.Series | None:
    """The first category that tells the options of each set apart, such as a brand."""
    for scale, (_, cells) in zip(model.scales, model.columns_of(rows).items(), strict=True):
        pairs = pd.DataFrame({"set": sets.numbers, "level": pd.factorize(cells)[0]})
        if len(scale.levels or ()) > 2 and not pairs.duplicated().any():
            return cells
    return None


def _mean(accuracy: Accuracy, column: str) -> float:
    assert accuracy.choices is not None
    return float(np.average(accuracy.choices[column], weights=accuracy.choices["weights"]))


def _saved_loss(own: Accuracy, other: Accuracy) -> tuple[float, float]:
    """By how much the log loss is lower, and the margin of that by a paired test of who chose."""
    sets, others = own.choices, other.choices
    assert sets is not None and others is not None
    gains, shares = others["loss"] - sets["loss"], sets["weights"] / sets["weights"].sum()
    units = sets.get("unit", sets.index.to_series()).to_numpy(dtype=int)  # Older files have none.
    gain = float(gains @ shares)
    return gain, paired_margin(by_unit(((gains - gain) * shares).to_numpy(), units))


def accuracy_finding(evaluation: Evaluation) -> str:
    """The hit rate and log loss, beside a blind guess's and a conditional logit's."""
    own, logit = evaluation.model, evaluation.logit
    assert logit is not None
    gain, margin = _saved_loss(own, logit)
    verdict = "the model is clearly " + ("better" if gain > 0 else "worse")
    if abs(gain) <= max(margin, _SAME_LOSS):
        verdict = "the difference is within noise"
    return (
        f"In {evaluation.size:,} {evaluation.question}, the model picks the chosen option "
        f"{per_cent(_mean(own, 'right'))} of the time, against {per_cent(_mean(logit, 'right'))} "
        f"for a conditional logit and {per_cent(_mean(own, 'guess'))} for a blind guess. Its log "
        f"loss is {_mean(own, 'loss'):.3f}, against the logit's {_mean(logit, 'loss'):.3f}: "
        f"{verdict}."
    )


def measures(accuracies: Mapping[str, Accuracy]) -> pd.DataFrame:
    """A row a model."""
    rows = {name: (_mean(a, "right"), _mean(a, "loss")) for name, a in accuracies.items()}
    return pd.DataFrame(rows, ["hit rate", "log loss"]).T.rename_axis("model")


def accuracy_table(evaluation: Evaluation) -> pd.DataFrame:
    """Held out, as text."""
    assert evaluation.logit is not None
    table = measures({"This model": evaluation.model, "Conditional logit": evaluation.logit})
    styles = {"hit rate": "{:.1%}", "log loss": "{:.3f}"}
    return table.assign(
        **{name: table[name].map(s.format) for name, s in styles.items()}
    ).reset_index()


def review_finding(curve: pd.DataFrame, rejected: int, sets: int) -> str:
    """The reading of the accuracy–rejection curve at one point."""
    hits, cutoff = curve["accuracy"], curve["cutoff"][rejected]
    if sets < FEW_SETS:
        return f"{sets} sets are too few to tell what reviewing would gain."
    if rejected == 0:
        return f"With no review, the favourite is chosen in {per_cent(hits[0])} of the sets."
    chance = f"a chance of up to about {cutoff:.0%}"
    which = f"the {rejected}% least clear sets, whose favourite has {chance}"
    figures = (
        f"the favourite is chosen in {per_cent(hits[rejected])} of the rest, against "
        f"{per_cent(hits[0])} of all"
    )
    return review_advice(which, figures, hits[0], hits[rejected], rejected, sets, cases="sets")


def ranking_finding(results: pd.DataFrame, sets: Sets, source: str) -> str:
    """How many sets there are, and how clear their favourites."""
    if (best := results["chance"].groupby(sets.numbers).max().dropna()).empty:
        return f"No row of {source} could be scored."
    opening = f"{source} has {counted(len(best), 'set')}. Ranks and chances are within each set"
    return (
        f"{opening}; the favourite's chance is {'on average ' * (len(best) > 1)}{best.mean():.0%}."
    )
