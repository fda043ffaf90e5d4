"""What in a table of graded options deserves a look before fitting."""

import pandas as pd

from capacitas._util.errors import Finding
from capacitas._util.wording import counted
from capacitas.study.options.audit import columns, rows
from capacitas.study.options.audit.audited import ENOUGH_ROWS, Audited
from capacitas.study.options.problem import Problem

_ALWAYS = columns.useless_columns, columns.copies, columns.grade_in_disguise, columns.directions
_OF_SETS = rows.sets, *_ALWAYS, columns.outliers, columns.typos
_OF_GRADES = (
    *(*_ALWAYS, columns.not_monotone, columns.outliers, columns.codes_among_grades, columns.typos),
    *(rows.repeated_rows, rows.tiny_classes, rows.dominance),
)


def audit(problem: Problem, frame: pd.DataFrame, classes: pd.Series | None = None) -> list[Finding]:
    """``frame`` is the whole table, and ``classes`` are the grades after any cutting."""
    assert problem.grade is not None and problem.grades is not None
    view = Audited(
        problem,
        frame,
        problem.grade,
        problem.grades,
        problem.grades if classes is None else classes,
    )
    checks = _OF_GRADES if problem.sets is None else _OF_SETS
    return [finding for check in checks for finding in check(view)]


def all_clear(problem: Problem) -> str:
    """What can be said when `audit` finds nothing: no more than it could have seen."""
    assert problem.grades is not None
    if (count := problem.grades.count()) < ENOUGH_ROWS:
        return (
            f"Nothing stands out, but with {counted(count, 'graded row')} most checks cannot tell."
        )
    return "Nothing stands out in the checks for duplicates, leaks, outliers and wrong directions."
