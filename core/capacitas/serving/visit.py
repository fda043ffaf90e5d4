"""One browser's studies: the one at hand, which all its tabs share, and those that it has left."""

import itertools
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast
from uuid import uuid4

from capacitas._util.errors import InputError
from capacitas._util.wording import quoted
from capacitas.formats.store import MOST_STUDIES, BrowserStore, ChangedElsewhere, Entry
from capacitas.study.options.fits import Compared
from capacitas.study.workspace import Workspace
from capacitas.tables.reader import Table

Value = TypeVar("Value")
# No two are alike, even after a restart, so that no widget takes a value meant for another.
_EDITIONS = itertools.count(time.time_ns() // 1_000_000)
# Descriptions, results and what pages have worked out take about twice as much again as a table.
_TIMES_THE_TABLE = 3
_FEW_CELLS, _FEW_BYTES = 100_000, 1_000_000
_SECONDS_BETWEEN_LARGE_TRIES = 5


@dataclass(eq=False, kw_only=True)
class Visit(Workspace):
    """Whoever reads or edits it holds the ``lock``. ``edition`` changes with each table or study.

    The ``store`` is written only if the visit ``is_on_disk``. A study that is left without being
    there stays in memory. ``fault`` says why the last save failed, ``notice`` what a page should
    tell once, and ``request`` what a click has asked the next to do.
    """

    store: BrowserStore
    is_on_disk: bool
    is_local: bool
    has_cookie: bool
    seen: float = 0.0
    fault: str | None = None
    notice: str | None = None
    request: Callable[[], None] | None = None
    #: By tab and file name, what makes each download that has been offered in this edition.
    downloads: dict[str, dict[str, Callable[[], bytes]]] = field(default_factory=dict)
    edition: int = field(default_factory=_EDITIONS.__next__)
    lock: "threading.RLock" = field(default_factory=threading.RLock)
    # Taken after ``lock``. It guards the identity, what is known of the disk, and the next field.
    _writing: "threading.RLock" = field(default_factory=threading.RLock)
    #: The studies that were left unsaved, and when.
    _unsaved: dict[Workspace, float] = field(default_factory=dict)
    _is_resumed: bool = False
    _next_try: float = 0.0
    _cache: dict[str, tuple[tuple[object, ...], Any]] = field(default_factory=dict)

    def _begin_edition(self) -> None:
        self.edition, self._cache, self.downloads, self.request = next(_EDITIONS), {}, {}, None

    def _take(self, table: Table, source: Workspace | None) -> None:
        super()._take(table, source)
        self._begin_edition()

    def _leave(self) -> None:
        with self.lock, self._writing:
            self.stop()
            self._next_try = 0.0
            self.save()
            if (work := self.copy()) and not work.is_saved:
                self._unsaved = dict([*self._unsaved.items(), (work, time.time())][-MOST_STUDIES:])
            super()._leave()
            self._begin_edition()

    def _enter(self, other: Workspace) -> None:
        with self.lock, self._writing:
            self._discard(other.identity)
            super()._enter(other)
            if self.is_on_disk:
                self.store.enter(self.identity)

    def _discard(self, identity: str) -> None:
        """Let go of a study that was left."""
        self._unsaved = {w: left for w, left in self._unsaved.items() if w.identity != identity}
        self._cache.pop(f"compared_{identity}", None)
        if self.previous is not None and self.previous.identity == identity:
            self.previous, self.carried = None, None

    def _empty(self) -> None:
        self.stop()
        vars(self).update(vars(Workspace()))
        self._begin_edition()

    def clear(self) -> None:
        """Cancel any work, and let go of all that is in memory."""
        self._empty()
        self._unsaved = {}

    def key(self, name: str) -> str:
        """A widget key that starts afresh with each table."""
        return f"{name}_{self.edition}"

    def cached(self, name: str, inputs: tuple[object, ...], compute: Callable[[], Value]) -> Value:
        """``compute()``, done again only when ``inputs`` change. One result is kept a name."""
        if name not in self._cache or self._cache[name][0] != inputs:
            self._cache[name] = inputs, compute()
        return cast(Value, self._cache[name][1])

    @property
    def _in_memory(self) -> list[Workspace]:
        return [work for work in (self, self.previous, *self._unsaved) if work is not None]

    @property
    def size(self) -> int:
        """Roughly the bytes that it takes."""
        return _size_of(self._in_memory)

    @property
    def size_left_unsaved(self) -> int:
        """Of that, what the studies take that were left in memory."""
        return _size_of(list(self._unsaved))

    @property
    def can_come_back(self) -> bool:
        """Whether dropping it from memory would lose no study."""
        is_safe = self.is_saved or not (self.title or self.uploads)
        return is_safe and not (self.busy or self._unsaved)

    @property
    def is_quickly_saved(self) -> bool:
        """Whether its table is small, and its models were when it was last saved."""
        cells = 0 if self.table is None else self.table.frame.size
        return cells <= _FEW_CELLS and self.last_save.size <= _FEW_BYTES

    def studies(self) -> list[Entry]:
        """All but the one at hand, the last used first."""
        entries = {entry.identity: entry for entry in self.store.entries()}
        for work, left in self._unsaved.items():
            entries[work.identity] = Entry(work.identity, str(work.title), work.rows, left)
        entries.pop(self.identity, None)
        return sorted(entries.values(), key=lambda entry: -entry.used)

    def comparisons(self) -> list[Compared]:
        """Of methods, from all its studies: one a data set, the last used last."""
        runs: list[Compared] = []
        in_memory = {work.identity: work for work in self._in_memory}
        for entry in reversed(self.studies()):
            if entry.identity in in_memory:
                runs += in_memory[entry.identity].options.comparisons
            elif entry.may_have_comparisons:
                read = partial(self._comparisons_on_disk, entry.identity)
                runs += self.cached(f"compared_{entry.identity}", (entry.used,), read)
        return list({run.fingerprint: run for run in (*runs, *self.options.comparisons)}.values())

    def _comparisons_on_disk(self, identity: str) -> tuple[Compared, ...]:
        with suppress(InputError):  # Opening a damaged study tells of it.
            return self.store.load(identity).options.comparisons
        return ()

    def save(self) -> None:
        """Write what the disk lacks, and take up what another server has done to it.

        It does nothing while a page is at work on the study. What fails is tried again.
        """
        if not self.is_on_disk or not self.lock.acquire(blocking=False):
            return
        with self._writing:
            try:
                with suppress(OSError):  # Writing tells of a bad disk.
                    self._follow_disk()
                at_hand = self.copy()
            finally:
                self.lock.release()
            waiting = [work for work in (at_hand, *self._unsaved) if work and not work.is_saved]
            if not waiting or time.monotonic() < self._next_try:
                return
            faults = ["It failed unexpectedly; the server's log has the details."]
            try:
                faults = [fault for work in waiting if (fault := self._write(work))]
            finally:
                self._unsaved = {w: left for w, left in self._unsaved.items() if not w.is_saved}
                self.fault = faults[0] if faults else None
                if faults and not self.is_quickly_saved:
                    self._next_try = time.monotonic() + _SECONDS_BETWEEN_LARGE_TRIES

    def _write(self, work: Workspace) -> str | None:
        """Gives the fault, if there is one."""
        try:
            self.store.save(work, is_current=work.identity == self.identity)
        except ChangedElsewhere:  # Under a new identity, it and the other server's are both kept.
            old, new = work.identity, uuid4().hex
            for copy in (work, *self._in_memory):
                if copy.identity == old:
                    copy.identity = new
            self.notice = (
                f"Another server has changed {quoted(str(work.title))} meanwhile. Both versions "
                "are kept, and the Data page lists the other."
            )
            return self._write(work)
        except InputError as fault:
            return str(fault)
        return None

    def _follow_disk(self) -> None:
        """A study that is unchanged here goes on as it is on disk, or not at all."""
        previous = self.previous
        if previous and previous.is_saved and self.store.is_deleted(previous.identity):
            self._discard(previous.identity)
        if not self.is_saved:
            return
        if self.store.is_deleted(self.identity):
            self._empty()
            self.notice = "That study has been deleted elsewhere, or has expired."
        elif not self.busy and self.store.revision(self.identity) != self.last_save.revision:
            try:
                work = self.store.load(self.identity)
            except InputError:  # It is damaged on disk, and whole here.
                self.last_save.state = ()
            else:
                self._become(work)
                self.uploads, self.last_save = work.uploads, work.last_save

    def resume(self) -> None:
        """At first, bring back the study that was open last."""
        with self.lock:
            if not self._is_resumed:
                self._is_resumed = True
                self.fault = self.store.fault() if self.is_on_disk else None
                if identity := self.store.current:
                    self.reopen(identity)
                    if self.identity != identity:
                        self.store.leave()

    def reopen(self, identity: str) -> None:
        """Go on with another of its `studies`. The one at hand stays among them."""
        with self.lock, self._writing:
            if identity == self.identity:
                return
            unsaved = {work.identity: work for work in self._unsaved}
            try:
                self._enter(unsaved.get(identity) or self.store.load(identity))
            except InputError as fault:
                self.notice = str(fault)

    def close(self) -> None:
        """Leave the study in the list, and start anew; unless it could not be saved."""
        with self.lock, self._writing:
            self.save()
            if not self.fault:
                self._leave()
                self._empty()
                self.store.leave()

    def forget(self, identity: str | None = None) -> None:
        """Delete a study from memory and disk; without an identity, all of this browser's."""
        with self.lock, self._writing:
            if identity is None:
                self.clear()
            elif identity == self.identity:
                self._empty()
            else:
                self._discard(identity)
            try:
                self.store.delete(identity)
            except InputError as fault:
                self.notice = str(fault)
            # There may now be room for what could not be saved.
            self.fault, self._next_try = self.store.fault() if self.is_on_disk else None, 0.0


def _size_of(studies: list[Workspace]) -> int:
    uploads = [upload for work in studies for upload in list(work.uploads.values())]
    tables = {table for work in studies for table in work.tables}
    tables |= {upload.table for upload in uploads if upload.table}
    held = _TIMES_THE_TABLE * sum(table.size for table in tables)
    return held + sum(len(upload.content) for upload in uploads)
