"""Sets of relevant labels as rankings with ties, around one artificial label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.label_ranking.preferences import Preferences
from capacitas.values.statements import SPLIT

#: Before each label's name in a table of predicted sets.
SET_PREFIX = "label_"


def has_split(labels: Sequence[str]) -> bool:
    """Whether these are the labels of a calibrated ranking, of which the split is the last."""
    return labels[-1] == SPLIT


def chosen(positions: Ints) -> Bools:
    """(rows, labels): whether each real label is ahead of the split."""
    return positions[:, :-1] < positions[:, -1:]


def without_split(positions: Ints) -> Ints:
    """The real labels' positions among themselves."""
    return np.asarray(positions[:, :-1] - ~chosen(positions))


def ranking_losses(truth: Preferences, positions: Ints) -> Floats:
    """Each row's share of pairs of a relevant and another label that are in the wrong order."""
    pairs, places = truth.wins[:, :-1, :-1], positions[:, :-1]
    reversed_pairs = (pairs & (places[:, :, None] > places[:, None, :])).sum(axis=(1, 2))
    # As in scikit-learn, a row with no relevant label, or with all, has no ranking loss.
    return np.asarray(reversed_pairs / np.maximum(pairs.sum(axis=(1, 2)), 1))


def set_metrics(truth: Preferences, positions: Ints) -> pd.Series:
    """Ranking loss, Hamming loss and micro-averaged F1. Unknown labels do not count."""
    relevant, irrelevant, weights = truth.wins[:, :-1, -1], truth.wins[:, -1, :-1], truth.weights
    said = chosen(positions)
    hits, false, missed, known = (
        float(weights @ cells.sum(axis=1))
        for cells in (said & relevant, said & irrelevant, ~said & relevant, relevant | irrelevant)
    )
    return pd.Series(
        {
            "ranking loss": np.average(ranking_losses(truth, positions), weights=weights),
            "Hamming loss": (false + missed) / known,
            "F1": 2 * hits / (2 * hits + false + missed) if hits + false + missed else 1.0,
        }
    )


def leads(preferences: Preferences) -> Floats:
    """(rows, labels): wins less losses, from −1 to 1; NaN without any. In sets, with the split."""
    if has_split(preferences.labels):
        wins, losses = preferences.wins[:, :, -1] * 1.0, preferences.wins[:, -1] * 1.0
        return np.asarray(np.where(wins + losses > 0, wins - losses, np.nan))
    rivals = np.where(preferences.involved, preferences.involved.sum(axis=1)[:, None] - 1, np.nan)
    return np.asarray((preferences.beaten - preferences.beaten_by) / rivals)
