"""Held-out C-index beside the paper's Table 2 and beside monotone LightGBM."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.measure import Check, run_parts
from benchmarks.ordinal_sets import directions_of, halves, load
from capacitas import ChoquetRanker, DataWarning, c_index

# The column CI of Table 2 in Fallah Tehrani, Cheng and Hüllermeier (2012).
PAPER = pd.Series(
    {"scj": 0.8450, "cpu_erp": 0.9986, "mpg": 0.9060, "esl": 0.9424}
    | {"mmg": 0.9015, "lev": 0.8610, "ccs": 0.9050, "cev": 0.9771}
)
Split = tuple[pd.DataFrame, pd.Series, pd.DataFrame, pd.Series]


def by_the_protocol(name: str, split: Split) -> dict[str, float]:
    """Min–max scaling, at k = n and with k chosen."""
    ks: dict[str, int | str] = {"k = n": split[0].shape[1], "k auto": "auto"}
    ranker = ChoquetRanker.classic(directions=directions_of(name))
    return {run: ranker.set_params(k=k).fit(*split[:2]).score(*split[2:]) for run, k in ks.items()}


def against_boosting(name: str, split: Split) -> dict[str, float]:
    """Everything on auto, and LightGBM with the same directions."""
    X, y, new, truth = split
    ranker = ChoquetRanker.classic(k="auto", scaling="auto", directions=directions_of(name)).fit(
        X, y
    )
    return {
        "auto": ranker.score(new, truth),
        "LightGBM": monotone_boosting(split, ranker.directions_),
    }


def monotone_boosting(split: Split, directions: Mapping[str, str]) -> float:
    """The held-out C-index of LightGBM, held to these directions."""
    from lightgbm import LGBMRegressor

    X, y, new, truth = split
    boosted = LGBMRegressor(
        n_estimators=300,
        learning_rate=0.05,
        num_leaves=15,
        min_child_samples=5,
        monotone_constraints=[1 if way == "benefit" else -1 for way in directions.values()],
        n_jobs=1,
        verbose=-1,
    ).fit(X.apply(_numbers), _numbers(y))
    return c_index(truth, boosted.predict(new.apply(_numbers)))


def _numbers(column: pd.Series) -> pd.Series:
    return column.cat.codes if isinstance(column.dtype, pd.CategoricalDtype) else column


def _on_split(
    measure: Callable[[str, Split], dict[str, float]],
    name: str,
    X: pd.DataFrame,
    y: pd.Series,
    seed: int,
) -> dict[str, float]:
    warnings.simplefilter("ignore", DataWarning)
    train, test = halves(len(X), seed)
    return measure(name, (X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test]))


def means_over_splits(
    folder: Path,
    measure: Callable[[str, Split], dict[str, float]],
    names: Iterable[str],
    splits: int,
) -> pd.DataFrame:
    """Print mean and standard deviation by set, and return the means."""
    sets = {name: load(folder, name) for name in names}
    cases = [(name, seed) for name in sets for seed in range(splits)]
    found = Parallel(-1)(
        delayed(_on_split)(measure, name, *sets[name], seed) for name, seed in cases
    )
    by_set = pd.DataFrame(found).groupby(pd.Series([name for name, _ in cases]), sort=False)
    print(f"\n{splits} half/half splits\n{by_set.agg(['mean', 'std']).round(4)}", flush=True)
    return by_set.mean()


def paper(folder: Path) -> list[Check]:
    """The paper does not give mpg's classes, so the mean leaves it out."""
    lead = means_over_splits(folder, by_the_protocol, PAPER.index, 100)["k auto"] - PAPER
    mean = lead.drop("mpg").mean()
    return [
        (
            f"Least lead over the paper ({lead.idxmin()})",
            f"{lead.min():+.4f}",
            "≥ −.003",
            lead.min() >= -0.003,
        ),
        ("Mean lead over the paper", f"{mean:+.4f}", "≥ .005", mean >= 0.005),
    ]


def boosting(folder: Path) -> list[Check]:
    """On the paper's sets and three more."""
    means = means_over_splits(folder, against_boosting, [*PAPER.index, "era", "swd", "dbs"], 20)
    lead = means["auto"] - means["LightGBM"]
    return [
        (
            f"Least lead over LightGBM ({lead.idxmin()})",
            f"{lead.min():+.4f}",
            "≥ −.01",
            lead.min() >= -0.01,
        ),
        ("Mean lead over LightGBM", f"{lead.mean():+.4f}", "≥ 0", lead.mean() >= 0),
    ]


if __name__ == "__main__":
    run_parts(__doc__, paper, boosting)
