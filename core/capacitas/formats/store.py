"""Studies that the app keeps on disk as they change: a folder a browser, and in it one a study.

A study's ``state`` is the envelope of an analysis file for each job, but for its tables' cells.
Those are Arrow files; they and any files to score are named by their checksum, and written only
once. The state is replaced last and in one step, so a crash leaves the study as it was before or
after. Servers that share the folder take turns, by a lock file.
"""

import errno
import gzip
import hashlib
import json
import os
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import pyarrow as pa
from filelock import BaseFileLock, FileLock
from pyarrow import feather

from capacitas._util.errors import InputError
from capacitas._util.files import MB, write_file
from capacitas._util.validation import Record
from capacitas._util.wording import quoted
from capacitas.formats.saved import NewerFormat, study_envelope, study_from
from capacitas.study.uploads import Answer, Upload
from capacitas.study.workspace import LastSave, Workspace, tables_of
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import Table

MOST_STUDIES = 50
_STATE, _ABOUT, _CURRENT = "state.json.gz", "about.json", "current"
_FRAMES = ("frame", "texts")
# The store touches nothing in its folder that it has not named itself.
_NAME = re.compile("[0-9a-f]{32,64}")
_SECONDS_FOR_LOCK = 30


class ChangedElsewhere(Exception):
    """Another server has written a study since this one read it."""


class _SavedUpload(Record):
    name: str
    file: str
    options: ReadOptions
    answers: dict[str, Answer]


class Entry(NamedTuple):
    """A study in a list. ``used`` is in seconds since 1970. A model alone has no ``rows``."""

    identity: str
    title: str
    rows: int | None
    used: float
    may_have_comparisons: bool = True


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

    def of(self, browser: str) -> "BrowserStore":
        """One browser's part."""
        return BrowserStore(self, self.folder / browser)

    def lock(self) -> BaseFileLock:
        """Whoever writes or deletes a study holds it."""
        return FileLock(self.folder / ".lock", timeout=_SECONDS_FOR_LOCK, mode=0o600)

    def size(self) -> int:
        """The bytes that all studies take."""
        total = 0
        for study in (study for browser in _folders(self.folder) for study in _folders(browser)):
            with suppress(OSError):  # It has just been deleted.
                total += sum(file.stat().st_size for file in study.iterdir())
        return total

    def is_expired(self, study: Path) -> bool:
        """Whether a study's folder is too old to keep."""
        return time.time() - _used(study) > self.days * 86_400

    def expire(self) -> None:
        """Delete what is too old."""
        for browser in _folders(self.folder):
            is_idle = self.is_expired(browser)
            for study in filter(self.is_expired, _folders(browser)):
                shutil.rmtree(study, ignore_errors=True)
            if is_idle and not _folders(browser):
                shutil.rmtree(browser, ignore_errors=True)


