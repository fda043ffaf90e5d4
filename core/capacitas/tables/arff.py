"""Weka's ARFF, with KEEL's and WEKA-LR's (.xarff) additions. SciPy's reader takes neither."""

import re
from collections.abc import Iterator

import pandas as pd

from capacitas._util.errors import InputError
from capacitas.tables.grid import Grid, gather
from capacitas.tables.limits import check_shape

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*+({_QUOTED}|[^,]*)")


def is_arff(text: str) -> bool:
    """Whether the first line that is not a comment opens an ARFF file."""
    lines = (line.strip() for line in text[:200_000].splitlines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return bool(re.match(r"@(relation|attribute)\s", first, re.IGNORECASE))


def read_arff(text: str) -> Grid:
    """The cells, with each nominal attribute's levels in their declared order."""
    lines = [line.strip() for line in re.split(r"\r\n|\r|\n", text)]
    start = next((i for i, line in enumerate(lines) if line.lower().startswith("@data")), None)
    attributes = [m for line in lines[:start] if (m := _ATTRIBUTE.match(line))]
    if start is None or not attributes:
        raise InputError(
            "The ARFF file lacks its @attribute or @data lines. Check that it is whole."
        )
    check_shape(len(lines), len(attributes))
    names = [_unquoted(match[1]) for match in attributes]
    # Label-ranking files declare plain categories; elsewhere the order is the author's.
    ordered = not any(match[2].lower().startswith("ranking") for match in attributes)
    levels = {
        name: pd.CategoricalDtype(
            pd.Index(dict.fromkeys(_values(nominal[1])), dtype="str"), ordered
        )
        for name, match in zip(names, attributes, strict=True)
        if (nominal := re.match(r"\{(.*)\}", match[2]))
    }
    defaults = [levels[name].categories[0] if name in levels else "0" for name in names]

    def rows() -> Iterator[list[str]]:
        for number, line in enumerate(lines, 1):
            if number <= start + 1 or not line or line.startswith("%"):
                yield []
                continue
            row = _sparse(line, defaults) if line.startswith("{") else _values(line)
            if len(row) != len(names):
                raise InputError(
                    f"Row {number} does not give one value for each of the {len(names)} "
                    "attributes. Correct it, or check that the file is whole."
                )
            yield row

    return Grid(gather(rows())[0], header=names, levels=levels)


def _values(line: str) -> list[str]:
    return [_unquoted(value.strip()) for value in _VALUE.findall(line)]


def _sparse(line: str, defaults: list[str]) -> list[str]:
    """A row of the form ``{1 x, 3 y}``; empty if it is malformed."""
    row = defaults.copy()
    for position, value in re.findall(rf"(\d{{1,9}})\s++({_QUOTED}|[^,}}]*)", line):
        if int(position) >= len(row):
            return []
        row[int(position)] = _unquoted(value.strip())
    return row if line.endswith("}") else []


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", value[1:-1]).strip()
    return value
