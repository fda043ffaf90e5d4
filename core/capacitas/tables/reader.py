"""The one reader behind the library, the command line and the app."""

import hashlib
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import PurePath
from typing import IO, Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.errors import (
    Ambiguity,
    Finding,
    InputError,
    blame,
    collect_warnings,
    warn_again,
)
from capacitas._util.files import PathLike, check_size, opened
from capacitas.tables import limits
from capacitas.tables.arff import is_arff, read_arff
from capacitas.tables.datasets import dataset_kind, read_dataset
from capacitas.tables.delimited import read_delimited
from capacitas.tables.grid import Grid, ReadOptions
from capacitas.tables.header import split_header
from capacitas.tables.layouts.long import as_long
from capacitas.tables.layouts.sheets import stack_sheets, which_sheet
from capacitas.tables.layouts.stacking import Draft
from capacitas.tables.preflib import is_preflib, read_preflib
from capacitas.tables.special_rows import drop_other_rows, take_leading_rows
from capacitas.tables.text import decode, unpack, unpacked
from capacitas.tables.values import type_columns
from capacitas.tables.workbook import Sheets, is_workbook, read_workbook
from capacitas.values.corrections import Correction
from capacitas.values.frames import as_texts, holds_numbers
from capacitas.values.missing import always_missing, maybe_missing
from capacitas.values.names import find, find_column
from capacitas.values.numbers import ORDINAL, read_numbers
from capacitas.values.schema import WRITTEN
from capacitas.values.suggestions import Direction

_MOST_BLANKS, _SAMPLE_ROWS = 200, 5_000


