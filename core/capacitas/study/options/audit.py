"""What in a table of graded options deserves a look before fitting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from capacitas._util.arrays import Floats, chunks
from capacitas._util.errors import collect_warnings
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.choquet.metrics import concordance
from capacitas.choquet.pairs import dense_grades
from capacitas.choquet.sets import Sets, varies_within
from capacitas.study.options import cures
from capacitas.study.options.columns import Column
from capacitas.study.options.cures import Finding
from capacitas.study.options.problem import Problem
from capacitas.tables.roles import direction_by_name, holds_codes, is_identifier, words_of
from capacitas.values.names import as_text
from capacitas.values.suggestions import rank_correlation

# Statistics are taken on at most this many rows, and rows are compared in pairs on at most that.
_MOST_ROWS, _MOST_PAIRED_ROWS = 50_000, 1_500
# Standard errors: many columns are tested, so a pattern must stand out clearly.
_CLEAR = 3.0
# On fewer rows, only what is exact is reported.
_ENOUGH_ROWS = 30
_CODES = (-9999, -999, -99, 99, 999, 9999)
_BEST_FIRST = r"\b(rank|ranking|place|position|tier)$|\b1 (is )?best"


def audit(problem: Problem, classes: pd.Series | None = None) -> list[Finding]:
    """The findings. ``classes`` are the grades after any cutting into classes."""
    assert problem.grade is not None and problem.grades is not None
    view = _View(
        problem, problem.grade, problem.grades, problem.grades if classes is None else classes
    )
    checks = (
        *(_useless_columns, _copies, _grade_in_disguise, _directions, _not_monotone, _outliers),
        *(_typos, _repeated_rows, _tiny_classes, _dominance),
    )
    if problem.sets is not None:  # The others compare rows across the table.
        return [
            f
            for check in (
                _sets,
                _useless_columns,
                _copies,
                _grade_in_disguise,
                _directions,
                _outliers,
                _typos,
            )
            for f in check(view)
        ]
    return [finding for check in checks for finding in check(view)]


def all_clear(problem: Problem) -> str:
    """What can be said when `audit` finds nothing: no more than it could have seen."""
    assert problem.grades is not None
    if (rows := problem.grades.count()) < _ENOUGH_ROWS:
        return (
            f"Nothing stands out, but with {counted(rows, 'graded row')} most checks cannot tell."
        )
    return "Nothing stands out in the checks for duplicates, leaks, outliers and wrong directions."


@dataclass(frozen=True, eq=False)
class _View:
    problem: Problem
    grade: Column
    grades: pd.Series
    classes: pd.Series

    @cached_property
    def values(self) -> pd.DataFrame:
        """The criteria as numbers."""
        options = self.problem.options
        return pd.DataFrame(
            {c.name: c.values(options) for c in self.problem.criteria}, options.index
        )

    @cached_property
    def merit(self) -> pd.Series:
        """The grade as a number that rises with it."""
        return pd.Series(self.grade.merit(self.grades.to_frame()), self.values.index)

    def sample(self, most: int) -> pd.Index:
        """Graded rows, all or evenly spread."""
        rows: pd.Index = self.merit.index[np.isfinite(self.merit)]
        return rows[:: max(1, -(-len(rows) // most))]

    @cached_property
    def samples(self) -> list[tuple[Column, Floats, Floats]]:
        """Each criterion that varies, with its finite values and their rows' merit."""
        rows = self.sample(_MOST_ROWS)
        merit, found = self.merit[rows].to_numpy(), []
        columns = self.values.loc[rows].to_numpy().T
        for column, values in zip(self.problem.criteria, columns, strict=True):
            if (known := np.isfinite(values)).any() and np.ptp(values[known]) * np.ptp(
                merit[known]
            ):
                found.append((column, values[known], merit[known]))
        return found

    @cached_property
    def giveaways(self) -> list[str]:
        """The criteria that are the grade in another form."""
        return [column.name for column, *sample in self.samples if _gives_away(*sample)]

    def trend(self, name: str) -> float:
        """A criterion's rank correlation with the grade, within any sets."""
        rows = self.sample(_MOST_ROWS) if self.sets is None else self.merit.index
        sets = None if self.sets is None else self.sets.numbers
        values = self.values[name][rows].replace([np.inf, -np.inf], np.nan)
        return rank_correlation(values.to_numpy(), self.merit[rows].to_numpy(), sets)

    @cached_property
    def sets(self) -> Sets | None:
        """Any choice sets."""
        return None if self.problem.sets is None else Sets(self.problem.sets, self.merit.index)

    def called(self, rows: pd.Index) -> str:
        """Rows by number, and by name if they have one."""
        if (names := self.problem.names) is None or names[rows[:5]].isna().all():
            return in_rows(rows)
        called = names[rows].astype(object).fillna("no name").map(as_text)
        return f"{in_rows(rows)} ({listed(called, quote=False, most=5)})"


