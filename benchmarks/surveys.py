"""Whether what is said of a survey holds, on simulated answers whose truth is known."""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from capacitas import DataWarning
from capacitas._util.arrays import Floats, Ints
from capacitas.label_ranking import PlackettLuce, PlackettLuceMixture
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import positions_by
from capacitas.label_ranking.significance import real_among, segment_p_values

FORMS = ("complete", "top 3", "4 shown", "tied", "best-worst", "counts", "survey weights")
_LABELS, _TASKS = 7, 6


def answers(
    form: str, log_worths: Floats, random: np.random.Generator
) -> tuple[Floats, dict[str, Floats | Ints | str]]:
    """Positions of people with these (people, labels) log-worths, and how to fit them."""
    people = np.repeat(np.arange(len(log_worths)), _TASKS if form == "best-worst" else 1)
    merit = log_worths[people] + random.gumbel(size=log_worths[people].shape)
    if form in ("4 shown", "best-worst"):
        merit[positions_by(random.random(merit.shape)) > 4] = np.nan
    Y = pd.DataFrame(-merit).rank(axis=1).to_numpy(copy=True)
    if form == "top 3":
        return np.where(Y > 3, np.nan, Y), {"unranked": "lower"}
    if form == "best-worst":
        return np.where(Y == 3, 2, Y), {"groups": people}
    if form == "counts":
        Y, counts = np.unique(Y, axis=0, return_counts=True)
        return Y, {"sample_weight": counts}
    if form == "survey weights":
        return Y, {"sample_weight": random.lognormal(0, 0.7, len(Y))}
    return np.ceil(Y / 3) if form == "tied" else Y, {}


def coverage(form: str, people: int, runs: int = 400) -> float:
    """The share of 95 % intervals that hold the true worth."""
    warnings.simplefilter("ignore", DataWarning)
    random, held = np.random.default_rng(people), []
    for _ in range(runs):
        truth = PlackettLuce(random.lognormal(0, 0.7, _LABELS)).skills
        Y, how = answers(form, np.tile(np.log(truth), (people, 1)), random)
        found = PlackettLuce.fit(Y, **how).summary()  # type: ignore[arg-type]
        held.append((found["lower"] <= truth) & (truth <= found["upper"]))
    return float(np.mean(held))


def classes_right(form: str, classes: int, people: int = 300, runs: int = 20) -> float:
    """The share of surveys in which the number of classes is found."""
    random, found = np.random.default_rng(classes), []
    for _ in range(runs):
        # Two classes must differ to be two: the second has the first's worths the other way round.
        first = random.permutation(np.linspace(-1.2, 1.2, _LABELS))
        signs = np.where(random.random((people, 1)) < 0.35 * (classes - 1), -1, 1)
        Y, how = answers(form, signs * first, random)
        mixture = PlackettLuceMixture(unranked=str(how.pop("unranked", "unseen")))
        found.append(mixture.fit(Y, **how).n_classes_)  # type: ignore[arg-type]
    return float(np.mean(np.array(found) == classes))


def false_marks(form: str, people: int, segments: int, runs: int = 400) -> float:
    """The share of tables that mark a cell, though segments of uneven size do not differ."""
    random, marked = np.random.default_rng(people), []
    for _ in range(runs):
        tastes = random.normal(0, 1.5, _LABELS) + random.normal(0, 1, (people, _LABELS))
        Y, how = answers(form.replace("ticks", "complete"), tastes, random)
        stated = Preferences.from_positions(Y, weights=how.get("sample_weight"))
        who = stated.answered_by(how.get("groups")).respondents
        segment = random.choice(segments, people, p=random.dirichlet(np.ones(segments)))
        values = 1.0 * (tastes > 1) if form == "ticks" else Y
        marked.append(
            real_among(segment_p_values(values, segment[who.person], segments, who)).any()
        )
    return float(np.mean(marked))


def main() -> None:
    tables = ("complete", "4 shown", "best-worst", "survey weights", "ticks")
    trials = [
        *((coverage, (f, n)) for f in FORMS for n in (40, 300)),
        *((classes_right, (f, k)) for f in FORMS for k in (1, 2)),
        *((false_marks, (f, *s)) for f in tables for s in ((60, 3), (300, 16), (2000, 5))),
    ]
    shares = Parallel(-1)(delayed(measure)(*case) for measure, case in trials)
    for (measure, case), share in zip(trials, shares, strict=True):
        print(f"{measure.__name__}{case}: {share:.1%}")


if __name__ == "__main__":
    main()
