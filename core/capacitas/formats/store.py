"""Studies that the app keeps on disk as they change: a folder a browser, and in it one a study.

A study's ``state`` is the envelope of an analysis file for each job, but for its tables' cells.
Those are Arrow files, named by their checksum and written only once. The state is replaced last
and in one step, so a crash leaves the study as it was before or after.
"""

import gzip
import hashlib
import json
import os
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import pandas as pd
import pyarrow as pa
from pyarrow import feather

from capacitas._util.errors import InputError
from capacitas._util.files import MB, write_file
from capacitas._util.wording import quoted
from capacitas.formats.saved import NewerFormat, study_envelope, study_from
from capacitas.formats.v3.table import tables_of
from capacitas.study.workspace import Workspace
from capacitas.tables.reader import Table

MOST_STUDIES = 50
_STATE, _ABOUT, _CURRENT = "state.json.gz", "about.json", "current"
_FRAMES = ("frame", "texts")
# The store touches nothing in its folder that it has not named itself.
_NAME = re.compile("[0-9a-f]{32,64}")


class Entry(NamedTuple):
    """A study in a list. ``used`` is in seconds since 1970."""

    identity: str
    title: str
    rows: int | None
    used: float


def _folders(parent: Path) -> list[Path]:
    with suppress(OSError):
        return [folder for folder in parent.iterdir() if _NAME.fullmatch(folder.name)]
    return []


def _used(study: Path) -> float:
    with suppress(OSError):
        return study.stat().st_mtime
    return 0.0


@dataclass(frozen=True)
class Store:
    """A study expires ``days`` after it was last used."""

    folder: Path
    days: float
    most_bytes: float

    def shelf(self, browser: str) -> "Shelf":
        """One browser's studies."""
        return Shelf(self, self.folder / browser)

    def size(self) -> int:
        """The bytes that all studies take."""
        total = 0
        for study in (study for shelf in _folders(self.folder) for study in _folders(shelf)):
            with suppress(OSError):  # It has just been deleted.
                total += sum(file.stat().st_size for file in study.iterdir())
        return total

    def is_expired(self, study: Path) -> bool:
        """Whether a study's folder is too old to keep."""
        return time.time() - _used(study) > self.days * 86_400

    def expire(self) -> None:
        """Delete what is too old. With no days to keep studies for, the store is not in use."""
        for shelf in _folders(self.folder) if self.days else ():
            is_idle = self.is_expired(shelf)
            for study in filter(self.is_expired, _folders(shelf)):
                shutil.rmtree(study, ignore_errors=True)
            if is_idle and not _folders(shelf):
                shutil.rmtree(shelf, ignore_errors=True)


