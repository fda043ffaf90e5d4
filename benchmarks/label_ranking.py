"""Label rankers: held-out Kendall τ on 13 standard sets, speed beside choix, and memory."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import KFold
from sklearn.neighbors import NearestNeighbors

from benchmarks.measure import Check, peak_megabytes, run_parts, seconds
from capacitas import DataWarning, read_table
from capacitas import label_ranking as lr
from capacitas._util.arrays import Floats
from capacitas.label_ranking.learners.catalogue import LEARNERS

SETS = (
    *("authorship", "bodyfat", "cpu-small", "glass", "housing", "iris", "pendigits"),
    *("segment", "stock", "vehicle", "vowel", "wine", "wisconsin"),
)
CHOQUET_SETS = ("iris", "wine", "glass", "housing", "stock", "vowel")
# Each run: the learner at its defaults, the share of training labels deleted, and the sets.
RUNS = {
    "auto": (lr.AutoLabelRanker(), 0.0, SETS),
    "neighbours": (lr.NeighborsPlackettLuce(), 0.0, SETS),
    "neighbours, 60% deleted": (lr.NeighborsPlackettLuce(), 0.6, SETS),
    "linear": (lr.LinearPlackettLuce(), 0.0, CHOQUET_SETS),
    "Choquet": (lr.ChoquetPlackettLuce(), 0.0, CHOQUET_SETS),
}


def load(folder: Path, name: str) -> tuple[pd.DataFrame, Floats]:
    """Features and positions."""
    table = read_table(next((folder / "label_ranking").glob(f"{name}.csv*")))
    positions = table.filter(regex="^rank_")
    return table.drop(columns=positions.columns), positions.to_numpy(dtype=float)


def held_out_tau(folder: Path, run: str, name: str) -> float:
    """The mean over five shuffled folds."""
    warnings.simplefilter("ignore", DataWarning)
    (learner, deleted, _), (X, Y) = RUNS[run], load(folder, name)
    random, taus = np.random.default_rng(0), []
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        kept = pd.DataFrame(Y[train]).mask(random.random(Y[train].shape) < deleted).rank(axis=1)
        predicted = clone(learner).fit(X.iloc[train], kept).predict(X.iloc[test])
        taus.append(lr.kendall_tau(Y[test], predicted))
    return float(np.mean(taus))


def accuracy(folder: Path) -> list[Check]:
    """Print τ by set and run."""
    cases = [(run, name) for run, (_, _, sets) in RUNS.items() for name in sets]
    taus = Parallel(-1, batch_size=1)(delayed(held_out_tau)(folder, *case) for case in cases)
    rows = [(*case, tau) for case, tau in zip(cases, taus, strict=True)]
    table = pd.DataFrame(rows, columns=["run", "set", "tau"]).pivot_table("tau", "set", "run")
    print(table[list(RUNS)].round(3).to_string(na_rep=""))
    means = table.mean()
    means["Choquet above linear"] = means["Choquet"] - means["linear"]
    targets = {"auto": 0.832, "neighbours": 0.78, "neighbours, 60% deleted": 0.71}
    return [
        (f"Mean τ, {run}", f"{means[run]:.4f}", f"≥ {target}", means[run] >= target)
        for run, target in (targets | {"Choquet above linear": 0.06}).items()
    ]


def speed(folder: Path) -> list[Check]:
    """1,000 queries near vowel's rows, with 20 neighbours each."""
    import choix

    features, Y = load(folder, "vowel")
    X = ((features - features.mean()) / features.std()).to_numpy()
    random = np.random.default_rng(0)
    queries = random.choice(X, 1000) + random.normal(0, 0.1, (1000, X.shape[1]))
    model = lr.NeighborsPlackettLuce(n_neighbors=20).fit(X, Y)
    index, orderings = NearestNeighbors(n_neighbors=20).fit(X), lr.orderings_from_positions(Y)

    def loop() -> None:
        for near in index.kneighbors(queries, return_distance=False):
            choix.ilsr_rankings(Y.shape[1], [orderings[i] for i in near], alpha=0.01, tol=1e-5)

    ours, theirs = seconds(lambda: model.predict(queries), repeats=9), seconds(loop)
    measured = f"{theirs / ours:.0f} times ({ours:.3f} s against {theirs:.1f} s)"
    return [("Speed-up over a loop over choix", measured, "≥ 60", theirs / ours >= 60)]


def fit_and_predict_fried(folder: Path, name: str) -> None:
    """Fit all 40,768 rows, then predict them."""
    X, Y = load(folder, "fried")
    LEARNERS[name].kind().fit(X, Y).predict(X)


def memory(folder: Path) -> list[Check]:
    """Every learner's peak memory on the largest set."""
    peaks = {
        name: peak_megabytes(fit_and_predict_fried, folder, name)
        for name in LEARNERS
        if name != "binary-relevance"
    }
    return [
        (f"Peak memory, fried, {n}", f"{p:.0f} MB", "< 1,000 MB", p < 1000)
        for n, p in peaks.items()
    ]


if __name__ == "__main__":
    run_parts(__doc__, accuracy, speed, memory)