def _sets(view: _View) -> Iterator[Finding]:
    assert view.sets is not None
    merit, numbers = view.merit.to_numpy(), view.sets.numbers
    with collect_warnings() as warnings:
        kept = view.sets.telling(merit, np.isfinite(merit))
    yield from map(Finding, warnings)
    for name, values in view.values.items():
        codes = pd.factorize(values)[0]
        if np.ptp(codes) and not varies_within(codes, numbers).any():
            text = f"{quoted(name)} never varies within a set, so it cannot explain a choice."
            yield Finding(f"{text} Ignore it.", str(name), cures.IGNORE)
    if len(np.unique(merit[kept])) == 2:
        chosen = kept & (merit == merit[kept].max())
        several = kept & (np.bincount(numbers, chosen)[numbers] > 1)
        if several.any() and (np.bincount(numbers, kept & ~chosen)[numbers[kept]] == 1).all():
            worst = as_text(view.grades.iloc[int(view.merit.argmin())])
            text = (
                f"Each set has just one {worst}, which now counts as not chosen. Is it the choice?"
            )
            yield Finding(text, view.grade.name, cures.reversal(view.grade, f"{worst} is chosen"))
        elif several.any():
            yield Finding(
                f"More than one option is chosen in {view.sets.called(several)}. They share the "
                "choice; if that is a slip, correct the file."
            )


def _useless_columns(view: _View) -> Iterator[Finding]:
    learned: dict[object, bool] = {c.name: c.shape is not None for c in view.problem.criteria}
    for name in view.values.columns:
        values = view.values[name]
        if (infinite := np.isinf(values)).any():
            yield Finding(
                f"{quoted(name)} is infinite in {view.called(values.index[infinite])}. Correct "
                "that to fit.",
                name,
                cures.IGNORE,
            )
        elif values.min() == values.max() and not (learned[name] and values.hasnans):
            yield Finding(
                f"{quoted(name)} is constant, and can tell nothing. Ignore it.", name, cures.IGNORE
            )
        elif is_identifier(view.problem.options[str(name)]):
            text = f"{quoted(name)} looks like an identifier, not a criterion. Ignore it."
            yield Finding(text, name, cures.IGNORE)
        elif holds_codes(view.problem.options[str(name)]):
            text = f"If the numbers in {quoted(name)} are only codes, mark it as a category."
            yield Finding(text, name, cures.AS_CATEGORY)


def _copies(view: _View) -> Iterator[Finding]:
    names = [column.name for column, _, _ in view.samples]
    values = view.values.loc[view.sample(5_000), names].replace([np.inf, -np.inf], np.nan)
    if len(values) < 5 or len(names) < 2:
        return
    values = pd.DataFrame(np.where(values.isna(), values.mean().fillna(0), values))
    with np.errstate(invalid="ignore"):  # A column may be constant in the sample.
        likeness, by_rank = (np.abs(np.corrcoef(table.T)) for table in (values, values.rank()))
    # One far row that two columns share is enough for a high correlation, but not of their ranks.
    alike = (likeness > (0.97 if len(values) >= _ENOUGH_ROWS else 0.9999)) & (by_rank > 0.8)
    for later in np.flatnonzero(np.triu(alike, 1).any(axis=0)):
        first = alike[:, later].argmax()
        verb = "duplicates" if likeness[first, later] > 0.9999 else "nearly duplicates"
        yield Finding(
            f"{quoted(names[later])} {verb} {quoted(names[first])}, so the "
            "two would split their importance at random. Ignore one.",
            names[later],
            cures.IGNORE,
        )


def _grade_in_disguise(view: _View) -> Iterator[Finding]:
    for name in view.giveaways:
        yield Finding(
            f"{quoted(name)} gives the grade away: it sorts the grades by itself. If it was worked "
            "out from the grade, or the grade from it, ignore it.",
            name,
            cures.IGNORE,
        )


def _gives_away(values: Floats, merit: Floats) -> bool:
    """Whether the values are the grades recoded, or on enough rows order them without fault."""
    kinds = len(np.unique(values))
    if kinds == len(np.unique(merit)) == len(np.unique(values + 1j * merit)) <= len(values) / 3:
        return True
    return len(values) >= _ENOUGH_ROWS and (
        abs(concordance(dense_grades(merit), values) - 0.5) > 0.498
    )


