"""What in a table of graded options deserves a look before fitting."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from capacitas._util.errors import Finding
from capacitas._util.wording import counted
from capacitas.study.options.audit import columns, rows
from capacitas.study.options.audit.audited import ENOUGH_ROWS, Audited
from capacitas.study.options.problem import Problem

Check: TypeAlias = Callable[[Audited], Iterator[Finding]]

_ALWAYS = columns.useless_columns, columns.copies, columns.grade_in_disguise, columns.directions
OF_CHOICES = rows.sets, *_ALWAYS, columns.outliers, columns.typos
OF_GRADES = (
    *(*_ALWAYS, columns.not_monotone, columns.outliers, columns.codes_among_grades, columns.typos),
    *(rows.repeated_rows, rows.tiny_classes, rows.dominance),
)


def all_clear(problem: Problem) -> str:
    """What can be said when the audit finds nothing: no more than it could have seen."""
    if (count := problem.merit.count()) < ENOUGH_ROWS:
        return (
            f"Nothing stands out, but with {counted(count, 'graded row')} most checks cannot tell."
        )
    return "Nothing stands out in the checks for duplicates, leaks, outliers and wrong directions."
