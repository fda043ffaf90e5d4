"""What the user asks of the results. None of it bears on a fit."""

from capacitas._util.bounds import Count
from capacitas._util.validation import Record


class Asked(Record):
    """Of a panel: how many entries are the ``top``, and whether ``letters`` stand for judges."""

    top: Count | None = None
    letters: bool = False
