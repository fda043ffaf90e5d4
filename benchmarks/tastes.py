"""Choice studies: known people beside hierarchical Bayes, planted truths, and scale."""

import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import invwishart

from benchmarks.measure import Check, run_parts, seconds
from capacitas import ChoquetRanker, DataWarning, read_table
from capacitas.choquet.analysis.segments import segment_chances
from capacitas.choquet.estimators.ranker import personal_of

SETS = ("electricity", "cameras", "cars_us", "train", "cracker")
KEYS = ["person", "set", "chosen"]
#: Planted worths, in money: of brands, and of an hour of battery.
BRANDS, HOUR = {"Alder": 6.0, "Birch": 3.0, "Cedar": 0.0}, 0.5


def split(folder: Path, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of each person's first 20 tasks, every fourth is held out."""
    table = read_table(next(folder.glob(f"*/{name}.csv*")))
    task = table.groupby("person")["set"].transform(lambda sets: pd.factorize(sets)[0])
    return table[(task < 20) & (task % 4 != 3)], table[(task < 20) & (task % 4 == 3)]


def fitted(table: pd.DataFrame) -> ChoquetRanker:
    """With nothing set."""
    X, chosen = table.drop(columns=KEYS), table["chosen"]
    return ChoquetRanker().fit(X, chosen, sets=table["set"], people=table["person"])


def ours(known: pd.DataFrame, unseen: pd.DataFrame) -> np.ndarray:
    """The chances of the unseen options."""
    return fitted(known).predict_choice(
        unseen.drop(columns=KEYS), unseen["set"], people=unseen["person"]
    )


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


def mixed_logit(known: pd.DataFrame, unseen: pd.DataFrame, draws: int = 5_000) -> np.ndarray:
    """By xlogit, with independent normal weights, which each person's answers then weigh."""
    from xlogit import MixedLogit

    design, size = linear_design(pd.concat([known, unseen])), int(known.groupby("set").size().max())
    names, model = list(design.columns), MixedLogit()
    keys = {"ids": known["set"], "alts": known.groupby("set").cumcount(), "panels": known["person"]}
    how = {"randvars": dict.fromkeys(names, "n"), "n_draws": 100, "skip_std_errs": True}
    model.fit(design.loc[known.index], known["chosen"], names, **keys, **how, verbose=0)
    means, spreads = np.split(model.coeff_, 2)
    tastes = means + spreads * np.random.default_rng(0).normal(size=(draws, len(names)))

    def chances(rows: pd.DataFrame) -> np.ndarray:
        log_odds = (design.loc[rows.index].to_numpy() @ tastes.T).reshape(-1, size, draws)
        return np.asarray(softmax(log_odds, axis=1).reshape(-1, draws))

    answers = dict(list(known.groupby("person")))
    return np.concatenate(
        [
            chances(rows) @ softmax(answers[person]["chosen"] @ np.log(chances(answers[person])))
            for person, rows in unseen.groupby("person", sort=False)
        ]
    )


def measured(
    method: Callable[..., np.ndarray], known: pd.DataFrame, unseen: pd.DataFrame
) -> list[float]:
    """The log loss, and the CPU seconds."""
    start = time.process_time()
    chances = method(known, unseen)
    return [-np.log(chances[unseen["chosen"] == 1]).mean(), time.process_time() - start]


def known_people(folder: Path) -> list[Check]:
    """Print both by data set."""
    rows = {
        name: [*measured(ours, *parts), *measured(hierarchical_bayes, *parts)]
        for name in SETS
        for parts in [split(folder, name)]
    }
    table = pd.DataFrame(rows, ["ours", "seconds", "Bayes", "its seconds"]).T
    print(pd.concat([table, (mean := table.mean()).to_frame("mean").T]).round(3).to_string())
    worst, share = (table["ours"] - table["Bayes"]).max(), mean["seconds"] / mean["its seconds"]
    return [
        ("Mean log loss", f"{mean['ours']:.3f}", "≤ .623", mean["ours"] <= 0.623),
        ("Most above hierarchical Bayes", f"{worst:.3f}", "≤ .03", worst <= 0.03),
        ("Share of its time", f"{share:.2f}", "≤ .25", share <= 0.25),
    ]


def xlogit(folder: Path) -> list[Check]:
    """Print its log loss and seconds by data set."""
    rows = {name: measured(mixed_logit, *split(folder, name)) for name in SETS}
    table = pd.DataFrame(rows, ["xlogit", "seconds"]).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string())
    return []


