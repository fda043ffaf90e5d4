"""The one reader behind the library, the command line and the app."""

import hashlib
import io
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import IO, Any

import pandas as pd

from capacitas._util.errors import Finding, InputError, blame, collect_warnings, warn_again
from capacitas._util.files import PathLike, check_size, opened
from capacitas.tables import limits
from capacitas.tables.arff import is_arff, read_arff
from capacitas.tables.delimited import read_delimited
from capacitas.tables.grid import Grid, ReadOptions
from capacitas.tables.header import split_header
from capacitas.tables.preflib import is_preflib, read_preflib
from capacitas.tables.special_rows import drop_other_rows, take_leading_rows
from capacitas.tables.text import decode, unpack, unpacked
from capacitas.tables.values import type_columns
from capacitas.tables.workbook import read_workbook
from capacitas.values.corrections import Correction
from capacitas.values.frames import as_texts
from capacitas.values.names import find
from capacitas.values.suggestions import Direction


@dataclass(frozen=True, eq=False)
class Table:
    """What was read. ``frame`` is indexed by the file's row numbers, so messages can name them.

    ``notes`` tell each decision about the file's form, and ``warnings`` what may need mending.
    ``directions`` come from a direction row, and ``options`` are those it was read with.
    ``records`` are a survey tool's own columns, with what each is. ``texts`` holds the cells whose
    values do not print as they were typed, such as ``007`` and ``1.10``.
    """

    source: str
    frame: pd.DataFrame
    directions: dict[str, Direction]
    notes: list[str]
    warnings: list[str]
    options: ReadOptions = field(default_factory=ReadOptions)
    records: dict[str, str] = field(default_factory=dict)
    texts: pd.DataFrame = field(default_factory=pd.DataFrame)
    corrections: tuple[Correction, ...] = ()
    #: The corrected columns, as they were read.
    originals: pd.DataFrame = field(default_factory=pd.DataFrame)

    def as_shown(self, *names: str | None) -> pd.DataFrame:
        """The frame for people to read: with its text columns, and these, `as_typed`."""
        frame = self.frame.copy(deep=False)
        for name in frame.columns.intersection(self.texts.columns):
            if name in names or frame[name].dtype.kind not in "if":
                frame[name] = self.as_typed(name)
        return frame

    def corrected(self, *corrections: Correction) -> "Table":
        """With values replaced. A correction that finds none is kept, for a later file."""
        table = self
        for one in corrections:
            if (place := find(one.column, list(self.frame.columns))) is None:
                continue
            name, frame = self.frame.columns[place], table.frame.copy(deep=False)
            originals = table.originals.reindex(frame.index)
            if frame[name].isin(one.old).any():
                originals[name], frame[name] = (
                    originals.get(name, frame[name]),
                    one.apply(frame[name]),
                )
            made = (*table.corrections, replace(one, column=name))
            table = replace(table, frame=frame, corrections=made, originals=originals)
        return table

    def as_read(self) -> "Table":
        """With all corrections taken back."""
        if not self.corrections:
            return self
        frame = self.frame.copy(deep=False)
        for name, cells in self.originals.items():
            frame[name] = cells
        return replace(self, frame=frame, corrections=(), originals=pd.DataFrame())

    def without(self, correction: Correction) -> "Table":
        """With one correction taken back."""
        return self.as_read().corrected(*(one for one in self.corrections if one != correction))

    @cached_property
    def size(self) -> int:
        """The bytes that its cells take."""
        return int(self.frame.memory_usage().sum() + self.texts.memory_usage().sum())

    def as_typed(self, name: str) -> pd.Series:
        """A column for naming things: its cells as the file has them."""
        cells = self.frame[name]
        if name not in self.texts and cells.dtype.kind != "f":
            return cells
        printed = as_texts(cells)
        return self.texts[name].fillna(printed) if name in self.texts else printed

    @property
    def title(self) -> str:
        """The file's name without its folder, and any sheet that was chosen."""
        return PurePath(self.source).name + (
            f" ({self.options.sheet})" if self.options.sheet else ""
        )

    @cached_property
    def fingerprint(self) -> str:
        """The same for tables of the same columns and values, whatever their files are called."""
        cells = pd.util.hash_pandas_object(self.frame, index=False).to_numpy().tobytes()
        return hashlib.sha256(repr(list(self.frame.columns)).encode() + cells).hexdigest()


