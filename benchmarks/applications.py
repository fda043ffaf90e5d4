"""Calibrated label ranking beside binary relevance, and policy iteration on CartPole."""

import time
import warnings
from pathlib import Path

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from benchmarks.measure import Check, run_parts
from capacitas import DataWarning, read_table
from capacitas.label_ranking import BinaryRelevance, CalibratedLabelRanker, PairwiseRanker


def multilabel(folder: Path) -> list[Check]:
    """Five folds, with the same logistic regression under both."""
    warnings.simplefilter("ignore", DataWarning)
    base, found = LogisticRegression(max_iter=1000), {}
    for name in ("emotions", "scene", "yeast"):
        table = read_table(folder / "multilabel" / f"{name}.csv.gz")
        Y = table.filter(regex="^label_")
        X = table.drop(columns=Y.columns)
        for title, ranker in (("calibrated", PairwiseRanker), ("relevance", BinaryRelevance)):
            model = CalibratedLabelRanker(ranker(base))
            folds = [
                model.fit(X.iloc[train], Y.iloc[train]).metrics(X.iloc[test], Y.iloc[test])
                for train, test in KFold(5, shuffle=True, random_state=0).split(X)
            ]
            found[name, title] = pd.DataFrame(folds).mean()
    results = pd.DataFrame(found).T
    print(results.round(4))
    own, baseline = results["ranking loss"].groupby(level=1).mean()
    return [("Mean ranking loss", f"{own:.4f}", f"≤ {baseline:.4f}", own <= baseline)]


def cartpole(folder: Path) -> list[Check]:
    """The example, for five seeds."""
    from examples.cartpole import learn, mean_steps

    steps, slowest = [], 0.0
    for seed in range(5):
        start = time.perf_counter()
        policy = learn(seed)
        slowest = max(slowest, time.perf_counter() - start)
        steps.append(mean_steps(policy))
        print(f"Seed {seed}: {steps[-1]:.0f} steps; preferences: {policy.preferences}", flush=True)
    solved = sum(mean >= 475 for mean in steps)
    return [
        ("Seeds with a mean of 475 steps", f"{solved} of 5", "≥ 4", solved >= 4),
        ("Slowest seed", f"{slowest:.0f} s", "about 120 s", slowest <= 130),
    ]


if __name__ == "__main__":
    run_parts(__doc__, multilabel, cartpole)
