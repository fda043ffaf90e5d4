"""Choice studies: known people beside hierarchical Bayes, planted worths and segments, and scale."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import invwishart

from capacitas import ChoquetRanker, read_table

SETS = ("electricity", "cameras", "cars_us", "train", "cracker")
KEYS = ["person", "set", "chosen"]


def split(folder: Path, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of each person's first 20 tasks, every fourth is held out."""
    table = read_table(next(folder.glob(f"*/{name}.csv*")))
    task = table.groupby("person")["set"].transform(lambda sets: pd.factorize(sets)[0])
    return table[(task < 20) & (task % 4 != 3)], table[(task < 20) & (task % 4 == 3)]


def ours(known: pd.DataFrame, unseen: pd.DataFrame) -> np.ndarray:
    """The chances of the unseen options."""
    keys = {"sets": known["set"], "people": known["person"]}
    ranker = ChoquetRanker().fit(known.drop(columns=KEYS), known["chosen"], **keys)
    return ranker.predict_choice(unseen.drop(columns=KEYS), unseen["set"], people=unseen["person"])


def linear_design(table: pd.DataFrame) -> pd.DataFrame:
    """Standardised numbers, a dummy for each level but one, and one for None."""
    X = table.drop(columns=KEYS)
    is_none = X.select_dtypes("number").isna().all(axis=1)
    X = pd.get_dummies(X.mask(is_none, axis=0).apply(_used_levels), drop_first=True, dtype=float)
    X = ((X[~is_none] - X[~is_none].mean()) / X[~is_none].std()).reindex(X.index, fill_value=0)
    return X.assign(none=1.0 * is_none) if is_none.any() else X


def _used_levels(cells: pd.Series) -> pd.Series:
    return cells.astype(object) if cells.dtype == "category" else cells


def hierarchical_bayes(known: pd.DataFrame, unseen: pd.DataFrame, steps: int = 6_000) -> np.ndarray:
    """The usual sampler (Train 2009, ch. 12), linear, with bayesm's priors. Half is warm-up."""
    design, random = linear_design(pd.concat([known, unseen])), np.random.default_rng(0)
    people, size = pd.Index(known["person"].unique()), int(known.groupby("set").size().max())
    (X, whose), (new, new_whose) = (
        (
            design.loc[part.index].to_numpy().reshape(-1, size, design.shape[1]),
            people.get_indexer(part["person"])[::size],
        )
        for part in (known, unseen)
    )
    count, terms, chosen = len(people), design.shape[1], known["chosen"].to_numpy() == 1

    def likelihood(tastes: np.ndarray) -> np.ndarray:
        odds = np.exp(np.einsum("sjt,st->sj", X, tastes[whose]))
        return np.bincount(whose, np.log(odds.ravel()[chosen] / odds.sum(axis=1)))

    tastes, covariance, reach = np.zeros((count, terms)), np.eye(terms), 0.3
    values, chances = likelihood(tastes), []
    for step in range(steps):
        mean = random.multivariate_normal(tastes.mean(axis=0), covariance / count)
        scatter = (tastes - mean).T @ (tastes - mean) + (terms + 3) * np.eye(terms)
        covariance = invwishart.rvs(terms + 3 + count, scatter, random_state=random)
        tried = tastes + reach * random.normal(size=tastes.shape) @ np.linalg.cholesky(covariance).T
        precision, new_values = np.linalg.inv(covariance), likelihood(tried)
        before, after = (
            (((one - mean) @ precision) * (one - mean)).sum(axis=1) / 2 for one in (tastes, tried)
        )
        moves = new_values - after - values + before > np.log(random.random(count))
        tastes[moves], values[moves] = tried[moves], new_values[moves]
        reach *= 1.01 if moves.mean() > 0.3 else 0.99
        if step >= steps // 2 and step % 10 == 0:
            chances.append(softmax(np.einsum("sjt,st->sj", new, tastes[new_whose]), axis=1))
    return np.asarray(np.mean(chances, axis=0).ravel())


def measured(
    method: Callable[..., np.ndarray], known: pd.DataFrame, unseen: pd.DataFrame
) -> list[float]:
    """The log loss, and the CPU seconds."""
    start = time.process_time()
    chances = method(known, unseen)
    return [-np.log(chances[unseen["chosen"] == 1]).mean(), time.process_time() - start]
