"""How segments of the rows differ: in mean ranks, or for sets in how often each label applies."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import chi2

from capacitas._util.wording import quoted
from capacitas.label_ranking.label_sets import has_split, relevance_shares
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.summary import label_summary, place_shares


@dataclass(frozen=True, eq=False)
class Segments:
    """``means`` is (segments, labels), and ``deviations`` says how far each is from that of all
    rows, in standard errors. ``sizes`` counts each segment's rows.
    """

    means: pd.DataFrame
    deviations: pd.DataFrame
    sizes: pd.Series
    are_sets: bool

    @classmethod
    def of(cls, preferences: Preferences, segments: pd.Series) -> Self:
        """``segments`` is categorical, with one value a row."""
        overall, means, deviations = _moments(preferences), {}, {}
        spread = np.sqrt(overall["variance"].where(overall["variance"] > 1e-12))
        for segment in segments.cat.categories:
            rows = preferences.take((segments == segment).to_numpy())
            if rows.informative.any():
                own = _moments(rows)
                means[segment] = own["mean"]
                deviations[segment] = (own["mean"] - overall["mean"]) * own["rows"] ** 0.5 / spread
        means_table, deviations_table = (
            pd.DataFrame(table, overall.index).T.rename_axis("segment")
            for table in (means, deviations)
        )
        sizes = segments.value_counts(sort=False)
        return cls(means_table, deviations_table, sizes, has_split(preferences.labels))

    @property
    def finding(self) -> str:
        """The label on which segments differ most clearly, unless chance would explain that."""
        freedom = (self.deviations.count() - 1).clip(lower=1)
        surprise = chi2.logsf((self.deviations**2).sum(), freedom)
        if len(self.means) < 2 or np.exp(surprise.min()) * len(surprise) > 0.05:
            return "The segments differ no more than chance would make them."
        label = self.means.columns[surprise.argmin()]
        own, deviations = self.means[label], self.deviations[label]
        low, high = deviations.idxmin(), deviations.idxmax()
        figures = f"its mean rank is {own[low]:.1f} for {quoted(low)} and {own[high]:.1f}"
        if self.are_sets:
            figures = f"it applies to {own[low]:.0%} for {quoted(low)} and {own[high]:.0%}"
        return f"The segments differ most on {quoted(label)}: {figures} for {quoted(high)}."


def _moments(preferences: Preferences) -> pd.DataFrame:
    """By label, best first: the mean, the variance, and the effective number of rows."""
    weights = preferences.usable().weights
    rows = weights.sum() ** 2 / (weights**2).sum()
    if has_split(preferences.labels):
        share = relevance_shares(preferences).sort_values(ascending=False, kind="stable")
        return pd.DataFrame({"mean": share, "variance": share * (1 - share), "rows": rows})
    summary, places = label_summary(preferences), place_shares(preferences)
    mean, ranked = summary["mean rank"], summary["ranked in"]
    squares = places @ places.columns.to_numpy() ** 2 / ranked.where(ranked > 0)
    moments = {"mean": mean, "variance": squares - mean**2, "rows": rows * ranked}
    return pd.DataFrame(moments, summary.index)
