"""What calamine does not tell of a workbook: a sheet's size, formats, formulas and hidden cells.

Calamine holds a whole sheet at once, so the size must be known before it is asked.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from capacitas._util.files import MB, check_size
from capacitas.tables.limits import MOST_COLUMNS, check_shape

# The built-in number formats that change what a number means (ECMA-376, 18.8.30).
_BUILT_IN = {"9": "0%", "10": "0.00%", "45": "mm:ss", "47": "mm:ss.0"}
_TELLING_FORMAT = re.compile(r".*%.*|00+|m+:s+[.0]*")


class Book(NamedTuple):
    """The visible sheets' names, each sheet's file, and the formats that matter, by style."""

    visible: list[str]
    paths: dict[str, str]
    formats: dict[str, str]
    asks_recalculation: bool


def read_book(archive: ZipFile) -> Book:
    """The workbook's own parts."""

    def elements(path: str, tag: str) -> list[ElementTree.Element]:
        check_size(archive.getinfo(path).file_size, 20 * MB, "The workbook's list of styles")
        return ElementTree.fromstring(archive.read(path)).findall(f".//{{*}}{tag}")

    def links(part: str) -> Iterator[tuple[str, str, str]]:
        folder, name = posixpath.split(part)
        for link in elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"):
            target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
            yield link.attrib["Id"], link.attrib["Type"].rpartition("/")[2], target.lstrip("/")

    main = next(path for _, kind, path in links("") if kind == "officeDocument")
    files = {key: path for key, kind, path in links(main) if kind == "worksheet"}
    paths, visible, formats = {}, [], {}
    for sheet in elements(main, "sheet"):
        if path := files.get(next(v for k, v in sheet.items() if k.endswith("}id"))):
            paths[sheet.attrib["name"]] = path
            visible += [sheet.attrib["name"]] * (sheet.get("state", "visible") == "visible")
    for path in (path for _, kind, path in links(main) if kind == "styles"):
        own = {f.get("numFmtId"): f.get("formatCode", "") for f in elements(path, "numFmts/*")}
        for style, cell in enumerate(elements(path, "cellXfs/*")):
            code = (_BUILT_IN | own).get(cell.get("numFmtId"), "")
            if _TELLING_FORMAT.fullmatch(code := re.sub(r'"[^"]*"|[\\_].', "", code)):
                formats[str(style)] = code
    stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in elements(main, "calcPr"))
    return Book(visible, paths, formats, stale)


class Layout:
    """One pass over a sheet. Rows and columns count from 1.

    ``formats`` and ``formulas`` are by row, then column; a formula's entry is its result's type.
    ``errors`` has the row of each cell such as ``#N/A``.
    With ``glance``, the pass ends once it is clear that the sheet holds a table.
    """

    def __init__(self, archive: ZipFile, book: Book, sheet: str, *, glance: bool = False) -> None:
        self.formats: dict[int, dict[int, str]] = defaultdict(dict)
        self.formulas: dict[int, dict[int, str]] = defaultdict(dict)
        self.errors: list[int] = []
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self._styles = book.formats
        self._cell: dict[str, str] | None = None
        self._row = self._column = self._in_row = self._wide_rows = self._height = self._width = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._meet
        with archive.open(book.paths[sheet]) as xml:
            while (chunk := xml.read(1 << 16)) and not (glance and self.holds_a_table):
                parser.Parse(chunk)
                if not glance:
                    check_shape(self._height, self._width)

    @property
    def holds_a_table(self) -> bool:
        """Whether two rows have two cells each, or one has too many to go on reading it."""
        return self._wide_rows > 1 or self._in_row > MOST_COLUMNS

    def _meet(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell, letters = attributes, attributes.get("r", "").rstrip("0123456789")
            self._column = _column_number(letters) if letters else self._column + 1
            if own := attributes.get("r", "")[len(letters) :]:
                self._row = int(own)
        elif tag in ("v", "is", "f") and self._cell is not None:
            self._note_content(self._cell, is_formula=tag == "f")
            self._cell = None
        elif tag == "row":
            self._row, self._column, self._in_row = int(attributes.get("r", self._row + 1)), 0, 0
            if attributes.get("hidden") in ("1", "true"):
                self.hidden_rows.add(self._row)
        elif tag == "extLst":  # It has elements called f too.
            self._cell = None
        elif tag == "col" and attributes.get("hidden") in ("1", "true"):
            last = min(int(attributes["max"]), 16_384)
            self.hidden_columns |= set(range(int(attributes["min"]), last + 1))

    def _note_content(self, cell: dict[str, str], *, is_formula: bool) -> None:
        self._height, self._width = max(self._height, self._row), max(self._width, self._column)
        self._in_row += 1
        self._wide_rows += self._in_row == 2
        if cell.get("t") == "e":
            self.errors.append(self._row)
        if is_formula:
            self.formulas[self._row][self._column] = cell.get("t", "n")
        if code := self._styles.get(cell.get("s", "0")):
            self.formats[self._row][self._column] = code


@lru_cache(20_000)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**i for i, letter in enumerate(letters.upper()[::-1]))