def _upside_down(view: _View) -> Finding | None:
    """Criteria vote by how strongly they go with the grade. One that does not has no say."""
    votes: dict[bool, dict[str, float]] = {True: {}, False: {}}
    for column, values, _ in view.samples:
        way = direction_by_name(column.name) if column.direction_suggested else column.direction
        agreement = view.trend(column.name) * (-1 if way == "cost" else 1)
        if not column.order_suggested and abs(agreement) > min(2 / np.sqrt(len(values)), 0.5):
            votes[way is not None][column.name] = agreement
    # A name that says nothing counts as a benefit, but only if too few names say more.
    counted_votes = votes[True] if len(votes[True]) > 1 else votes[True] | votes[False]
    against = [name for name, vote in counted_votes.items() if vote < 0]
    weights = np.array(list(counted_votes.values()))
    grade, worst = view.grade, as_text(view.grades.iloc[int(view.merit.argmin())])
    if len(against) > 1 and -weights[weights < 0].sum() >= 0.8 * np.abs(weights).sum():
        why = f"the directions of {listed(against, most=4)} come out backwards"
    elif (
        grade.direction == "benefit"
        and re.search(_BEST_FIRST, words_of(grade.name))
        and re.search(r"\d", worst)
    ):
        why = f"the name {quoted(grade.name)} suggests that {worst} is best"
    else:
        return None
    text = f"{worst} may be the best grade, not the worst: {why}. If so, reverse the grade."
    return Finding(text, grade.name, cures.reversal(grade, f"{worst} is the best grade"))


def _directions(view: _View) -> Iterator[Finding]:
    if doubt := _upside_down(view):
        yield doubt
        return
    for column, values, _ in view.samples:
        if column.order_suggested or column.direction_suggested:
            continue
        trend = view.trend(column.name)
        agreement = -trend if column.direction == "cost" else trend
        if agreement * np.sqrt(len(values)) < -2 and agreement < -0.1:
            yield Finding(
                f"In {quoted(column.name)}, the levels that are set as better go with worse "
                "grades, taken on their own. Check their order."
                if column.levels
                else f"{quoted(column.name)} is set as a {column.direction}, but on its own goes "
                f"with {'better' if trend > 0 else 'worse'} grades (rank correlation "
                f"{trend:+.2f}). Check its direction.",
                column.name,
                cures.reversal(column),
            )


def _not_monotone(view: _View) -> Iterator[Finding]:
    """The grades clearly rise and clearly fall, over five groups of a criterion's values."""
    for column, values, merit in view.samples:
        if column.shape and not (
            column.shape == "learned" and column.levels and not column.is_unordered
        ):
            continue
        cure = "An automatic fit can learn its shape"
        cure += ", once it is marked as a category" * bool(column.levels)
        if len(edges := np.unique(values)) > 5:
            edges = np.unique(np.quantile(values, [0.2, 0.4, 0.6, 0.8], method="lower"))
        grades = rankdata(merit) / len(merit)
        groups = np.unique(np.searchsorted(edges, values), return_inverse=True)[1]
        sizes = np.bincount(groups)
        means = np.bincount(groups, grades) / sizes
        noise = grades.std(ddof=1) * np.sqrt(1 / sizes[:, None] + 1 / sizes)
        exceeds = means[:, None] - means > np.maximum(_CLEAR * noise, 0.1)
        for shape, beyond in (("best", exceeds), ("worst", exceeds.T)):
            if (np.tril(beyond).any(axis=1) & np.triu(beyond).any(axis=1)).any():
                yield Finding(
                    f"{quoted(column.name)} is not monotone: on its own, middling values get the "
                    f"{shape} grades. As set, it can only follow one direction. {cure}.",
                    column.name,
                    cures.learned_shape(column),
                )
                break


