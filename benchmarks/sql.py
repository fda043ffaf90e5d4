"""The SQL export against the library, in SQLite, DuckDB and a PostgreSQL that this starts and ends.

    python -m benchmarks.sql FOLDER [--postgres /usr/lib/postgresql/15/bin]

FOLDER holds CSV tables with a column "grade", or else "price", to learn.
"""

import argparse
import os
import sqlite3
import subprocess
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from shutil import chown
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import duckdb
import numpy as np
import pandas as pd

from capacitas import ChoquetRanker, DataWarning

#: Puts rows into the table "options", and gives a query's result.
Database: TypeAlias = Callable[[pd.DataFrame, str], pd.DataFrame]
ROW = "row number"


def in_sqlite(rows: pd.DataFrame, query: str, table: str = "options") -> pd.DataFrame:
    """A `Database`."""
    with closing(sqlite3.connect(":memory:")) as connection:
        rows.to_sql(table, connection, index=False)
        return pd.read_sql(query, connection)


def in_duckdb(rows: pd.DataFrame, query: str, table: str = "options") -> pd.DataFrame:
    """A `Database`."""
    with duckdb.connect(config={"threads": 1}) as connection:
        return pd.DataFrame(connection.register(table, rows).sql(query).df())


@contextmanager
def postgresql(programs: Path) -> Iterator[Database]:
    """A server of its own, on a unix socket only. As root, it runs as the user postgres."""
    import psycopg
    from psycopg.sql import SQL, Identifier

    def run_query(connection: Any, rows: pd.DataFrame, query: str) -> pd.DataFrame:
        types = {"f": "double precision", "i": "bigint", "b": "boolean"}
        columns = (
            SQL("{} {}").format(Identifier(str(name)), SQL(types.get(cells.dtype.kind, "text")))
            for name, cells in rows.items()
        )
        with connection.transaction(force_rollback=True), connection.cursor() as cursor:
            cursor.execute(SQL("CREATE TABLE options ({})").format(SQL(", ").join(columns)))
            with cursor.copy("COPY options FROM STDIN") as copy:
                for row in rows.astype(object).where(rows.notna(), None).to_numpy().tolist():
                    copy.write_row(row)
            cursor.execute(query)
            return pd.DataFrame(cursor.fetchall(), columns=[c.name for c in cursor.description])

    with TemporaryDirectory() as folder:
        if user := "postgres" if os.geteuid() == 0 else None:
            chown(folder, user)
        run = partial(subprocess.run, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)
        run([programs / "initdb", "-D", "data", "-U", "bench", "-E", "UTF8", "--locale=C.UTF-8"])
        flags = f"-k {folder} -c listen_addresses= -c jit=off"
        run([programs / "pg_ctl", "-D", "data", "-o", flags, "-l", "log", "-w", "start"])
        try:
            with psycopg.connect(host=folder, user="bench", dbname="postgres") as connection:
                print("PostgreSQL", connection.info.parameter_status("server_version"))
                yield partial(run_query, connection)
        finally:
            run([programs / "pg_ctl", "-D", "data", "-m", "fast", "-w", "stop"])


def differences(ranker: ChoquetRanker, X: pd.DataFrame, result: pd.DataFrame) -> tuple[float, int]:
    """The largest in a score or a chance; and the number of cells that differ otherwise."""
    numbers = ranker.decision_function(X)[:, None]
    if (given := result.filter(regex=r"^(score$|P\()")).shape[1] > 1:
        numbers = np.column_stack([numbers, ranker.predict_proba(X)])
    apart = np.abs(given.to_numpy(dtype=float) - numbers)
    others = int((given.isna().to_numpy() != np.isnan(numbers)).sum())
    for name, method in (("grade", "predict"), ("decision", "decide")):
        if name in result:
            ours, theirs = (
                pd.Series(getattr(ranker, method)(X)),
                result[name].reset_index(drop=True),
            )
            is_same = ours.astype(object) == theirs.astype(object).where(theirs.notna(), None)
            others += int((~is_same & (ours.notna() | theirs.notna())).sum())
    return float(np.nanmax(apart, initial=0)), others


def harder(X: pd.DataFrame) -> pd.DataFrame:
    """The rows, and 300 more: with gaps, new levels and spellings, and numbers out of range."""
    random = np.random.default_rng(0)
    more = X.sample(300, random_state=0).reset_index(drop=True)
    for name, cells in more.items():
        draw = random.random(len(more))
        if cells.dtype.kind in "if":
            more[name] = cells.mask(draw < 0.2, cells * 3.5).mask(draw < 0.1)
        else:
            odd = cells.astype("str").mask(draw < 0.3, " " + cells.astype("str").str.upper())
            more[name] = odd.mask(draw < 0.2, "it's new").mask(draw < 0.1)
    return pd.concat([X, more.mask(pd.Series(more.index == 0), axis=0)], ignore_index=True)


def main() -> None:
    """Print a line a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--postgres", type=Path, help="The folder of initdb and pg_ctl.")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)
    print("SQLite", sqlite3.sqlite_version, "DuckDB", duckdb.__version__)
    with ExitStack() as running:
        databases: dict[str, Database] = {"sqlite": in_sqlite, "duckdb": in_duckdb}
        if arguments.postgres:
            databases["postgres"] = running.enter_context(postgresql(arguments.postgres))
        for file in sorted(arguments.folder.glob("*.csv*")):
            table = pd.read_csv(file)
            y = table.pop("grade" if "grade" in table else "price")
            ranker = ChoquetRanker().fit(table, y).set_rule(wrong_accept=3, review=0.3)
            X, told = harder(table), []
            for dialect, database in databases.items():
                query = ranker.to_sql("options", dialect=dialect, keep=[ROW])
                result = database(X.reset_index(names=ROW), query).sort_values(ROW)
                told.append("{} {:.0e}, {} others".format(dialect, *differences(ranker, X, result)))
            print(f"{file.name}, {len(X):,} rows: {'; '.join(told)}", flush=True)


if __name__ == "__main__":
    main()
