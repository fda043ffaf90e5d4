"""What calamine does not tell of a workbook: a sheet's size, formats, formulas and hidden cells.

Calamine holds a whole sheet at once, so the size must be known before it is asked.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
    """The parts of an xlsx workbook that its sheets share."""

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
            if sheet.get("state", "visible") == "visible":
                visible.append(sheet.attrib["name"])
    for path in (path for _, kind, path in links(main) if kind == "styles"):
        custom = {f.get("numFmtId"): f.get("formatCode", "") for f in elements(path, "numFmts/*")}
        for style, cell in enumerate(elements(path, "cellXfs/*")):
            code = (_BUILT_IN | custom).get(cell.get("numFmtId"), "")
            if _TELLING_FORMAT.fullmatch(code := re.sub(r'"[^"]*"|[\\_].', "", code)):
                formats[str(style)] = code
    stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in elements(main, "calcPr"))
    return Book(visible, paths, formats, stale)


class SheetFacts:
    """Rows and columns count from 1. ``merged`` is as a `Grid` has it.

    ``formats`` and ``formulas`` are by row, then column; a formula's entry is its result's type.
    ``errors`` has the row of each cell such as ``#N/A``.
    """

    def __init__(self, merged: Iterable[tuple[int, int, int]] = ()) -> None:
        self.formats: dict[int, dict[int, str]] = defaultdict(dict)
        self.formulas: dict[int, dict[int, str]] = defaultdict(dict)
        self.errors: list[int] = []
        self.merged = list(merged)
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.height = self.width = 0


class XlsxFacts(SheetFacts):
    """From one pass over a sheet. A ``glance`` ends once the sheet is seen to hold a table."""

    def __init__(self, archive: ZipFile, book: Book, sheet: str, *, glance: bool = False) -> None:
        super().__init__()
        self._styles = book.formats
        self._cell: dict[str, str] | None = None
        self._row = self._column = self._in_row = self._wide_rows = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._meet
        with archive.open(book.paths[sheet]) as xml:
            while (chunk := xml.read(1 << 16)) and not (glance and self.holds_a_table):
                parser.Parse(chunk)
                if not glance:
                    check_shape(self.height, self.width)

    @property
    def holds_a_table(self) -> bool:
        """Whether two rows have two cells each, or one has too many to go on reading it."""
        return self._wide_rows > 1 or self._in_row > MOST_COLUMNS

    def _meet(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell, letters = attributes, attributes.get("r", "").rstrip("0123456789")
            self._column = _column_number(letters) if letters else self._column + 1
            if digits := attributes.get("r", "")[len(letters) :]:
                self._row = int(digits)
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
        self.height, self.width = max(self.height, self._row), max(self.width, self._column)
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


def read_ods_facts(archive: ZipFile) -> dict[str, SheetFacts]:
    """By sheet, in one pass. Calamine holds all sheets at once, so the limits are on their sum."""
    sheets: dict[str, SheetFacts] = {}
    sheet, rows, column, is_hidden, earlier_cells = SheetFacts(), range(1, 1), 1, False, 0

    def meet(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, rows, column, is_hidden, earlier_cells
        if tag == "table:table":
            earlier_cells += sheet.height * sheet.width
            sheet, rows = sheets.setdefault(attributes["table:name"], SheetFacts()), range(1, 1)
        elif tag == "table:table-row":
            count = int(attributes.get("table:number-rows-repeated", 1))
            rows, column = range(rows.stop, rows.stop + count), 1
            is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            first, column = column, column + int(attributes.get("table:number-columns-repeated", 1))
            if (kind := attributes.get("office:value-type")) is None:
                return
            sheet.height, sheet.width = rows.stop - 1, max(sheet.width, column - 1)
            check_shape(sheet.height, sheet.width, earlier_cells + sheet.height * sheet.width)
            if is_hidden:
                sheet.hidden_rows.update(rows)
            if kind == "percentage":
                formats = sheet.formats[rows.start]
                formats.update(dict.fromkeys(range(first, column), "%"))
                sheet.formats.update(dict.fromkeys(rows, formats))
            if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                sheet.merged.append((first - 1, rows.start, rows.start + span - 1))

    parser = expat.ParserCreate()
    parser.StartElementHandler = meet
    with archive.open("content.xml") as xml:
        parser.ParseFile(xml)
    return sheets
