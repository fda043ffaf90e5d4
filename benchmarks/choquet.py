"""The Choquet ranker's accuracy beside the paper's, its speed beside cvxpy, and its memory."""

from pathlib import Path

import numpy as np

from benchmarks.contestants import C, all_pairs_qp
from benchmarks.measure import arguments, peak_megabytes, report, seconds, simulated_options
from benchmarks.ordinal_sets import directions_of, halves, load
from capacitas import ChoquetRanker
from capacitas._util.arrays import Floats

SPLITS = 20


def held_out_c_index(folder: Path, name: str, k: int, costs: list[str]) -> Floats:
    """One C-index a half/half split."""
    X, y = load(folder, name)
    ranker = ChoquetRanker.classic(k=k, directions=["cost" if c in costs else "benefit" for c in X])
    splits = (halves(len(X), seed) for seed in range(SPLITS))
    return np.array(
        [ranker.fit(X.iloc[a], y.iloc[a]).score(X.iloc[b], y.iloc[b]) for a, b in splits]
    )


def fit_simulated(rows: int, n: int) -> None:
    """A classic fit with every setting at its default."""
    ChoquetRanker.classic().fit(*simulated_options(rows, n))


def main() -> None:
    folder = arguments(__doc__).parse_args().data
    checks = []
    for name, k, costs, paper in (
        ("cev", 6, ["buying", "maint"], 0.977),
        ("ccs", 2, ["water"], 0.905),
    ):
        c_indices = held_out_c_index(folder, name, k, costs)
        measured = f"{c_indices.mean():.4f} ± {c_indices.std(ddof=1):.4f}"
        checks.append(
            (f"C-index, {name}, k = {k}", measured, f"≥ {paper}", c_indices.mean() >= paper)
        )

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
