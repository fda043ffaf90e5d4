"""A panel's entries in one fair order, and the habits of its judges.

A sheet has two values: the grade that the rule expects from its marks, and what its own grade adds
to that. Both run on the scale of the grades, from 0 for the worst to 1 for the best.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, ndtr

from capacitas._util.arrays import Floats, Ints, chunks
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.validation import seed_of
from capacitas._util.wording import counted, in_rows
from capacitas.choquet.data.metrics import ranks
from capacitas.choquet.data.pairs import dense_grades
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.people.crossed import Crossed, fit_crossed
from capacitas.choquet.people.weighing import other_weights
from capacitas.roles.panel import is_panel
from capacitas.values.frames import filled_down, people_numbers
from capacitas.values.suggestions import centred

#: The fewest shared entries from which a judge's agreement can be told.
LEAST_SHARED = 5
_LEVEL, _USUAL_TOP = 0.05, 10
_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Panel:
    """A row a sheet. Entries and judges are numbered by what their sheets hold, so that neither
    names nor the order of rows bear on any result. ``rows`` are the sheets' positions in the table.
    """

    rows: Ints
    entries: Ints
    judges: Ints
    expected: Floats
    grades: Floats
    utilities: pd.DataFrame
    weights: Floats
    entry_names: pd.Index
    judge_names: pd.Index
    seed: int

    @classmethod
    def of(
        cls,
        model: ChoquetModel,
        X: pd.DataFrame,
        y: pd.Series | None,
        entries: pd.Series,
        judges: pd.Series,
        weights: Floats | None = None,
    ) -> Self:
        """A sheet needs an entry, and marks or a grade."""
        with collect_warnings():  # Scoring tells of gaps and clipped values.
            utilities = model.utilities(X)
        expected, grades = _values(model, utilities, y)
        of_judges = people_numbers(judges, len(X))
        of_entries = people_numbers(entries, len(X), "option")
        weights = np.ones(len(X)) if weights is None else weights
        usable = np.isfinite(expected) & (weights > 0)
        if (nameless := usable & (of_entries >= len(X))).any():
            text = f"The standings leave out {in_rows(X.index[nameless])}, with no entry's name."
            warn(text, "no_entry")
        if (unsigned := usable & ~nameless & (of_judges >= len(X))).any():
            text = f"No judge is named in {in_rows(X.index[unsigned])}, so no habit is allowed for."
            warn(text, "no_judge")
        rows = np.flatnonzero(usable & ~nameless)
        if not is_panel(*(pair := (dense_grades(of_entries[rows]), dense_grades(of_judges[rows])))):
            raise InputError(
                "Standings need several entries, some of them with the sheets of two or more "
                "people. Check which columns name the entry and the judge."
            )
        if (twice := pd.DataFrame(pair).T.duplicated(keep=False).to_numpy()).any():
            text = f"A judge has marked one entry again, in {in_rows(X.index[rows[twice]])}."
            warn(f"{text} Each sheet counts; remove any that was replaced.", "repeated_sheets")
        if len(lost := np.setdiff1d(of_entries[of_entries < len(X)], of_entries[rows])):
            where = in_rows(X.index[np.isin(of_entries, lost)])
            text = (
                f"{counted(len(lost), 'entry has', 'entries have')} no marks and no rank: {where}."
            )
            warn(text, "no_marks")
        content = expected[rows] + math.e * np.nan_to_num(grades[rows], nan=-1)
        of_entries, of_judges = _by_content(*pair, content)
        order = np.lexsort([content, of_judges, of_entries])
        rows, of_entries, of_judges = rows[order], of_entries[order], of_judges[order]
        return cls(
            *(rows, of_entries, of_judges, expected[rows], grades[rows], utilities.iloc[rows]),
            weights[rows],
            _names(entries, rows, of_entries),
            _names(judges, rows, of_judges),
            seed_of(model.params.random_state),
        )

    @cached_property
    def circles(self) -> Ints:
        """For each judge, a number that all share whom common entries link."""
        links = csr_array((np.ones(len(self.rows)), (self.judges, self.entries)))
        return np.asarray(connected_components(links @ links.T, directed=False)[1])

    @cached_property
    def crossed(self) -> Crossed:
        """The effects of entries and judges."""
        values = self.expected[:, None]
        if np.isfinite(self.grades).any():
            values = np.column_stack([values, self.grades - self.expected])
        return fit_crossed(values, self.entries, self.judges, self.circles, self.weights, self.seed)

    @property
    def verdicts(self) -> Floats:
        """Each sheet's grade, or without one, that of the rule."""
        return np.where(np.isnan(self.grades), self.expected, self.grades)

    @cached_property
    def sheets(self) -> Floats:
        """How many each entry has."""
        return np.bincount(self.entries, self.weights).astype(float)

    @property
    def plain_means(self) -> Floats:
        """Each entry's mean grade. Only one that has none goes by its marks."""
        has_grade = np.isfinite(self.grades)
        weights = self.weights * (
            has_grade | (np.bincount(self.entries, has_grade) == 0)[self.entries]
        )
        return np.bincount(self.entries, weights * self.verdicts) / np.bincount(
            self.entries, weights
        )

    def places(self, top: int | None) -> int:
        """How many are to be funded: as asked, or by default a quarter and at most ten."""
        return min(top or max(min(len(self.sheets) // 4, _USUAL_TOP), 1), len(self.sheets))

    def options(self, top: int | None) -> pd.DataFrame:
        """A row an entry, in the order of their numbers."""
        merits, (lower, upper) = self.crossed.merits, _ends(self.crossed.draws)
        rank, (best, worst) = ranks(merits, _TIE).astype(int), _ends(self._drawn_ranks).astype(int)
        columns = {"score": merits, "lower": lower, "upper": upper, "rank": rank}
        columns |= {"best_rank": np.minimum(best, rank), "worst_rank": np.maximum(worst, rank)}
        columns["chance_top"] = (self._drawn_ranks <= self.places(top)).mean(axis=0)
        columns["plain_rank"] = ranks(self.plain_means, _TIE).astype(int)
        return pd.DataFrame(columns, self.entry_names)

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row a judge. One who shares no entry cannot be compared, and has no harshness."""
        is_alone = np.bincount(self.circles)[self.circles] == 1
        harshness = np.where(is_alone, np.nan, -self.crossed.leniency)
        reach = 1.96 * self.crossed.leniency_errors
        columns = {"harshness": harshness, "lower": harshness - reach, "upper": harshness + reach}
        columns |= {"rows": np.bincount(self.judges), "agreement": self._agreement()}
        return pd.DataFrame(columns, self.judge_names)

    @cached_property
    def other_weights(self) -> pd.DataFrame:
        """(judges, criteria): 1 where a judge clearly weighs it more than the others do, −1 less.

        It is NaN where that cannot be told.
        """
        rows = np.isfinite(self.grades) & self.utilities.notna().all(axis=1).to_numpy()
        values = np.column_stack([self.expected, self.grades, self.utilities])[rows]
        signs = other_weights(values, self.judges[rows], len(self.judge_names))
        return pd.DataFrame(signs, self.judge_names, self.utilities.columns)

    def splits(self) -> Floats:
        """For each entry, the chance that its judges would differ so much, harshness apart."""
        scatter = np.bincount(self.entries, centred(self._corrected, self.entries) ** 2)
        degrees = np.bincount(self.entries) - 1
        usual = max(scatter.sum() / degrees.sum(), _TIE)
        return np.where(degrees > 0, chdtrc(np.maximum(degrees, 1), scatter / usual), 1)

    def gains(self, top: int | None) -> Floats:
        """The merit that one more sheet of each entry would add to those funded, on average."""
        merits, count = self.crossed.merits, self.places(top)
        if count == len(merits):
            return np.zeros(count)
        last_in, first_out = -np.sort(-merits)[count - 1 : count + 1]
        moves = np.sqrt(self._learned_from_a_sheet + _TIE**2)
        z = np.abs(merits - np.where(merits >= last_in, first_out, last_in)) / moves
        return np.asarray(moves * (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z)))

    @property
    def trust(self) -> pd.Series:
        """Shares of variance that are the entries': in one sheet, in one whose judge's harshness is
        known, in the standings, and in those with one more sheet of each entry.
        """
        entries, judges, noise = self.crossed.covariances.sum(axis=(1, 2))
        draws = self.crossed.draws
        error = float((draws - draws.mean(axis=1, keepdims=True)).var(axis=0).mean())
        whole = self.crossed.merits.var() + error
        with_more = max(error - self._learned_from_a_sheet.mean(), 0)
        shares = {
            "agreement": entries / (entries + judges + noise),
            "consistency": entries / (entries + noise),
        }
        return pd.Series(
            shares | {"reliability": 1 - error / whole, "with one more": 1 - with_more / whole}
        )

    @cached_property
    def _learned_from_a_sheet(self) -> Floats:
        now, then = (self.crossed.variance_with(self.sheets + more) for more in (0, 1))
        return now - then

    @cached_property
    def _drawn_ranks(self) -> Ints:
        draws = self.crossed.draws
        drawn = np.zeros(draws.shape, dtype=np.int32)
        for some in chunks(*draws.shape):
            np.put_along_axis(
                drawn[some], np.argsort(-draws[some]), np.arange(draws.shape[1]) + 1, 1
            )
        return drawn

    @property
    def _corrected(self) -> Floats:
        return np.asarray(self.verdicts - self.crossed.leniency[self.judges])

    def _agreement(self) -> Floats:
        """The correlation of a judge's verdicts with the mean of the others'."""
        shared = (others := np.bincount(self.entries)[self.entries] - 1) > 0
        totals = np.bincount(self.entries, self._corrected)[self.entries] - self._corrected
        judges, count = self.judges[shared], len(self.judge_names)
        mine, theirs = (
            centred(side[shared], judges)
            for side in (self.verdicts, totals / np.maximum(others, 1))
        )
        both, *squares = (
            np.bincount(judges, side, count) for side in (mine * theirs, mine**2, theirs**2)
        )
        is_told = (np.bincount(judges, minlength=count) >= LEAST_SHARED) & (
            np.min(squares, axis=0) > _TIE
        )
        return np.where(is_told, both / np.sqrt(np.prod(squares, axis=0) + _TIE**2), np.nan)


def grade_merits(model: ChoquetModel) -> Floats:
    """The merit of each of the model's grades."""
    assert model.grades is not None
    return model.grades.model_copy(update={"edges": None}).merit(pd.Series(model.classes))


def _values(
    model: ChoquetModel, utilities: pd.DataFrame, y: pd.Series | None
) -> tuple[Floats, Floats]:
    """The rule's grade, or without marks the sheet's own; and that grade, if it has one."""
    scores = np.clip(model.capacity.integral(utilities), 0, 1)
    if model.grades is None or model.link is None:
        if y is not None:
            raise InputError("This model has seen no grades. Fit it on them, or leave them out.")
        return scores, np.full(len(scores), np.nan)
    merits, grid = grade_merits(model), np.linspace(0, 1, 201)
    grades = np.full(len(scores), np.nan) if y is None else model.grades.merit(y)
    grades, steps = ((side - merits[0]) / np.ptp(merits) for side in (grades, merits))
    expected = np.interp(scores, grid, model.link.probabilities(grid) @ steps)
    return np.where(np.isnan(scores), grades, expected), grades


def _by_content(entries: Ints, judges: Ints, content: Floats) -> tuple[Ints, Ints]:
    of_entries: Floats = np.bincount(entries, content).astype(float)
    of_judges = np.bincount(judges, content * (1 + of_entries[entries]))
    of_entries = (
        of_entries + np.bincount(entries, (1 + content) * of_judges[judges]) / of_judges.size
    )
    first, second = (
        np.argsort(np.argsort(key.round(7), kind="stable")) for key in (of_entries, of_judges)
    )
    return first[entries], second[judges]


def _names(cells: pd.Series, rows: Ints, numbers: Ints) -> pd.Index:
    """Each as the table first has it."""
    first = pd.Series(rows).groupby(numbers).min().to_numpy()
    names: pd.Index = pd.Index(filled_down(cells).iloc[first].tolist(), name=cells.name)
    return names


def _ends(draws: np.ndarray) -> Floats:
    """Of the middle 95 % of each column."""
    parts = chunks(draws.shape[1], len(draws))
    ends = [_LEVEL / 2, 1 - _LEVEL / 2]
    return np.hstack(
        [np.quantile(draws[:, some], ends, axis=0, method="nearest") for some in parts]
    ).astype(float)
