"""What a set of rankings says on its own, before any model."""

import numpy as np
import pandas as pd

from capacitas.label_ranking.preferences import Preferences


def place_shares(preferences: Preferences) -> pd.DataFrame:
    """(labels, places): the share of all rows that put a label in each place.

    Places count among the labels that a row compares. A label that could be in several, through a
    tie or loose statements, is spread evenly over them.
    """
    rows = preferences.usable().merged()
    best = 1 + rows.beaten_by
    worst = np.maximum(rows.involved.sum(axis=1, keepdims=True) - rows.beaten, best)
    mass = rows.involved * rows.weights[:, None] / (worst - best + 1) / rows.weights.sum()
    places = range(1, int(worst[rows.involved].max()) + 1)
    shares = {place: (mass * ((best <= place) & (place <= worst))).sum(axis=0) for place in places}
    return pd.DataFrame(shares, index=pd.Index(rows.labels, name="label"))


def label_summary(preferences: Preferences) -> pd.DataFrame:
    """Each label's mean rank, share of first choices and share of rows that rank it; best first."""
    shares = place_shares(preferences)
    ranked = shares.sum(axis=1)
    summary = {
        "mean rank": shares @ shares.columns.to_numpy() / ranked.where(ranked > 0),
        "first choice": shares[1] / (shares[1].sum() or 1),
        "ranked in": ranked,
    }
    return pd.DataFrame(summary).sort_values("mean rank", kind="stable")


def pairwise_wins(preferences: Preferences) -> pd.DataFrame:
    """(labels, labels): of the rows that order two labels, the share with the row's one ahead."""
    totals, labels = preferences.totals, pd.Index(preferences.labels, name="label")
    met = totals + totals.T
    return pd.DataFrame(totals / np.where(met > 0, met, np.nan), labels, labels.rename(None))
