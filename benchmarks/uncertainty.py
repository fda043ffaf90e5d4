"""The bootstrap: its cost beside cold fits, and its intervals' coverage on simulated data."""

import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.measure import Check, run_parts, seconds, simulated_capacity
from benchmarks.ordinal_sets import load
from capacitas import Bootstrap, Capacity, ChoquetRanker, DataWarning, InputError, bootstrap

_COVERED, _FALSELY_SURE = 0.92, 0.1


class Case(NamedTuple):
    """A kind of table. ``noise`` is in standard deviations of the true score.

    Rows of one of the ``groups`` share half of the variance of their values and of their noise.
    ``shared`` is the part of each value that all of a row's criteria have in common.
    ``rare`` is the share of the lower of two grades, where they are not even.
    """

    rows: int
    criteria: int
    pairs: int
    noise: float
    grades: int
    equal: bool = False
    groups: int = 0
    shared: float = 0
    rare: float = 0
    C: float = 0
    auto: bool = False

    def __str__(self) -> str:
        extras = [
            name if value is True else f"{name} {value}"
            for name in self._field_defaults
            if (value := getattr(self, name))
        ]
        kind = f"{self.pairs} pairs, noise {self.noise}, {self.grades} grades"
        return ", ".join([f"{self.rows} × {self.criteria}", kind, *extras])


_USUAL = (
    Case(100, 5, 4, 0.3, 5),
    Case(300, 5, 4, 0.3, 5),
    Case(1_000, 5, 4, 0.3, 5),
    Case(300, 5, 4, 0.3, 5, C=100),
    Case(200, 5, 0, 1, 5),
    Case(50, 5, 0, 1, 3),
    Case(150, 8, 5, 0.5, 4),
    Case(80, 2, 1, 0.5, 2),
    Case(400, 3, 3, 1, 3),
    Case(150, 4, 2, 0.3, 4, shared=0.5),
    Case(150, 4, 3, 0.5, 3, groups=15),
    Case(120, 3, 1, 0.5, 4, groups=5),
    Case(150, 4, 2, 0.3, 2, rare=0.08),
)
_SMALL = (
    Case(12, 4, 0, 0.1, 3, equal=True),
    Case(12, 3, 0, 1, 2),
    Case(20, 4, 0, 0.1, 5),
    Case(20, 4, 0, 1, 2, equal=True),
    Case(30, 4, 0, 0.1, 2),
    Case(20, 2, 0, 0.05, 2),
    Case(20, 3, 0, 0.05, 3, equal=True),
    Case(30, 6, 0, 0.2, 3),
    Case(30, 3, 0, 1.5, 4),
)
_AUTOMATIC = (
    Case(80, 4, 2, 0.3, 5, auto=True),
    Case(200, 5, 4, 0.3, 5, auto=True),
    Case(12, 3, 0, 0.1, 3, equal=True, auto=True),
    Case(20, 3, 0, 1, 4, auto=True),
    Case(30, 4, 0, 0.1, 2, auto=True),
    Case(300, 6, 3, 0.5, 3, auto=True),
    Case(1_000, 3, 2, 0.5, 4, auto=True),
    Case(150, 3, 1, 0.3, 4, groups=15, auto=True),
)


def cost(folder: Path) -> list[Check]:
    """A cold fit is one of all rows at the C already chosen."""
    X, y = load(folder, "cev")
    ranker = ChoquetRanker.classic(directions="auto").fit(X, y)
    cold = ChoquetRanker.classic(directions=ranker.directions_, C=ranker.C_ or "auto")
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


