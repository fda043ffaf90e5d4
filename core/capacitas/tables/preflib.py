"""PrefLib's ordinal files (.soc, .soi, .toc, .toi), as a position column a label."""

import re
from collections.abc import Iterator

from capacitas._util.errors import InputError, warn
from capacitas._util.wording import quoted
from capacitas.tables.grid import Grid, gather
from capacitas.tables.limits import check_shape

#: The column that says how many voters gave each ranking.
COUNT = "voters"
_NAME = re.compile(r"#\s*ALTERNATIVE NAME (\d{1,9}):(.*)")
_TOTAL = re.compile(r"#\s*NUMBER VOTERS:\s*(\d{1,15})")
_BALLOT = re.compile(r"(\d{1,15})\s*:([\d\s,{}]*)")


def is_preflib(text: str) -> bool:
    """Whether the text starts with PrefLib's header."""
    return text.lstrip().startswith("#") and bool(_NAME.search(text, 0, 100_000))


def read_preflib(text: str, notes: list[str]) -> Grid:
    """Lines of the form ``count: 1,{2,3},4``, best first, with ties in braces."""
    lines = [line.strip() for line in text.splitlines()]
    names = {m[1]: m[2].strip() or m[1] for line in lines if (m := _NAME.match(line))}
    check_shape(len(lines), len(names) + 1)

    def rows() -> Iterator[list[str]]:
        for number, line in enumerate(lines, 1):
            yield [] if not line or line.startswith("#") else _ballot(line, number, list(names))

    cells = gather(rows())[0]
    counted, declared = sum(map(int, cells[0])), _TOTAL.search(text)
    if declared and int(declared[1]) != counted:
        warn(f"The header declares {declared[1]} voters, but the rows hold {counted}. Is it whole?")
    notes.append(f"Read as PrefLib: each row is a ranking, given by {quoted(COUNT)} people.")
    return Grid(cells, header=[COUNT, *(f"rank_{name}" for name in names.values())])


def _ballot(line: str, number: int, alternatives: list[str]) -> list[str]:
    match = _BALLOT.fullmatch(line)
    positions: dict[str, int] = {}
    for tier in re.findall(r"\{[^{}]*\}|\d+", match[2] if match else ""):
        positions |= dict.fromkeys(re.findall(r"\d+", tier), len(positions) + 1)
    whole = match and line.count("{") == line.count("}") and positions.keys() <= set(alternatives)
    if not match or not whole or len(re.findall(r"\d+", match[2])) > len(positions):
        raise InputError(
            f"Row {number} is not a count and an order of the declared alternatives: "
            f"{quoted(line)}. Correct it, or check that the file is whole."
        )
    return [match[1], *(str(positions.get(alternative, "")) for alternative in alternatives)]
