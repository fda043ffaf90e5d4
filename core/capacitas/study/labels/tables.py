"""The learners' held-out accuracy as tables."""

from collections.abc import Mapping

import pandas as pd

from capacitas.label_ranking.learners.catalogue import LEARNERS, usable_unasked
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.significance import noise_margin, paired_margin


def sets_table(comparison: Mapping[str, LabelAccuracy]) -> pd.DataFrame:
    """Each learner's held-out measures of label sets, by ranking loss."""
    rows = {
        LEARNERS[name].title: a.sets.mean() for name, a in comparison.items() if a.sets is not None
    }
    return pd.DataFrame(rows).T.sort_values("ranking loss", kind="stable").rename_axis("learner")


def comparison_table(comparison: Mapping[str, LabelAccuracy]) -> pd.DataFrame:
    """Each learner's held-out τ, best first."""
    rows = {
        LEARNERS[name].title: (a.taus.mean(), a.taus.std(ddof=1)) for name, a in comparison.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["tau", "sd"])
    return table.sort_values("tau", ascending=False, kind="stable").rename_axis("learner")


def most_accurate(comparison: Mapping[str, LabelAccuracy]) -> str:
    """The one with the highest held-out τ."""
    return max(comparison, key=lambda name: comparison[name].taus.mean())


def best_learner(comparison: Mapping[str, LabelAccuracy]) -> str:
    """The one to use if the user picks none: the most accurate whose file holds nobody's row.

    An analysis from an older file, which has only the folds' means, must predict as it did. It
    keeps the most accurate of all until it is fitted again.
    """
    if all(accuracy.pieces is None for accuracy in comparison.values()):
        return most_accurate(comparison)
    return most_accurate({name: comparison[name] for name in usable_unasked(comparison)})


def tau_margin(first: LabelAccuracy, second: LabelAccuracy) -> float:
    """How far two learners' τ can differ by chance: paired by person, else by fold."""
    if first.pieces is None or second.pieces is None:
        return noise_margin(first.taus - second.taus, 1 / len(first.taus))
    return paired_margin(first.pieces - second.pieces)
