"""The SQL export, run in SQLite and DuckDB. benchmarks/sql.py also runs it in PostgreSQL."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import sqlglot

from benchmarks.sql import differences, in_duckdb, in_sqlite
from capacitas import ChoquetRanker, InputError
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.fitted.sql import DIALECTS
from tests.formats.test_workbook import CASES, case
from tests.helpers import mixed_options, ticked_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
DATABASES = {"sqlite": in_sqlite, "duckdb": in_duckdb}
each_database = pytest.mark.parametrize("dialect", DATABASES)
ODD_NAMES = {"price": 'a"; DROP TABLE t --', "days": "score", "quality": "Größe (%) */ \\"}
ODD_LEVELS = {"low": "O'Neil\\", "medium": "ÉCLAIR", "high": "x + 1 * y\n  THEN z"}
case = cache(case)


def run(dialect, ranker, rows, table="options", **how):
    return DATABASES[dialect](rows, ranker.to_sql(table, dialect=dialect, **how), table)


@cache
def odd():
    X, y = mixed_options(0)
    X = X.assign(service=X["service"].astype(str).map(ODD_LEVELS)).rename(columns=ODD_NAMES)
    return ChoquetRanker().fit(X, y).set_rule(review=0.1), X


@each_database
@pytest.mark.parametrize(
    "name", [name for name in CASES if name not in ("learned", "quantile", "truths")]
)
def test_it_equals_the_library_on_the_cases_of_the_excel_scorer(name, dialect):
    ranker, rows = case(name)
    if name == "ticks":  # The table has the list itself.
        rows = ticked_options(1, rows=40)[0].assign(certified=rows["certified"])
    sets = rows.index // 3
    result = run(dialect, ranker, rows.assign(set=sets, row=rows.index), keep=["row"])
    largest, others = differences(ranker, rows, result := result.sort_values("row"))
    assert largest < 1e-9 and others == 0
    if name == "choices":
        chances = ranker.predict_choice(rows, sets)
        assert result["chance"].to_numpy() == pytest.approx(chances, abs=1e-9, nan_ok=True)


@each_database
def test_names_and_levels_stay_text_and_an_empty_row_has_no_score(dialect):
    ranker, X = odd()
    rows = X.mask(pd.Series(X.index == 0), axis=0).assign(grade="mine")
    result = run(dialect, ranker, rows, "it's; a.table", keep=["score", "grade"])
    assert list(result)[:4] == ["score (in the table)", "grade (in the table)", "score", "grade"]
    largest, others = differences(ranker, rows, result)
    assert largest < 1e-9 and others == 0 and result.iloc[0, 2:].isna().all()


def test_sqlite_takes_a_text_among_numbers_for_a_gap_and_not_for_0():
    ranker, rows = case("shapes")
    typed = run("sqlite", ranker, rows.astype("str").fillna(""))
    assert typed["score"].to_numpy() == pytest.approx(ranker.decision_function(rows), abs=1e-9)


@each_database
def test_what_the_library_refuses_gets_no_score(dialect):
    ranker, rows = case("minmax")
    assert run(dialect, ranker, rows.assign(service="unheard of"))["score"].isna().all()
    with pytest.raises(Exception, match="days"):
        run(dialect, ranker, rows.drop(columns="days"))


@each_database
def test_a_curve_set_by_hand_holds_exactly(dialect):
    ranker, rows = case("by hand")
    assert (
        run(dialect, ranker, rows.iloc[[9] * 3].assign(price=[1400, 1700.5, 9e9]))[
            "score"
        ].nunique()
        == 1
    )


def test_every_dialect_gives_one_select_that_keeps_the_texts():
    X = pd.DataFrame({'a b`"]': np.arange(40.0), "kind": ["it's", "back\\slash"] * 20})
    ranker = ChoquetRanker.classic(C=10).fit(X, (X.index % 2 + X.index // 20) // 2)
    assert fitted_model(ranker).capacity.k == 2
    for dialect in DIALECTS:
        (query,) = sqlglot.parse(ranker.to_sql("sales.options", dialect=dialect), dialect)
        assert isinstance(query, sqlglot.exp.Select) and "score" in query.named_selects
        assert {*X} <= {column.name for column in query.find_all(sqlglot.exp.Column)}, dialect
        assert {*X["kind"]} <= {text.name for text in query.find_all(sqlglot.exp.Literal)}, dialect
    for table, dialect in (("options", "excel"), (" ", "sqlite")):
        with pytest.raises(InputError):
            ranker.to_sql(table, dialect=dialect)
