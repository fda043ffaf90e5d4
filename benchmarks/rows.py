"""Whether what is said holds: on units that recur, under drift, and of pairs and effects."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.measure import Check, run_parts
from benchmarks.simulated import Tables, drifting, interacting, recurring_units
from capacitas import ChoquetRanker, DataWarning, evaluate
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.study.options.description import OptionDescription
from capacitas.study.pairs import verdicts_of
from capacitas.tables.reader import table_from_file

METHODS: dict[str, Callable[[], ChoquetRanker]] = {
    "automatic": ChoquetRanker,
    "classic": partial(ChoquetRanker.classic, C=1000),
}


def _means(trial: Callable[[int], dict[str, Any]], tables: int) -> pd.Series:
    def quietly(seed: int) -> dict[str, Any]:
        warnings.simplefilter("ignore", DataWarning)
        return trial(seed)

    return pd.DataFrame(Parallel(-1)(map(delayed(quietly), range(tables)))).mean()


def _stated_and_true(
    make: Callable[[int], Tables], without: list[str], seed: int
) -> dict[str, float]:
    known, new = (table.drop(columns=without) for table in make(seed))
    X, y = known.drop(columns="grade"), known["grade"]
    ranker = ChoquetRanker().fit(X, y)
    stated = evaluate(ranker, X, y).table["mean"]["This model"]
    return {"stated": stated, "true": ranker.score(new, new["grade"])}


def held_out(folder: Path) -> list[Check]:
    """The library's stated C-index beside that on truly new rows, over 12 tables of each kind."""
    kinds: dict[str, tuple[Callable[[int], Tables], list[str]]] = {
        "60 units of 6 rows, no signal": (recurring_units, []),
        "The same without an id": (recurring_units, ["supplier"]),
        "60 units of 6 rows, signal, no id": (partial(recurring_units, signal=0.7), ["supplier"]),
        "25 units of 12 rows, signal": (
            partial(recurring_units, units=25, each=12, signal=0.7),
            [],
        ),
        "200 units of 2 rows, no id": (
            partial(recurring_units, units=200, each=2, signal=0.4),
            ["supplier"],
        ),
        "600 rows that drift": (drifting, []),
        "200 rows that drift": (partial(drifting, rows=200), []),
    }
    checks: list[Check] = []
    for kind, (make, without) in kinds.items():
        stated, true = _means(partial(_stated_and_true, make, without), 12)
        checks.append((kind, f"{stated:.3f} against {true:.3f}", "≤ +.05", stated <= true + 0.05))
    return checks


def _pairs(method: str, rows: int, interaction: float, seed: int) -> dict[str, float]:
    X = interacting(seed, rows, interaction := interaction * (-1) ** seed)
    pairs = METHODS[method]().fit(X, X.pop("grade")).pairs()
    planted, absent = pairs.iloc[0], pairs.iloc[1:]
    return {
        "absent covered": ((absent["lower"] <= 0) & (absent["upper"] >= 0)).mean(),
        "planted covered": planted["lower"] <= interaction <= planted["upper"],
        "any false clear": (absent["verdict"] == "clear").any(),
        "planted clear": planted["verdict"] == "clear",
    }


def pairs(folder: Path) -> list[Check]:
    """100 tables a line, in which one of 15 pairs has an interaction of ±0.3."""
    table = pd.DataFrame(
        {
            (method, rows): _means(partial(_pairs, method, rows, 0.3), 100)
            for method in METHODS
            for rows in (60, 150, 200, 400)
        }
    ).T
    print(table.round(3).to_string())
    absent, planted, *_ = table.min()
    false, power = table["any false clear"].max(), table["planted clear"][:, 200].min()
    return [
        ("Absent pairs covered, at worst", f"{absent:.3f}", "≥ .92", absent >= 0.92),
        ("The planted pair covered, at worst", f"{planted:.2f}", "≥ .88", planted >= 0.88),
        ("Tables with a false clear pair, at worst", f"{false:.2f}", "≤ .10", false <= 0.1),
        ("The planted pair is clear at 200 rows", f"{power:.2f}", "≥ .70", power >= 0.7),
    ]


def _noise_called_clear(rows: int, seed: int) -> dict[str, float]:
    X, noise = interacting(seed, rows, 0), interacting(seed + 1_000, rows, 0).add_prefix("noise ")
    ranker = ChoquetRanker().fit(X.join(noise.iloc[:, :-1]).drop(columns="grade"), X["grade"])
    is_clear = pd.Series(verdicts_of(fitted_model(ranker))) == "clear"
    return {"share": is_clear.filter(like="noise").mean()}


def effects(folder: Path) -> list[Check]:
    """Six criteria that matter beside six that do not, in 100 tables a line."""
    shares = {n: _means(partial(_noise_called_clear, n), 100)["share"] for n in (60, 150, 400)}
    return [
        (f"Criteria of noise called clear, {rows} rows", f"{share:.3f}", "≤ .05", share <= 0.05)
        for rows, share in shares.items()
    ]


def roles(folder: Path) -> list[Check]:
    """Print what the app guesses about the public tables, whose last column is the grade."""
    for path in sorted([*folder.glob("mixed/*"), *folder.glob("ordinal/*")]):
        table = table_from_file(path)
        described = OptionDescription(table, automatic=True)
        described = described.with_column(table.frame.columns[-1], role="grade")
        print(path.name, described.best_end, *described.guesses, sep="\n    ")
    return []


if __name__ == "__main__":
    run_parts(__doc__, held_out, pairs, effects, roles)
