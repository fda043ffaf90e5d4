"""Checks of single columns. Each yields its findings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from capacitas._util.errors import Finding
from capacitas._util.wording import listed, quoted
from capacitas.roles.codes import special_codes
from capacitas.roles.columns import is_identifier
from capacitas.roles.guess import giveaway_finding
from capacitas.roles.names import direction_by_name
from capacitas.study.options import cures
from capacitas.study.options.audit.audited import ENOUGH_ROWS, Audited
from capacitas.study.outliers import outliers_in
from capacitas.values.names import as_text

# Standard errors: many columns are tested, so a pattern must stand out clearly.
_CLEAR = 3.0


def useless_columns(view: Audited) -> Iterator[Finding]:
    for column in view.problem.criteria:
        name, values = column.name, view.values[column.name]
        if (infinite := np.isinf(values)).any():
            rows = view.called(values.index[infinite])
            text = f"{quoted(name)} is infinite in {rows}. Correct that to fit."
            yield Finding(text, "infinite", [name], cures.IGNORE)
        elif values.min() == values.max() and not (column.shape and values.hasnans):
            text = f"{quoted(name)} is constant, and can tell nothing. Ignore it."
            yield Finding(text, "constant", [name], cures.IGNORE)
        elif is_identifier(view.problem.options[name]):
            text = f"{quoted(name)} looks like an identifier, not a criterion. Ignore it."
            yield Finding(text, "identifier", [name], cures.IGNORE)


def copies(view: Audited) -> Iterator[Finding]:
    names = [column.name for column, _, _ in view.samples]
    values = view.values.loc[view.sample(5_000), names].replace([np.inf, -np.inf], np.nan)
    if len(values) < 5 or len(names) < 2:
        return
    values = pd.DataFrame(np.where(values.isna(), values.mean().fillna(0), values))
    with np.errstate(invalid="ignore"):  # A column may be constant in the sample.
        likeness, by_rank = (np.abs(np.corrcoef(table.T)) for table in (values, values.rank()))
    # One far row that two columns share is enough for a high correlation, but not of their ranks.
    alike = (likeness > (0.97 if len(values) >= ENOUGH_ROWS else 0.9999)) & (by_rank > 0.8)
    for later in np.flatnonzero(np.triu(alike, 1).any(axis=0)):
        first = alike[:, later].argmax()
        verb = "duplicates" if likeness[first, later] > 0.9999 else "nearly duplicates"
        yield Finding(
            f"{quoted(names[later])} {verb} {quoted(names[first])}, so the "
            "two would split their importance at random. Ignore one.",
            "duplicate_column",
            [names[later], names[first]],
            cures.IGNORE,
        )


def grade_in_disguise(view: Audited) -> Iterator[Finding]:
    for name in view.problem.giveaways:
        yield cures.attached(giveaway_finding(name), cures.IGNORE)


def _upside_down(view: Audited) -> Finding | None:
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
    grade, worst = view.grade, as_text(view.grades.iloc[int(view.problem.merit.argmin())])
    if len(against) < 2 or -weights[weights < 0].sum() < 0.8 * np.abs(weights).sum():
        return None
    text = (
        f"{worst} may be the best grade, not the worst: the directions of "
        f"{listed(against, most=4)} come out backwards. If so, reverse the grade."
    )
    cure = cures.reversal(grade, f"{worst} is the best grade")
    return Finding(text, "may_be_upside_down", [grade.name], cure)


def directions(view: Audited) -> Iterator[Finding]:
    is_choice = view.sets is not None and view.grades.nunique() == 2  # Its sets tell the end.
    if view.grade.direction_suggested and not is_choice and (doubt := _upside_down(view)):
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
                "against_trend",
                [column.name],
                cures.reversal(column),
            )


def not_monotone(view: Audited) -> Iterator[Finding]:
    """The grades clearly rise and clearly fall, over five groups of a criterion's values."""
    for column, values, merit in view.samples:
        if column.shape and not (
            column.shape == "learned" and column.levels and not column.is_unordered
        ):
            continue
        cure = "An automatic fit can learn its shape"
        cure += ", once it is marked as a category" if column.levels else ""
        if len(edges := np.unique(values)) > 5:
            edges = np.unique(np.quantile(values, [0.2, 0.4, 0.6, 0.8], method="lower"))
        grades = scipy.stats.rankdata(merit) / len(merit)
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
                    "not_monotone",
                    [column.name],
                    cures.learned_shape(column),
                )
                break


def outliers(view: Audited) -> Iterator[Finding]:
    for column in view.problem.criteria:
        values, name = view.values[column.name], quoted(column.name)
        if column.levels is not None or (odd := outliers_in(values)) is None:
            continue
        where = view.called(odd.values.index)
        them = f"the outlier{'s' if odd.values.nunique() > 1 else ''} {odd.which}"
        if column.shape:
            text = f"{name} is far from {odd.usual} in {where}. Check {them}."
        else:
            share = (odd.high - odd.low) / np.ptp(values[np.isfinite(values)])
            text = (
                f"{name} has {them} in {where}, so {odd.usual} takes up only "
                f"{f'{share:.0%}' if share >= 0.01 else 'a hundredth or less'} of its range. "
                f"Check {'those values' if len(odd.values) > 1 else 'that value'}."
            )
        yield Finding(text, "outlier", [column.name], cures.replacement(column.name, odd.values))


def codes_among_grades(view: Audited) -> Iterator[Finding]:
    if codes := special_codes(view.grades):
        name, rows = view.grade.name, view.called(view.grades.index[view.grades.isin(codes)])
        which = listed([as_text(code) for code in codes], quote=False)
        text = (
            f"The grade {quoted(name)} has {which} in {rows}, which may stand for no grade at all."
        )
        yield Finding(text, "code_as_grade", [name], cures.replacement(name, codes))


def typos(view: Audited) -> Iterator[Finding]:
    problem = view.problem
    for cells in (*(cells for _, cells in problem.options.items()), view.grades):
        for level, meant in cures.typos_in(cells).items():
            yield Finding(
                f"In {quoted(cells.name)}, {quoted(level)} counts as a level of its own "
                f"({view.called(cells.index[cells == level])}). If it means {quoted(meant)}, "
                "correct it.",
                "typo",
                [cells.name],
                cures.replacement(str(cells.name), [level], meant),
            )
