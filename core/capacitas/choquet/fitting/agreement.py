"""Fitting statements exactly where a capacity can, and saying which must go where none can."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import warn
from capacitas._util.wording import counted
from capacitas.capacity.conflicts import cone_of, fewest_to_set_aside, larger_ks, widest_split
from capacitas.capacity.knowledge import Knowledge
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.choquet.data.contradictions import in_a_cycle
from capacitas.choquet.data.statements import Statements

_LARGEST_C = 1e11


@dataclass(frozen=True, eq=False)
class Agreement:
    """Statements about rows of (rows, criteria) utilities, which messages call by ``names``."""

    utilities: Floats
    statements: Statements
    knowledge: Knowledge
    names: pd.Index

    def least_k(self, ks: Sequence[int]) -> int | None:
        """The first of these at which every statement can hold."""
        return next((k for k in ks if widest_split(*self._at(k, self.statements))), None)

    def set_aside(self, k: int) -> Bools:
        """The fewest statements without which the rest can hold. A warning names them."""
        aside, proven = fewest_to_set_aside(*self._at(k, self.statements))
        if aside.any():
            warn(self.advice(k, aside, proven=proven), "statements_set_aside")
        return aside

    def hard_margin(self, k: int, statements: Statements) -> float:
        """A C so large that the optimum gets each of these agreeing statements right."""
        mobius, lead = widest_split(*self._at(k, statements)) or (np.ones(1), 1e-9)
        # mobius / lead has no loss, so the optimum's losses sum to at most 1/8: none reaches 1.
        enough = 4 * len(statements) * float(mobius @ mobius) / lead**2
        return float(min(10 ** np.ceil(np.log10(enough)), _LARGEST_C))

    def advice(self, k: int, aside: Bools | None = None, *, proven: bool = True) -> str:
        """That the statements cannot all hold at this k, what is set aside, and what would help."""
        model = "weighted mean (k = 1)" if k == 1 else f"capacity with k = {k}"
        count = len(self.statements)
        what = {1: "the statement", 2: "both statements"}.get(count, f"all {count:,} statements")
        text = f"It is impossible for a {model} to fit {what}"
        text += " and the knowledge." if self.knowledge else "."
        if aside is not None:
            fewest = "the fewest possible" if proven else "the fewest found in the time allowed"
            which = self.statements[aside].listed(self.names)
            text += f" So {counted(int(aside.sum()), 'is', 'are')} set aside, {fewest}: {which}."
        return f"{text} {self._cure(k)}"

    def _cure(self, k: int) -> str:
        stated, n = self.statements, self.utilities.shape[1]
        if in_a_cycle(stated).any():
            return "No k would help, since some of them contradict each other."
        if (larger := self.least_k(tried := larger_ks(n, k))) is not None:
            return f"k = {larger} would fit them all."
        never = np.flatnonzero(~stated.tied & (stated.gaps(self.utilities.T).max(axis=1) <= 0))
        if len(never):
            return (
                f"In {stated[never[:1]].listed(self.names)}, the second is at least as good on "
                "every criterion: check that statement and the directions."
            )
        check = "check the statements and the directions."
        if not tried:
            return check.capitalize()
        limit = "" if tried[-1] == n else f" (tried up to {tried[-1]})"
        return f"A larger k does not help{limit}; {check}"

    def _at(self, k: int, statements: Statements) -> tuple[MonotoneCone, Floats, Bools]:
        subsets = self.knowledge.subsets(self.utilities.shape[1], k)
        first, second = (subsets.features(self.utilities[side]) for side in statements.pairs.T)
        return cone_of(self.knowledge, subsets), (first - second).T, statements.tied
