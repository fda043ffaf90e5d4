"""Results as tables, for the screen and for CSV files."""

from itertools import pairwise

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.wording import plain, quoted
from capacitas.choquet.data.sets import Sets, ranks_within
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import NO_TYPICAL_OPTION
from capacitas.choquet.links.ordinal import MANY_GRADES
from capacitas.study.names import names_in
from capacitas.study.options.chances import DECIMALS
from capacitas.study.options.reasons import reason_columns
from capacitas.values.names import as_text


def ranking_table(model: ChoquetModel, rows: pd.DataFrame) -> pd.DataFrame:
    """The score, rank, grade and decision of each row, in the rows' own order."""
    scores = model.scores(rows)
    sets = model.outcome.sets_in(rows)
    columns = {"score": scores, "rank": ranks_within(scores, sets.numbers, model.tie)}
    table = pd.DataFrame(columns | model.outcome.predictions(scores, sets), rows.index)
    if model.decision is not None:
        table["decision"] = model.decision.words(scores)
    return table.astype({"rank": "Int64"})


def with_set_columns(results: pd.DataFrame, sets: Sets) -> pd.DataFrame:
    """Results for rows, behind any columns that name their sets."""
    return pd.concat([sets.keys, results.drop(columns=sets.keys.columns, errors="ignore")], axis=1)


def details(
    model: ChoquetModel, rows: pd.DataFrame, *, probabilities: bool, reasons: int
) -> pd.DataFrame:
    """Each grade's probability, and so many reasons, for each row."""
    parts = [pd.DataFrame(index=rows.index)]
    if reasons and model.spreads is None:
        warn(NO_TYPICAL_OPTION, "no_typical_option")
    with collect_warnings():  # Scoring tells of gaps and clipped values.
        if probabilities and not model.outcome.keys:  # A choice's chance is always given.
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


def ranked_table(model: ChoquetModel, results: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """`ranking_table` for reading: best first, with confidences, true grades and values."""
    if (names := names_in(results)) is None:
        names = results.index.to_series(name="row")
    table = results.filter(["rank", "score", "chance"])
    if model.link is not None:
        table["predicted grade"] = results["grade"]
        table["confidence"] = model.link.confidence(results["score"].to_numpy()).round(DECIMALS)
    if model.decision is not None:
        table["decision"] = results["decision"]
    table.insert(1, "name" if names.name in table else names.name, names)
    rest = rows.drop(columns=[str(names.name)], errors="ignore")
    known = [model.outcome.column, *model.directions]
    rest = rest[sorted(rest.columns, key=lambda c: known.index(c) if c in known else len(known))]
    rest = rest.rename(columns={name: f"{name} (in the file)" for name in table.columns})
    table = pd.concat([table, rest], axis=1)
    with collect_warnings():  # Scoring tells if the sets are lacking.
        sets = model.outcome.sets_in(rows)
    keys = sets.keys.rename(
        columns={n: f"{n} (in the file)" for n in sets.keys if f"{n} (in the file)" in table}
    )
    table = pd.concat([keys, table.drop(columns=keys.columns)], axis=1)
    return table.iloc[np.lexsort([table["rank"].to_numpy(float, na_value=np.inf), sets.numbers])]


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
