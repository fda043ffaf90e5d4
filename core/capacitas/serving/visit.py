"""One browser's workspace, which all its tabs share, and its copy on disk."""

import itertools
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from capacitas._util.errors import InputError
from capacitas.formats.store import Shelf
from capacitas.study.workspace import Workspace
from capacitas.tables.reader import Table

Value = TypeVar("Value")
# No two are alike, even after a restart, so that no widget takes a value meant for another.
_EDITIONS = itertools.count(time.time_ns() // 1_000_000)
# Descriptions, results and what pages have worked out take about twice as much again as a table.
_TIMES_THE_TABLE = 3
_FEW_CELLS, _FEW_BYTES = 100_000, 1_000_000


@dataclass(eq=False)
class Visit(Workspace):
    """Whoever reads or edits it holds the ``lock``.

    ``edition`` changes with each table loaded, and ``uploads_key`` whenever it is cleared.
    With a ``shelf``, studies are also kept on disk. ``fault`` says why the last save failed, and
    ``notice`` what a page should tell once.
    """

    shelf: Shelf | None = None
    is_local: bool = False
    has_cookie: bool = True
    seen: float = 0.0
    fault: str | None = None
    notice: str | None = None
    edition: int = field(default_factory=_EDITIONS.__next__)
    uploads_key: int = field(default_factory=_EDITIONS.__next__)
    lock: "threading.RLock" = field(default_factory=threading.RLock)
    _writing: threading.Lock = field(default_factory=threading.Lock)
    _saved: dict[str, tuple[object, ...]] = field(default_factory=dict)
    _forgotten: set[str] = field(default_factory=set)
    _is_resumed: bool = False
    _written: int = 0
    _cache: dict[str, tuple[tuple[object, ...], Any]] = field(default_factory=dict)

    def use_table(self, table: Table, *, afresh: bool = False) -> None:
        self.save()
        super().use_table(table, afresh=afresh)
        self.edition, self._cache = next(_EDITIONS), {}

    def undo_load(self) -> None:
        """Go back to how things stood before the last table or file was loaded."""
        self.save()
        self.go_back()
        self.uploads.pop("data", None)
        self.edition = next(_EDITIONS)

    def key(self, name: str) -> str:
        """A widget key that starts afresh with each table."""
        return f"{name}_{self.edition}"

    def cached(self, name: str, inputs: tuple[object, ...], compute: Callable[[], Value]) -> Value:
        """``compute()``, done again only when ``inputs`` change. One result is kept a name."""
        if name not in self._cache or self._cache[name][0] != inputs:
            self._cache[name] = inputs, compute()
        return cast(Value, self._cache[name][1])

    @property
    def size(self) -> int:
        """Roughly the bytes that it takes."""
        uploads = list(self.uploads.values())
        tables = {*self.tables, *(self.previous.tables if self.previous else ())}
        tables |= {upload.table for upload in uploads if upload.table}
        held = _TIMES_THE_TABLE * sum(table.size for table in tables)
        return held + sum(len(upload.content) for upload in uploads)

    @property
    def can_come_back(self) -> bool:
        """Whether dropping it from memory would lose no study."""
        is_saved = not self.fault and _same(self._saved.get(self.identity), self.state)
        return not self.busy and (is_saved or not (self.table or self.study.fit or self.uploads))

    @property
    def is_quickly_saved(self) -> bool:
        """Whether its table is small, and its models were when it was last saved."""
        cells = 0 if self.table is None else self.table.frame.size
        return cells <= _FEW_CELLS and self._written <= _FEW_BYTES

    def clear(self) -> None:
        """Cancel any work, and let go of all that is in memory."""
        self.stop()
        vars(self).update(vars(Workspace()), _cache={}, _saved={}, _written=0)
        self.edition = self.uploads_key = next(_EDITIONS)

    def save(self) -> None:
        """Write the study to disk, if it has changed and no page is at work on it."""
        if self.shelf is None or not self.lock.acquire(blocking=False):
            return
        try:
            work, state = self.copy(), self.state
        finally:
            self.lock.release()
        with self._writing:
            if not work or work.identity in self._forgotten:
                return
            if not _same(self._saved.get(work.identity), state):
                self._saved = {work.identity: state}
                self.fault = "It failed unexpectedly; the server's log has the details."
                try:
                    self._written = self.shelf.save(work)
                    self.fault = None
                except InputError as fault:
                    self.fault = str(fault)

    def resume(self) -> None:
        """At first, bring back the study that was open last."""
        with self.lock:
            if self.shelf is not None and not self._is_resumed:
                self._is_resumed, self.fault = True, self.shelf.fault()
                if identity := self.shelf.current:
                    self.reopen(identity)

    def reopen(self, identity: str) -> None:
        """Go on with a study on disk. The one at hand stays there."""
        assert self.shelf is not None
        self.save()
        try:
            with self._writing:
                work = self.shelf.load(identity)
        except InputError as fault:
            self.notice = str(fault)
            return
        previous = self.copy()
        work.options = self.options.succeeded_by(work.options)
        self.clear()
        vars(self).update(vars(work), previous=previous)
        self._saved = {identity: self.state}

    def close(self) -> None:
        """Leave the study on disk, and start anew; unless it could not be saved."""
        self.save()
        if self.shelf is not None and not self.fault:
            self.clear()
            with self._writing:
                self.shelf.leave()

    def forget(self, identity: str | None = None) -> None:
        """Delete a study from memory and disk; without an identity, all of this browser's."""
        held = [
            work for work in (self, self.previous) if work and identity in (None, work.identity)
        ]
        with self._writing:
            self._forgotten |= {work.identity for work in held}
            if self.fault:  # There may now be room for the study at hand.
                self._saved = {}
            try:
                if self.shelf is not None:
                    self.shelf.delete(identity)
            except InputError as fault:
                self.notice = str(fault)
        if self in held:
            self.clear()
            self.fault = self.shelf.fault() if self.shelf else None
        elif held:
            self.previous, self._cache = None, {}


def _same(first: tuple[object, ...] | None, second: tuple[object, ...]) -> bool:
    return first is not None and all(a is b for a, b in zip(first, second, strict=True))
