"""A model as one SELECT, which SQLGlot writes in each dialect."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from sqlglot import Dialect, Dialects, exp, parse_one

from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.wording import listed, quoted
from capacitas.choquet.fitted.decisions import ACTIONS
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.sql_columns import case, is_blank, literal, name, reading_of
from capacitas.choquet.links.ordinal import MANY_GRADES
from capacitas.values.names import as_text

#: The dialects in which the query has been run against the library.
RUN_DIALECTS = "sqlite", "duckdb", "postgres"
# These have no WITH, or are no SQL.
_UNABLE = "", "dax", "prql", "solr", "tableau"
DIALECTS = (*RUN_DIALECTS, *sorted({d.value for d in Dialects} - {*RUN_DIALECTS, *_UNABLE}))
# A database bounds an expression's depth, and PostgreSQL refuses an EXP that leaves the doubles.
_TERMS_A_BRACKET, _LARGEST_EXPONENT = 100, 300
_IS_BLANK = name("(is blank)")
# A line for each piece of a curve, each list of texts, and each term of the score.
_LAYOUT = {
    r"\n +THEN ": " THEN ",
    r"(?<='),\n +(?=N?')": ", ",
    r"\(\n +(.*)\n +\)": r"(\1)",
    r" \+ (?=\S+ \* [^(])": "\n        + ",
}


def sql_query(model: ChoquetModel, table: str, dialect: str, keep: Sequence[str] | None) -> str:
    """See `ChoquetRanker.to_sql`."""
    if (dialect := dialect.lower().replace("postgresql", "postgres")) not in DIALECTS:
        raise InputError(f"There is no dialect {quoted(dialect)}. Use {listed(DIALECTS, most=40)}.")
    if not table.strip():
        raise InputError("The query needs the name of the table to score. Give one.")
    keep = usual_columns(model) if keep is None else [keep] if isinstance(keep, str) else keep
    taken = {column.lower() for column in (*model.inputs, "score", "odds")}
    kept = {
        column: name(f"{column} (as given)" if column.lower() in taken else column)
        for column in (*model.outcome.keys, *keep)
    }
    readings = {name(scale.name): reading_of(model, scale, dialect) for scale in model.scales}
    keys = ", ".join(kept[key] for key in model.outcome.keys)
    in_set = f"OVER (PARTITION BY {keys})" if keys else "OVER ()"
    results = _results(model, in_set)
    made = {column.lower() for column in results}
    blank = case([(" AND ".join(is_blank(model, column) for column in model.inputs), 1)], "0")
    path = table.split(".") if re.fullmatch(r"\w+(\.\w+){1,2}", table) else [table]
    values = [f"t.{name(column)} AS {alias}" for column, alias in kept.items()]
    values += [f"{reading.value} AS {alias}" for alias, reading in readings.items()]
    utilities = [f"{blank} AS {_IS_BLANK}"]
    utilities += [f"{reading.utility} AS {alias}" for alias, reading in readings.items()]
    shown = [
        f"{alias} AS {name(f'{column} (in the table)' if column.lower() in made else column)}"
        for column, alias in kept.items()
    ]
    shown += [f"{result} AS {name(column)}" for column, result in results.items()]
    # Or the score would be worked out anew for each grade.
    once = "MATERIALIZED" if len(model.classes) > MANY_GRADES and dialect in RUN_DIALECTS else ""
    passed = "".join(f"{alias}, " for alias in kept.values())
    scored = "model_scores"
    if (choice := model.choice) is not None:
        odds = _exp(f"{literal(choice.slope)} * (score - MAX(score) {in_set})", choice.slope)
        scored = f"(SELECT {passed}score, {odds} AS odds FROM model_scores) AS model_odds"
    return _written(
        f"""WITH model_values /* Each column as the model reads it. A gap is NULL. */
          AS (SELECT {", ".join(values)} FROM {".".join(map(name, path))} AS t),
        model_utilities /* From 0 for the worst to 1 for the best. */
          AS (SELECT {passed}{", ".join(utilities)} FROM model_values),
        model_scores /* The Choquet integral: weights, times the least utility of their criteria. */
          AS {once} (SELECT {passed}{_score(model)} AS score FROM model_utilities)
        SELECT {", ".join(shown)} FROM {scored}""",
        dialect,
    )


def needed_columns(model: ChoquetModel) -> list[str]:
    """Those that the criteria are read from."""
    sources = model.table_schema.ticks.sources if model.table_schema else {}
    return list(dict.fromkeys(sources.get(criterion, criterion) for criterion in model.inputs))


def usual_columns(model: ChoquetModel) -> list[str]:
    """Those that tell the rows of the result apart, unless the user names others."""
    return [model.name_column] if model.name_column else needed_columns(model)


def _score(model: ChoquetModel) -> str:
    """NULL where the model gives none. LEAST never meets a NULL, on which dialects differ."""
    terms = [
        f"{literal(value)} * {_least(map(name, members))}"
        for members, value in model.capacity.mobius().items()
        if value
    ]
    starts = range(0, len(terms), _TERMS_A_BRACKET)
    sums = [" + ".join(terms[start : start + _TERMS_A_BRACKET]) for start in starts]
    total = sums[0] if len(sums) == 1 else " + ".join(f"({one})" for one in sums)
    unscored = [
        f"{name(scale.name)} IS NULL"
        for scale in model.scales
        if scale.fill is None or scale.kind == "utility" or (scale.levels and scale.unseen is None)
    ]
    with collect_warnings():
        blank = model.scores(pd.DataFrame(np.nan, [0], model.inputs))
    is_own = np.isnan(blank[0]) or model.outcome.none is not None
    branches = [(f"{_IS_BLANK} = 1", literal(float(blank[0])))] if is_own else []
    branches += [(" OR ".join(unscored), "NULL")] if unscored else []
    return f"CAST({case(branches, total)} AS DOUBLE)"


def _least(utilities: Iterable[str]) -> str:
    first, *others = utilities
    return f"LEAST({first}, {', '.join(others)})" if others else first


def _results(model: ChoquetModel, in_set: str) -> dict[str, str]:
    """By name, as ``capacitas score`` prints them."""
    results = {"score": "score"}
    if (link := model.link) is not None:
        grades = model.classes.tolist()
        grade = _steps(link.cutoffs().tolist(), grades)
        results["grade"] = f"CAST({grade} AS DOUBLE)" if isinstance(grades[0], float) else grade
        if len(grades) <= MANY_GRADES:
            at_least = ["1"]
            for threshold in link.thresholds:
                exponent = f"{literal(threshold)} - {literal(link.slope)} * score"
                reach = max(abs(threshold), abs(threshold - link.slope))
                at_least.append(f"1 / (1 + {_exp(exponent, reach)})")
            for grade, chance, better in zip(grades, at_least, [*at_least[1:], ""], strict=True):
                results[f"P({as_text(grade)})"] = f"{chance} - {better}" if better else chance
    if model.choice is not None:
        results["chance"] = f"odds / SUM(odds) {in_set}"
    if (decision := model.decision) is not None:
        results["decision"] = _steps([decision.review_from, decision.accept_from], ACTIONS)
    return results


def _steps(cutoffs: list[float], outcomes: Sequence[object]) -> str:
    """The last outcome whose cut-off the score reaches. The first has none."""
    reached = dict(zip(cutoffs, outcomes[1:], strict=True))
    branches = [(f"score >= {literal(c)}", literal(reached[c])) for c in reversed(reached)]
    return case([*branches, ("score > -1", literal(outcomes[0]))])


def _exp(exponent: str, reach: float) -> str:
    """Of an exponent that may be this far from 0."""
    most = _LARGEST_EXPONENT
    bounds = [(f"{exponent} > {most}", most), (f"{exponent} < -{most}", -most)]
    return f"EXP({case(bounds if reach > most else [], exponent)})"


def _written(query: str, dialect: str) -> str:
    tree = parse_one(query)
    for least in tree.find_all(exp.Least):  # So that each dialect keeps its own.
        least.set("ignore_nulls", Dialect.get_or_raise(dialect).LEAST_GREATEST_IGNORES_NULLS)
    for kind in tree.find_all(exp.DataType) if dialect in ("oracle", "teradata") else ():
        if kind.is_type("text"):  # They lack it, and cannot compare a CLOB.
            kind.replace(exp.DataType.build("VARCHAR(4000)"))
    for call in [*tree.find_all(exp.Replace)][::-1] if dialect == "teradata" else ():
        call.replace(exp.Anonymous(this="OREPLACE", expressions=[*call.args.values()]))
    text = tree.sql(dialect, pretty=True, copy=False)
    texts = " ".join(node.name for node in tree.find_all(exp.Literal, exp.Identifier))
    if not re.search(r"\n| \+ ", texts):  # Or the layout could change a user's text.
        for pattern, replacement in _LAYOUT.items():
            text = re.sub(pattern, replacement, text)
    return f"{text}\n"
