"""Whether ``1.234`` or ``1,234`` is a little more than one, or more than a thousand."""

import numpy as np
import pandas as pd

from capacitas._util.errors import Ambiguity, Finding, warn
from capacitas._util.wording import in_rows, quoted
from capacitas.values.numbers import Readings, is_currency


def decimal_mark(
    texts: pd.Series, readings: Readings, marks: set[str], usual: bool, notes: list[str]
) -> str:
    """The mark for a column's distinct ``texts``, which are indexed by their first rows.

    The column's own cells count most; then the ``marks`` of the other columns; then the format, if
    a point is ``usual`` in it.
    """
    if len(readings.evidence) == 1:
        return next(iter(readings.evidence))
    open_ones = texts[readings.ambiguous]
    has_comma = open_ones.str.contains(",", regex=False)
    point, comma = (side[readings.ambiguous] for side in (readings.point, readings.comma))
    subject = f"In column {quoted(texts.name)}, {in_rows(open_ones.index[:1])}, "
    subject += quoted(open_ones.iloc[0])
    written, other = (",", ".") if has_comma.any() else (".", ",")
    expected = next(iter(marks)) if len(marks) == 1 else None
    is_dollars_or_pounds = readings.units.str.contains("[$£]").any()
    if expected is None and ((usual and written == ".") or is_dollars_or_pounds):
        expected = "."
    # Beside 980, 1.200 is more than 1.2; but not beside 1,250.375.
    largest = np.abs(readings.point[readings.valid & ~readings.ambiguous]).max(initial=0)
    small = np.abs(np.minimum(np.abs(point), np.abs(comma)))
    is_thousands = largest >= 100 and (expected is None or np.median(small) < largest / 10)
    mark = other if is_thousands else expected
    if mark is None or readings.evidence or has_comma.nunique() > 1:
        raise Ambiguity(
            f"{subject} may be {point[0]:.15g} or {comma[0]:.15g}.",
            "decimal",
            {
                ".": f"decimal point: it is {point[0]:.15g}",
                ",": f"decimal comma: it is {comma[0]:.15g}",
            },
        )
    is_round = len(open_ones) > 2 and open_ones.str.contains(r"[.,]\d\d0").all()
    is_money = is_currency(readings.units.replace("%", "")).any()
    said = f"{subject} was read as {(point if mark == '.' else comma)[0]:.15g}"
    if expected not in (None, mark) or (mark == written and (is_round or is_money or not usual)):
        name = "point" if mark == "," else "comma"
        warn(
            f"{said}. If that is wrong, name the {name} as the decimal mark (--decimal).",
            "decimal_mark",
            [texts.name],
        )
    elif mark == other:
        notes.append(Finding(f"{said}.", "reading", [texts.name]))
    return mark