def read_table(
    source: PathLike | IO[Any],
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A CSV, TSV, xlsx, ARFF or PrefLib file, perhaps gzipped, as a DataFrame.

    Known scales become ordered categoricals, ``95%`` is 95, and a stray typo in a numeric column
    is missing, with a warning. ``attrs["notes"]`` lists every decision about the file's form, and
    ``attrs["directions"]`` holds a direction row. Where the file can be read in two ways, an
    `InputError` names the argument that settles it.

    Parameters
    ----------
    source : a path, or an open file
    sheet : the name of a workbook's sheet
    header_row : the header's row, from 1; 0 if there is none
    separator : the character between cells
    decimal : "." or ",", for numbers such as 1,234 that could be either
    encoding : any that Python knows

    Returns
    -------
    DataFrame, (rows, columns)

    Examples
    --------
    >>> import io
    >>> from capacitas import read_table
    >>> read_table(io.StringIO("price;on time\\n1,5;95%\\n2,25;80%")).to_dict("list")
    {'price': [1.5, 2.25], 'on time': [95, 80]}
    """
    options = ReadOptions(
        sheet, None if header_row is None else int(header_row), separator, decimal, encoding
    )
    if isinstance(source, io.IOBase) or hasattr(source, "read"):
        content = source.read(limits.MOST_BYTES + 1)
        content = content.encode() if isinstance(content, str) else content
        table = table_from_bytes(content, str(getattr(source, "name", "The file")), options)
    else:
        table = table_from_file(source, options, keep_texts=False)
    warn_again(Finding.of(one).reworded(f"{table.source}: {one}") for one in table.warnings)
    frame = table.frame.reset_index(drop=True)
    frame.attrs = {"notes": table.notes, "directions": table.directions}
    return frame


def table_from_file(
    path: PathLike, options: ReadOptions | None = None, *, keep_texts: bool = True
) -> Table:
    """`table_from_bytes` for a file on disk. It is quicker if `Table.texts` need not be kept."""
    with blame(str(path)), opened(path, limits.MOST_BYTES) as file:
        return _read(file, str(path), options or ReadOptions(), keep_texts=keep_texts)


def table_from_bytes(content: bytes, source: str, options: ReadOptions | None = None) -> Table:
    """Read a file's content, whatever its name claims it to be. Errors start with ``source``."""
    with blame(source):
        check_size(len(content), limits.MOST_BYTES)
        return _read(io.BytesIO(content), source, options or ReadOptions())


def read_cells(content: bytes, options: ReadOptions) -> pd.DataFrame:
    """A file's cells as text, by row number, with no header taken off and no value interpreted."""
    check_size(len(content), limits.MOST_BYTES)
    return _read_grid(io.BytesIO(content), options, []).cells


def _read(file: IO[bytes], source: str, options: ReadOptions, *, keep_texts: bool = True) -> Table:
    notes: list[str] = []
    with collect_warnings() as warnings:
        grid = _read_grid(file, options, notes)
        body = split_header(grid, options.header_row, notes)
        cells, directions = body.cells, dict[str, Direction]()
        if not (body.is_plain or cells.empty):
            cells, directions = take_leading_rows(cells, notes)
        if not (grid.header or cells.empty):
            cells = drop_other_rows(cells, notes)
        if cells.empty:
            raise InputError("There is a header but no rows under it. Add the data.")
        frame, texts = type_columns(
            cells,
            grid.levels,
            decimal=options.decimal or (grid.header and ".") or None,
            point_is_decimal=grid.point_is_decimal,
            notes=notes,
            keep_texts=keep_texts,
        )
    return Table(source, frame, directions, notes, warnings, options, body.records, texts)


def _read_grid(file: IO[bytes], options: ReadOptions, notes: list[str]) -> Grid:
    with unpacked(file) as stream:
        start = stream.read(4)
        stream.seek(0)
        if start == b"PK\x03\x04":
            file.seek(0)
            return read_workbook(io.BytesIO(unpack(file.read())), options.sheet, notes)
        if start == b"\xd0\xcf\x11\xe0":
            raise InputError(
                "This is an old (.xls) or password-protected workbook. Save it as xlsx or CSV, "
                "without a password."
            )
        limits.check_text(stream)
        stream.seek(0)
        text = decode(stream.read(), options.encoding, notes)
    if is_preflib(text):
        return read_preflib(text, notes)
    if is_arff(text):
        return read_arff(text, notes)
    return read_delimited(text, options.separator, notes)
