"""One browser's studies: the one at hand, which all its tabs share, and those that it has left."""

import itertools
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast
from uuid import uuid4

from capacitas._util.errors import InputError
from capacitas._util.wording import quoted
from capacitas.formats.store import MOST_STUDIES, ChangedElsewhere, Entry, Revision, Shelf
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


class _OnDisk(NamedTuple):
    state: tuple[object, ...]
    revision: Revision | None


@dataclass(eq=False)
class Visit(Workspace):
    """Whoever reads or edits it holds the ``lock``. ``edition`` changes with each table or study.

    The ``shelf`` has the studies on disk, and is written if the visit ``is_on_disk``. One that is
    left without being there is set aside in memory. ``fault`` says why the last save failed,
    ``notice`` what a page should tell once, and ``request`` what a click has asked the next to do.
    """

    shelf: Shelf | None = None
    is_on_disk: bool = False
    is_local: bool = False
    has_cookie: bool = True
    seen: float = 0.0
    fault: str | None = None
    notice: str | None = None
    request: Callable[[], None] | None = None
    edition: int = field(default_factory=_EDITIONS.__next__)
    lock: "threading.RLock" = field(default_factory=threading.RLock)
    # Taken after ``lock``. It guards the identity, and the next two fields.
    _writing: "threading.RLock" = field(default_factory=threading.RLock)
    _saved: dict[str, _OnDisk] = field(default_factory=dict)
    _aside: dict[str, tuple[Workspace, float]] = field(default_factory=dict)
    _is_resumed: bool = False
    _written: int = 0
    _next_try: float = 0.0
    _cache: dict[str, tuple[tuple[object, ...], Any]] = field(default_factory=dict)

    def _take(self, table: Table, source: Workspace | None) -> None:
        super()._take(table, source)
        self.edition, self._cache = next(_EDITIONS), {}

    def _leave(self) -> None:
        with self.lock, self._writing:
            self.stop()
            self._next_try = 0.0
            self.save()
            if (work := self.copy()) and not self._is_saved(work):
                aside = [*self._aside.items(), (work.identity, (work, time.time()))]
                self._aside = dict(aside[-MOST_STUDIES:])
            super()._leave()
            self.edition, self._cache, self.request = next(_EDITIONS), {}, None

    def _enter(self, other: Workspace) -> None:
        with self.lock, self._writing:
            saved = self._saved.get(other.identity)
            self._take_from_aside(other.identity)
            super()._enter(other)
            if saved is not None:
                self._saved[other.identity] = saved
            if self.shelf is not None and self.is_on_disk:
                self.shelf.enter(other.identity)

    def _take_from_aside(self, identity: str) -> None:
        self._aside = {name: kept for name, kept in self._aside.items() if name != identity}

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
        return _size_of(self._held)

    @property
    def size_set_aside(self) -> int:
        """Of that, what the studies take that were left in memory."""
        return _size_of([work for work, _ in self._aside.values()])

    @property
    def _held(self) -> list[Workspace]:
        aside = (work for work, _ in self._aside.values())
        return [work for work in (self, self.previous, *aside) if work is not None]

    def _is_saved(self, work: Workspace) -> bool:
        saved = self._saved.get(work.identity)
        return saved is not None and _same(saved.state, work.state)

    @property
    def can_come_back(self) -> bool:
        """Whether dropping it from memory would lose no study."""
        is_safe = self._is_saved(self) or not (self.title or self.uploads)
        return is_safe and not (self.busy or self._aside)

    @property
    def is_quickly_saved(self) -> bool:
        """Whether its table is small, and its models were when it was last saved."""
        cells = 0 if self.table is None else self.table.frame.size
        return cells <= _FEW_CELLS and self._written <= _FEW_BYTES

    def studies(self) -> list[Entry]:
        """All but the one at hand, the last used first."""
        entries = {entry.identity: entry for entry in self.shelf.entries()} if self.shelf else {}
        for identity, (work, left) in self._aside.items():
            rows = None if work.table is None else len(work.table.frame)
            entries[identity] = Entry(identity, str(work.title), rows, left)
        entries.pop(self.identity, None)
        return sorted(entries.values(), key=lambda entry: -entry.used)

    def comparisons(self) -> list[Compared]:
        """Of methods, from all its studies: one a data set, the last used last."""
        runs: list[Compared] = []
        for entry in reversed(self.studies()):
            if held := next((w for w in self._held if w.identity == entry.identity), None):
                runs += held.options.comparisons
            elif entry.may_have_comparisons:
                read = partial(self._comparisons_on_disk, entry.identity)
                runs += self.cached(f"compared_{entry.identity}", (entry.used,), read)
        return list({run.fingerprint: run for run in (*runs, *self.options.comparisons)}.values())

    def _comparisons_on_disk(self, identity: str) -> tuple[Compared, ...]:
        assert self.shelf is not None
        with suppress(InputError):  # Opening a damaged study tells of it.
            return self.shelf.load(identity).options.comparisons
        return ()

    def clear(self) -> None:
        """Cancel any work, and let go of all that is in memory."""
        self._empty()
        self._saved, self._aside = {}, {}

    def _empty(self) -> None:
        self.stop()
        vars(self).update(vars(Workspace()), _cache={}, _written=0, request=None)
        self.edition = next(_EDITIONS)

    def save(self) -> None:
        """Write what the disk lacks, and take up what another server has done to it.

        It does nothing while a page is at work on the study. What fails is tried again.
        """
        if self.shelf is None or not self.is_on_disk or not self.lock.acquire(blocking=False):
            return
        with self._writing:
            try:
                with suppress(OSError):  # Writing tells of a bad disk.
                    self._follow_disk(self.shelf)
                work = self.copy()
            finally:
                self.lock.release()
            aside = (kept for kept, _ in self._aside.values())
            waiting = [one for one in (work, *aside) if one and not self._is_saved(one)]
            if not waiting or time.monotonic() < self._next_try:
                return
            faults = ["It failed unexpectedly; the server's log has the details."]
            try:
                faults = [fault for one in waiting if (fault := self._write(self.shelf, one))]
            finally:
                self.fault = faults[0] if faults else None
                if faults and not self.is_quickly_saved:
                    self._next_try = time.monotonic() + _SECONDS_BETWEEN_LARGE_TRIES

    def _write(self, shelf: Shelf, work: Workspace) -> str | None:
        """Gives the fault, if there is one."""
        identity, saved = work.identity, self._saved.get(work.identity)
        is_current = identity == self.identity
        try:
            revision, size = shelf.save(work, saved and saved.revision, is_current=is_current)
        except ChangedElsewhere:
            self._branch_off(work)
            return self._write(shelf, work)
        except InputError as fault:
            return str(fault)
        self._saved[identity] = _OnDisk(work.state, revision)
        self._take_from_aside(identity)
        if is_current:
            self._written = size
        return None

    def _branch_off(self, work: Workspace) -> None:
        """Give a study a new identity, so that it and another server's are both kept."""
        old, new = work.identity, uuid4().hex
        for held in (work, *self._held):
            if held.identity == old:
                held.identity = new
        self._aside = {kept.identity: (kept, left) for kept, left in self._aside.values()}
        self.notice = (
            f"Another server has changed {quoted(str(work.title))} meanwhile. Both versions are "
            "kept, and the Data page lists the other."
        )

    def _follow_disk(self, shelf: Shelf) -> None:
        """A study that is unchanged here goes on as it is on disk, or not at all."""
        held = {work.identity for work in self._held}
        self._saved = {name: saved for name, saved in self._saved.items() if name in held}
        previous = self.previous
        if previous and self._is_saved(previous) and shelf.is_deleted(previous.identity):
            self._drop(previous.identity)
        if not self._is_saved(self):
            return
        if shelf.is_deleted(self.identity):
            self._drop(self.identity)
            self.notice = "That study has been deleted elsewhere, or has expired."
            return
        revision = shelf.revision(self.identity)
        if self.busy or revision == self._saved[self.identity].revision:
            return
        try:
            work = shelf.load(self.identity)
        except InputError:  # It is damaged on disk, and whole here.
            self._saved[self.identity] = _OnDisk((), self._saved[self.identity].revision)
            return
        self._become(work)
        self.uploads = work.uploads
        self._saved[self.identity] = _OnDisk(self.state, revision)

    def resume(self) -> None:
        """At first, bring back the study that was open last."""
        with self.lock:
            if self.shelf is not None and not self._is_resumed:
                self._is_resumed = True
                self.fault = self.shelf.fault() if self.is_on_disk else None
                if identity := self.shelf.current:
                    self.reopen(identity)
                    if self.identity != identity:
                        self.shelf.leave()

    def reopen(self, identity: str) -> None:
        """Go on with another of its `studies`. The one at hand stays among them."""
        with self.lock, self._writing:
            if identity in self._aside:
                self._enter(self._aside[identity][0])
            elif identity != self.identity:
                self._reopen_from_disk(identity)
            if self.previous is not None and self.previous.identity == self.identity:
                self.previous = None

    def _reopen_from_disk(self, identity: str) -> None:
        if self.shelf is None:
            self.notice = "That study is no longer kept."
            return
        try:
            revision = self.shelf.revision(identity)
            work = self.shelf.load(identity)
        except OSError as error:
            self.notice = f"That study cannot be read ({error.strerror})."
        except InputError as fault:
            self.notice = str(fault)
        else:
            self._enter(work)
            self._saved[identity] = _OnDisk(self.state, revision)

    def close(self) -> None:
        """Leave the study in the list, and start anew; unless it could not be saved."""
        with self.lock, self._writing:
            self.save()
            if not self.fault:
                self._leave()
                self._empty()
                if self.shelf is not None:
                    self.shelf.leave()

    def forget(self, identity: str | None = None) -> None:
        """Delete a study from memory and disk; without an identity, all of this browser's."""
        with self.lock, self._writing:
            if identity is None:
                self.clear()
            else:
                self._drop(identity)
            if self.shelf is None:
                return
            try:
                self.shelf.delete(identity)
            except InputError as fault:
                self.notice = str(fault)
            # There may now be room for what could not be saved.
            self.fault, self._next_try = self.shelf.fault() if self.is_on_disk else None, 0.0

    def _drop(self, identity: str) -> None:
        self._take_from_aside(identity)
        self._saved.pop(identity, None)
        self._cache.pop(f"compared_{identity}", None)
        if identity == self.identity:
            self._empty()
        elif self.previous is not None and identity == self.previous.identity:
            self.previous, self.carried = None, None


def _size_of(studies: list[Workspace]) -> int:
    uploads = [upload for work in studies for upload in list(work.uploads.values())]
    tables = {table for work in studies for table in work.tables}
    tables |= {upload.table for upload in uploads if upload.table}
    held = _TIMES_THE_TABLE * sum(table.size for table in tables)
    return held + sum(len(upload.content) for upload in uploads)


def _same(first: tuple[object, ...], second: tuple[object, ...]) -> bool:
    return len(first) == len(second) and all(a is b for a, b in zip(first, second, strict=True))
