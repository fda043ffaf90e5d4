"""A file as it came, so that it can be read again with other answers."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from capacitas._util.errors import InputError
from capacitas.study.corrections import kept_columns
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import Table, table_from_bytes

Answer: TypeAlias = str | float | bool | None
#: The slots of a study's own file, and of one that waits to be told what it is for.
DATA, WAITING = "data", "waiting"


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
    #: Whether a study's table has come from it.
    is_in_use: bool = False
    #: By question, what the user has said of its columns, units and levels in that model.
    answers: Mapping[str, Answer] = field(default_factory=dict)

    @property
    def checksum(self) -> str:
        """Of its content."""
        return hashlib.sha256(self.content).hexdigest()

    def read(self, **answers: Any) -> Table | None:
        """Read it, with these answers beside the earlier ones."""
        self.options = replace(self.options, **answers)
        try:
            table = table_from_bytes(self.content, self.name, self.options, is_later=self.is_later)
            self.table, self.fault = table, None
        except InputError as fault:
            self.table, self.fault = None, fault.with_traceback(None)
        return self.table

    def read_like(self, earlier: Iterable[Table]) -> Table | None:
        """Read it as one of these tables was, if that gives most of its columns; or else anew."""
        for table in earlier:
            said = table.options
            if _is_utf8(self.content):  # It has been saved anew, so another encoding garbles it.
                said = replace(said, encoding=None)
            # The layout may have changed, while numbers and letters are written as before.
            ways = (
                said,
                replace(
                    said, sheet=None, header_row=None, separator=None, stack=None, option_order=None
                ),
            )
            for options in (way for way in dict.fromkeys(ways) if way != ReadOptions()):
                self.options = options
                if (read := self.read()) and kept_columns(table, read):
                    return read
        self.options = ReadOptions()
        return self.read()

    def answer(self, question: str, answer: Answer) -> None:
        """Note one of the ``answers``."""
        self.answers = {**self.answers, question: answer}


def _is_utf8(content: bytes) -> bool:
    try:
        return "\0" not in content.decode()
    except UnicodeDecodeError:
        return False
