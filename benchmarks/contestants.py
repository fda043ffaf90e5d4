"""One timed fit by Capacitas or a peer. `speed` runs this file in a process of its own.

It needs only NumPy and the contestant, so that a peer can have another Python.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

C = 1e4
Scorer = Callable[[Any], Any]


def capacitas(X: Any, y: Any, k: int) -> Scorer:
    """At the default tolerance. A fit that is not certified and monotone does not count."""
    from capacitas import ChoquetRanker

    ranker = ChoquetRanker.classic(k=k, C=C, directions="benefit").fit(X, y)

    def checked(new: Any) -> Any:
        assert ranker.gap_ <= ranker.tol and ranker.capacity_.is_monotone(1e-12)
        return ranker.decision_function(new)

    return checked


def lightgbm(X: Any, y: Any, k: int) -> Scorer:
    """A monotone regressor with the default 100 trees."""
    from lightgbm import LGBMRegressor

    model = LGBMRegressor(monotone_constraints=[1] * X.shape[1], n_jobs=1, verbose=-1)
    scorer: Scorer = model.fit(X, y).predict
    return scorer


def all_pairs_qp(X: Any, y: Any, k: int) -> tuple[Scorer, float]:
    """The same problem as Capacitas's with every pair listed, and its optimum."""
    import cvxpy as cp

    from capacitas.capacity.monotonicity import every_row
    from capacitas.capacity.subsets import Subsets

    subsets, (better, worse) = Subsets.up_to(n := X.shape[1], k), np.nonzero(y[:, None] > y)
    w = cp.Variable(len(subsets))
    scores = cp.Variable(len(y))  # These keep the problem sparse, and cvxpy much quicker.
    loss = cp.sum(cp.pos(1 - scores[better] + scores[worse])) / len(better)
    monotone = (
        w[:n] >= subsets.members[n:].T * 1.0 @ cp.neg(w[n:])
        if k == 2
        else every_row(subsets) @ w >= 0
    )
    constraints = [scores == subsets.features(X).T @ w, monotone]
    problem = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * loss), constraints)
    optimum = float(problem.solve(cp.CLARABEL))
    return lambda new: w.value @ subsets.features(new), optimum


def capacities_ml_fin(X: Any, y: Any, k: int, solver: str) -> Scorer:
    """Its least-squares Choquet regressor, on grades put into [0, 1]."""
    from capacities_ml_fin.ml.models import ChoquetRegressor
    from capacities_ml_fin.ml.optimization import KAdditivity

    # At its default precision, cvxpy's answer fails the package's own check.
    options = (
        {"solver_options": {"eps_abs": 1e-11, "eps_rel": 1e-11, "max_iter": 10**6}}
        if solver == "cvxpy"
        else None
    )
    model = ChoquetRegressor(sparsity=KAdditivity(order=k), solver=solver, solver_options=options)
    scorer: Scorer = model.fit(X, y / y.max()).predict
    return scorer


CONTESTANTS: dict[str, Callable[[Any, Any, int], Scorer]] = {
    "Capacitas": capacitas,
    "LightGBM": lightgbm,
    "all-pairs QP": lambda X, y, k: all_pairs_qp(X, y, k)[0],
    "ml-fin, SciPy": lambda X, y, k: capacities_ml_fin(X, y, k, "scipy"),
    "ml-fin, cvxpy": lambda X, y, k: capacities_ml_fin(X, y, k, "cvxpy"),
}


def own_peak_megabytes(process: int | str = "self") -> float:
    """This process's peak resident memory; on Linux also another's, by its id."""
    status = Path(f"/proc/{process}/status")
    if status.exists():  # On Linux, getrusage also counts the parent's memory before the start.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main(name: str, folder: Path, k: int) -> None:
    """Print the median CPU time of fits that take about 3 s in all, and save held-out scores."""
    X, y, new = (np.load(folder / f"{part}.npy") for part in ("X", "y", "new"))
    CONTESTANTS[name](X[:40, :3], y[:40], 2)  # Imports are not timed.
    times: list[float] = []
    while sum(times) < 3 and len(times) < 25:
        start = time.process_time()
        scorer = CONTESTANTS[name](X, y, k)
        times.append(time.process_time() - start)
    megabytes = own_peak_megabytes()
    np.save(folder / "scores.npy", scorer(new))
    print(json.dumps({"seconds": float(np.median(times)), "MB": megabytes}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
