"""The Choquet ranker's accuracy beside the paper's, its speed beside cvxpy, and its memory."""

import warnings
from pathlib import Path

import numpy as np

from benchmarks.contestants import C, all_pairs_qp
from benchmarks.measure import arguments, peak_megabytes, report, seconds, simulated_options
from benchmarks.ordinal_sets import directions_of, halves, load
from capacitas import ChoquetRanker, DataWarning
from capacitas._util.arrays import Floats

SPLITS = 20


def held_out_c_index(folder: Path, name: str, k: int) -> Floats:
    """One C-index a half/half split."""
    X, y = load(folder, name)
    ranker = ChoquetRanker.classic(k=k, directions=directions_of(name))
    splits = (halves(len(X), seed) for seed in range(SPLITS))
    return np.array(
        [ranker.fit(X.iloc[a], y.iloc[a]).score(X.iloc[b], y.iloc[b]) for a, b in splits]
    )


def fit_simulated(rows: int, n: int) -> None:
    """A classic fit with every setting at its default."""
    warnings.simplefilter("ignore", DataWarning)
    ChoquetRanker.classic().fit(*simulated_options(rows, n))


def main() -> None:
    warnings.simplefilter("ignore", DataWarning)
    folder = arguments(__doc__).parse_args().data
    c_indices = held_out_c_index(folder, "ccs", 2)
    measured = f"{c_indices.mean():.4f} ± {c_indices.std(ddof=1):.4f}"
    checks = [("C-index, ccs, k = 2", measured, "≥ 0.905", bool(c_indices.mean() >= 0.905))]

    X, y = load(folder, "ccs")
    train = halves(len(X), 0)[0]
    X, y = X.iloc[train], y.iloc[train]
    ranker = ChoquetRanker.classic(k=2, C=C, directions=directions_of("ccs"))
    ours = seconds(lambda: ranker.fit(X, y), repeats=15)
    import cvxpy  # noqa: F401  (Its import is not to be timed.)

    optima: list[float] = []
    theirs = seconds(
        lambda: optima.append(all_pairs_qp(ranker.utilities(X).to_numpy(), y.to_numpy(), 2)[1]), 3
    )
    speed, excess = theirs / ours, ranker.objective_ / optima[0] - 1
    measured = f"{speed:.0f} times ({ours:.3f} s against {theirs:.1f} s)"
    checks.append(
        (f"Speed-up over the all-pairs QP, {len(X)} rows", measured, "≥ 100", speed >= 100)
    )
    checks.append(("Objective above its optimum", f"{excess:.3%}", "≤ 0.1%", abs(excess) <= 1e-3))

    peak = peak_megabytes(fit_simulated, 100_000, 10)
    checks.append(("Peak memory, 100,000 × 10", f"{peak:.0f} MB", "< 1,000 MB", peak < 1000))
    report(checks)


if __name__ == "__main__":
    main()