@dataclass(frozen=True, eq=False)
class BrowserStore:
    """One browser's studies. A method raises `InputError` if the disk fails, or one is damaged."""

    shared: Store
    folder: Path
    _files: WeakKeyDictionary[Table, dict[str, str]] = field(default_factory=WeakKeyDictionary)

    def fault(self) -> str | None:
        """Why nothing can be saved, if that is plain beforehand."""
        nearest = next(filter(os.path.lexists, [self.folder, *self.folder.parents]))
        if os.path.isdir(nearest) and os.access(nearest, os.W_OK):  # noqa: PTH112 (it never raises)
            return None
        return "The folder for studies cannot be written."

    def entries(self) -> list[Entry]:
        """The last used first."""
        entries = []
        for study in (s for s in _folders(self.folder) if not self.shared.is_expired(s)):
            entry = Entry(study.name, "A damaged study", None, _used(study))
            with suppress(OSError, ValueError, LookupError, TypeError):
                about = json.loads((study / _ABOUT).read_bytes())
                rows = None if about["rows"] is None else int(about["rows"])
                compared = bool(about.get("compared", True))
                entry = Entry(study.name, str(about["title"]), rows, entry.used, compared)
            entries.append(entry)
        return sorted(entries, key=lambda entry: -entry.used)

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

    def enter(self, identity: str) -> None:
        """Have this study open. One that cannot be written can still be read."""
        with suppress(OSError, InputError):
            os.utime(self.folder / identity)
            write_file(self.folder / _CURRENT, identity.encode(), private=True)

    def revision(self, identity: str) -> tuple[int, ...] | None:
        """Tells one writing from any other; None if it is not on disk. It may raise `OSError`."""
        try:
            stat = (self.folder / identity / _STATE).stat()
        except FileNotFoundError:
            return None
        return stat.st_mtime_ns, stat.st_size, stat.st_ino

    def is_deleted(self, identity: str) -> bool:
        """Whether a study is gone from a store that is still there."""
        return self.shared.folder.is_dir() and not (self.folder / identity).exists()

    def save(self, work: Workspace, *, is_current: bool = True) -> None:
        """The study of the task at hand, the other if the user has worked on it, and its uploads.

        Raises `ChangedElsewhere` if the disk has another revision than that of its last save.
        """
        study, last, new = self.folder / work.identity, work.last_save, dict[str, bytes]()
        state: dict[str, Any] = {"task": work.task, "studies": [], "uploads": {}}
        for job in (work.options, work.labels):
            if (job.description or job.fit) and (job is work.study or job.holds_work):
                envelope = study_envelope(job, without=_FRAMES)
                for data, table in zip(envelope["analysis"]["tables"], tables_of(job), strict=True):
                    data |= self._frames(table, study, new)
                state["studies"].append(envelope)
        for slot, upload in work.later_uploads.items():
            if not os.path.lexists(study / upload.checksum):
                new[upload.checksum] = upload.content
            saved = _SavedUpload.of(
                name=upload.name,
                file=upload.checksum,
                options=upload.options,
                answers=upload.answers,
            )
            state["uploads"][slot] = saved.model_dump()
        about = {"title": work.title, "rows": work.rows, "compared": bool(work.options.comparisons)}
        new[_ABOUT] = json.dumps(about).encode()
        new[_STATE] = gzip.compress(json.dumps(state).encode(), 1)
        if self.shared.size() + sum(map(len, new.values())) > self.shared.most_bytes:
            raise InputError(
                f"The folder for studies is full: its limit is {self.shared.most_bytes / MB:,.0f} "
                "MB. Forget some studies."
            )
        try:
            self.shared.folder.mkdir(0o700, parents=True, exist_ok=True)
            with self.shared.lock():
                if last.revision and self.revision(work.identity) not in (last.revision, None):
                    raise ChangedElsewhere
                self._write(study, new, _files_of(state))
                last.revision = self.revision(work.identity)
        except (OSError, InputError) as error:
            raise InputError(
                f"The folder for studies cannot be written ({_cause(error)})."
            ) from None
        last.state, last.size = work.state, len(new[_STATE])
        if is_current:
            self.enter(work.identity)
        for entry in self.entries()[MOST_STUDIES:]:
            with suppress(InputError):  # This one is saved all the same.
                self.delete(entry.identity)

    def _write(self, study: Path, new: dict[str, bytes], needed: set[str]) -> None:
        for folder in (self.folder, study):
            folder.mkdir(0o700, exist_ok=True)
        for name, content in new.items():
            write_file(study / name, content, private=True)
        if not all(os.path.lexists(study / name) for name in needed):
            raise FileNotFoundError(errno.ENOENT, "A file has just been deleted")
        for file in study.iterdir():
            if file.name not in (*needed, *new):
                with suppress(OSError):  # The next save deletes it, or Forget does.
                    file.unlink()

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
        """A study as it was saved."""
        if (entry := next((e for e in self.entries() if e.identity == identity), None)) is None:
            raise InputError("That study is no longer kept.")
        study = self.folder / identity
        try:
            with ExitStack() as held:
                with suppress(OSError):  # A folder that cannot be written can still be read.
                    held.enter_context(self.shared.lock())
                revision = self.revision(identity)
                state = json.loads(gzip.decompress((study / _STATE).read_bytes()))
                files = {name: _checked(study, name) for name in _files_of(state)}
            work = _restored(state, files)
        except PermissionError as error:
            raise InputError(f"That study cannot be read ({error.strerror}).") from None
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
            cause = str(error) if isinstance(error, NewerFormat) else "It is damaged."
            raise InputError(
                f"The kept study {quoted(entry.title)} cannot be opened. {cause} Upload its table "
                "again, or open an analysis that you saved."
            ) from None
        work.identity, work.last_save = identity, LastSave(work.state, revision)
        return work

    def delete(self, identity: str | None) -> None:
        """One study, or all."""
        if not _folders(self.folder):
            return
        try:
            with self.shared.lock():
                for study in _folders(self.folder):
                    if identity in (None, study.name):
                        shutil.rmtree(study)
                if not _folders(self.folder):
                    shutil.rmtree(self.folder, ignore_errors=True)
        except OSError as error:
            raise InputError(
                f"The study could not be deleted from disk ({_cause(error)}). Forget it again."
            ) from None


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "Another server is holding it"
    return str(getattr(error, "strerror", None) or getattr(error.__context__, "strerror", error))


def _tables(state: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (data for envelope in state["studies"] for data in envelope["analysis"]["tables"])


def _uploads(state: dict[str, Any]) -> dict[str, _SavedUpload]:
    saved = dict(state["uploads"]) if "uploads" in state else {}  # Version 2 kept none.
    return {slot: _SavedUpload.model_validate(upload) for slot, upload in saved.items()}


def _files_of(state: dict[str, Any]) -> set[str]:
    frames = {data[part] for data in _tables(state) for part in _FRAMES}
    return frames | {upload.file for upload in _uploads(state).values()}


def _checked(study: Path, name: str) -> bytes:
    content = (study / name).read_bytes()
    if hashlib.sha256(content).hexdigest() != name:  # Arrow trusts what it reads.
        raise ValueError(name)
    return content


def _restored(state: dict[str, Any], files: dict[str, bytes]) -> Workspace:
    read_frame = cache(lambda name: feather.read_feather(pa.BufferReader(files[name])))
    for data in _tables(state):
        data.update({part: read_frame(data[part]) for part in _FRAMES})
    work = Workspace.holding(list(map(study_from, state["studies"])), state["task"])
    for slot, saved in _uploads(state).items():
        upload = Upload(saved.name, files[saved.file], saved.options, answers=saved.answers)
        work.uploads[slot], upload.is_later = upload, True
        upload.read()
    return work
