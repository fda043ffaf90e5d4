"""What the benchmarks share."""

import argparse
import platform
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.contestants import own_peak_megabytes
from capacitas import Capacity
from capacitas._util.arrays import Floats, Ints
from capacitas._util.parallel import one_blas_thread

#: What was measured, the figure, the target, and whether it is met.
Check = tuple[str, str, str, bool]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser that takes the data folder, which parts with simulated data do without."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data",
        type=Path,
        nargs="?",
        default=Path("data"),
        help="the folder described in docs/benchmarks.md",
    )
    return parser


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median CPU time of some work, on one thread."""
    times = []
    with one_blas_thread():
        for _ in range(repeats):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return float(np.median(times))


def peak_megabytes(work: Callable[..., object], *inputs: Any) -> float:
    """The peak resident memory of a fresh process that does this work, imports included."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_peak_after, work, *inputs).result()


def _peak_after(work: Callable[..., object], *inputs: Any) -> float:
    work(*inputs)
    return own_peak_megabytes()


def simulated_options(rows: int, n: int, classes: int = 5) -> tuple[Floats, Ints]:
    """Noisy grades from a capacity with pair and triple interactions."""
    random = np.random.default_rng(0)
    X = random.random((rows, n))
    scores = X @ random.random(n) / 2
    for _ in range(n):
        members = X[:, random.choice(n, random.integers(2, 4), replace=False)]
        scores += random.random() * (members.min(1) if random.random() < 0.5 else members.max(1))
    scores += random.normal(0, 0.3 * scores.std(), rows)
    return X, scores.argsort().argsort() * classes // rows


def simulated_rankings(rows: int, labels: int) -> tuple[Floats, Floats]:
    """Eight features, and positions whose Plackett-Luce worths follow them along curves."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 8))
    worths = np.tanh(X @ random.normal(size=(8, 6))) @ random.normal(size=(6, labels))
    return X, (-worths - random.gumbel(size=worths.shape)).argsort().argsort() + 1.0


def simulated_capacity(random: np.random.Generator, n: int, *, interacting: int) -> Capacity:
    """A random mix of single criteria, and of the minimum or maximum of this many pairs."""
    names = [f"x{i + 1}" for i in range(n)]
    weights = random.dirichlet(np.ones(n + interacting))
    mobius = {(name,): weight for name, weight in zip(names, weights, strict=False)}
    pairs = {}
    for pair, weight in zip(
        random.permutation(list(combinations(names, 2))), weights[n:], strict=False
    ):
        is_maximum = random.random() < 0.5
        pairs[tuple(pair)] = -weight if is_maximum else weight
        for name in pair:
            mobius[name,] += weight * is_maximum
    return Capacity.from_mobius(mobius | pairs)


def run_parts(description: str | None, *parts: Callable[[Path], list[Check]]) -> None:
    """Run a benchmark's parts, or the one that ``--only`` names, and report."""
    by_name = {part.__name__: part for part in parts}
    parser = arguments(description)
    parser.add_argument("--only", choices=by_name)
    given = parser.parse_args()
    chosen = [by_name[given.only]] if given.only else parts
    report([check for part in chosen for check in part(given.data)])


def report(checks: list[Check]) -> None:
    """Print the checks, and exit with status 1 if any target is missed."""
    print(f"\nPython {platform.python_version()} on {platform.machine()}")
    for what, measured, target, met in checks:
        print(f"{'met   ' if met else 'MISSED'} {what}: {measured} (target: {target})")
    sys.exit(0 if all(met for *_, met in checks) else 1)
