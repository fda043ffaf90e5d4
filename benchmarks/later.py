"""`check` on simulated loans: its false alarms, what it catches, and its time beside scoring."""

import io
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.measure import Check, run_parts, seconds
from benchmarks.simulated import loans
from capacitas import ChoquetRanker, DataWarning, check
from capacitas.cli.main import run

_FITS = 60
# Raising the log-odds by this doubles the bad rate.
_DOUBLING = 0.95


def _fitted(seed: int, rows: int) -> ChoquetRanker:
    warnings.simplefilter("ignore", DataWarning)
    X = loans(seed, rows).drop(columns="branch")
    return ChoquetRanker().fit(X, X.pop("grade"))


def _alarms(fitted_rows: int, seed: int) -> dict[str, bool]:
    ranker, found = _fitted(seed, fitted_rows), {}
    later: Callable[..., pd.DataFrame] = partial(loans, seed + 1_000)
    for rows in (200, 100_000):
        table = later(rows)
        found[f"alike, {rows:,} rows"] = not check(ranker, table)
        found[f"alike, {rows:,} rows with grades"] = not check(ranker, table, table["grade"])
    worse = later(1_000, bad=_DOUBLING)
    found["twice the bad rate in 1,000 rows"] = not check(ranker, worse, worse["grade"])
    return found | {"half a deviation in 200 rows": not check(ranker, later(200, shift=0.5))}


def alarms(folder: Path) -> list[Check]:
    """Each file is checked by a model of its own."""
    checks: list[Check] = []
    for rows in (500, 3_000):
        shares = pd.DataFrame(Parallel(-1)(delayed(_alarms)(rows, s) for s in range(_FITS))).mean()
        for what, share in shares.items():
            target, is_met = (
                ("≤ 10%", share <= 0.1) if "alike" in str(what) else ("≥ 80%", share >= 0.8)
            )
            checks.append((f"Fitted on {rows:,}; {what}", f"{share:.0%}", target, is_met))
    return checks


def _quietly(*arguments: str) -> None:
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())), redirect_stderr(io.StringIO()):
        run(list(arguments))


def speed(folder: Path) -> list[Check]:
    """The two commands, less the time to start, on a file with grades and dates."""
    checks: list[Check] = []
    with TemporaryDirectory() as own:
        model, file = f"{own}/model.json", f"{own}/later.csv"

        def dated(rows: int) -> None:
            days = pd.date_range("2024-01-01", "2025-12-31", rows).date
            loans(rows, rows).assign(date=days).to_csv(file, index=False)

        dated(3_000)
        _quietly("fit", file, "--target", "grade", "-o", model, "--no-evaluate")
        for rows in (1_000, 100_000, 1_000_000):
            dated(rows)
            scoring, checking = (
                seconds(partial(_quietly, command, model, file), 3)
                for command in ("score", "check")
            )
            found = f"{checking / scoring:.1f} ({checking:.2f} s against {scoring:.2f} s)"
            checks.append(
                (f"check over score, {rows:,} rows", found, "≤ 3", checking <= 3 * scoring)
            )
    return checks


if __name__ == "__main__":
    run_parts(__doc__, alarms, speed)
