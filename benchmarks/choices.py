"""Choice sets: held-out log loss beside a conditional logit's, and time by the number of sets."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from benchmarks.measure import Check, run_parts, seconds
from capacitas import ChoquetRanker, DataWarning, read_table
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.links.choice import chances_within
from capacitas.study.options.logit import logit_scores

SETS = ("train", "cracker", "fishing", "car", "electricity")


def held_out(folder: Path, name: str) -> pd.Series:
    """Log loss and hit rate over five folds of people."""
    warnings.simplefilter("ignore", DataWarning)
    table = read_table(next(folder.glob(f"*/{name}.csv*")))
    X, chosen, sets = table.drop(columns=["person", "set", "chosen"]), table["chosen"], table["set"]
    chances = pd.DataFrame(0.0, table.index, ["auto", "logit"])
    for train, test in GroupKFold(5, shuffle=True, random_state=0).split(X, groups=table["person"]):
        known = {"sets": sets.iloc[train], "groups": table["person"].iloc[train]}
        ranker = ChoquetRanker.auto().fit(X.iloc[train], chosen.iloc[train], **known)
        data = read_dataset(fitted_model(ranker).params, X.iloc[train], chosen.iloc[train], **known)
        logit = chances_within(logit_scores(data, X.iloc[test]), sets.iloc[test].to_numpy())
        chances.iloc[test] = np.c_[ranker.predict_choice(X.iloc[test], sets.iloc[test]), logit]
    is_top = chances == chances.groupby(sets).transform("max")
    hits = (is_top / is_top.groupby(sets).transform("sum"))[chosen == 1].mean()
    losses = chances[chosen == 1].map(np.log).mean() * -1
    return pd.Series({**losses.add_suffix(" loss"), **hits.add_suffix(" hits")}, name=name)


def accuracy(folder: Path) -> list[Check]:
    """Print both by data set."""
    table = pd.DataFrame([held_out(folder, name) for name in SETS])
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string())
    gains = table["logit loss"] - table["auto loss"]
    return [
        ("Mean log loss below the logit's", f"{gains.mean():.4f}", "≥ 0.02", gains.mean() >= 0.02),
        ("Least gain on one set", f"{gains.min():.4f}", "≥ −0.01", gains.min() >= -0.01),
    ]


def speed(folder: Path) -> list[Check]:
    """Simulated sets of four options with six criteria."""
    random, checks = np.random.default_rng(0), []
    X = random.random((400_000, 6))
    merit = 3 * X[:, :3].sum(axis=1) + 4 * X[:, 3:5].min(axis=1) + random.gumbel(size=len(X))
    chosen = (merit.reshape(-1, 4) == merit.reshape(-1, 4).max(axis=1)[:, None]).ravel()
    warnings.simplefilter("ignore", DataWarning)
    for title, ranker in (
        ("classic", ChoquetRanker.classic(C=1000)),
        ("auto", ChoquetRanker.auto()),
    ):
        small, large = (
            seconds(partial(ranker.fit, X[:rows], chosen[:rows], sets=np.arange(rows) // 4))
            for rows in (40_000, 400_000)
        )
        measured = f"{large / small:.1f} times ({large:.1f} s against {small:.1f} s)"
        checks.append(
            (f"100,000 sets against 10,000, {title}", measured, "≤ 15", large <= 15 * small)
        )
    return checks


if __name__ == "__main__":
    run_parts(__doc__, accuracy, speed)
