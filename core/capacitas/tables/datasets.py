"""Files that declare their columns: SPSS, Stata and Parquet."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from capacitas._util.errors import InputError
from capacitas._util.files import check_size
from capacitas._util.wording import listed, quoted
from capacitas.tables import limits
from capacitas.tables.grid import Grid, stripped, without_empty_rows
from capacitas.tables.isolated import isolated
from capacitas.values.known_scales import known_steps
from capacitas.values.missing import always_missing
from capacitas.values.names import as_text
from capacitas.values.numbers import bare_numbers
from capacitas.values.vocabulary import NO_AND_YES

_STARTS = {
    "SPSS": rb"\$FL[23]@\(#\)",
    # Before Stata 13, a file starts with its version, its byte order and a 1.
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "Parquet": rb"PAR1[\x00-\x08\x15-\x1f]",
}
_BATCH_ROWS = 5_000


def dataset_kind(start: bytes) -> str | None:
    """The format that a file's first bytes show, if it is one of these."""
    return next((kind for kind, form in _STARTS.items() if re.match(form, start)), None)


def read_dataset(file: IO[bytes], kind: str, encoding: str | None, notes: list[str]) -> Grid:
    """The cells, by the number of their case."""
    notes.append(f"Read as {'an' if kind == 'SPSS' else 'a'} {kind} file.")
    try:
        if kind == "Parquet":
            return _read_parquet(file, notes)
        return _read_labelled(file, kind, encoding, notes)
    except InputError:
        raise
    except Exception as error:  # Damage fails in any way.
        raise InputError(
            f"This {kind} file is damaged or cut short. Copy it again, or save the table as CSV."
        ) from error


def _read_parquet(file: IO[bytes], notes: list[str]) -> Grid:
    source = pq.ParquetFile(file, page_checksum_verification=True)
    metadata, schema = source.metadata, source.schema_arrow
    limits.check_shape(metadata.num_rows, len(schema))
    size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    check_size(size, limits.MOST_UNPACKED_BYTES, "Unpacked, the file")
    batches, size = [], 0
    for batch in source.iter_batches(_BATCH_ROWS):
        # A value that recurs is stored once, so the file's own sizes may be far too small.
        check_size(size := size + batch.nbytes, limits.MOST_UNPACKED_BYTES, "Unpacked, the file")
        batches.append(batch)
    table = pa.Table.from_batches(batches, schema)
    table.validate(full=True)
    names, columns, levels, others = [], [], {}, []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_") and pa.types.is_integer(column.type):
            continue  # The row numbers of a DataFrame.
        try:
            columns.append(_as_cells(column))
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            others.append(name)
            continue
        names.append(name := _tidy("name" if name == "__index_level_0__" else name))
        if pa.types.is_dictionary(column.type) and column.type.ordered and len(column):
            order = _as_cells(pa.chunked_array([column.unify_dictionaries().chunk(0).dictionary]))
            levels[name] = pd.CategoricalDtype(pd.Index(order).unique(), ordered=True)
    if others:
        notes.append(f"Left out {listed(others)}, whose cells hold neither numbers nor text.")
    return _grid(columns, names, names, levels)


