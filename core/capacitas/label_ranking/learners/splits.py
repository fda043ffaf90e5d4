"""Trees as plain arrays. scikit-learn grows them; only their splits are kept.

Node i sends a row to ``left[i]`` if its value in ``column[i]`` is at most ``threshold[i]``,
else to ``right[i]``. A leaf has no children (−1). Children come after their parent.
"""

from typing import Any

import numpy as np
from sklearn import config_context

from capacitas._util.arrays import Floats, Ints
from capacitas.label_ranking.features import encoded_columns
from capacitas.label_ranking.learned import Arrays, Learned
from capacitas.label_ranking.preferences import Preferences


def split_targets(preferences: Preferences) -> Floats:
    """(rows, labels) wins less losses: for a complete ranking, its positions up to sign and shift.

    A split that lowers their variance gathers rankings that are close in Spearman's distance.
    Pairs that a row leaves open count as they do on average, so gaps do not look like opinions.
    """
    wins, totals = preferences.wins, preferences.totals
    usual = (totals - totals.T) / np.maximum(totals + totals.T, 1e-300)
    open_pairs = np.einsum("rab,ab->ra", ~(wins | wins.swapaxes(1, 2)), usual)
    return np.asarray(preferences.beaten - preferences.beaten_by + open_pairs)


def splits_of(regressor: Any) -> Arrays:
    """A fitted tree's splits."""
    tree = regressor.tree_
    left, right = tree.children_left.astype(np.int32), tree.children_right.astype(np.int32)
    column = np.maximum(tree.feature, 0).astype(np.int32)
    return {"left": left, "right": right, "column": column, "threshold": tree.threshold.copy()}


def grow(regressor: Any, rows: Floats, targets: Floats, weights: Floats) -> tuple[Arrays, Ints]:
    """A new tree's splits, and the leaf of each row. The rows are in single precision.

    On a small table, scikit-learn's checks of each tree's input take longer than the tree.
    """
    with config_context(assume_finite=True, skip_parameter_validation=True):
        regressor.fit(rows, targets, sample_weight=weights, check_input=False)
    return splits_of(regressor), regressor.tree_.apply(rows)


def joined(trees: list[Arrays]) -> Arrays:
    """Several trees' arrays as one tree's, with their ``roots``. Nodes are numbered anew."""
    roots = np.cumsum([0] + [len(tree["left"]) for tree in trees[:-1]])
    for tree, root in zip(trees, roots.tolist(), strict=True):
        for name in tree.keys() & {"left", "right", "leaves"}:
            tree[name][tree[name] >= 0] += root
    whole = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    return whole | {"roots": roots}


def check_splits(learned: Learned) -> None:
    """Raise `ValueError` unless every row would reach a leaf."""
    splits, columns = learned.arrays, len(encoded_columns(learned.features))
    node, inner = np.arange(len(splits["left"])), splits["left"] >= 0
    children = np.array([splits["left"], splits["right"]])[:, inner]
    onward = (children > node[inner]).all() and (children < len(node)).all()
    if not onward or not ((splits["column"] >= 0) & (splits["column"] < columns)).all():
        raise ValueError("a tree's nodes do not fit together")


def leaves_of(splits: Arrays, rows: Floats, root: int = 0) -> Ints:
    """The leaf that each row reaches from ``root``."""
    rows = rows.astype(np.float32, copy=False)  # As when the tree was grown.
    nodes, walking = np.full(len(rows), root), np.arange(len(rows))
    while len(walking := walking[splits["left"][nodes[walking]] >= 0]):
        at = nodes[walking]
        goes_left = rows[walking, splits["column"][at]] <= splits["threshold"][at]
        nodes[walking] = np.where(goes_left, splits["left"][at], splits["right"][at])
    return nodes