@dataclass(frozen=True, eq=False)
class Table:
    """What was read. ``frame`` is indexed by the file's row numbers, so messages can name them.

    Where several rows have come from one, a letter tells them apart: ``12a``, ``12b``.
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
    #: Whether it is a later file as it came. Only its model knows whether to stack it.
    awaits_layout: bool = False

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
                originals[name] = originals.get(name, frame[name])
                frame[name] = one.apply(frame[name])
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
        return self.texts_of(name) if name in self.texts or cells.dtype.kind == "f" else cells

    def texts_of(self, name: str, rows: Bools | slice = slice(None)) -> pd.Series:
        """The texts that the file has in these rows of a column."""
        cells = self.frame[name][rows]
        if name not in self.texts:
            return as_texts(cells)
        typed = self.texts[name][rows]
        return typed.fillna(as_texts(cells[typed.isna()])).astype("str")

    def as_categories(self, names: Iterable[str]) -> pd.DataFrame:
        """The frame, with these columns' numbers as they were typed: 1.10 is not 1.1."""
        frame = self.frame.copy(deep=False)
        for name in names:
            if name in self.texts and holds_numbers(frame[name]):
                texts = self.texts[name].reindex(frame.index)
                is_stray = self.as_read().frame[name].isna() & ~maybe_missing(texts.fillna(""))
                frame[name] = self.as_typed(name).where(frame[name].notna()).mask(is_stray, texts)
        return frame

    def warnings_with_categories(self, names: Iterable[str]) -> list[str]:
        """The `warnings` that stay true once `as_categories` has kept these columns' texts."""
        kept = {name for name in names if name in self.texts and holds_numbers(self.frame[name])}
        findings = map(Finding.of, self.warnings)
        return [one for one in findings if not (one.code == "stray_text" and one.column in kept)]

    @cached_property
    def written(self) -> dict[str, dict[str, Any]]:
        """By column, as plain data: any ``units``, ``decimal`` and ``blanks`` of a `Field`."""
        frame = self.as_read().frame
        by_column = {name: _written(self.texts[name], frame[name]) for name in self.texts.columns}
        return {name: facts for name, facts in by_column.items() if facts}

    @property
    def title(self) -> str:
        """The file's name without its folder, and any sheet that was chosen."""
        name, sheet = PurePath(self.source).name, self.options.sheet
        return f"{name} ({sheet})" if sheet else name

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
    text: Sequence[str] = (),
    stack: str | None = None,
    option_order: str | None = None,
) -> pd.DataFrame:
    """A table in a file, perhaps gzipped, as a DataFrame.

    It may be CSV, TSV, xlsx, xls, ods, SPSS, Stata, Parquet, ARFF or PrefLib.
    Known scales become ordered categoricals, ``95%`` is 95, and a stray typo in a numeric column
    is missing, with a warning. ``attrs["notes"]`` lists every decision about the file's form, and
    ``attrs["directions"]`` holds a direction row. A model goes by the units in ``attrs``.
    Judges' sheets and choice files come as one long table, with a row for each sheet or option.
    Where the file can be read in two ways, an `InputError` names the argument that settles it.

    Parameters
    ----------
    source : a path, or an open file
    sheet : the name of a workbook's sheet, or "all" for those that share a header
    header_row : the header's row, from 1; 0 if there is none
    separator : the character between cells
    decimal : "." or ",", for numbers such as 1,234 that could be either
    encoding : any that Python knows
    text : columns whose numbers are codes, such as 02115 or 1.10, to keep as they were typed
    stack : "judges" or "choices" to read blocks of columns as rows, or "no"; by default, if plain
    option_order : the options that a choice's numbers stand for, such as "train,bus,car"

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
    header_row = None if header_row is None else int(header_row)
    options = ReadOptions(sheet, header_row, separator, decimal, encoding, stack, option_order)
    if hasattr(source, "read"):
        content = source.read(limits.MOST_BYTES + 1)
        content = content.encode() if isinstance(content, str) else content
        table = table_from_bytes(content, str(getattr(source, "name", "The file")), options)
    else:
        table = table_from_file(source, options, keep_texts=bool(text))
    names = list(table.frame.columns)
    kept = [names[find_column(name, names)] for name in ([text] if isinstance(text, str) else text)]
    warnings = table.warnings_with_categories(kept)
    warn_again(Finding.of(one).reworded(f"{table.source}: {one}") for one in warnings)
    frame = table.as_categories(kept).reset_index(drop=True)
    for name in kept:
        frame[name] = as_texts(frame[name])
    notes = list(map(str, table.notes))
    frame.attrs = {"notes": notes, "directions": table.directions, WRITTEN: table.written}
    return frame


def table_from_file(
    path: PathLike,
    options: ReadOptions | None = None,
    *,
    keep_texts: bool = True,
    is_later: bool = False,
) -> Table:
    """`table_from_bytes` for a file on disk. It is quicker if `Table.texts` need not be kept."""
    with blame(str(path)), opened(path, limits.MOST_BYTES) as file:
        return _read(file, str(path), options or ReadOptions(), keep_texts, is_later)


def table_from_bytes(
    content: bytes, source: str, options: ReadOptions | None = None, *, is_later: bool = False
) -> Table:
    """Read a file's content, whatever its name claims it to be. Errors start with ``source``.

    One that ``is_later`` is for a model, which knows its decimal marks. It keeps a lone name.
    """
    with blame(source):
        check_size(len(content), limits.MOST_BYTES)
        return _read(io.BytesIO(content), source, options or ReadOptions(), True, is_later)


def read_cells(content: bytes, options: ReadOptions) -> pd.DataFrame:
    """A file's cells as text, by row number, with no header taken off and no value interpreted."""
    check_size(len(content), limits.MOST_BYTES)
    if not isinstance(grid := _read_grid(io.BytesIO(content), options, []), Grid):
        raise which_sheet(grid)
    if grid.codes:  # Its header is in no row of its own.
        return pd.concat([pd.DataFrame([grid.header], dtype="str"), grid.cells])
    return grid.cells


def _read(
    file: IO[bytes], source: str, options: ReadOptions, keep_texts: bool, is_later: bool
) -> Table:
    notes: list[str] = []

    def sheet(read: Callable[[list[str]], Grid]) -> Draft:
        return _draft(read(said := list[str]()), options, said, is_later)

    with collect_warnings() as warnings:
        if isinstance(grid := _read_grid(file, options, notes), Grid):
            draft = _draft(grid, options, notes, is_later)
            draft = draft if is_later else as_long(draft, options)
        else:
            draft = stack_sheets({t: partial(sheet, read) for t, read in grid.items()}, options)
            grid = Grid(draft.cells)
        decimal = options.decimal or ("." if grid.header else None)
        table = _typed(draft, grid.point_is_decimal, decimal, keep_texts, is_later)
    return replace(table, source=source, warnings=warnings, options=options, awaits_layout=is_later)


