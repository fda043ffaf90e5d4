"""Checks that compare rows. Each yields its findings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from capacitas._util.arrays import chunks
from capacitas._util.errors import Finding, collect_warnings
from capacitas._util.wording import counted, listed, quoted
from capacitas.choquet.data.sets import varies_within
from capacitas.study.cure import Cure
from capacitas.study.options import cures
from capacitas.study.options.audit.audited import Audited
from capacitas.values.names import as_text

_MOST_PAIRED_ROWS = 1_500
# Duplicates are pointed out only if chance would give less than this share of them.
_BY_CHANCE = 0.05


def sets(view: Audited) -> Iterator[Finding]:
    assert view.sets is not None
    merit, numbers = view.problem.merit.to_numpy(), view.sets.numbers
    with collect_warnings() as warnings:
        kept = view.sets.with_a_choice(merit, np.isfinite(merit))
    yield from map(Finding.of, warnings)
    for name, values in view.values.items():
        codes = pd.factorize(values)[0]
        if np.ptp(codes) and not varies_within(codes, numbers).any():
            text = f"{quoted(name)} never varies within a set, so it cannot explain a choice."
            yield Finding(f"{text} Ignore it.", "constant_in_sets", [name], cures.IGNORE)
    if len(np.unique(merit[kept])) == 2:
        chosen = kept & (merit == merit[kept].max())
        several = kept & (np.bincount(numbers, chosen)[numbers] > 1)
        if several.any() and (np.bincount(numbers, kept & ~chosen)[numbers[kept]] == 1).all():
            worst = as_text(view.grades.iloc[int(view.problem.merit.argmin())])
            text = (
                f"Each set has just one {worst}, which now counts as not chosen. Is it the choice?"
            )
            yield Finding(
                text,
                "may_be_upside_down",
                [view.grade.name],
                cures.reversal(view.grade, f"{worst} is chosen"),
            )
        elif several.any():
            yield Finding(
                f"More than one option is chosen in {view.sets.called(several)}. They share the "
                "choice; if that is a slip, correct the file.",
                "several_chosen",
            )


def repeated_rows(view: Audited) -> Iterator[Finding]:
    """Rows that are alike in every column of the table, where chance would hardly make them so."""
    rows = pd.util.hash_pandas_object(view.frame, index=False)
    if not (repeats := rows.duplicated() & view.problem.merit.notna()).any():
        return
    counts = (
        cells.value_counts(normalize=True, dropna=False)
        for _, cells in view.frame[~repeats].items()
    )
    by_chance = len(repeats) ** 2 / 2 * np.prod([shares @ shares for shares in counts])
    if by_chance < _BY_CHANCE * repeats.sum():
        yield Finding(
            f"There are duplicate rows: an earlier row recurs in every column in "
            f"{view.called(repeats.index[repeats])}. If they are the same option entered again, "
            "remove them.",
            "duplicate_rows",
        )


def tiny_classes(view: Audited) -> Iterator[Finding]:
    sizes = view.classes.value_counts()
    tiny = sizes[(sizes > 0) & (sizes < (3 if len(view.classes) < 50 else 5))]
    if len(tiny) and len(sizes) <= 20 and not view.problem.is_panel:
        classes = [f"{quoted(grade)} ({counted(size, 'row')})" for grade, size in tiny.items()]
        yield Finding(
            f"Tiny classes are hard to predict: {listed(classes, quote=False)}. Add rows "
            "of those grades, or give these rows a neighbouring one.",
            "tiny_class",
            [view.grade.name],
            _merger(view, tiny.index[0]) if view.classes is view.grades else None,
        )


def _merger(view: Audited, grade: object) -> Cure | None:
    """A grade joins the smaller of its neighbours, unless only one grade would be left."""
    sizes = view.grades.value_counts().sort_index()
    grades = list(sizes.index[sizes > 0])
    place = grades.index(grade)
    neighbours = grades[max(place - 1, 0) : place] + grades[place + 1 : place + 2]
    into = min(neighbours, key=lambda other: sizes[other])
    return cures.replacement(view.grade.name, [grade], into) if len(grades) > 2 else None


def dominance(view: Audited) -> Iterator[Finding]:
    if any(column.shape for column in view.problem.criteria):
        return  # What is better on each criterion is yet to be learned.
    rows = view.sample(_MOST_PAIRED_ROWS)
    signs = {
        column.name: 1 if column.direction == "benefit" else -1
        for column in view.problem.criteria
        if column.name not in view.problem.giveaways  # Those would excuse any grade.
    }
    values = view.values.loc[rows, list(signs)].to_numpy() * list(signs.values())
    merit = view.problem.merit[rows].to_numpy()
    wronged = np.zeros(len(rows), dtype=int)
    for chunk in chunks(len(rows), values.size, 10_000_000):
        some = values[chunk, None, :]
        dominates = (some >= values).all(axis=2) & (some > values).any(axis=2)
        wronged[chunk] = (dominates & (merit[chunk, None] < merit)).sum(axis=1)
    if wronged.any():
        worst = rows[np.argsort(-wronged, kind="stable")[: np.count_nonzero(wronged)]]
        among = (
            f"Among {len(rows):,} sampled rows, " if len(rows) < view.problem.merit.count() else ""
        )
        but = f" but {listed(view.problem.giveaways)}" if view.problem.giveaways else ""
        check = "that grade" if len(worst) == 1 else "those grades, the worst case being first"
        yield Finding(
            f"{among}{counted(len(worst), 'option is', 'options are')} at least as good as another "
            f"on every criterion{but}, yet graded lower: {view.called(worst)}. No monotone model "
            f"of these criteria can follow that; check the directions, and {check}.",
            "dominance",
        )
