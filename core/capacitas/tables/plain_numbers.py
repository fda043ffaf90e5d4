"""The quick way to read a column of plain numbers: by its bytes, and not by a pattern a cell."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from capacitas._util.arrays import Floats, Ints

PLAIN = r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?"
# Of plain numbers, those that would not print as they were typed.
REPRINTED = r"\.[0-9]*0$|^-?0\.0000|.{17}|e"
# As Python and R write numbers below 0.0001.
_TINY = r"^-?[1-9](?:\.[0-9]+)?e-(?:0[5-9]|[1-9][0-9])$"
_GROUPED_OR_WHOLE = r"^(?:-?[1-9][0-9]{0,2}\.[0-9]{3}|[^.]*)$"


def plain_numbers(cells: pd.Series, marks: set[str]) -> Floats | None:
    """None unless all cells are `PLAIN`, tiny or empty. It adds their decimal mark to ``marks``."""
    texts = usual = _arrow(cells)
    if any(data.max() == ord("e") for data, _, _ in _filled_spans(texts)):
        is_tiny = pc.match_substring(texts, "e")
        if not pc.all(pc.match_substring_regex(texts.filter(is_tiny), _TINY)).as_py():
            return None
        usual = texts.filter(pc.invert(is_tiny))
    has_point, given = False, len(texts) - len(usual)
    for data, starts, stops in _filled_spans(usual):
        if data.min() < ord("-") or data.max() > ord("9"):
            return None
        heads = data.take(starts)
        if (is_negative := heads == ord("-")).any():
            heads = data.take(starts := np.minimum(starts + is_negative, stops - 1))
        is_padded = (heads == ord("0")) & (data.take(starts + 1, mode="clip") != ord("."))
        if (starts[is_padded] + 1 < stops[is_padded]).any():
            return None
        if min(heads.min(), data.take(stops - 1).min()) < ord("0"):
            return None
        has_point, given = has_point or bool((data == ord(".")).any()), given + len(starts)
    try:
        known = texts if given == len(texts) else pc.if_else(pc.equal(texts, ""), None, texts)
        values = np.concatenate(known.cast(pa.float64()).chunks)
    except pa.ArrowInvalid:
        return None
    if (np.abs(values) >= 1e15).any() or (usual is not texts and not has_point):
        return None
    if has_point:
        parts = usual[:1_000], usual  # The first rows mostly settle it.
        if all(pc.all(pc.match_substring_regex(part, _GROUPED_OR_WHOLE)).as_py() for part in parts):
            return None
        marks.add(".")
    return values


def reprinted(cells: pd.Series, values: Floats) -> pd.Series | None:
    """Of plain numbers, the texts of those that match `REPRINTED`, if there are any."""
    texts = _arrow(cells)
    differs = pc.ends_with(texts, "0").to_numpy().copy()
    doubted = (
        (values == np.floor(values))
        | (np.abs(values) < 1e-4)
        | (pc.binary_length(texts).to_numpy() > 16)
    )
    if len(rows := np.flatnonzero(doubted)):
        differs[rows] = pc.match_substring_regex(texts.filter(doubted), REPRINTED).to_numpy()
    kept = pd.array(pc.if_else(differs, texts, None), dtype="str")
    return pd.Series(kept, cells.index) if differs.any() else None


def _filled_spans(texts: pa.ChunkedArray) -> Iterator[tuple[NDArray[np.uint8], Ints, Ints]]:
    """For each piece of a column: its bytes, and where each cell that is not empty lies in them."""
    for piece in texts.chunks:
        _, offsets, data = piece.buffers()
        bounds = np.frombuffer(offsets, np.int64)[piece.offset :][: len(piece) + 1]
        if len(piece) and bounds[-1] > bounds[0]:
            text, bounds = np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]
            is_filled = bounds[1:] > bounds[:-1]
            kept = slice(None) if is_filled.all() else is_filled
            yield text, bounds[:-1][kept], bounds[1:][kept]


def _arrow(cells: pd.Series) -> pa.ChunkedArray:
    return pa.chunked_array(pa.array(cells.array)).cast(pa.large_string())
