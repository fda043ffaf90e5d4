"""`ChoquetRanker.auto()` with no hints: beside EBM and LightGBM, and on simulated truths."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.accuracy import PAPER, Split, means_over_splits, monotone_boosting
from benchmarks.measure import Check, peak_megabytes, run_parts, seconds, simulated_options
from benchmarks.ordinal_sets import directions_of
from capacitas import ChoquetRanker, DataWarning, c_index

# InterpretML 0.7.8's EBM with outer_bags=4, on the same splits. It is too slow to run each time.
EBM = pd.Series(
    {"credit": 0.838, "attrition": 0.832, "churn": 0.925, "hpc": 0.944, "wage": 0.776}
    | {"carseats": 0.908, "wvs": 0.622, "saratoga": 0.872, "titanic": 0.834, "teaching": 0.706}
)
COLOURS, CLARITIES = list("JIHGFED"), ["I1", "SI2", "SI1", "VS2", "VS1", "VVS2", "VVS1", "IF"]


def mixed_table(folder: Path, name: str) -> pd.DataFrame:
    """As it comes."""
    return pd.read_csv(next((folder / "mixed").glob(f"{name}.csv*")))


def splits_of(X: pd.DataFrame, y: pd.Series) -> list[Split]:
    """Three half/half splits."""
    orders = (np.random.default_rng(100 + s).permutation(len(X)) for s in range(3))
    halves = (np.split(order, [len(X) // 2]) for order in orders)
    return [(X.iloc[a], y.iloc[a], X.iloc[b], y.iloc[b]) for a, b in halves]


def tuned_boosting(X: pd.DataFrame, y: pd.Series) -> Callable[[pd.DataFrame], Any]:
    """LightGBM's scorer, with categories marked and its rounds chosen by 3-fold early stopping."""
    import lightgbm

    texts = [name for name in X.columns if X[name].dtype == "str"]
    typed = {name: pd.CategoricalDtype(pd.Index(X[name].dropna().unique())) for name in texts}
    settings = {"objective": "l2", "learning_rate": 0.05, "num_leaves": 8, "min_data_in_leaf": 10}
    settings |= {"num_threads": 1, "verbose": -1}
    rows, stop = lightgbm.Dataset(X.astype(typed), y), [lightgbm.early_stopping(50, verbose=False)]
    tried = lightgbm.cv(settings, rows, 2_000, nfold=3, stratified=False, callbacks=stop)
    model = lightgbm.train(settings, rows, len(tried["valid l2-mean"]))

    def scores(new: pd.DataFrame) -> Any:
        known = {name: new[name].where(new[name].isin(X[name])) for name in typed}
        return model.predict(new.assign(**known).astype(typed))

    return scores


def _beside_boosting(split: Split) -> dict[str, float]:
    import lightgbm  # noqa: F401  (Its import is not to be timed.)

    X, y, new, truth = split
    ranker, boosted = ChoquetRanker.auto(), []
    times = {
        "auto s": seconds(partial(ranker.fit, X, y)),
        "LightGBM s": seconds(lambda: boosted.append(tuned_boosting(X, y))),
    }
    return {"auto": ranker.score(new, truth), "LightGBM": c_index(truth, boosted[0](new)), **times}


def mixed(folder: Path) -> list[Check]:
    """Ten tables with categories, gaps and curves that turn."""
    warnings.simplefilter("ignore", DataWarning)
    by_set = {}
    for name in EBM.index:
        X = mixed_table(folder, name)
        by_set[name] = pd.DataFrame(map(_beside_boosting, splits_of(X, X.pop("grade")))).mean()
    table = pd.DataFrame(by_set).T.assign(EBM=EBM)
    print(table.round(3), table.mean().round(4), sep="\n")
    # Random halves share teaching's teachers, whom the others may learn by heart.
    lead = (table["auto"] - EBM).drop("teaching")
    ratio = table["auto s"].sum() / table["LightGBM s"].sum()
    return [
        ("Mean lead over EBM", f"{lead.mean():+.4f}", "≥ 0", lead.mean() >= 0),
        (
            f"Least lead over EBM ({lead.idxmin()})",
            f"{lead.min():+.3f}",
            "≥ −.025",
            lead.min() >= -0.025,
        ),
        ("CPU time over LightGBM's", f"{ratio:.1f}", "≤ 1", ratio <= 1),
    ]


def _told_nothing(name: str, split: Split) -> dict[str, float]:
    X, y, new, truth = split
    told = ChoquetRanker.classic(k=1, C=100, directions=directions_of(name)).fit(X, y).directions_
    auto = ChoquetRanker.auto().fit(X, y).score(new, truth)
    return {"auto": auto, "LightGBM": monotone_boosting(split, told)}


def ordinal(folder: Path) -> list[Check]:
    """Eleven monotone sets. Only LightGBM is told the directions."""
    means = means_over_splits(folder, _told_nothing, [*PAPER.index, "era", "swd", "dbs"], 20).mean()
    figures = f"{means['auto']:.4f} against {means['LightGBM']:.4f}"
    return [("Mean beside monotone LightGBM", figures, "≥", means["auto"] >= means["LightGBM"])]


