"""Simulated tables whose rows are not what they seem, for the benchmarks and the tests.

Each has the column "grade". Those with a truth to hold it against come with truly new rows.
"""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats

Tables = tuple[pd.DataFrame, pd.DataFrame]
_NEW_ROWS = 3_000


def graded(random: np.random.Generator, merit: Floats, noise: float, grades: int = 4) -> Floats:
    """Equally full grades from 1. The ``noise`` is in standard deviations of the merit."""
    noisy = merit + random.normal(0, noise * merit.std(), len(merit))
    return np.asarray(pd.qcut(noisy, grades, labels=False) + 1)


def recurring_units(seed: int, units: int = 60, each: int = 6, signal: float = 0.0) -> Tables:
    """Units with three fixed traits, two marks that vary, and a merit of their own.

    ``signal`` is the weight of one trait and one mark. The new rows are of other units.
    """
    random, count = np.random.default_rng(seed), units + _NEW_ROWS // each
    unit = np.repeat(np.arange(count), each)
    traits = {
        "staff": random.integers(10, 2_000, count),
        "distance": random.integers(5, 900, count),
        "floor space": random.normal(500, 100, count).round(1),
    }
    table = pd.DataFrame(traits).iloc[unit].reset_index(drop=True)
    table[["price", "on time"]] = random.normal([100, 85], [10, 5], (len(unit), 2)).round(1)
    known = (table["floor space"] - 500) / 100 - (table["price"] - 100) / 10
    merit = random.normal(size=count)[unit] + signal * known.to_numpy()
    table = table.assign(grade=graded(random, merit, 0.4))
    table.insert(0, "supplier", [f"S{1_000 + number}" for number in unit])
    return table[unit < units], table[unit >= units]


def drifting(seed: int, rows: int = 600, drift: float = 1.0) -> Tables:
    """Over five years prices and grades both rise, but at any one time dearer is worse.

    The new rows are of the months that follow.
    """
    random = np.random.default_rng(seed)
    years = np.append(np.sort(random.uniform(0, 5, rows)), random.uniform(5, 5.3, _NEW_ROWS))
    dear, quality = random.normal(size=(2, len(years)))
    merit = drift * 0.8 * years - 0.7 * dear + 0.7 * quality + random.normal(0, 0.7, len(years))
    dates = pd.Timestamp("2019-01-01") + pd.to_timedelta(365 * years, "D")
    table = pd.DataFrame(
        {
            "date": dates.strftime("%Y-%m-%d"),
            "price": (100 + 12 * drift * years + 5 * dear).round(2),
            "quality": quality.round(2),
            "grade": 1 + np.searchsorted(np.quantile(merit[:rows], [0.2, 0.45, 0.7, 0.9]), merit),
        }
    )
    return table[:rows], table[rows:]


def interacting(seed: int, rows: int, interaction: float, noise: float = 0.5) -> pd.DataFrame:
    """Six criteria with straight utilities, of which only "a" and "b" interact."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((rows, 6)), columns=[*"abcdef"])
    merit = X @ [0.25, 0.25, 0.2, 0.15, 0.1, 0.05] - interaction * (X["a"] - X["b"]).abs() / 2
    return X.assign(grade=graded(random, merit.to_numpy(), noise, 5))


def tariffs(seed: int, people: int = 150) -> pd.DataFrame:
    """Choices among four. The price is 0 exactly where one of two flags is 1, and both are bad."""
    random, rows = np.random.default_rng(seed), people * 8 * 4
    kind = random.integers(4, size=rows)
    table = pd.DataFrame(
        {
            "person": np.arange(rows) // 32,
            "set": np.arange(rows) // 4,
            "price": np.array([7, 9, 0, 0])[kind],
            "by the hour": 1 * (kind == 2),
            "by the season": 1 * (kind == 3),
            "local": random.integers(2, size=rows),
        }
    )
    merit = table.iloc[:, 2:] @ [-0.6, -5.4, -5.8, 1.4] + random.gumbel(size=rows)
    return table.assign(chosen=1 * (merit == merit.groupby(table["set"]).transform("max")))


def loans(seed: int, rows: int, bad: float = 0.0, shift: float = 0.0) -> pd.DataFrame:
    """About 6 % go bad, and their log-odds are raised by ``bad``. The grade is 1 for the good.

    "cover" is the weightiest criterion, and has moved by ``shift`` standard deviations. No model
    is given "branch", yet one of the two has poorer applicants.
    """
    random = np.random.default_rng(seed)
    z, branch = random.normal(size=(5, rows)), random.integers(2, size=rows)
    z[0] += shift
    z[1] = 0.87 * z[1] + branch - 0.5
    sector = np.digitize(z[4], [-0.5, 0.5])
    table = pd.DataFrame(
        {
            "cover": (8 + 2 * z[0]).round(2),
            "income": np.exp(10 + z[1] / 2).round(),
            "debt": (40 + 10 * z[2]).round(1),
            "staff": np.where(random.random(rows) < 0.1, np.nan, np.exp(2 + z[3]).round()),
            "sector": np.array(["retail", "farming", "services"])[sector],
            "branch": np.array(["North", "South"])[branch],
        }
    )
    merit = 3.6 - bad + z[0] + 0.8 * z[1] - 0.6 * z[2] + 0.4 * (sector - 1)
    return table.assign(grade=1 * (merit + random.logistic(size=rows) > 0))
