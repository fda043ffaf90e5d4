"""The conditional logit of many people at once, each with weights of their own."""

import numpy as np
from scipy.sparse import csr_array

from capacitas._util.arrays import Floats, Ints, chunks

# Of a set's places, so many count. More rivals than this are sampled, as by McFadden (1978).
_MOST_PICKS, _MOST_RIVALS = 3, 24
_FAR = 30.0


class Tasks:
    """Each pick of an option over the lower ones of its set. People are numbered from 0.

    ``features`` are (rows, terms), and a set's rows share their weight.
    """

    def __init__(
        self, features: Floats, grades: Ints, sets: Ints, people: Ints, weights: Floats
    ) -> None:
        order = np.lexsort([-grades, sets, people])
        is_new_set = np.diff(sets[order], prepend=-1) != 0
        is_new_tier = is_new_set | (np.diff(grades[order], prepend=0) != 0)
        (set_start, set_end), (tier_start, tier_end) = _runs(is_new_set), _runs(is_new_tier)
        place = np.arange(len(order))
        picks = place[(place - set_start < _MOST_PICKS) & (tier_end < set_end)]
        rivals = (set_end - tier_end)[picks]
        slots = np.arange(min(rivals.max(), _MOST_RIVALS))[:, None]
        offsets = np.where(rivals > len(slots), slots * rivals // len(slots), slots)
        others = order[tier_end[picks] + np.minimum(offsets, rivals - 1)]
        # (terms, rivals, picks), less the features of what was picked.
        by_term = features.T.astype(np.float32)
        self._gaps = np.ascontiguousarray(by_term[:, others] - by_term[:, None, order[picks]])
        self._is_rival = (slots < rivals).astype(np.float32)
        ties = np.minimum(tier_end, set_start + _MOST_PICKS) - tier_start
        self._weights = weights[order][picks] / ties[picks]
        self._person = people[order[picks]]
        self._sets = np.unique(sets[order[picks]], return_inverse=True)[1]
        self._starts = np.flatnonzero(np.diff(self._person, prepend=-1))
        self.people, self.terms = len(self._starts), features.shape[1]
        #: Each person's log-likelihood under blind guessing.
        self.guessing: Floats = self._by_person(
            -self._weights * np.log1p(self._is_rival.sum(axis=0))
        )

    def evaluate(self, tastes: Floats) -> tuple[Floats, Floats]:
        """For (people, terms) weights: each person's log-likelihood, and its gradient."""
        totals, slopes = self._of_picks(tastes)
        return self._by_person(-self._weights * np.log(totals)), self._by_person(slopes).T

    def by_set(self, tastes: Floats) -> tuple[Floats, Ints]:
        """Each set's gradient, and whose set it is."""
        summing = csr_array((np.ones(len(self._sets)), (self._sets, np.arange(len(self._sets)))))
        whose = np.zeros(self._sets.max() + 1, dtype=np.int64)
        whose[self._sets] = self._person
        return summing @ self._of_picks(tastes)[1].T, whose

    def information(self, tastes: Floats) -> Floats:
        """(people, terms, terms): less the second derivatives."""
        odds = self._odds(tastes)
        shares = odds / (1 + odds.sum(axis=0))
        information = np.zeros((self.people, self.terms**2))
        for some in chunks(len(self._person), self.terms**2, 4_000_000):
            gaps = self._gaps[:, :, some].T
            weighted = gaps * shares[:, some].T[:, :, None]
            means = weighted.sum(axis=1)
            each = weighted.mT @ gaps - means[:, :, None] * means[:, None, :]
            cells = self._person[some], np.arange(len(each))
            summing = csr_array((self._weights[some], cells), (self.people, len(each)))
            information += summing @ each.reshape(len(each), -1)
        return information.reshape(self.people, self.terms, self.terms)

    def _odds(self, tastes: Floats) -> Floats:
        """(rivals, picks): of each rival against what was picked."""
        of_picks = np.take(tastes.T.astype(np.float32), self._person, axis=1)
        log_odds = np.einsum("trp,tp->rp", self._gaps, of_picks)
        return np.asarray(np.exp(np.clip(log_odds, -_FAR, 2 * _FAR)) * self._is_rival)

    def _of_picks(self, tastes: Floats) -> tuple[Floats, Floats]:
        totals = 1 + (odds := self._odds(tastes)).sum(axis=0)
        odds *= (-self._weights / totals).astype(np.float32)
        return totals, np.einsum("trp,rp->tp", self._gaps, odds)

    def _by_person(self, values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, self._starts, axis=-1), dtype=float)


def _runs(is_new: np.ndarray) -> tuple[Ints, Ints]:
    """Where each position's run starts, and where the next does."""
    bounds, run = np.append(np.flatnonzero(is_new), len(is_new)), np.cumsum(is_new) - 1
    return bounds[run], bounds[run + 1]
