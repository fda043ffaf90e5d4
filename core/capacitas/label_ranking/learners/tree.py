"""A single label-ranking tree, small enough to draw."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from capacitas._util.arrays import Floats
from capacitas._util.bounds import Count, TwoOrMore
from capacitas._util.dot import digraph
from capacitas._util.progress import Progress
from capacitas._util.validation import seed_of
from capacitas._util.wording import counted
from capacitas.label_ranking.features import encoded_columns
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned, model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.consensus import overall_pairwise, smoothed
from capacitas.label_ranking.learners.pooling import ENOUGH, LEAST_PEOPLE, people_in_rows
from capacitas.label_ranking.learners.splits import (
    check_splits,
    leaves_of,
    split_targets,
    splits_of,
)


@dataclass(kw_only=True, eq=False, repr=False)
class LabelRankingTree(LabelRanker):
    """A decision tree whose leaves hold a consensus ranking. The best splits are made first.

    Parameters
    ----------
    max_leaves, min_samples_leaf : int
    unranked : "unseen" or "lower"
    random_state : int, generator or None
    """

    max_leaves: TwoOrMore = 64
    min_samples_leaf: Count = 5
    unranked: str = "unseen"
    random_state: Any = 0

    def to_dot(self, depth: int = 3) -> str:
        """The tree in Graphviz's DOT language.

        Parameters
        ----------
        depth : int
            The levels of questions to draw.

        Returns
        -------
        str
        """
        arrays, nodes, edges = model_of(self).arrays, {}, []
        positions = Forecast.from_pairwise(arrays["pairwise"]).positions
        waiting = [(0, 0)]
        for node, level in waiting:
            is_leaf = arrays["left"][node] < 0
            if is_leaf or level == depth:
                best = [self.labels_[label] for label in np.argsort(positions[node])]
                ranking = [f"{place}. {label}" for place, label in enumerate(best[:5], 1)]
                size = counted(int(arrays["rows"][node]), "row")
                if not is_leaf:
                    size += ", split further"
                if len(best) > 5:
                    ranking.append("…")
                nodes[node] = "\n".join([*ranking, f"({size})"])
                continue
            nodes[node], *answers = self._question(node)
            for side, answer in zip(("left", "right"), answers, strict=True):
                edges.append((node, int(arrays[side][node]), answer))
                waiting.append((int(arrays[side][node]), level + 1))
        return digraph(nodes, edges)

    def _question(self, node: int) -> tuple[str, str, str]:
        """A split in the feature's own units, with the answers that lead left and right."""
        learned = model_of(self)
        feature, category = encoded_columns(learned.features)[learned.arrays["column"][node]]
        if category is not None:
            return feature.name, f"not {category}", category
        value = learned.arrays["threshold"][node] * feature.spread + feature.mean
        if feature.kind == "number":
            return feature.name, f"≤ {value:.5g}", f"> {value:.5g}"
        first_above = int(value + 1e-4) + 1
        low, high = feature.levels[:first_above], feature.levels[first_above:]
        return (
            feature.name,
            f"up to {low[-1]}" if len(low) > 1 else low[-1],
            f"from {high[0]} up" if len(high) > 1 else high[0],
        )

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        known = examples.preferences
        grown = DecisionTreeRegressor(
            max_leaf_nodes=self.max_leaves,
            min_samples_leaf=self.min_samples_leaf,
            min_impurity_decrease=1e-12,
            random_state=seed_of(self.random_state),
        ).fit(examples.rows, split_targets(known), sample_weight=known.weights)
        splits, members = splits_of(grown), grown.decision_path(examples.rows).T.tocsr()
        pairwise = np.repeat(overall_pairwise(known)[None], members.shape[0], axis=0)
        for node in np.flatnonzero(splits["left"] >= 0):
            for child in (splits["left"][node], splits["right"][node]):
                # The parent speaks for pairs that the child's rows rarely compare.
                support = known.take(members[[child]].indices).totals
                pairwise[child] = smoothed(support, pairwise[node], 1)
        rows, people = grown.tree_.n_node_samples.copy(), members @ people_in_rows(known)
        return splits | {"rows": rows, "people": people, "pairwise": pairwise}

    def _completed(self, learned: Learned) -> Learned:
        check_splits(learned)
        sizes = learned.arrays.get("people", learned.arrays["rows"])  # Older files count only rows.
        few = f"the answers of groups of under {LEAST_PEOPLE} people"
        holds = few if sizes.min() < ENOUGH else ""
        return replace(learned, forecast=partial(_forecast, learned.arrays), training_data=holds)


def _forecast(arrays: Arrays, rows: Floats) -> Forecast:
    return Forecast.from_pairwise(arrays["pairwise"][leaves_of(arrays, rows)])