def _read_labelled(file: IO[bytes], kind: str, encoding: str | None, notes: list[str]) -> Grid:
    import pyreadstat  # Slow to load, and seldom needed.

    reader: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    read = partial(reader, file, encoding=encoding, output_format="dict")
    metadata = isolated(partial(read, metadataonly=True, user_missing=True))[1]
    count, codes = metadata.number_rows or 0, metadata.column_names
    limits.check_shape(count, len(codes))
    most = min(limits.MOST_ROWS, limits.MOST_CELLS // len(codes))
    frame = pd.DataFrame(isolated(partial(read, row_limit=0 if count > 0 else most + 1))[0])
    limits.check_shape(len(frame), len(codes))
    titles = [
        _tidy(title or code) for title, code in zip(metadata.column_labels, codes, strict=True)
    ]
    uses = Counter(titles)
    names = [t if uses[t] == 1 else f"{t} - {code}" for t, code in zip(titles, codes, strict=True)]
    if names != codes:
        notes.append("The variables' labels name the columns.")
    columns, levels = [], {}
    for name, code in zip(names, codes, strict=True):
        values, ranges = frame[code], metadata.missing_ranges.get(code, [])
        if ranges:
            spans = [
                " to ".join(dict.fromkeys(as_text(r[end]) for end in ("lo", "hi"))) for r in ranges
            ]
            notes.append(f"In {quoted(name)}, {listed(spans, quote=False)} is declared missing.")
        is_text = metadata.readstat_variable_types[code] == "string"
        labels = {
            value: _tidy(label) or as_text(value)
            for value, label in metadata.variable_value_labels.get(code, {}).items()
            if isinstance(value, str) == is_text  # Stata's .a to .z are missing.
            and not any(span["lo"] <= value <= span["hi"] for span in ranges)
        }
        if labels:
            values, order = _labelled(values.rename(name), labels, notes)
            # SPSS calls most variables nominal unless it is told otherwise.
            is_ordered = metadata.variable_measure.get(code) != "nominal" or known_steps(order)
            if order:
                levels[name] = pd.CategoricalDtype(pd.Index(order, dtype="str"), bool(is_ordered))
        if metadata.readstat_variable_types[code] == "float" and values.dtype.kind == "f":
            values = values.astype(np.float32)  # Or 0.1 would be 0.10000000149.
        columns.append(_as_cells(pa.chunked_array(pa.array(values, from_pandas=True))))
    return _grid(columns, names, codes, levels)


def _labelled(
    values: pd.Series, labels: Mapping[Any, str], notes: list[str]
) -> tuple[pd.Series, list[str]]:
    """The labels and their order; but the numbers if only a few have one, as a scale's ends do."""
    is_gap = always_missing(pd.Series(list(labels.values()), dtype="str"))
    gaps = {value: labels[value] for value, gap in zip(labels, is_gap, strict=True) if gap}
    bare = set(values.dropna().unique().tolist()) - {*labels, ""}
    texts = {value: as_text(value) for value in bare} | dict(labels)
    named = {value: label for value, label in labels.items() if value not in gaps}
    if 3 * len(bare) > len(named) or _are_ends(named):
        if kept := [f"{as_text(v)} = {label}" for v, label in named.items()]:
            notes.append(
                f"{quoted(values.name)} keeps its values, as only some have a label: "
                f"{listed(kept, quote=False)}."
            )
        texts = {value: as_text(value) for value in texts} | gaps
        return values.map(texts).astype("str"), []
    order = list(dict.fromkeys(texts[value] for value in sorted(texts) if value not in gaps))
    are_numbers = not order or bare_numbers(pd.Series(order, dtype="str")).all()
    return values.map(texts).astype("str"), [] if are_numbers else order


def _are_ends(labels: Mapping[Any, str]) -> bool:
    """Whether they are those of a scale such as 1 to 7, even if no row lies between them."""
    is_span = len(labels) == 2 and min(labels) in (0, 1) and max(labels) in (4, 5, 6, 7, 10, 100)
    words = {label.lower() for label in labels.values()}
    return is_span and not any(words <= {*pair} for pair in (("no", "yes"), *NO_AND_YES))


def _as_cells(column: pa.ChunkedArray) -> Any:
    """As a CSV file would have them. A list's items are joined by semicolons."""
    kind = column.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        column = pc.binary_join(column.cast(pa.list_(pa.string())), "; ")
    elif pa.types.is_duration(kind):
        hours = pa.array(column.to_pandas() / datetime.timedelta(hours=1)).cast(pa.string())
        column = pa.chunked_array([pc.binary_join_element_wise(hours, "h", " ")])
    texts = column.cast(pa.large_string())
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        texts = pc.replace_substring_regex(texts, r"\.0+\b", "")
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        composed = [text and unicodedata.normalize("NFC", text) for text in texts.to_pylist()]
        texts = pa.chunked_array([composed], pa.large_string())
    return stripped(texts.fill_null(""))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _grid(
    columns: list[Any], names: list[str], codes: list[str], levels: dict[str, pd.CategoricalDtype]
) -> Grid:
    cells = pd.DataFrame(dict(enumerate(columns)), copy=False)
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    return Grid(without_empty_rows(cells), header=names, levels=levels, codes=codes)
