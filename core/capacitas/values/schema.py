"""What a model keeps of its table: how each column was read, and summaries. It holds no rows."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pydantic

from capacitas._util.arrays import Data
from capacitas._util.validation import Record
from capacitas._util.wording import listed
from capacitas.values.fields import Field, Mismatch
from capacitas.values.frames import as_numbers, level_codes
from capacitas.values.names import find
from capacitas.values.ticks import Ticks

#: In a frame's ``attrs``: `Table.written`, and the mark of the schema that it has been read by.
WRITTEN, READ_BY = "written", "read_by"
# A column is blank by mistake if the fitted share of gaps, or at least the first, makes a column
# of gaps less likely than the second.
_LEAST_GAPS, _BY_CHANCE = 0.03, 1e-4


class Schema(Record):
    """``fields`` are the inputs that tell rows apart, and ``target`` is any column of grades.

    ``ticks`` says which inputs are a yes or a no that comes from a tick box or a list.
    ``answers`` says how a survey's question was read.
    ``others`` names the table's remaining columns, among them any ``time`` and ``weight``, and
    a ``person`` with, for a panel, the ``entry``. The
    chances rest on so many ``cases``, of which ``design_effect`` count as one independent case.
    A column's mean rests on ``unit_rows`` rows for each independent one.
    ``scores`` are the mean and standard deviation of the rows' scores. The ``fingerprint`` tells
    the table's ``rows`` from any others. What a model of an older format did not keep is None.
    """

    fields: tuple[Field, ...]
    target: Field | None = None
    ticks: Ticks = Ticks()
    answers: dict[str, Any] = pydantic.Field(default_factory=dict)
    others: tuple[str, ...] = ()
    time: str | None = None
    weight: str | None = None
    person: str | None = None
    entry: str | None = None
    rows: int = 0
    cases: int
    design_effect: float = 1.0
    unit_rows: float = 1.0
    largest_set: int | None = None
    scores: tuple[float, float] | None = None
    fingerprint: str | None = None

    def read(self, frame: pd.DataFrame, weighty: Collection[str]) -> pd.DataFrame:
        """The library's X, with the model's names for its columns, as the fitted table was read."""
        if frame.attrs.get(READ_BY) == self.mark:
            return frame
        written, frame = frame.attrs.get(WRITTEN, {}), frame.copy(deep=False)
        frame.attrs = {READ_BY: self.mark}
        frame = self.ticks.applied(frame)
        self.refuse_blanks(frame, weighty)
        for field in self.fields:
            cells = frame[field.name]
            read = field.checked(field.read(cells, written_of(field.name, written)))
            if read is not cells:
                frame[field.name] = read
        return frame

    def itemised(self, X: Data) -> Data:
        """With a column for each item of its lists, so that the model's columns can be matched."""
        has_lists = self.ticks.lists and isinstance(X, pd.DataFrame)
        return self.ticks.applied(X) if has_lists and X.attrs.get(READ_BY) != self.mark else X

    @property
    def mark(self) -> str:
        """See `READ_BY`."""
        return self.fingerprint or "an older model"

    def refuse_blanks(self, frame: pd.DataFrame, weighty: Collection[str]) -> None:
        """Raise `Mismatch` if one of these columns is blank throughout, and hardly by chance."""
        blank = [
            field.name
            for field in self.fields
            if field.name in weighty
            and max(field.gaps or 0, _LEAST_GAPS) ** len(frame) < _BY_CHANCE
            and pd.isna(frame[field.name].iloc[0])
            and not frame[field.name].count()
        ]
        if blank:
            raise Mismatch(
                f"{listed(blank, most=12)} {'is' if len(blank) == 1 else 'are'} blank in every "
                "row, and the model depends on that. Fill it in, or fit a model without it.",
                blank[0],
                "blank",
            )

    def fingerprint_of(self, frame: pd.DataFrame) -> str:
        """Of rows that have been `read`, in any order."""
        columns = [np.zeros(len(frame))]
        for field in self.fields:
            cells = frame[field.name]
            if field.levels is None:
                values = as_numbers(cells) + 0.0  # No −0.
            else:
                values = level_codes(cells, field.levels, strict=False)
            is_gap = np.isnan(values) | np.isin(values, field.codes)
            columns.append(np.where(is_gap, np.inf, values))
        hashes = pd.util.hash_pandas_object(pd.DataFrame(np.column_stack(columns)), index=False)
        return f"{hashes.to_numpy().sum():016x}"

    def signed(self, frame: pd.DataFrame) -> "Schema":
        """With the fingerprint of these rows."""
        return self.model_copy(
            update={"fingerprint": self.fingerprint_of(frame), "rows": len(frame)}
        )


def written_of(name: object, written: Mapping[str, Any]) -> Mapping[str, Any]:
    """A column's entry in `Table.written`, however its name is spelt."""
    place = find(name, names := list(written))
    return {} if place is None else dict(written[names[place]])
