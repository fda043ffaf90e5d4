"""Results as tables, for the screen and for CSV files."""

from itertools import pairwise

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.wording import plain, quoted
from capacitas.choquet.data.metrics import ranks
from capacitas.choquet.data.sets import ranks_within
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import NO_TYPICAL_OPTION
from capacitas.choquet.links.ordinal import MANY_GRADES
from capacitas.choquet.settings.arguments import SETTINGS
from capacitas.study.options import choices
from capacitas.study.options.chances import DECIMALS
from capacitas.study.options.choices import sets_in
from capacitas.study.options.held_out import Evaluation
from capacitas.study.options.reasons import reason_columns
from capacitas.values.names import as_text


def ranking_table(model: ChoquetModel, rows: pd.DataFrame) -> pd.DataFrame:
    """The score, rank, grade and decision of each row, in the rows' own order."""
    scores = model.scores(rows)
    table = pd.DataFrame({"score": scores, "rank": ranks(scores, model.tie)}, rows.index)
    if model.choice is not None and (sets := sets_in(model, rows)) is not None:
        table["rank"] = ranks_within(scores, sets.numbers, model.tie)
        table["chance"] = model.choice.chances(scores, sets.numbers)
    if model.link is not None:
        table["grade"] = model.grades_at(scores)
    if model.decision is not None:
        table["decision"] = model.decision.words(scores)
    grades = model.classes  # One row without a grade makes whole grades floats.
    is_whole = grades.dtype.kind in "iuf" and not (grades % 1).any() and (abs(grades) < 2**53).all()
    whole = ["rank", "grade"] if is_whole and model.link is not None else ["rank"]
    return table.astype(dict.fromkeys(whole, "Int64"))


def details(
    model: ChoquetModel, rows: pd.DataFrame, *, probabilities: bool, reasons: int
) -> pd.DataFrame:
    """Each grade's probability, and so many reasons, for each row."""
    parts = [pd.DataFrame(index=rows.index)]
    if reasons and model.spreads is None:
        warn(NO_TYPICAL_OPTION, "no_typical_option")
    with collect_warnings():  # Scoring tells of gaps and clipped values.
        if probabilities and model.choice is None:  # A choice's chance is always given.
            if model.link is None or not has_probabilities(model):
                raise InputError(
                    f"Probabilities need a model of 2 to {MANY_GRADES} grades, and this one has "
                    f"{len(model.classes):,}. Fit on grades, cut into classes if they are many."
                )
            names = [f"P({as_text(grade)})" for grade in model.classes.tolist()]
            parts.append(
                pd.DataFrame(model.link.probabilities(model.scores(rows)), rows.index, names)
            )
        if reasons:
            parts.append(reason_columns(model, rows, reasons))
    return pd.concat(parts, axis=1)


def has_probabilities(model: ChoquetModel) -> bool:
    """Whether it has grades, and few enough for a column each."""
    return 0 < len(model.classes) <= MANY_GRADES


def with_columns(table: pd.DataFrame, more: pd.DataFrame, after: str | None = None) -> pd.DataFrame:
    """The table with more columns for its rows, by default last. A user's column keeps apart."""
    place = len(table.columns) if after is None else list(table.columns).index(after) + 1
    table = table.rename(columns={name: f"{name} (in the file)" for name in more.columns})
    return pd.concat([table.iloc[:, :place], more.loc[table.index], table.iloc[:, place:]], axis=1)


def names_in(results: pd.DataFrame) -> pd.Series | None:
    """The names that `with_names` put before a `ranking_table`."""
    return None if results.columns[0] == "score" else results.iloc[:, 0]


def ranked_table(model: ChoquetModel, results: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """`ranking_table` for reading: best first, with confidences, true grades and values."""
    if (names := names_in(results)) is None:
        names = results.index.to_series(name="row")
    table = results[["rank", "score"] + ["chance"] * (model.choice is not None)]
    if model.link is not None:
        table["predicted grade"] = results["grade"]
        table["confidence"] = model.link.confidence(results["score"].to_numpy()).round(DECIMALS)
    if model.decision is not None:
        table["decision"] = results["decision"]
    table.insert(1, "name" if names.name in table else names.name, names)
    rest = rows.drop(columns=[str(names.name)], errors="ignore")
    known = [(target := model.grades or model.choice) and target.name, *model.directions]
    rest = rest[sorted(rest.columns, key=lambda c: known.index(c) if c in known else len(known))]
    rest = rest.rename(columns={name: f"{name} (in the file)" for name in table.columns})
    table = pd.concat([table, rest], axis=1)
    with collect_warnings():  # Scoring tells if the sets are lacking.
        sets = sets_in(model, rows)
    if sets is None:
        return table.sort_values("rank", kind="stable")
    keys = sets.keys.drop(columns=sets.keys.columns.difference(rows.columns))
    keys = keys.rename(
        columns={n: f"{n} (in the file)" for n in keys if f"{n} (in the file)" in table}
    )
    table = pd.concat([keys, table.drop(columns=keys.columns)], axis=1)
    return table.iloc[np.lexsort([table["rank"].to_numpy(float, na_value=np.inf), sets.numbers])]


def convergence_table(model: ChoquetModel) -> pd.DataFrame:
    """A row an iteration: the best objective, the lower bound and their relative gap."""
    training = model.training
    table = pd.DataFrame({"objective": training.objectives, "lower bound": training.bounds})
    table.index = pd.RangeIndex(1, len(table) + 1, name="iteration")
    return table.assign(gap=(1 - table["lower bound"] / table["objective"]).fillna(0))


def accuracy_table(model: ChoquetModel, evaluation: Evaluation) -> pd.DataFrame:
    """The held-out C-index of the model, and of each other one that it stands beside."""
    if evaluation.logit is not None:
        return choices.accuracy_table(evaluation)
    titles = {evaluation.model: f"This model (k = {model.training.k})"}
    titles.setdefault(evaluation.unconstrained, "Without the knowledge")
    if evaluation.rival is not None:
        titles[evaluation.rival] = "Classic" if model.training.is_automatic else "Automatic"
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
            rows[name] = f"{_setting_text(getattr(model.training, name))} (chosen from the data)"
        elif value is not None and (name != "binning" or params.bins):
            rows[name] = _setting_text(value)
    rows.setdefault("solver", "none: the capacity was given")
    return pd.DataFrame(rows.items(), columns=["setting", "value"])


def _setting_text(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def candidates_table(model: ChoquetModel) -> pd.DataFrame:
    """The cross-validated C-index that each scaling and k had when the model was chosen."""
    rows = [(c.scaling, f"k = {c.k}", c.c_index) for c in model.training.candidates]
    table = pd.DataFrame(rows, columns=["scaling", "k", "C-index"])
    return table.pivot_table("C-index", "scaling", "k", sort=False)


def class_spans(model: ChoquetModel) -> dict[int, str]:
    """What each class of a cut target covers. A class includes its upper end."""
    edges = [plain(edge) for edge in (model.grades and model.grades.edges) or ()]
    spans = enumerate(pairwise(edges), 1)
    return {i: f"{'over ' * (i > 1)}{low} to {high}" for i, (low, high) in spans}


def class_ranges(model: ChoquetModel) -> str:
    """`class_spans` as a sentence; empty if the target was not cut."""
    if model.grades is None or not (spans := class_spans(model)):
        return ""
    told = "; ".join(f"{i} is {span}" for i, span in spans.items())
    return f"Classes of {quoted(model.grades.name)}: {told}."
