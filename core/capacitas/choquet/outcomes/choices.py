"""Options that were on offer together, of which one was chosen or all were placed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.progress import Progress
from capacitas._util.wording import counted, listed, quoted
from capacitas.choquet.data.dataset import Dataset, Evidence, Rows
from capacitas.choquet.data.likelihood import Likelihood
from capacitas.choquet.data.oracles import Features, Oracle, SetOracle
from capacitas.choquet.data.outcome import AnyData, Fitted, Outcome
from capacitas.choquet.data.pairs import dense_grades
from capacitas.choquet.data.sets import Sets, varies_within, without_label
from capacitas.choquet.links.calibration import calibrated_slope
from capacitas.choquet.links.choice import ChoiceLink, Stages, fit_none
from capacitas.choquet.settings.solvers import Solver
from capacitas.choquet.shapes.likelihood import SetLikelihood
from capacitas.values.frames import empty_rows
from capacitas.values.names import find
from capacitas.values.suggestions import centred

# So that None can have its share by a score, however little the scores tell.
_LEAST_SLOPE = 0.01


@dataclass(frozen=True, eq=False)
class Choices(Outcome):
    """Only rows of one set are compared. They share their group and weight."""

    noun, case, source, yardstick = "choice", "set", "past choices", "its set on average"
    takes_statements = False
    freest_curve = "smooth"  # An exact price often tells which option was bought, and not why.

    link: ChoiceLink | None = None

    @property
    def unlinked(self) -> Self:
        """None has no score without a link."""
        return type(self)() if self.none is None else self

    def observations(self, data: Rows) -> Rows:
        """Under a logit, the choices among the other options tell their worth without None."""
        if self.none is None:
            return data
        merit = np.where(empty_rows(data.options), np.nan, data.merit)
        if not (kept := np.isfinite(merit) & varies_within(merit, self.blocks(data))).any():
            raise InputError("No set has an option chosen over another, but for None. Add some.")
        return data.take(np.flatnonzero(kept))

    def completed(self, data: Rows, scores: Callable[[pd.DataFrame], Floats]) -> dict[str, Any]:
        if self.link is None or self.link.none is None:
            return {}
        stages = Stages(data.grades, self.blocks(data), data.row_weights, first_only=True)
        slope = max(self.link.slope, _LEAST_SLOPE)
        none = fit_none(slope * scores(data.options), empty_rows(data.options), stages) / slope
        return {"choice": self.link.changed(slope=slope, none=none)}

    def readable(self, frame: pd.DataFrame) -> pd.DataFrame:
        return without_label(frame, self.link.none_label if self.link else None)

    @property
    def none(self) -> float | None:
        return self.link.none if self.link else None

    def blocks(self, data: Dataset[Any]) -> Ints:
        assert data.sets is not None
        return data.sets

    def pair_weights(self, data: Dataset[Any]) -> Floats | None:
        return None if data.weights is None else np.sqrt(data.weights)  # A set's counts once.

    def oracle(self, data: Dataset[Any], features: Features) -> Oracle:
        return SetOracle(features, data.grades, self.blocks(data), self.pair_weights(data))

    def likelihood(self, data: Rows) -> Likelihood:
        return SetLikelihood(Stages(data.grades, self.blocks(data), data.row_weights))

    def sample(self, data: Rows, positions: Sequence[Floats], most: int) -> tuple[Ints, Rows]:
        numbered = replace(data, options=pd.DataFrame(index=range(len(data.merit))), times=None)
        sample = numbered.thinned(most)
        return sample.options.index.to_numpy(), sample

    def credit(self, data: Dataset[Any], scores: Floats) -> Floats:
        return np.asarray(np.bincount(self.blocks(data), data.row_credit(scores)), dtype=float)

    def thinned(self, data: AnyData, most: int) -> AnyData:
        sets = self.blocks(data)
        order = np.random.default_rng(0).permutation(sets.max() + 1)
        count = np.searchsorted(np.cumsum(np.bincount(sets)[order]), most, side="right")
        return data.take(np.flatnonzero(np.isin(sets, order[: max(count, 1)])))

    def resampled(self, data: AnyData, rows: Ints, random: np.random.Generator) -> AnyData:
        """Each copy of a set is a set of its own."""
        copy = np.arange(len(rows)) - np.searchsorted(rows, rows)
        sets = dense_grades(self.blocks(data)[rows] * (copy.max() + 1) + copy)
        return replace(data.take(rows), sets=sets)

    def clusters(self, data: Rows) -> Ints | None:
        people = None if data.groups is None else dense_grades(data.groups)
        return people if people is not None and people.max() < self.blocks(data).max() else None

    def facts(self, data: Rows) -> dict[str, Any]:
        sizes = np.bincount(self.blocks(data))
        return {"cases": len(sizes), "largest_set": int(sizes.max())}

    def check(self, data: Evidence, solver: Solver) -> None:
        if not solver.takes_sets:
            raise InputError(f"Choice sets cannot be fitted by {solver.title}. Use cutting planes.")

    def warn_of_constants(self, names: list[str]) -> None:
        """Reading the sets has named those that never vary within one."""

    def linked(self, fitted: Fitted, progress: Progress) -> dict[str, Any]:
        if self.link is None:
            return {}
        slope = float(calibrated_slope(fitted, self.blocks(fitted.evidence), progress))
        return {"choice": self.link.model_copy(update={"slope": slope})}

    @property
    def column(self) -> str | None:
        return self.link.name if self.link else None

    @property
    def keys(self) -> tuple[str, ...]:
        return self.link.columns if self.link else ()

    @property
    def counts(self) -> dict[str, int | None]:
        return {"sets": self.link.sets if self.link else None}

    @property
    def summary(self) -> list[str]:
        return [f"{quoted(self.column)} in {counted(self.counts['sets'] or 0, 'set')}"]

    def sets_in(self, rows: pd.DataFrame) -> Sets:
        """Rows that lack its `keys` are one set."""
        names = list(map(str, rows.columns))
        if places := [i for name in self.keys if (i := find(name, names)) is not None]:
            return Sets(rows.iloc[:, places], rows.index)
        if len(rows) > 1:
            warn(
                f"There is no column {listed(self.keys)}, so all rows count as one set.", "no_sets"
            )
        return Sets.one(rows.index)

    def given_sets(self, sets: Data, rows: pd.DataFrame) -> Sets:
        if sets is not None:
            return Sets(sets, rows.index)
        if any(find(name, list(map(str, rows.columns))) is None for name in self.keys):
            raise InputError("This model compares options within their set. Pass sets= too.")
        return self.sets_in(rows)

    def predictions(self, scores: Floats, sets: Sets) -> dict[str, Any]:
        return {"chance": self.choice_chances(scores, sets)}

    def choice_chances(self, scores: Floats, sets: Sets) -> Floats:
        assert self.link is not None
        return self.link.chances(scores, sets.numbers)

    def rivals(self, sets: Sets, rows: Ints) -> Ints:
        return np.flatnonzero(np.isin(sets.numbers, sets.numbers[rows]))

    def against_rivals(self, reasons: Floats, sets: Sets) -> Floats:
        return centred(reasons, sets.numbers)