def _refitted(case: Case, seed: int, refits: int) -> tuple[Capacity, pd.DataFrame, Bootstrap]:
    """Each criterion spans [0, 1], so the true capacity is on the utilities that a fit has."""
    random = np.random.default_rng([seed, case.rows, case.criteria, case.pairs, case.grades])
    truth = simulated_capacity(random, case.criteria, interacting=case.pairs)
    if case.equal:
        truth = Capacity.from_mobius(dict.fromkeys(truth.criteria, 1 / case.criteria))
    values, noise = random.random((case.rows, case.criteria)), random.normal(size=case.rows)
    groups = np.arange(case.rows) % case.groups if case.groups else None
    if groups is not None:
        values += random.random((case.groups, case.criteria))[groups]
        noise = (noise + random.normal(size=case.groups)[groups]) / 2**0.5
    values = (1 - case.shared) * values + case.shared * random.random((case.rows, 1))
    values = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    X = pd.DataFrame(values, columns=list(truth.criteria))
    scores = truth.integral(X)
    cuts = [0, case.rare, 1] if case.rare else case.grades
    y = pd.qcut(scores + case.noise * scores.std() * noise, cuts, labels=False)
    ranker = ChoquetRanker.auto() if case.auto else ChoquetRanker.classic(C=case.C or "auto")
    ranker.fit(X, y, groups=groups)
    return truth, X, bootstrap(ranker, X, y, groups=groups, refits=refits, n_jobs=1)


def _one_data_set(case: Case, seed: int, refits: int) -> dict[str, float]:
    warnings.simplefilter("ignore", DataWarning)
    try:
        truth, X, found = _refitted(case, seed, refits)
    except InputError:  # A few noisy rows may run against every criterion.
        return {}
    pairs, shapley, ranks = found.interactions(), found.shapley(), found.ranks(X).astype(float)
    true = np.array([truth.interaction(pair) for pair in pairs.index])
    holds = (pairs["low"] - 1e-9 <= true) & (true <= pairs["high"] + 1e-9)
    true_ranks = pd.Series(truth.integral(X)).rank(ascending=False)
    return {
        "Shapley": truth.shapley().between(shapley["low"], shapley["high"]).mean(),
        "Shapley width": (shapley["high"] - shapley["low"]).mean(),
        "planted": holds[true != 0].mean(),
        "pair width": (pairs["high"] - pairs["low"]).mean(),
        "found sure": pairs["sure"][true != 0].mean(),
        "falsely sure": pairs["sure"][true == 0].mean(),
        "absent": holds[true == 0].mean(),
        "ranks": true_ranks.between(ranks["best"], ranks["worst"]).mean(),
        "rank width": (ranks["worst"] - ranks["best"]).mean() / case.rows,
    }


def _judged(cases: Sequence[Case], data_sets: int, refits: int) -> list[Check]:
    """Prints each case's figures, and checks the worst of each kind."""
    results = {
        str(case): pd.DataFrame(
            Parallel(-1)(delayed(_one_data_set)(case, seed, refits) for seed in range(data_sets))
        ).mean()
        for case in cases
    }
    print((table := pd.DataFrame(results).T).round(3).to_string())
    false = table["falsely sure"]
    checks: list[Check] = [
        (
            f"Absent pairs called sure, at worst ({false.idxmax()})",
            f"{false.max():.1%}",
            f"≤ {_FALSELY_SURE:.0%}",
            false.max() <= _FALSELY_SURE,
        )
    ]
    for column, what in (
        ("Shapley", "Shapley values"),
        ("planted", "planted interactions"),
        ("absent", "absent interactions"),
        ("ranks", "ranks"),
    ):
        if len(shares := table[column].dropna()):
            least, where = shares.min(), f"Coverage of {what}, at worst ({shares.idxmin()})"
            checks.append((where, f"{least:.1%}", f"≥ {_COVERED:.0%}", least >= _COVERED))
    return checks


def coverage(folder: Path) -> list[Check]:
    """How often a 95 % interval of the default ranker holds the truth."""
    return _judged(_USUAL, data_sets=40, refits=100)


def small(folder: Path) -> list[Check]:
    """The same on 12 to 30 rows, where nothing interacts."""
    return _judged(_SMALL, data_sets=40, refits=100)


def automatic(folder: Path) -> list[Check]:
    """The same with learned shapes, whose refits are slow."""
    return _judged(_AUTOMATIC, data_sets=15, refits=30)


if __name__ == "__main__":
    run_parts(__doc__, cost, coverage, small, automatic)
