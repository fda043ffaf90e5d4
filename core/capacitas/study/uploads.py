"""A file as it came, so that it can be read again with other answers."""

from dataclasses import dataclass, field, replace
from typing import Any

from capacitas._util.errors import InputError
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import Table, table_from_bytes


@dataclass(eq=False)
class Upload:
    """It has a ``table`` or a ``fault``. ``matched`` is the table in the terms of a model."""

    name: str
    content: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    table: Table | None = None
    matched: Table | None = None
    fault: InputError | None = None
    #: Whether it is for a model.
    is_later: bool = False

    def read(self, **answers: Any) -> Table | None:
        """Read it, with these answers beside the earlier ones."""
        self.options = replace(self.options, **answers)
        try:
            found = table_from_bytes(self.content, self.name, self.options, is_later=self.is_later)
            self.table, self.fault = found, None
        except InputError as fault:
            self.table, self.fault = None, fault.with_traceback(None)
        return self.table
