"""Whether chances, verdicts and reasons are true: on simulated tables, and on two public ones."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.measure import Check, run_parts, simulated_capacity
from capacitas import ChoquetRanker, DataWarning, InputError
from capacitas._util.progress import silent
from capacitas.choquet.estimators.ranker import params_of
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.study.options.accuracy import beats_chance
from capacitas.study.options.held_out import evaluate

_TABLES, _NOISE_TABLES, _NEW_ROWS = 48, 100, 2_000
_SIZES = (24, 5), (40, 5), (80, 12), (300, 8), (1_000, 20)
_RANKERS: dict[str, Callable[[], ChoquetRanker]] = {
    "classic": ChoquetRanker.classic,
    "auto": ChoquetRanker.auto,
}


def _confidence(kind: str, rows: int, n: int, seed: int) -> dict[str, float]:
    """Tables take turns at two to five grades, and at little to much noise."""
    warnings.simplefilter("ignore", DataWarning)
    random, grades, noise = np.random.default_rng(seed), 2 + seed % 4, (0.2, 0.5, 1)[seed % 3]
    X = random.random((rows + _NEW_ROWS, n))
    scores = simulated_capacity(random, n, interacting=n // 2).integral(X)
    y = pd.qcut(scores + random.normal(0, noise * scores.std(), len(X)), grades, labels=False)
    try:
        ranker = _RANKERS[kind]().fit(X[:rows], y[:rows])
    except InputError:
        return {}
    confidence = ranker.predict_proba(X[rows:]).max(axis=1).mean()
    accuracy = (ranker.predict(X[rows:]) == y[rows:]).mean()
    return {"confidence": confidence, "accuracy": accuracy, "off": abs(confidence - accuracy)}


def chances(folder: Path) -> list[Check]:
    """Mean confidence against accuracy on new rows."""
    checks = []
    for kind in _RANKERS:
        for rows, n in _SIZES:
            runs = (delayed(_confidence)(kind, rows, n, seed) for seed in range(_TABLES))
            confidence, accuracy, off = pd.DataFrame(Parallel(-1)(runs)).mean()
            found = f"{confidence:.3f} against {accuracy:.3f}; one table is off by {off:.3f}"
            is_met = abs(confidence - accuracy) <= 0.05
            checks.append((f"{kind}, {rows} × {n}", found, "within .05", is_met))
    return checks


def _beats_chance(kind: str, rows: int, seed: int) -> bool:
    """A table that gives no model is not called better than chance."""
    warnings.simplefilter("ignore", DataWarning)
    random = np.random.default_rng(seed)
    X, y = random.random((rows, 3 + seed % 3)), random.permutation(rows) % (2 + seed % 4)
    params = params_of(_RANKERS[kind]())
    try:
        fit_model(params, data := read_dataset(params, X, y).unlinked, silent)
        return beats_chance(evaluate(params, data))
    except InputError:
        return False


def noise(folder: Path) -> list[Check]:
    """How often the app calls a model of pure noise better than chance."""
    checks: list[Check] = []
    for kind in _RANKERS:
        for rows in (12, 20, 30):
            runs = (delayed(_beats_chance)(kind, rows, seed) for seed in range(_NOISE_TABLES))
            called = sum(Parallel(-1)(runs))
            found, is_met = f"{called} of {_NOISE_TABLES}", called <= _NOISE_TABLES / 10
            checks.append((f"{kind}, {rows} rows of noise beat chance", found, "≤ 1 in 10", is_met))
    return checks


def reasons(folder: Path) -> list[Check]:
    """On loans, and on diamonds, where two outliers set the range of the depth."""
    warnings.simplefilter("ignore", DataWarning)
    loans, diamonds = (
        pd.read_csv(next((folder / "mixed").glob(f"{name}.csv*")))
        for name in ("credit", "diamonds")
    )
    grades, prices = loans.pop("grade"), pd.qcut(diamonds.pop("price"), 10, labels=False)
    checks: list[Check] = []
    classic = ChoquetRanker.classic()
    for kind, ranker in (("classic", classic), ("auto", ChoquetRanker.auto())):
        found = ranker.fit(loans, grades).reasons(loans)
        error = abs(
            found.sum(axis=1) + ranker.typical_score_ - ranker.decision_function(loans)
        ).max()
        tops = found[grades == grades.min()].idxmin(axis=1).value_counts(normalize=True)
        depth = ranker.fit(diamonds, prices).importance(diamonds)["depth"]
        shapley = ranker.capacity_.shapley()["depth"]
        checks += [
            (f"{kind}, error of the reasons' sum", f"{error:.0e}", "< 1e-9", error < 1e-9),
            (
                f"{kind}, bad loans whose top reason is {tops.index[0]}",
                f"{tops.max():.0%}",
                "< 50%",
                tops.max() < 0.5,
            ),
            (
                f"{kind}, depth's importance",
                f"{depth:.1%} (Shapley {shapley:.1%})",
                "< 3%",
                depth < 0.03,
            ),
        ]
    return checks


if __name__ == "__main__":
    run_parts(__doc__, chances, noise, reasons)