def diamonds(folder: Path) -> list[Check]:
    """Ten price classes. Taken alone, colour and clarity run the wrong way."""
    warnings.simplefilter("ignore", DataWarning)
    X = mixed_table(folder, "diamonds")
    scores, rises = [], []
    for known, y, new, truth in splits_of(X, pd.Series(pd.qcut(X.pop("price"), 10, labels=False))):
        ranker = ChoquetRanker.auto().fit(known, y)
        scores.append(ranker.score(new, truth))
        for name, order in (("color", COLOURS), ("clarity", CLARITIES)):
            utilities = ranker.utilities(new)[name].groupby(new[name]).mean()[order]
            rises += list(np.diff(utilities) > 0)
    return [
        ("Diamonds", f"{np.mean(scores):.4f}", "≥ .98", bool(np.mean(scores) >= 0.98)),
        (
            "Steps of colour and clarity that rise",
            f"{sum(rises)} of {len(rises)}",
            "all",
            all(rises),
        ),
    ]


def _graded(random: np.random.Generator, merit: pd.Series) -> pd.Series:
    noisy = merit + random.normal(0, 0.5 * merit.std(), len(merit))
    return pd.Series(pd.qcut(noisy, 4, labels=False))


def _planted(rows: int, seed: int) -> dict[str, bool]:
    warnings.simplefilter("ignore", DataWarning)
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((rows, 5)), columns=["hump", "a", "b", "c", "noise"])
    X["site"] = random.choice(["east", "north", "south", "west"], rows)
    effects = X["site"].map({"east": 0.3, "north": 0.0, "south": 0.6, "west": 0.3})
    merit = -4 * (X["hump"] - 0.55) ** 2 + 2 * np.minimum(X["a"], X["b"]) - X["c"] + effects
    ranker = ChoquetRanker.auto().fit(X, _graded(random, merit))
    by_site = ranker.utilities(X)["site"].groupby(X["site"]).mean()
    pairs = ranker.capacity_.interactions().fillna(0)
    return {
        "peak": ranker.directions_["hump"] == "peak",
        "category": list(by_site.sort_values().index[[0, -1]]) == ["north", "south"],
        "interaction": bool(pairs["a"]["b"] == pairs.to_numpy().max() > 0),
    }


def _monotone(rows: int, seed: int) -> dict[str, bool]:
    warnings.simplefilter("ignore", DataWarning)
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((rows, 6)) + 0.3 * random.random((rows, 1)), columns=[*"abcdef"])
    X["e"], X["f"] = np.exp(4 * X["e"]), (X["f"] * 8).round()
    curves = X["a"] - X["b"] ** 3 / 2 + (X["c"] > 0.6) * 0.7 + X["d"].clip(upper=0.5) * 2
    ranker = ChoquetRanker.auto().fit(X, _graded(random, curves + np.log(X["e"]) / 4 - X["f"] / 8))
    return {"all six monotone": {*ranker.directions_.values()} <= {"benefit", "cost"}}


def simulated(folder: Path) -> list[Check]:
    """The share of 50 tables in which the truth is found."""
    checks: list[Check] = []
    cases: list[tuple[Callable[[int, int], dict[str, bool]], int]] = [
        *((_planted, rows) for rows in (500, 3_000)),
        *((_monotone, rows) for rows in (100, 500, 3_000)),
    ]
    for trial, rows in cases:
        shares = pd.DataFrame(Parallel(-1)(delayed(trial)(rows, s) for s in range(50))).mean()
        checks += [
            (f"{what}, {rows} rows", f"{s:.2f}", "≥ .9", s >= 0.9) for what, s in shares.items()
        ]
    return checks


def _fit_simulated(rows: int, n: int) -> None:
    warnings.simplefilter("ignore", DataWarning)
    ChoquetRanker.auto().fit(*simulated_options(rows, n))


def sizes(folder: Path) -> list[Check]:
    """CPU time of one fit on simulated tables, and beside LightGBM's on 100,000 rows."""
    for shape in ((1_000, 10), (1_000_000, 10), (5_000, 100)):
        print(f"{shape[0]:,} × {shape[1]}: {seconds(partial(_fit_simulated, *shape)):.1f} s")
    X, y = simulated_options(110_000, 10)
    rows, grades, known = pd.DataFrame(X), pd.Series(y), 100_000
    figures = _beside_boosting((rows[:known], grades[:known], rows[known:], grades[known:]))
    print(figures)
    ratio, peak = (
        figures["auto s"] / figures["LightGBM s"],
        peak_megabytes(_fit_simulated, 1_000_000, 10),
    )
    return [
        ("CPU time over LightGBM's at 100,000 × 10", f"{ratio:.2f}", "≤ 0.5", ratio <= 0.5),
        ("Peak memory at a million rows", f"{peak:.0f} MB", "< 1,500 MB", peak < 1_500),
    ]


if __name__ == "__main__":
    run_parts(__doc__, mixed, ordinal, diamonds, simulated, sizes)
