"""Panels: simulated ones beside a crossed mixed model, held-out reviews of real ones, and scale.

python -m benchmarks.panels [DATA FOLDER] [--panels N] [--only simulated|real|scale]
"""

import argparse
import time
import tracemalloc
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.stats import kendalltau

from capacitas import ChoquetRanker, c_index, standings

MARKS = ["idea", "plan", "team", "impact"]
DESIGNS: dict[str, dict[str, Any]] = {
    "as usual": {},
    "the grade sees more than the marks": {"hidden": 0.7},
    "no judge is harsh": {"harshness": 0},
}
TOP = 10


class Simulated(NamedTuple):
    """``merit`` is each entry's true one, and ``fair`` its mean grade from all the judges."""

    sheets: pd.DataFrame
    merit: np.ndarray
    fair: np.ndarray
    harshness: np.ndarray


def simulated(
    seed: int, entries: int = 60, judges: int = 12, harshness: float = 0.8, hidden: float = 0
) -> Simulated:
    """Three judges an entry give four marks from 1 to 9, and an overall grade from 1 to 5."""
    random = np.random.default_rng(seed)
    truth = random.normal(size=(entries, 4)) * 0.9 + random.normal(size=(entries, 1)) * 0.45
    merit = truth @ [0.3, 0.2, 0.1, 0.1] + 0.3 * truth[:, [0, 2]].min(axis=1)
    merit += random.normal(size=entries) * hidden
    harsh = random.normal(size=judges) * harshness

    def grades(entry: Any, judge: Any) -> Any:
        noise = random.normal(size=np.broadcast(entry, judge).shape) * 0.6
        return np.clip(np.round(3.1 + merit[entry] - harsh[judge] + noise), 1, 5)

    entry = np.repeat(np.arange(entries), 3)
    judge = np.concatenate([random.choice(judges, 3, replace=False) for _ in range(entries)])
    seen = truth[entry] + random.normal(size=(len(entry), 4)) * 0.6 - harsh[judge, None]
    sheets = pd.DataFrame(np.clip(np.round(5 + 1.5 * seen), 1, 9).astype(int), columns=MARKS)
    sheets = sheets.assign(entry=entry, judge=judge, overall=grades(entry, judge).astype(int))
    fair = grades(np.arange(entries)[:, None], np.arange(1_200) % judges).mean(axis=1)
    return Simulated(sheets, merit, fair, harsh)


def ours(sheets: pd.DataFrame, marks: list[str] = MARKS, **settings: Any) -> Any:
    """The standings, with the rule fitted anew."""
    keys = {"options": sheets["entry"], "people": sheets["judge"]}
    return standings(ChoquetRanker(**settings), sheets[marks], sheets["overall"], **keys, top=TOP)


def mixed_model(sheets: pd.DataFrame) -> np.ndarray:
    """Each entry's effect under crossed random effects on the grades, by REML."""
    blocks = [pd.get_dummies(sheets[key], dtype=float).to_numpy() for key in ("entry", "judge")]
    design, y = np.column_stack([np.ones(len(sheets)), *blocks]), sheets["overall"].to_numpy()
    gram, totals, sizes = design.T @ design, design.T @ y, [block.shape[1] for block in blocks]

    def solved(log_ratios: np.ndarray) -> tuple[float, np.ndarray]:
        system = gram + np.diag(np.append(0, np.repeat(np.exp(log_ratios), sizes)))
        effects = np.linalg.solve(system, totals)
        fit = (len(y) - 1) * np.log(y @ y - effects @ totals)
        return fit + np.linalg.slogdet(system)[1] - log_ratios @ sizes, effects

    best = minimize(lambda point: solved(point)[0], np.zeros(2), bounds=[(-8, 12)] * 2)
    return np.asarray(solved(best.x)[1][1 : 1 + sizes[0]])


