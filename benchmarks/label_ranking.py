"""Label rankers: held-out Kendall τ on public sets, and speed beside choix."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import KFold
from sklearn.neighbors import NearestNeighbors

from benchmarks.measure import arguments, seconds
from capacitas import DataWarning, read_table
from capacitas import label_ranking as lr
from capacitas._util.arrays import Floats
from capacitas.label_ranking.rankings import positions_by

SETS = (
    *("authorship", "bodyfat", "cpu-small", "glass", "housing", "iris", "pendigits"),
    *("segment", "stock", "vehicle", "vowel", "wine", "wisconsin"),
)
#: No setting of any learner was chosen on these.
FRESH_SETS = ("calhousing", "elevators", "cold", "diau", "dtt", "heat", "spo")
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


def standard(folder: Path) -> None:
    """Print τ by set and run."""
    cases = [(run, name) for run, (_, _, sets) in RUNS.items() for name in sets]
    taus = Parallel(-1, batch_size=1)(delayed(held_out_tau)(folder, *case) for case in cases)
    rows = [(*case, tau) for case, tau in zip(cases, taus, strict=True)]
    table = pd.DataFrame(rows, columns=["run", "set", "tau"]).pivot_table("tau", "set", "run")
    table.loc["mean"] = table.mean()
    print(table[list(RUNS)].round(3).to_string(na_rep=""))


def fresh(folder: Path) -> None:
    """Print τ over three shuffled folds, beside a forest that predicts the positions."""
    warnings.simplefilter("ignore", DataWarning)
    learners = {
        "auto": lr.AutoLabelRanker(),
        "consensus": lr.ConsensusRanker(),
        "linear": lr.LinearPlackettLuce(),
        "extra trees": ExtraTreesRegressor(random_state=0),
    }
    rows = []
    for name in FRESH_SETS:
        X, Y = load(folder, name)
        for train, test in KFold(3, shuffle=True, random_state=0).split(X):
            for title, learner in learners.items():
                spent = seconds(partial(learner.fit, X.iloc[train], Y[train]))
                tau = lr.kendall_tau(Y[test], positions_by(-learner.predict(X.iloc[test])))
                rows.append((name, title, tau, spent))
    found = pd.DataFrame(rows, columns=["set", "learner", "tau", "seconds"])
    table = found.pivot_table(["tau", "seconds"], "set", "learner", sort=False)
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())


def speed(folder: Path) -> None:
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
    print(f"{ours:.3f} s, against {theirs:.1f} s for a loop over choix: {theirs / ours:.0f} times")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fresh, standard, speed)}
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=parts)
    given = parser.parse_args()
    for part in [parts[given.only]] if given.only else parts.values():
        part(given.data)