@dataclass(frozen=True, eq=False)
class Shelf:
    """Each method raises `InputError` where the disk fails it, or a study is damaged."""

    store: Store
    folder: Path
    _files: WeakKeyDictionary[Table, dict[str, str]] = field(default_factory=WeakKeyDictionary)

    def fault(self) -> str | None:
        """Why nothing can be saved, if that is plain beforehand."""
        nearest = next(
            path for path in (self.folder, *self.folder.parents) if os.path.lexists(path)
        )
        if os.path.isdir(nearest) and os.access(nearest, os.W_OK):  # noqa: PTH112 (it never raises)
            return None
        return "The folder for studies cannot be written."

    def entries(self) -> list[Entry]:
        """The last used first."""
        found = []
        for study in (s for s in _folders(self.folder) if not self.store.is_expired(s)):
            title, rows = "A damaged study", None
            with suppress(OSError, ValueError, LookupError, TypeError):
                about = json.loads((study / _ABOUT).read_bytes())
                title, rows = str(about["title"]), int(about["rows"])
            found.append(Entry(study.name, title, rows, _used(study)))
        return sorted(found, key=lambda entry: -entry.used)

    @property
    def current(self) -> str | None:
        """The study that was open last, unless it was closed or is gone."""
        with suppress(OSError, ValueError):
            identity = (self.folder / _CURRENT).read_text("ascii")
            return next((e.identity for e in self.entries() if e.identity == identity), None)
        return None

    def leave(self) -> None:
        """Have no study open."""
        with suppress(OSError):
            (self.folder / _CURRENT).unlink()

    def save(self, work: Workspace) -> int:
        """The study of the task at hand, and the other if the user has worked on it.

        Gives the bytes that each change to it will write again: all but its tables.
        """
        assert work.table is not None
        study, new = self.folder / work.identity, dict[str, bytes]()
        state: dict[str, Any] = {"task": work.task, "studies": []}
        for own in (work.options, work.labels):
            if own is work.study or own.fit or not own.described.is_untouched:
                envelope = study_envelope(own, without=_FRAMES)
                for data, table in zip(envelope["analysis"]["tables"], tables_of(own), strict=True):
                    data |= self._frames(table, study, new)
                state["studies"].append(envelope)
        about = {"title": work.table.title, "rows": len(work.table.frame)}
        new[_ABOUT] = json.dumps(about).encode()
        new[_STATE] = gzip.compress(json.dumps(state).encode(), 1)
        if self.store.size() + sum(map(len, new.values())) > self.store.most_bytes:
            raise InputError(
                f"The folder for studies is full: its limit is {self.store.most_bytes / MB:,.0f} "
                "MB. Forget some studies."
            )
        try:
            for folder in (self.store.folder, self.folder, study):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            for name, content in new.items():
                write_file(study / name, content, private=True)
            write_file(self.folder / _CURRENT, work.identity.encode(), private=True)
            needed = {data[name] for data in _tables(state) for name in _FRAMES}
            for file in study.iterdir():
                if file.name not in (*needed, *new):
                    file.unlink()
        except (OSError, InputError) as error:
            cause = getattr(error.__context__ or error, "strerror", None)
            raise InputError(f"The folder for studies cannot be written ({cause}).") from None
        for entry in self.entries()[MOST_STUDIES:]:
            self.delete(entry.identity)
        return len(new[_STATE])

    def _frames(self, table: Table, study: Path, new: dict[str, bytes]) -> dict[str, str]:
        """The files of a table's frames. Those that are not on disk yet are added to ``new``."""
        names = self._files.get(table, {})
        if not (names and all(n in new or os.path.lexists(study / n) for n in names.values())):
            for part in _FRAMES:
                frame, sink = pa.Table.from_pandas(getattr(table, part)), pa.BufferOutputStream()
                feather.write_feather(frame, sink)
                content = sink.getvalue().to_pybytes()
                names[part] = hashlib.sha256(content).hexdigest()
                new[names[part]] = content
            self._files[table] = names
        return names

    def load(self, identity: str) -> Workspace:
        """A study as it was saved. It becomes the current one."""
        if (entry := next((e for e in self.entries() if e.identity == identity), None)) is None:
            raise InputError("That study is no longer kept.")
        study, frames = self.folder / identity, dict[str, pd.DataFrame]()
        try:
            state = json.loads(gzip.decompress((study / _STATE).read_bytes()))
            for data in _tables(state):
                for part, name in ((part, data[part]) for part in _FRAMES):
                    if name not in frames:
                        frames[name] = _read_frame(study, name)
                    data[part] = frames[name]
            work = Workspace.holding(list(map(study_from, state["studies"])), state["task"])
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
            self.leave()
            cause = str(error) if isinstance(error, NewerFormat) else "It is damaged."
            raise InputError(
                f"The kept study {quoted(entry.title)} cannot be opened. {cause} Upload its table "
                "again, or open an analysis that you saved."
            ) from None
        work.identity = identity
        with suppress(OSError, InputError):  # It can be read, though it cannot be written.
            os.utime(study)
            write_file(self.folder / _CURRENT, identity.encode(), private=True)
        return work

    def delete(self, identity: str | None) -> None:
        """One study, or all."""
        try:
            for study in _folders(self.folder):
                if identity in (None, study.name):
                    shutil.rmtree(study)
        except OSError as error:
            raise InputError(
                f"The study could not be deleted from disk ({error.strerror})."
            ) from None
        if not _folders(self.folder):
            shutil.rmtree(self.folder, ignore_errors=True)


def _tables(state: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (data for envelope in state["studies"] for data in envelope["analysis"]["tables"])


def _read_frame(study: Path, name: str) -> pd.DataFrame:
    content = (study / name).read_bytes()
    if hashlib.sha256(content).hexdigest() != name:  # Arrow trusts what it reads.
        raise ValueError(name)
    frame: pd.DataFrame = feather.read_feather(pa.BufferReader(content))
    return frame