def laid_out(table: Table, layout: Callable[[Draft], Draft | None]) -> Table:
    """A table in the layout that a model needs, as far as its columns allow."""
    texts = {name: table.texts_of(name).fillna("") for name in table.frame.columns}
    draft = Draft(pd.DataFrame(texts), table.records, table.directions, notes=tuple(table.notes))
    if (long := layout(draft) or draft) is draft:
        return replace(table, awaits_layout=False)
    kept = (one for one in table.warnings if {*Finding.of(one).columns} <= {*long.cells.columns})
    with collect_warnings(list(kept)) as warnings:
        typed = _typed(long, True, table.options.decimal, keep_texts=True, is_later=True)
    return replace(typed, source=table.source, warnings=warnings, options=table.options)


def _draft(grid: Grid, options: ReadOptions, notes: list[str], is_later: bool) -> Draft:
    body = split_header(grid, options.header_row, notes)
    cells, directions = body.cells, dict[str, Direction]()
    if not (body.is_plain or cells.empty):
        cells, directions = take_leading_rows(cells, notes)
    if not (grid.header or cells.empty):
        cells = drop_other_rows(cells, notes, keeps_names=is_later)
    if cells.empty:
        raise InputError("There is a header but no rows under it. Add the data.")
    return Draft(cells, body.records, directions, grid.levels, tuple(notes))


def _typed(
    draft: Draft, point_is_decimal: bool, decimal: str | None, keep_texts: bool, is_later: bool
) -> Table:
    notes = list(draft.notes)
    grid = Grid(draft.cells, point_is_decimal=point_is_decimal, levels=draft.levels)
    typed = partial(type_columns, draft.cells, grid, notes=notes, keep_texts=keep_texts)
    try:
        frame, texts = typed(decimal=decimal)
    except Ambiguity:
        if not is_later:
            raise
        frame, texts = typed(decimal=".")
    notes = list(dict.fromkeys(notes))
    return Table("", frame, draft.directions, notes, [], records=draft.records, texts=texts)


def _written(texts: pd.Series, cells: pd.Series) -> dict[str, Any]:
    odd = texts[cells.isna()].dropna().drop_duplicates()
    lost, odd = odd.tolist()[:_MOST_BLANKS], odd[~always_missing(odd)]
    if not holds_numbers(cells):
        return {"blanks": odd.tolist()[:_MOST_BLANKS], "lost": lost} if lost else {}
    rows = np.flatnonzero(texts.notna() & cells.notna())
    rows = rows[:: 1 + len(rows) // _SAMPLE_ROWS]
    readings, values = read_numbers(texts.iloc[rows]), cells.to_numpy(dtype=float)[rows]
    units = readings.units[~readings.units.isin(["", ORDINAL])].value_counts().index.tolist()
    facts = {
        "units": units,
        "lost": lost,
        "range": units and [float(cells.min()), float(cells.max())],
        "decimal": "," if ((readings.comma == values) & (readings.point != values)).any() else "",
        "blanks": odd[read_numbers(odd).valid].tolist()[:_MOST_BLANKS],
    }
    return {name: fact for name, fact in facts.items() if fact}


def _read_grid(file: IO[bytes], options: ReadOptions, notes: list[str]) -> Grid | Sheets:
    with unpacked(file) as stream:
        start = stream.read(16)
        stream.seek(0)
        if (kind := dataset_kind(start)) or is_workbook(start):
            file.seek(0)
            content = io.BytesIO(unpack(file.read()))
            if kind:
                return read_dataset(content, kind, options.encoding, notes)
            return read_workbook(content, options.sheet, notes)
        limits.check_text(stream)
        stream.seek(0)
        text = decode(stream.read(), options.encoding, notes)
    if is_preflib(text):
        return read_preflib(text, notes)
    if is_arff(text):
        return read_arff(text, notes)
    return read_delimited(text, options.separator, notes)
