"""A partial order as a diagram."""

from collections.abc import Sequence

import numpy as np

from capacitas._util.arrays import Bools
from capacitas._util.dot import digraph
from capacitas.label_ranking.abstention import covering_pairs


def hasse_diagram(labels: Sequence[str], order: Bools) -> str:
    """A partial order in DOT: an arrow leads from a label to those directly below it."""
    edges = [(int(a), int(b), "") for a, b in np.argwhere(covering_pairs(order))]
    depths = np.zeros(len(labels), dtype=int)
    for label in np.argsort(order.sum(axis=0)):
        depths[label] = depths[order[:, label]].max(initial=-1) + 1
    layers = np.bincount(depths)
    letters_across = layers.max() * (4 + min(max(map(len, labels)), 26))
    sideways = layers.max() > len(layers) and letters_across > 90
    return digraph(dict(enumerate(labels)), edges, sideways=sideways)
