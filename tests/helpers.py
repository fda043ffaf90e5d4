"""Simulated data, and answers worked out the slow way."""

import os
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from capacitas import Capacity
from capacitas.choquet.settings.params import Params
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.results import OptionResults
from capacitas.tables.reader import Table, table_from_bytes

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
INPUTS = FIXTURES / "inputs"


def needed(program, path):
    """The path; without one the test is skipped, or in CI fails."""
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"There is no {program} on PATH.")
    return path


def sets_up_to(n, k):
    return [s for size in range(1, k + 1) for s in combinations(range(n), size)]


def random_capacity(rng, n, k):
    """Monotone, with interactions of both signs."""
    mobius = {s: rng.normal() if len(s) > 1 else 0.1 for s in sets_up_to(n, k)}
    for s, value in list(mobius.items()):
        if value < 0:
            for i in s:
                mobius[(i,)] -= value
    total = sum(mobius.values())
    return Capacity.from_mobius({tuple(f"c{i}" for i in s): m / total for s, m in mobius.items()})


def graded_options(seed, rows=60, n=3, grades=3, noise=0.05):
    rng = np.random.default_rng(seed)
    capacity = random_capacity(rng, n, min(n, 2))
    X = pd.DataFrame(rng.random((rows, n)), columns=list(capacity.criteria))
    y = pd.qcut(capacity.integral(X) + rng.normal(0, noise, rows), grades, labels=False)
    return X, y


def minimum_features(X, k):
    X = np.asarray(X)
    return np.column_stack([X[:, s].min(axis=1) for s in sets_up_to(X.shape[1], k)])


def all_monotonicity_rows(n, k):
    return np.array(
        [
            [i in s and set(s) <= set(joined) for s in sets_up_to(n, k)]
            for joined in sets_up_to(n, n)
            for i in joined
        ],
        dtype=float,
    )


def all_pairs(y):
    """(better, worse) row positions."""
    y = np.asarray(y)
    return np.nonzero(y[:, None] > y)


def ranked_cases(seed, rows=120, labels=4, noise=0.3):
    """Two features, and positions that follow them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    angles = np.linspace(0, 2 * np.pi, labels, endpoint=False)
    utilities = 2 * X @ [np.cos(angles), np.sin(angles)] + noise * rng.gumbel(size=(rows, labels))
    return pd.DataFrame(X, columns=["a", "b"]), (-utilities).argsort().argsort() + 1.0


def all_rankings(n):
    return np.array(list(permutations(range(1, n + 1))))


def is_partial_order(relation):
    return not relation.diagonal().any() and not (relation @ relation & ~relation).any()


def mixed_options(seed, rows=120):
    """Simulated suppliers: a float, an integer and a text criterion, two of them costs."""
    rng = np.random.default_rng(seed)
    u = rng.random((rows, 4))
    levels = ["low", "medium", "high"]
    X = pd.DataFrame(
        {
            "price": (2000 - 1500 * u[:, 0]).round(2),
            "days": (30 - 28 * u[:, 1]).astype(int),
            "quality": (10 * u[:, 2] ** 2).round(1),
            "service": pd.cut(u[:, 3], 3, labels=levels),
        }
    )
    merit = u.sum(axis=1) / 2 + 2 * u[:, [0, 2]].min(axis=1) + rng.normal(0, 0.15, rows)
    return X, pd.Series(
        pd.qcut(merit, 4, labels=["poor", "fair", "good", "excellent"]), name="grade"
    )


def ticked_cases(seed, rows=150):
    """Three features, and four labels that apply or not."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    pull = X @ [[2, 0, -2, 0], [0, 2, 0, -2], [2, 2, 2, 2]] + rng.normal(0, 0.4, (rows, 4))
    return pd.DataFrame(X, columns=list("abc")), pd.DataFrame(
        pull > 0, columns=list("wxyz")
    ).astype(int).add_prefix("label_")


def ticked_options(seed, rows=300):
    """A tick box and a list. A certificate and a pool help, a road harms, and the rest is noise."""
    rng = np.random.default_rng(seed)
    items = np.array(["Pool", "Main road", "Garden (front, back)", "Lift"])
    has, certified, size = (
        rng.random((rows, 4)) < 0.4,
        rng.random(rows) < 0.3,
        rng.normal(size=rows),
    )
    X = pd.DataFrame(
        {
            "size": size.round(2),
            "extras": [", ".join(rng.permutation(items[own])) or None for own in has],
            "certified": np.where(certified, "x", None),
        }
    )
    merit = size + 1.5 * certified + has @ [2, -1.5, 0, 0] + rng.normal(0, 0.5, rows)
    return X, pd.Series(pd.qcut(merit, 4, labels=False), name="grade")


def table_of(frame, source="simulated.csv"):
    return table_from_bytes(frame.to_csv(index=False).encode(), source)


def unguessed(frame, choices=None, **settings):
    """The settings and data that held-out figures are measured on."""
    description = OptionDescription(Table("simulated", frame, {}, [], []), choices or {})
    return description.unguessed(description.params(Params.of(**{"scaling": "minmax"} | settings)))


def coffees():
    """The simulated sample with categories, gaps and a sweet spot."""
    table = pd.read_csv(ROOT / "sample_data" / "simulated_coffee.csv").iloc[:, 1:]
    return table.iloc[:, :-1], table["grade"]


def confounded(rows=600):
    """Purity and a rich tint are good, but go with a small size, which matters far more."""
    rng = np.random.default_rng(0)
    size = rng.normal(size=rows)
    purity, tint = -0.7 * size + 0.7 * rng.normal(size=(2, rows))
    tint = np.digitize(tint, [-0.5, 0.5])
    grades = pd.qcut(3 * size + purity + 0.8 * tint + rng.normal(0, 0.3, rows), 6, labels=False)
    table = {"size": size, "purity": purity, "tint": np.array(["dull", "plain", "rich"])[tint]}
    return pd.DataFrame(table), pd.Series(grades, name="grade")


def with_home(folder):
    """The environment of a server whose user has this folder, and who has set no limits."""
    unset = {name: value for name, value in os.environ.items() if "CAPACITAS_" not in name}
    return unset | dict.fromkeys(("HOME", "XDG_DATA_HOME", "LOCALAPPDATA"), str(folder))


def best_worst_survey(seed, people=120, tasks=6):
    """A row a label shown. Older people mostly have the second of two tastes."""
    rng, labels = (
        np.random.default_rng(seed),
        np.array(["Price", "Range", "Safety", "Look", "Boot", "Make"]),
    )
    tastes, rows = np.array([[2, 1.5, 0, -0.5, -1, 0], [-1, 0, 2, 1.5, 1, -0.5]]), []
    design = [rng.permutation(6)[:4] for _ in range(tasks)]
    for person in range(1, people + 1):
        age = int(rng.integers(18, 75))
        taste = tastes[int(rng.random() < (0.15 if age < 45 else 0.8))]
        for task, shown in enumerate(design, 1):
            merit = taste[shown] + rng.gumbel(size=4)
            rows += [
                (person, age, task, label, int(own == merit.max()), int(own == merit.min()))
                for label, own in zip(labels[shown], merit, strict=True)
            ]
    return pd.DataFrame(rows, columns=["respondent", "age", "task", "item", "best", "worst"])


def results_of(model, evaluation=None):
    """Of a model without its table."""
    return OptionResults(OptionFit(source="simulated", model=model, evaluation=evaluation))