def by_statsmodels(sheets: pd.DataFrame) -> np.ndarray:
    """The same effects."""
    from statsmodels.formula.api import mixedlm

    parts = {"entry": "0 + C(entry)", "judge": "0 + C(judge)"}
    model = mixedlm("overall ~ 1", sheets, groups=np.ones(len(sheets)), vc_formula=parts)
    (effects,) = model.fit().random_effects.values()
    return np.asarray(effects.filter(like="C(entry)"))


def on_simulated(panels: int) -> None:
    """Order, intervals and chances against the truth."""
    for title, design in DESIGNS.items():
        rows, chances = [], []
        for seed in range(panels):
            sheets, merit, fair, _ = simulated(seed, **design)
            result = ours(sheets)
            options, ranks = result.options.sort_index(), pd.Series(merit).rank(ascending=False)
            low, high = sheets["overall"].min(), sheets["overall"].max()
            rivals = sheets.groupby("entry")["overall"].mean(), mixed_model(sheets).round(9)
            taus = [kendalltau(one, merit)[0] for one in (*rivals, options["score"])]
            truth = pd.Series((fair - low) / (high - low))
            covered = truth.between(options["lower"], options["upper"]).mean()
            in_range = ranks.between(options["best_rank"], options["worst_rank"]).mean()
            rows.append([*taus, covered, in_range, (result.people["lower"] > 0).any()])
            chances.append(pd.DataFrame({"chance": options["chance_top"], "counted": ranks <= TOP}))
        names = [
            "τ of the mean",
            "τ mixed",
            "τ ours",
            "covered",
            "ranks covered",
            "one called harsh",
        ]
        print(f"\n{title}\n{pd.DataFrame(rows, columns=names).mean().round(3).to_string()}")
        both = pd.concat(chances)
        bins = both.groupby(np.digitize(both["chance"], [0.1, 0.35, 0.65, 0.9]))
        print(bins.mean().round(3).assign(entries=bins.size()).to_string(index=False))


def on_real(folder: Path, repeats: int = 5) -> None:
    """The C-index with which one review of each proposal is predicted from all the others."""
    for name in ("nih", "aibs"):
        sheets = pd.read_csv(folder / "people" / f"{name}.csv")
        sheets = sheets.rename(columns={"proposal": "entry", "reviewer": "judge"})
        marks, rows = list(sheets.columns[2:-1]), []
        for seed in range(repeats):
            shuffled = sheets.sample(frac=1, random_state=seed)
            is_held = ~shuffled["entry"].duplicated() & shuffled["entry"].duplicated(keep=False)
            known, held = shuffled[~is_held], shuffled[is_held]
            score = ours(known, marks, best_grade="lowest").options["score"]
            mean = -known.groupby("entry")["overall"].mean()
            rows.append([c_index(-held["overall"], by[held["entry"]]) for by in (mean, score)])
        print(f"{name}: mean of the others {{:.3f}}, ours {{:.3f}}".format(*np.mean(rows, axis=0)))


def at_scale() -> None:
    """CPU seconds and peak memory of the rule and the standings together."""
    for entries, judges in ((300, 100), (2_000, 4_500), (20_000, 45_000)):
        sheets, start = simulated(0, entries, judges).sheets, time.process_time()
        ours(sheets)
        line = f"{entries:,} entries, {judges:,} judges: {time.process_time() - start:.1f} s"
        if entries <= 300:
            start = time.process_time()
            by_statsmodels(sheets)
            print(f"{line}; statsmodels {time.process_time() - start:.1f} s")
            continue
        tracemalloc.start()
        ours(sheets)
        print(f"{line}, {tracemalloc.get_traced_memory()[1] / 1e6:,.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--panels", type=int, default=40)
    parser.add_argument("--only", choices=["simulated", "real", "scale"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.only in (None, "simulated"):
        on_simulated(arguments.panels)
    if arguments.only in (None, "real") and arguments.folder:
        on_real(arguments.folder)
    if arguments.only in (None, "scale"):
        at_scale()
