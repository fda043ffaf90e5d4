"""On simulated surveys: are label rankers as sure as they are right?"""

import argparse
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas import DataWarning
from capacitas._util.arrays import Floats, Ints
from capacitas.label_ranking.calibrated import as_preferences
from capacitas.label_ranking.learners.base import fit_checked
from capacitas.label_ranking.learners.catalogue import LEARNERS, RELEVANCE
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import positions_by


class Survey(NamedTuple):
    """How many people answer in which form, and how far features and liking sway them."""

    people: int
    form: str = "complete"
    signal: float = 0.5
    liking: float = 0.6
    categories: int = 8
    numbers: int = 2
    rows_each: int = 1


SURVEYS = {
    "weak signal": Survey(400),
    "strong signal": Survey(400, signal=1.5),
    "few rows": Survey(150),
    "many rows": Survey(2000),
    "pure noise": Survey(200, signal=0, liking=0),
    "many features": Survey(150, categories=40, numbers=15),
    "four rows a person": Survey(150, rows_each=4),
    "top 3": Survey(300, "top 3"),
    "sets": Survey(300, "sets"),
}
_LABELS, _NEW_PEOPLE, _RUNS = 6, 1500, 5


def simulate(
    survey: Survey, people: int, random: np.random.Generator
) -> tuple[pd.DataFrame, Floats, Ints]:
    """Each row's features, its merits of the labels, and its person."""
    numbers = random.normal(size=(people, survey.numbers))
    region, owner = (random.integers(n, size=people) for n in (survey.categories, 2))
    X = pd.DataFrame(numbers).add_prefix("x").assign(region=[f"r{r}x" for r in region], owner=owner)
    sway = np.column_stack([numbers[:, 0], np.abs(numbers[:, 1]) - 0.8, owner - 0.5])
    tastes = survey.signal * sway @ random.normal(size=(3, _LABELS))
    tastes += survey.liking * np.linspace(-1.5, 1.5, _LABELS)
    tastes += random.normal(size=tastes.shape)
    person = np.repeat(np.arange(people), survey.rows_each)
    return X.iloc[person], tastes[person] + random.gumbel(size=tastes[person].shape) / 2, person


def answers(form: str, merits: Floats) -> Preferences:
    """What people with these merits state."""
    if form == "sets":
        return as_preferences(merits > 1, None)
    positions = positions_by(merits)
    return Preferences.from_positions(np.minimum(positions, 4) if form == "top 3" else positions)


def excess(learner: str, survey: Survey, seed: int) -> float:
    """Mean confidence less the share that is right, for new people.

    That is of all pairs, whichever were asked for; or for sets, of whether each label applies.
    """
    X, merits, person = simulate(survey, survey.people + _NEW_PEOPLE, np.random.default_rng(seed))
    old = person < survey.people
    known = answers(survey.form, merits[old]).answered_by(person[old])
    model = fit_checked(LEARNERS[learner].kind(), X[old], known)
    X, merits = X[~old][:: survey.rows_each], merits[~old][:: survey.rows_each]
    if survey.form == "sets":
        chances = model.predict_pairwise(X)[:, :-1, -1]
        return float(np.mean(np.maximum(chances, 1 - chances) - ((chances > 0.5) == (merits > 1))))
    return float(
        model.predict_confidence(X).mean() - (1 + model.score(X, positions_by(merits))) / 2
    )


def chances(learners: Sequence[str]) -> None:
    """Print confidence less accuracy by learner and kind of survey."""
    found = pd.DataFrame(
        [
            (learner, name, excess(learner, survey, seed))
            for name, survey in SURVEYS.items()
            for learner in learners
            if learner != RELEVANCE or survey.form == "sets"
            for seed in range(_RUNS)
        ],
        columns=["learner", "survey", "excess"],
    )
    means = found.pivot_table("excess", "learner", "survey", sort=False)
    print(means.round(3).to_string(na_rep=""))
    print(f"Single fits within .03: {(found['excess'].abs() <= 0.03).mean():.0%} of {len(found)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    warnings.simplefilter("ignore", DataWarning)
    chances(parser.parse_args().only)
