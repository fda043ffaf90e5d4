"""What calamine does not tell of an .ods workbook: sizes, per cents, and merged and hidden cells.

Calamine holds all its sheets at once, with every repeated row, so their size must be known first.
"""

from dataclasses import dataclass, field
from xml.parsers import expat
from zipfile import ZipFile

from capacitas.tables.limits import check_shape


@dataclass
class SheetFacts:
    """``formats`` are by row and column, from 1. ``merged`` is as a `Grid` has it."""

    formats: dict[int, dict[int, str]] = field(default_factory=dict)
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    height: int = 0
    width: int = 0


def is_open_document(archive: ZipFile) -> bool:
    """Whether a zip file is one of LibreOffice's."""
    return "content.xml" in archive.namelist()


def read_facts(archive: ZipFile) -> dict[str, SheetFacts]:
    """By sheet, in one pass. Refuses a workbook that is beyond a limit."""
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
                own = sheet.formats.setdefault(rows.start, {})
                own.update(dict.fromkeys(range(first, column), "%"))
                sheet.formats.update(dict.fromkeys(rows, own))
            if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                sheet.merged.append((first - 1, rows.start, rows.start + span - 1))

    parser = expat.ParserCreate()
    parser.StartElementHandler = meet
    with archive.open("content.xml") as xml:
        parser.ParseFile(xml)
    return sheets