def _outliers(view: _View) -> Iterator[Finding]:
    for column, cells in zip(view.problem.criteria, view.values.to_numpy().T, strict=True):
        rows, values = view.values.index[np.isfinite(cells)], cells[np.isfinite(cells)]
        if column.levels is not None or len(values) < 8:
            continue
        coded, sizes = np.isin(values, _CODES), np.abs(values)
        if 0 < coded.sum() < len(values) and sizes[coded].min() > 3 * sizes[~coded].max():
            codes = " or ".join(map(_number, pd.unique(values[coded])))
            yield Finding(
                f"{quoted(column.name)} has {codes} in "
                f"{view.called(rows[coded])}, which looks like a code for a missing value. "
                "If so, empty those cells.",
                column.name,
                cures.replacement(column.name, values[coded]),
            )
            continue
        ordered, few = np.sort(values), max(1, len(values) // 500)
        low, high = ordered[few], ordered[-1 - few]
        is_far = (values > high + 3 * (high - low)) | (values < low - 3 * (high - low))
        if high == low or not is_far.any():
            continue
        far = pd.Series(values[is_far], rows[is_far])
        name, usual = quoted(column.name), f"the usual {_number(low)} to {_number(high)}"
        which = listed([*map(_number, far.unique())], quote=False, most=5)
        outliers = f"the outlier{'s' * (far.nunique() > 1)} {which}"
        if column.shape:
            text = f"{name} is far from {usual} in {view.called(far.index)}. Check {outliers}."
        else:
            share = (high - low) / np.ptp(ordered)
            text = (
                f"{name} has {outliers} in {view.called(far.index)}, so {usual} takes up only "
                f"{f'{share:.0%}' if share >= 0.01 else 'a hundredth or less'} of its range. "
                f"Check {'those values' if len(far) > 1 else 'that value'}."
            )
        yield Finding(text, column.name, cures.replacement(column.name, far))


def _number(value: float) -> str:
    """In full, so that it can be found in the file."""
    return f"{value:.12g}"


def _typos(view: _View) -> Iterator[Finding]:
    problem = view.problem
    for cells in (*(cells for _, cells in problem.options.items()), view.grades):
        for level, meant in cures.typos_in(cells).items():
            yield Finding(
                f"In {quoted(cells.name)}, {quoted(level)} counts as a level of its own "
                f"({view.called(cells.index[cells == level])}). If it means {quoted(meant)}, "
                "correct it.",
                str(cells.name),
                cures.replacement(str(cells.name), [level], meant),
            )


def _repeated_rows(view: _View) -> Iterator[Finding]:
    rows = pd.DataFrame(np.column_stack([view.values, view.merit]), view.merit.index)
    repeats = rows.duplicated() & view.merit.notna()
    if repeats.any():
        yield Finding(
            f"There are duplicate rows: an earlier row's criteria and grade recur in "
            f"{view.called(repeats.index[repeats])}. If they are the same option entered again, "
            "remove them: copies can make held-out accuracy look better than it is."
        )


def _tiny_classes(view: _View) -> Iterator[Finding]:
    sizes = view.classes.value_counts()
    tiny = sizes[(sizes > 0) & (sizes < (3 if len(view.classes) < 50 else 5))]
    if len(tiny) and len(sizes) <= 20:
        found = [f"{quoted(grade)} ({counted(size, 'row')})" for grade, size in tiny.items()]
        yield Finding(
            f"Tiny classes are hard to predict: {listed(found, quote=False)}. Add rows "
            "of those grades, or give these rows a neighbouring one.",
            view.grade.name,
            _merger(view, tiny.index[0]) if view.classes is view.grades else None,
        )


def _merger(view: _View, grade: object) -> cures.Cure | None:
    """A grade joins the smaller of its neighbours, unless only one grade would be left."""
    sizes = view.grades.value_counts().sort_index()
    grades = list(sizes.index[sizes > 0])
    place = grades.index(grade)
    neighbours = grades[max(place - 1, 0) : place] + grades[place + 1 : place + 2]
    into = min(neighbours, key=lambda other: sizes[other])
    return cures.replacement(view.grade.name, [grade], into) if len(grades) > 2 else None


def _dominance(view: _View) -> Iterator[Finding]:
    if any(column.shape for column in view.problem.criteria):
        return  # What is better on each criterion is yet to be learned.
    rows = view.sample(_MOST_PAIRED_ROWS)
    signs = {
        column.name: 1 if column.direction == "benefit" else -1
        for column in view.problem.criteria
        if column.name not in view.giveaways  # Those would excuse any grade.
    }
    values = view.values.loc[rows, list(signs)].to_numpy() * list(signs.values())
    merit = view.merit[rows].to_numpy()
    wronged = np.zeros(len(rows), dtype=int)
    for chunk in chunks(len(rows), values.size, 10_000_000):
        own = values[chunk, None, :]
        dominates = (own >= values).all(axis=2) & (own > values).any(axis=2)
        wronged[chunk] = (dominates & (merit[chunk, None] < merit)).sum(axis=1)
    if wronged.any():
        worst = rows[np.argsort(-wronged, kind="stable")[: np.count_nonzero(wronged)]]
        among = f"Among {len(rows):,} sampled rows, " if len(rows) < view.merit.count() else ""
        but = f" but {listed(view.giveaways)}" if view.giveaways else ""
        check = "that grade" if len(worst) == 1 else "those grades, the worst case being first"
        yield Finding(
            f"{among}{counted(len(worst), 'option is', 'options are')} at least as good as another "
            f"on every criterion{but}, yet graded lower: {view.called(worst)}. No monotone model "
            f"of these criteria can follow that; check the directions, and {check}."
        )
