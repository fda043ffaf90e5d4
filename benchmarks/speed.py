"""Time, peak memory and held-out C-index beside the peers, on simulated data and one thread."""

import argparse
import json
import os
import subprocess
import sys
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import contestants
from benchmarks.measure import ONE_THREAD, Check, report, seconds, simulated_options
from capacitas import ChoquetRanker, DataWarning, c_index

#: Rows, criteria and k; the most time as a multiple of LightGBM's; the least gain on ml-fin.
CASES: list[tuple[int, int, int, float | None, float | None]] = [
    (5_000, 12, 2, 0.5, 50),
    (100_000, 10, 2, 0.5, None),
    (1_000_000, 10, 2, 1, None),
    (1_000, 20, 2, 2, None),
    (10_000, 40, 2, 2, None),
    (5_000, 12, 3, 4, None),
    (515, 8, 8, None, 30),
    (2_000, 25, 3, None, None),
    (500, 12, 12, None, None),
]
_HELD_OUT, _MOST_SECONDS, _MOST_PAIRED_ROWS = 2_000, 120, 1_000
_ML_FIN = ("ml-fin, SciPy", "ml-fin, cvxpy")


def race(rows: int, n: int, k: int, pythons: dict[str, str]) -> dict[str, dict[str, float]]:
    """Each contestant in a fresh process. One that fails or runs out of time has no result."""
    X, y = simulated_options(rows + _HELD_OUT, n)
    results = {}
    with TemporaryDirectory() as folder:
        for part, array in (("X", X[:rows]), ("y", y[:rows]), ("new", X[rows:])):
            np.save(Path(folder, part), array)
        for name, python in pythons.items():
            command = [python, "-I", "-W", "ignore", contestants.__file__, name, folder, str(k)]
            try:
                output = subprocess.check_output(
                    command, timeout=_MOST_SECONDS, env=os.environ | ONE_THREAD
                )
            except subprocess.SubprocessError as failure:
                outcome = type(failure).__name__
            else:
                results[name] = found = json.loads(output.splitlines()[-1])
                accuracy = c_index(y[rows:], np.load(Path(folder, "scores.npy")))
                outcome = f"{found['seconds']:.3f} s, {found['MB']:.0f} MB, C-index {accuracy:.4f}"
            print(f"{rows:,} × {n}, k = {k}, {name}: {outcome}", flush=True)
    return results


def against_peers(peer_python: str | None) -> list[Check]:
    """The target for capacities-ml-fin is on its default solver, SciPy's."""
    checks = []
    for rows, n, k, most, least in CASES:
        pythons = dict.fromkeys(["Capacitas", "LightGBM"], sys.executable)
        if rows <= _MOST_PAIRED_ROWS and (k == 2 or n <= 8):
            pythons["all-pairs QP"] = sys.executable
        if least and peer_python:
            pythons |= dict.fromkeys(_ML_FIN, peer_python)
        results, case = race(rows, n, k, pythons), f"{rows:,} × {n}, k = {k}"
        own, megabytes = results.get("Capacitas", dict.fromkeys("ab", np.inf)).values()
        if most:
            ratio = own / results["LightGBM"]["seconds"]
            checks.append((f"{case}, times LightGBM", f"{ratio:.2f}", f"≤ {most}", ratio <= most))
        if least and "ml-fin, SciPy" in results:
            gain, tuned = (results.get(name, {}).get("seconds", np.nan) / own for name in _ML_FIN)
            measured = f"{gain:.0f} ({tuned:.0f} on its cvxpy solver)"
            checks.append((f"{case}, gain on ml-fin", measured, f"≥ {least}", gain >= least))
        if not (most or least):
            checks.append((case, f"{own:.1f} s", "≤ 60 s", own <= 60))
        if rows == 1_000_000:
            checks.append((f"{case}, memory", f"{megabytes:.0f} MB", "< 1,000 MB", megabytes < 1e3))
    return checks


def _allocated_by(work: Callable[..., object], *inputs: object) -> int:
    tracemalloc.start()
    work(*inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth() -> list[Check]:
    """From 100,000 rows to a million. Memory is what the work itself allocates."""
    checks, ranker = [], ChoquetRanker.classic(C=contestants.C)
    for title, own_grades in (("five grades", False), ("a grade a row", True)):
        costs = []
        for rows in (100_000, 1_000_000):
            X, y = simulated_options(rows, 10, rows if own_grades else 5)
            costs.append((seconds(partial(ranker.fit, X, y), 3), _allocated_by(ranker.fit, X, y)))
        slower, larger = np.divide(costs[1], costs[0])
        checks += [
            (f"Ten times the rows, {title}: time", f"{slower:.1f} times", "≤ 15", slower <= 15),
            (f"Ten times the rows, {title}: memory", f"{larger:.1f} times", "≤ 10", larger <= 10),
        ]
    X, y = simulated_options(200_000, 10)
    few, many = (
        _allocated_by(
            ChoquetRanker.classic(k=k, C=100).fit(X[:2_000], y[:2_000]).decision_function, X
        )
        for k in (1, 4)
    )
    what = "Memory to score with 385 coefficients, against 10"
    return [*checks, (what, f"{many / few:.2f} times", "≈ 1", many / few < 1.2)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="a Python 3.12 or later with capacities-ml-fin")
    warnings.simplefilter("ignore", DataWarning)
    report(against_peers(parser.parse_args().peer_python) + growth())
