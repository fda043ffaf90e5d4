"""Results as tables, for the screen and for CSV files."""

from itertools import pairwise

import pandas as pd

from capacitas._util.wording import quoted
from capacitas.choquet.metrics import ranks
from capacitas.choquet.model import ChoquetModel
from capacitas.choquet.settings import SETTINGS
from capacitas.study.options.held_out import Evaluation
from capacitas.values.names import as_text


def ranking_table(model: ChoquetModel, rows: pd.DataFrame) -> pd.DataFrame:
    """The score, rank and grade of each row, in the rows' own order."""
    scores = model.scores(rows)
    table = pd.DataFrame({"score": scores, "rank": ranks(scores)}, rows.index)
    if model.link is not None:
        table["grade"] = model.grades_at(scores)
    whole = ["rank", "grade"] if model.classes.dtype.kind in "iu" else ["rank"]
    return table.astype(dict.fromkeys(whole, "Int64"))


def names_in(results: pd.DataFrame) -> pd.Series | None:
    """The names that `with_names` put before a `ranking_table`."""
    return None if results.columns[0] == "score" else results.iloc[:, 0]


def ranked_table(model: ChoquetModel, results: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """`ranking_table` for reading: best first, with confidences, true grades and values."""
    if (names := names_in(results)) is None:
        names = results.index.to_series(name="row")
    table = results[["rank", "score"]]
    if model.link is not None:
        table["predicted grade"] = results["grade"]
        table["confidence"] = model.link.confidence(results["score"].to_numpy())
    table.insert(1, "name" if names.name in table else names.name, names)
    rest = rows.drop(columns=[str(names.name)], errors="ignore")
    known = [model.grades and model.grades.name, *model.directions]
    rest = rest[sorted(rest.columns, key=lambda c: known.index(c) if c in known else len(known))]
    rest = rest.rename(columns={name: f"{name} (in the file)" for name in table.columns})
    return pd.concat([table, rest], axis=1).sort_values("rank", kind="stable")


def convergence_table(model: ChoquetModel) -> pd.DataFrame:
    """A row an iteration: the best objective, the lower bound and their relative gap."""
    training = model.training
    table = pd.DataFrame({"objective": training.objectives, "lower bound": training.bounds})
    table.index = pd.RangeIndex(1, len(table) + 1, name="iteration")
    return table.assign(gap=(1 - table["lower bound"] / table["objective"]).fillna(0))


def accuracy_table(model: ChoquetModel, evaluation: Evaluation) -> pd.DataFrame:
    """The held-out C-index of the model, and of each other one that it stands beside."""
    titles = {evaluation.model: f"This model (k = {model.training.k})"}
    titles.setdefault(evaluation.unconstrained, "Without the knowledge")
    if evaluation.rival is not None:
        titles[evaluation.rival] = "Classic" if model.training.scaling == "shapes" else "Automatic"
    titles.setdefault(evaluation.weighted_mean, "Weighted mean")
    rows = [
        (t, f"{a.c_indices.mean():.3f} ± {a.c_indices.std(ddof=1):.3f}") for a, t in titles.items()
    ]
    return pd.DataFrame(rows, columns=["model", "held-out C-index"])


def settings_table(model: ChoquetModel) -> pd.DataFrame:
    """The settings that bear on a fit, and what "auto" came to."""
    params, rows = model.params, {}
    for name in ("scaling", "missing") if model.is_given else filter(params.bears_on_fit, SETTINGS):
        if (value := getattr(params, name)) == "auto":
            rows[name] = f"{as_text(getattr(model.training, name))} (chosen from the data)"
        elif value is not None and (name != "binning" or params.bins):
            rows[name] = as_text(value)
    rows.setdefault("solver", "none: the capacity was given")
    return pd.DataFrame(rows.items(), columns=["setting", "value"])


def candidates_table(model: ChoquetModel) -> pd.DataFrame:
    """The cross-validated C-index that each scaling and k had when the model was chosen."""
    rows = [(c.scaling, f"k = {c.k}", c.c_index) for c in model.training.candidates]
    table = pd.DataFrame(rows, columns=["scaling", "k", "C-index"])
    return table.pivot_table("C-index", "scaling", "k", sort=False)


def class_ranges(model: ChoquetModel) -> str:
    """What each class of a cut target covers; empty if the target was not cut."""
    if (scale := model.grades) is None or (edges := scale.edges) is None:
        return ""
    spans = [f"{i} is {low:.4g} to {high:.4g}" for i, (low, high) in enumerate(pairwise(edges), 1)]
    return f"Classes of {quoted(scale.name)}: {'; '.join(spans)}."