def simulated(
    seed: int, people: int = 200, tasks: int = 12, spread: float = 1, gap: float = 0
) -> pd.DataFrame:
    """The mean worths are planted. A ``gap`` makes two segments."""
    random, rows = np.random.default_rng(seed), people * tasks * 3
    person, task = np.arange(rows) // (tasks * 3), np.arange(rows) // 3
    table = pd.DataFrame({"person": person, "set": task, "brand": random.choice([*BRANDS], rows)})
    table["price"], table["battery"] = (
        random.choice([10, 15, 20, 25], rows),
        random.choice([6, 12, 24], rows),
    )
    tastes = random.normal(size=(people, 4))[person] * spread * [0.04, 0.02, 0.6, 0.6]
    side = np.where(person % 2, gap, -gap)
    merit = (
        -(0.12 + tastes[:, 0]) * table["price"]
        + (0.12 * HOUR + tastes[:, 1] + 0.04 * side) * table["battery"]
    )
    merit += 0.12 * table["brand"].map(BRANDS) + (tastes[:, 2] + 1.5 * side) * (
        table["brand"] == "Alder"
    )
    merit += tastes[:, 3] * (table["brand"] == "Birch") + random.gumbel(size=rows)
    return table.assign(chosen=(merit == merit.groupby(task).transform("max")).astype(int))


def covered(ranker: ChoquetRanker) -> list[bool]:
    """Whether each step's interval holds its planted worth."""
    steps = ranker.trade_offs("price")
    worths = [
        BRANDS[b] - BRANDS[a] if a in BRANDS else HOUR * (b - a)
        for a, b in steps[["start", "end"]].to_numpy()
    ]
    return list(pd.Series(worths).between(steps["lower"], steps["upper"]))


def segments(ranker: ChoquetRanker) -> int:
    """How many it finds."""
    return 1 if (personal := personal_of(ranker)) is None else segment_chances(personal).shape[1]


def planted(folder: Path, studies: int = 100) -> list[Check]:
    """Worths and segments, in 200 people with 12 tasks each."""
    checks = []
    for title, spread in (("differ", 1), ("are alike", 0)):
        rankers = [fitted(simulated(seed, spread=spread)) for seed in range(studies)]
        share = float(np.mean([covered(one) for one in rankers]))
        ones = statistics.fmean(segments(one) == 1 for one in rankers)
        personal = np.mean([bool(personal_of(one)) for one in rankers])
        print(f"Where people {title}, {personal:.0%} of studies get personal tastes.")
        checks.append(
            (
                f"Worths covered, where people {title}",
                f"{share:.1%}",
                "92 to 98%",
                0.92 <= share <= 0.98,
            )
        )
        checks.append((f"One segment, where people {title}", f"{ones:.0%}", "≥ 90%", ones >= 0.9))
    twos = statistics.fmean(
        [segments(fitted(simulated(seed, spread=0.5, gap=1))) == 2 for seed in range(studies // 2)]
    )
    return [*checks, ("Two planted segments found", f"{twos:.0%}", "≥ 90%", twos >= 0.9)]


def scale(folder: Path) -> list[Check]:
    """People with 12 tasks each."""
    small, large = (seconds(partial(fitted, simulated(0, people))) for people in (500, 5_000))
    times = f"{large / small:.1f} times ({large:.1f} s against {small:.1f} s)"
    return [("5,000 people against 500", times, "≤ 12", large <= 12 * small)]


if __name__ == "__main__":
    warnings.simplefilter("ignore", DataWarning)
    run_parts(__doc__, known_people, xlogit, planted, scale)
