"""The bootstrap: its cost beside cold fits, and its intervals' coverage on simulated data."""

import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.measure import Check, run_parts, seconds, simulated_capacity
from benchmarks.ordinal_sets import load
from capacitas import ChoquetRanker, DataWarning, bootstrap

_DATA_SETS, _REFITS = 40, 100
_CASES = (100, None, 4), (300, None, 4), (1_000, None, 4), (300, 100.0, 4), (200, None, 0)


def cost(folder: Path) -> list[Check]:
    """A cold fit is one of all rows at the C already chosen."""
    X, y = load(folder, "cev")
    ranker = ChoquetRanker(directions="auto").fit(X, y)
    cold = ChoquetRanker(directions=ranker.directions_, C=ranker.C_ or "auto")
    refits = seconds(lambda: bootstrap(ranker, X, y, n_jobs=1), 3)
    ratio = refits / seconds(lambda: cold.fit(X, y), 41)
    clock = []
    for n_jobs in (2, 1, 2):  # The first run starts the workers.
        start = time.perf_counter()
        bootstrap(ranker, X, y, refits=1_000, n_jobs=n_jobs)
        clock.append(time.perf_counter() - start)
    gain = clock[1] / clock[2]
    return [
        (
            f"200 refits of cev ({refits:.2f} s), in cold fits",
            f"{ratio:.0f}",
            "≤ 120",
            ratio <= 120,
        ),
        ("Speed-up of 1,000 refits on two cores", f"{gain:.2f}", "> 1.3", gain > 1.3),
    ]


def _one_data_set(rows: int, C: float | None, planted_pairs: int, seed: int) -> dict[str, float]:
    warnings.simplefilter("ignore", DataWarning)
    random = np.random.default_rng(seed)
    truth = simulated_capacity(random, 5, interacting=planted_pairs)
    X = pd.DataFrame(random.random((rows, 5)), columns=list(truth.criteria))
    scores = truth.integral(X)
    noise = (0.3 if planted_pairs else 1.0) * scores.std()
    y = pd.qcut(scores + random.normal(0, noise, rows), 5, labels=False)
    found = bootstrap(
        ChoquetRanker(scaling="none", C=C or "auto").fit(X, y), X, y, refits=_REFITS, n_jobs=1
    )
    pairs, shapley = found.interactions(), found.shapley()
    pairs["true"] = [truth.interaction(pair) for pair in pairs.index]
    planted, ranks = pairs[pairs["true"] != 0], found.ranks(X).astype(float)
    return {
        "Shapley": truth.shapley().between(shapley["low"], shapley["high"]).mean(),
        "planted pairs": planted["true"].between(planted["low"], planted["high"]).mean(),
        "ranks": pd.Series(scores)
        .rank(ascending=False)
        .between(ranks["best"], ranks["worst"])
        .mean(),
        "falsely sure": pairs["sure"][pairs["true"] == 0].mean(),
        "found sure": planted["sure"].mean(),
    }


def coverage(folder: Path) -> list[Check]:
    """How often a 95 % interval holds the truth. There is no target."""
    results = {
        (rows, C or "auto", pairs): pd.DataFrame(
            Parallel(-1)(delayed(_one_data_set)(rows, C, pairs, seed) for seed in range(_DATA_SETS))
        ).mean()
        for rows, C, pairs in _CASES
    }
    print(pd.DataFrame(results).T.rename_axis(["rows", "C", "pairs"]).round(2).to_string())
    return []


if __name__ == "__main__":
    run_parts(__doc__, cost, coverage)
