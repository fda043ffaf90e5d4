"""The exact Plackett-Luce likelihood of rankings with ties, at worths that all rows share.

A ranking is a series of choices, each of some labels before all the rest. If their worths are r_a
times the rest's total, its chance is ∫ Π_a (1 − exp(−r_a t)) exp(−t) dt, whatever their own order
(Kalbfleisch and Prentice 1973). For one label that is r / (1 + r). A best-worst task is two:
the best, and then all others before the worst. Loose statements are a choice for each pair.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from capacitas._util.arrays import Bools, Floats, Ints, chunks
from capacitas.label_ranking.luce_likelihood import skills_of
from capacitas.label_ranking.preferences import Preferences


@dataclass(frozen=True, eq=False)
class _Block:
    """Different choices of equally many labels. ``made`` is (people, choices)."""

    picked: Ints
    rest: Bools
    made: csr_array

    def log_odds(self, worths: Floats) -> tuple[Floats, Floats]:
        """log r, (choices, classes, picked), and the rest's total, from (labels, classes)."""
        total = self.rest @ worths
        return np.log(worths)[self.picked].swapaxes(1, 2) - np.log(total)[..., None], total

    def by_label(self, values: Floats) -> Floats:
        """(choices, picked) → (choices, labels)."""
        spread = np.zeros(self.rest.shape)
        np.put_along_axis(spread, self.picked, values, axis=1)
        return spread


class Choices:
    """The choices in some rows, summed over people by a (people, rows) matrix."""

    def __init__(self, preferences: Preferences, people: csr_array) -> None:
        row, picked, rest = _choices_in(preferences)
        packed = np.packbits(np.hstack([picked, rest]), axis=1)
        keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        by_row = csr_array((np.ones(len(row)), (row, which)), (len(preferences), len(first)))
        made = (people @ by_row).tocsc()
        picked, rest = picked[first], rest[first]
        self._shape, self._blocks = (people.shape[0], rest.shape[1]), []
        for size in np.unique(sizes := picked.sum(axis=1)):
            alike = np.flatnonzero(sizes == size)
            for some in (alike[part] for part in chunks(len(alike), rest.shape[1] + 30 * size)):
                members = np.nonzero(picked[some])[1].reshape(-1, size)
                self._blocks.append(_Block(members, rest[some], made[:, some]))

    def log_likelihoods(self, log_worths: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """(people, classes) at (labels, classes), and the gradient of their sum by any weights."""
        worths, parts = skills_of(log_worths.T).T, []
        values = np.zeros((self._shape[0], worths.shape[1]))
        for block in self._blocks:
            log_odds, total = block.log_odds(worths)
            log_chance, slopes, _ = _chance(log_odds)
            values += block.made @ log_chance
            parts.append((block, slopes, total))

        def gradient(weights: Floats) -> Floats:
            result = np.zeros_like(worths)
            for block, slopes, total in parts:
                weighted = slopes * (block.made.T @ weights)[..., None]
                result -= worths * (block.rest.T @ (weighted.sum(axis=2) / total))
                for i, of_class in enumerate(weighted.swapaxes(0, 1)):
                    result[:, i] += np.bincount(block.picked.ravel(), of_class.ravel(), len(worths))
            return result

        return values, gradient

    def derivatives(self, log_worths: Floats) -> tuple[Floats, Floats]:
        """Each person's gradient, (people, labels), and the information of all together."""
        worths, n = skills_of(log_worths)[:, None], len(log_worths)
        scores, information = np.zeros(self._shape), np.zeros((n, n))
        for block in self._blocks:
            log_odds, total = block.log_odds(worths)
            _, slopes, curvatures = _chance(log_odds[:, 0], with_curvatures=True)
            shares, times = block.rest * worths.T / total, block.made.sum(axis=0)
            scores += block.made @ (block.by_label(slopes) - slopes.sum(axis=1)[:, None] * shares)
            curvatures, total_slopes = curvatures * times[:, None, None], slopes.sum(axis=1) * times
            cross = block.by_label(curvatures.sum(axis=2)).T @ shares
            information += cross + cross.T + np.diag(total_slopes @ shares)
            information -= shares.T * (curvatures.sum(axis=(1, 2)) + total_slopes) @ shares
            np.subtract.at(
                information, (block.picked[:, :, None], block.picked[:, None]), curvatures
            )
        return scores, information


def _choices_in(preferences: Preferences) -> tuple[Ints, Bools, Bools]:
    """Each choice's row, the labels that it picks, and those that it leaves."""
    beaten, tiered = preferences.beaten, preferences.tiered
    row, label = np.nonzero((beaten > 0) & tiered[:, None])
    tier = beaten[row] == beaten[row, label, None]
    leads = tier.argmax(axis=1) == label
    loose, better, worse = np.nonzero(preferences.wins & ~tiered[:, None, None])
    alone = np.eye(beaten.shape[1], dtype=bool)
    return (
        np.concatenate([row[leads], loose]),
        np.concatenate([tier[leads], alone[better]]),
        np.concatenate([preferences.wins[row[leads], label[leads]], alone[worse]]),
    )


def _chance(log_odds: Floats, *, with_curvatures: bool = False) -> tuple[Floats, Floats, Floats]:
    """A choice's log-chance, and its first and second derivatives in log r, (…, picked)."""
    if (size := log_odds.shape[-1]) == 1:
        miss = 1 / (1 + np.exp(log_odds))
        return -np.logaddexp(0, -log_odds[..., 0]), miss, (miss * (miss - 1))[..., None]
    times, log_steps = _quadrature(size)
    x = np.minimum(np.exp(log_odds)[..., None] * times, 500)
    arrived = -np.expm1(-x)
    terms = np.log(arrived).sum(axis=-2) + log_steps
    mass = np.exp(terms - (top := terms.max(axis=-1, keepdims=True)))
    mass /= (total := mass.sum(axis=-1, keepdims=True))
    elasticity = x / arrived - x
    slopes, curvatures = np.einsum("...aq,...q->...a", elasticity, mass), np.empty(0)
    if with_curvatures:
        apart = elasticity - slopes[..., None]
        curvatures = (apart * mass[..., None, :]) @ apart.swapaxes(-1, -2)
        diagonal = np.einsum("...aq,...q->...a", elasticity * (1 - elasticity - x), mass)
        curvatures += diagonal[..., None] * np.eye(size)
    return (top + np.log(total))[..., 0], slopes, curvatures


@cache
def _quadrature(size: int) -> tuple[Floats, Floats]:
    """Points t and log-weights for ∫ f(t) exp(−t) dt, evenly spaced in s: t = exp(s − exp(−s))."""
    step = min(0.3, 0.8 / size**0.5)
    s = np.arange(-2.4, np.log(2 * size + 20) + step, step)
    times = np.exp(s - np.exp(-s))
    return times, np.log(step * times * (1 + np.exp(-s))) - times
