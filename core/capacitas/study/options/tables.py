"""Results as tables, for the screen and for CSV files."""

from itertools import pairwise

import numpy as np
import pandas as pd

from capacitas._util.wording import quoted
from capacitas.choquet.metrics import ranks
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.study.options.held_out import Evaluation
from capacitas.values.names import as_text


def ranking_table(ranker: ChoquetRanker, rows: pd.DataFrame) -> pd.DataFrame:
    """The score, rank and grade of each row, in the rows' own order."""
    scores = ranker.decision_function(rows)
    table = pd.DataFrame({"score": scores, "rank": ranks(scores)}, rows.index)
    if ranker._record.link is not None:
        table["grade"] = ranker._grades_at(scores)
    whole = ["rank", "grade"] if ranker.classes_.dtype.kind in "iu" else ["rank"]
    return table.astype(dict.fromkeys(whole, "Int64"))


def names_in(results: pd.DataFrame) -> pd.Series | None:
    """The names that `with_names` put before a `ranking_table`."""
    return None if results.columns[0] == "score" else results.iloc[:, 0]


def ranked_table(ranker: ChoquetRanker, results: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """`ranking_table` for reading: best first, with confidences, true grades and values."""
    if (names := names_in(results)) is None:
        names = results.index.to_series(name="row")
    table = results[["rank", "score"]]
    if ranker._record.link is not None:
        table["predicted grade"] = results["grade"]
        table["confidence"] = ranker._link.confidence(results["score"].to_numpy())
    table.insert(1, "name" if names.name in table else names.name, names)
    rest = rows.drop(columns=[str(names.name)], errors="ignore")
    known = [ranker._record.grades and ranker._record.grades.name, *ranker.directions_]
    rest = rest[sorted(rest.columns, key=lambda c: known.index(c) if c in known else len(known))]
    rest = rest.rename(columns={name: f"{name} (in the file)" for name in table.columns})
    return pd.concat([table, rest], axis=1).sort_values("rank", kind="stable")


def convergence_table(ranker: ChoquetRanker) -> pd.DataFrame:
    """A row an iteration: the best objective, the lower bound and their relative gap."""
    training = ranker._record.training
    table = pd.DataFrame({"objective": training.objectives, "lower bound": training.bounds})
    table.index = pd.RangeIndex(1, len(table) + 1, name="iteration")
    return table.assign(gap=1 - table["lower bound"] / table["objective"])


def scales_table(ranker: ChoquetRanker) -> pd.DataFrame:
    """Each criterion's curve: a row for each level, or for each corner in the criterion's units."""
    rows: list[tuple[str, object, float]] = []
    for criterion in (criterion for criterion in ranker._record.criteria if criterion.varies):
        at = np.array(
            criterion.knots if criterion.levels is None else range(len(criterion.levels)), float
        )
        points = zip(
            criterion.levels or criterion.knots, criterion.utility(at).tolist(), strict=True
        )
        rows += [(criterion.name, value, utility) for value, utility in points]
    return pd.DataFrame(rows, columns=["criterion", "value", "utility"])


def scale_ticks(ranker: ChoquetRanker, name: str) -> dict[float, str]:
    """A criterion's own values at a few of its utilities."""
    points = scales_table(ranker)
    points = points[points["criterion"] == name].sort_values("utility", kind="stable")
    if points.empty or isinstance(points["value"].iloc[0], str):
        return dict(zip(points["utility"], points["value"], strict=True))
    at = np.linspace(0, 1, 5)
    values = np.interp(at, points["utility"], points["value"].astype(float))
    digits = 2 - int(np.log10(np.ptp(values)))
    return {float(u): f"{round(v, digits):,.10g}" for u, v in zip(at, values, strict=True)}


def accuracy_table(ranker: ChoquetRanker, evaluation: Evaluation) -> pd.DataFrame:
    """The held-out C-index of the model, and of each other one that it stands beside."""
    titles = {evaluation.model: f"This model (k = {ranker.k_})"}
    titles.setdefault(evaluation.unconstrained, "Without the knowledge")
    titles.setdefault(evaluation.weighted_mean, "Weighted mean")
    rows = [
        (t, f"{a.c_indices.mean():.3f} ± {a.c_indices.std(ddof=1):.3f}") for a, t in titles.items()
    ]
    return pd.DataFrame(rows, columns=["model", "held-out C-index"])


def settings_table(ranker: ChoquetRanker) -> pd.DataFrame:
    """The settings that bear on a fit, and what "auto" came to."""
    used = {"k": ranker.k_, "C": ranker.C_, "gamma": ranker.gamma_, "scaling": ranker.scaling_}
    training, settings = ranker._record.training, ranker.get_params()
    settings["solver"] = "none: the capacity was given" if training.is_given else training.solver
    names = ["solver", "k", "scaling", "max_interactions", "missing", "bins"]
    names += ["binning"] * bool(ranker.bins) + ["gamma"] * bool(ranker.gamma_)
    names += ["C", "tol"] * bool(ranker.C_)
    rows = [
        (
            name,
            f"{as_text(used[name])} (chosen from the data)" if value == "auto" else as_text(value),
        )
        for name in names
        if (value := settings[name]) is not None
    ]
    return pd.DataFrame(rows, columns=["setting", "value"])


def candidates_table(ranker: ChoquetRanker) -> pd.DataFrame:
    """The cross-validated C-index that each scaling and k had when the model was chosen."""
    rows = [(c.scaling, f"k = {c.k}", c.c_index) for c in ranker._record.training.candidates]
    table = pd.DataFrame(rows, columns=["scaling", "k", "C-index"])
    return table.pivot_table("C-index", "scaling", "k", sort=False)


def class_ranges(ranker: ChoquetRanker) -> str:
    """What each class of a cut target covers; empty if the target was not cut."""
    if (scale := ranker._record.grades) is None or (edges := scale.edges) is None:
        return ""
    spans = [f"{i} is {low:.4g} to {high:.4g}" for i, (low, high) in enumerate(pairwise(edges), 1)]
    return f"Classes of {quoted(scale.name)}: {'; '.join(spans)}."
