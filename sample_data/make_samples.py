"""Writes the samples that are derived or simulated: ``python sample_data/make_samples.py``."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

from capacitas.label_ranking.rankings import positions_by


def wine() -> pd.DataFrame:
    """Each wine ranks the three cultivars by their naive Bayes probability."""
    features, cultivars = load_wine(return_X_y=True, as_frame=True)
    positions = positions_by(
        GaussianNB().fit(features, cultivars).predict_joint_log_proba(features)
    )
    table: pd.DataFrame = features.rename(columns=lambda name: name.replace("_", " "))
    table = table.rename(columns={"od280/od315 of diluted wines": "OD280/OD315"})
    return table.assign(**{f"rank_Cultivar {i + 1}": positions[:, i] for i in range(3)})


def commuting(rows: int = 600) -> pd.DataFrame:
    """Simulated people name their top three ways to commute, by a Plackett-Luce model."""
    random = np.random.default_rng(0)
    incomes, areas = ["low", "medium", "high"], ["centre", "suburb", "country"]
    age, income = random.integers(18, 70, rows), random.integers(3, size=rows)
    area, children = random.choice(areas, rows, p=[0.4, 0.4, 0.2]), random.random(rows) < 0.4
    distance = np.round(1 + 29 * random.beta(1.3, 2, rows), 1)
    young, far, rich = (69 - age) / 51, (distance - 1) / 29, income / 2
    log_skills = {
        "Bicycle": 7 * np.minimum(young, 1 - far) - 1.5,
        "Bus": 3 * np.maximum(1 - rich, 1 - young) - 1.3 - 1.5 * (area == "country"),
        "Car": 2.5 * np.maximum(children, far) + 1.5 * rich + 1.5 * (area == "country") - 1.3,
        "Train": 6 * np.minimum(far, 0.3 + rich) - 1.2 + 0.7 * (area == "centre"),
        "Walking": 6 * (1 - far) ** 3 - 1.6 + 0.8 * (area == "centre"),
    }
    noisy = np.column_stack(list(log_skills.values())) + random.gumbel(size=(rows, len(log_skills)))
    positions = pd.DataFrame(positions_by(noisy), columns=[f"rank_{way}" for way in log_skills])
    people = {
        "simulated person": [f"S{i:03}" for i in range(1, rows + 1)],
        "age": age,
        "distance (km)": distance,
        "income": np.where(random.random(rows) < 0.03, "", np.array(incomes)[income]),
        "children": np.where(children, "yes", "no"),
        "area": area,
    }
    return pd.DataFrame(people).join(positions.where(positions <= 3).astype("Int64"))


def coffees(rows: int = 500) -> pd.DataFrame:
    """Simulated lots of coffee: two categories, telling gaps, a sweet spot, and an idle column."""
    random = np.random.default_rng(0)
    origins = {"Brazil": 0.2, "Colombia": 0.6, "Ethiopia": 1.0, "Kenya": 0.8, "Vietnam": 0.0}
    processes = {"washed": 0.35, "natural": 0.0, "honey": 0.5}
    origin = pd.Series(random.choice(list(origins), rows, p=[0.3, 0.25, 0.2, 0.1, 0.15]))
    process = pd.Series(random.choice(list(processes), rows, p=[0.5, 0.35, 0.15]))
    roast, altitude = random.normal(212, 9, rows).round(), random.integers(70, 220, rows) * 10
    defects, is_unchecked = random.poisson(4, rows), random.random(rows) < 0.12
    well_roasted, high_grown = np.exp(-(((roast - 210) / 10) ** 2)), (altitude - 700) / 1500
    merit = 3 * np.minimum(well_roasted, high_grown) + origin.map(origins) + process.map(processes)
    merit += random.normal(0, 0.3, rows) - 0.12 * np.where(is_unchecked, 11, defects)
    lots = {
        "simulated lot": [f"Lot {i:03}" for i in range(1, rows + 1)],
        "origin": origin,
        "process": process,
        "roast (°C)": roast.astype(int),
        "altitude (m)": altitude,
        "defects": pd.Series(defects, dtype="Int64").mask(is_unchecked),
        "sack (kg)": random.choice([30, 60, 69, 70], rows),
        "grade": pd.qcut(merit, [0, 0.2, 0.55, 0.85, 1], ["poor", "fair", "good", "excellent"]),
    }
    return pd.DataFrame(lots)


def tenders(count: int = 240) -> pd.DataFrame:
    """Simulated bids: prices only compare within a tender, and a bid needs quality and support."""
    random = np.random.default_rng(0)
    tender = np.repeat(np.arange(count), random.integers(3, 7, count))
    rows, budget = len(tender), random.uniform(120, 300, count)[tender]
    quality, support = random.integers(45, 99, rows), random.integers(1, 6, rows)
    price = (budget * (0.72 + quality / 250 + random.normal(0, 0.08, rows))).round()
    weeks, is_local = random.integers(4, 27, rows), random.random(rows) < 0.35
    merit = 6 * np.minimum((quality - 45) / 53, (support - 1) / 4) - price / 16 + 1.2 * is_local
    merit += random.gumbel(size=rows) - 0.3 * np.maximum(weeks - 14, 0)
    won = merit == pd.Series(merit).groupby(tender).transform("max")
    bids = {
        "simulated tender": [f"T{i + 1:03}" for i in tender],
        "bid": [f"Bid {i + 1:04}" for i in range(rows)],
        "price (k€)": price.astype(int),
        "quality": quality,
        "support (years)": support,
        "delivery (weeks)": weeks,
        "local": np.where(is_local, "yes", "no"),
        "won": np.where(won, "yes", "no"),
    }
    return pd.DataFrame(bids)


def jury(proposals: int = 60, judges: int = 12) -> pd.DataFrame:
    """Judges differ in harshness. A good overall grade needs both novelty and feasibility."""
    random = np.random.default_rng(3)
    merit = random.normal(size=(proposals, 4)) * 0.9 + random.normal(size=(proposals, 1)) * 0.45
    proposal = np.repeat(np.arange(proposals), 3)
    judge = np.concatenate([random.choice(judges, 3, replace=False) for _ in range(proposals)])
    harshness = random.normal(size=judges)[judge] * 0.6
    seen = merit[proposal] + random.normal(size=(len(judge), 4)) * 0.5
    overall = seen @ [0.15, 0.1, 0.25, 0.1] + 0.5 * seen[:, :2].min(axis=1) - harshness
    marks = (5 + 1.5 * (seen - harshness[:, None])).round().clip(1, 9).astype(int)
    table = pd.DataFrame(marks, columns=["Novelty", "Feasibility", "Impact", "Clarity"])
    table.insert(0, "Proposal", [f"Proposal {number + 1:02}" for number in proposal])
    table.insert(1, "Judge", [f"Judge {number + 1:02}" for number in judge])
    grades = 3.2 + overall + random.normal(size=len(judge)) * 0.4
    return table.assign(Overall=grades.round().clip(1, 5).astype(int))


def bikes(people: int = 300, tasks: int = 10) -> pd.DataFrame:
    """Three electric bikes or none. Commuters mostly want range, and the others a low price."""
    random, rows = np.random.default_rng(4), people * tasks * 4
    person, task, option = np.unravel_index(np.arange(rows), (people, tasks, 4))
    commutes, age = random.random(people) < 0.4, random.integers(18, 75, people)
    wants_range = (random.random(people) < np.where(commutes, 0.85, 0.15))[person]
    tastes = random.normal(size=(people, 4))[person] * 0.35
    brand, price = random.integers(3, size=rows), random.choice([900, 1200, 1500, 1800], rows)
    reach, years = random.choice([40, 70, 100], rows), random.choice([1, 3], rows)
    merit = np.where(wants_range, 3.2, 0.5) * np.log(reach / 70) + (0.2 + tastes[:, 0] / 3) * years
    merit += np.where(wants_range, 0.8, 3.2) * np.exp(tastes[:, 1] / 2) * (1350 - price) / 900
    merit += (0.5 + tastes[:, 2]) * (brand == 0) - 0.3 * (brand == 2)
    merit = np.where(option == 3, 0.3 + 2 * tastes[:, 3], merit) + random.gumbel(size=rows)
    bike = {"brand": np.array(["Alder", "Birch", "Cedar"])[brand], "price": price}
    table = pd.DataFrame(bike | {"range (km)": reach, "warranty (years)": years}).convert_dtypes()
    keys = {"person": person + 1, "task": task + 1, "age": age[person]}
    keys["commutes"] = np.where(commutes, "yes", "no")[person]
    chosen = merit == merit.reshape(-1, 4).max(axis=1).repeat(4)
    return pd.DataFrame(keys).join(table[option < 3]).assign(chosen=chosen.astype(int))


def survey_export(rows: int = 300) -> pd.DataFrame:
    """Some of the simulated commuters, under the three header rows that Qualtrics writes."""
    people = commuting().head(rows)
    asked = {"age": "How old are you?", "distance (km)": "How far is it to work, in km?"}
    asked["area"] = "Where do you live?"
    columns = {
        ("StartDate", "Start Date"): pd.date_range("2026-03-02", periods=rows, freq="37min"),
        ("Progress", "Progress"): 100,
        ("Finished", "Finished"): True,
        ("ResponseId", "Response ID"): "R_" + people["simulated person"],
        **{(f"Q{i}", text): people[name] for i, (name, text) in enumerate(asked.items(), 1)},
    }
    for i, (name, places) in enumerate(people.filter(like="rank_").items(), 1):
        label = str(name).removeprefix("rank_")
        columns[f"Q4_{i}", f"Rank your top three ways to commute - {label}"] = places
    return pd.DataFrame({(*key, f'{{"ImportId":"{key[0]}"}}'): v for key, v in columns.items()})


if __name__ == "__main__":
    folder = Path(__file__).parent
    wine().to_csv(folder / "wine.csv", index=False, float_format="%g")
    commuting().to_csv(folder / "simulated_commuting_survey.csv", index=False)
    coffees().to_csv(folder / "simulated_coffee.csv", index=False)
    tenders().to_csv(folder / "simulated_tenders.csv", index=False)
    jury().to_csv(folder / "simulated_jury.csv", index=False)
    bikes().to_csv(folder / "simulated_bikes.csv", index=False)
    survey_export().to_csv(folder / "simulated_survey_export.csv", index=False)
