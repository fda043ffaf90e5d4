"""All visitors' work: finding it again, saving it, and letting it go."""

import logging
import os
import threading
import time
from pathlib import Path
from typing import Annotated, Self
from uuid import uuid4

import platformdirs
from pydantic import Field, ValidationError

from capacitas._util.errors import InputError
from capacitas._util.files import MB
from capacitas._util.validation import Record, input_error
from capacitas.formats.store import Store
from capacitas.serving.visit import Visit

_Amount = Annotated[float, Field(ge=0)]
_MOST_VISITS = 500
# A page may be loading, or its connection coming back.
_LEAST_SECONDS = 5
_SECONDS_ONCE_SAVED, _SECONDS_BETWEEN_EXPIRIES = 600, 3600


class Limits(Record):
    """What the operator sets, each as ``CAPACITAS_`` and its name. docs/serving.md lists them."""

    folder: Path | None = None
    keep_days: _Amount = 30
    disk_mb: _Amount = 2_000
    keep_hours: _Amount = 24
    memory_mb: _Amount = 4_000

    @classmethod
    def from_environment(cls) -> Self:
        """Raises `InputError` for a value that is no number."""
        given = {name: os.environ.get(f"CAPACITAS_{name.upper()}") for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as error:
            raise input_error(error, f"CAPACITAS_{error.errors()[0]['loc'][0]}".upper()) from None


class Visitors:
    """One `Visit` a browser. `tend` must be called now and then."""

    def __init__(self, limits: Limits) -> None:
        folder = (
            limits.folder or platformdirs.user_data_path("capacitas", appauthor=False) / "studies"
        )
        self.limits = limits
        days = limits.keep_days or Limits().keep_days  # With 0, what was kept before still expires.
        self.store = Store(folder.expanduser().absolute(), days, limits.disk_mb * MB)
        self._visits: dict[str, Visit] = {}
        self._lock, self._next_expiry = threading.Lock(), 0.0

    def visit(self, browser: str, *, is_local: bool, has_cookie: bool = True) -> Visit:
        """This browser's. It goes to disk only on the user's own machine, or in a named folder."""
        with self._lock:
            if (visit := self._visits.get(browser)) is None:
                may_use_disk = has_cookie and (is_local or self.limits.folder is not None)
                visit = Visit(
                    # Any other gets a part that is empty, and is never written.
                    store=self.store.of(browser if may_use_disk else uuid4().hex),
                    is_on_disk=may_use_disk and self.limits.keep_days > 0,
                    is_local=is_local,
                    has_cookie=has_cookie,
                )
                self._visits[browser] = visit
            visit.seen = time.monotonic()
        visit.resume()
        return visit

    def find(self, browser: str) -> Visit | None:
        """This browser's, if it is in memory."""
        return self._visits.get(browser)

    def make_room(self, size: int, loader: Visit) -> None:
        """Before a visitor loads a file of this size. Raises `InputError` if there is none."""
        self._drop_oldest(size)
        others = sum(visit.size for visit in list(self._visits.values()) if visit is not loader)
        if others and others + size > self.limits.memory_mb * MB:
            raise InputError(
                "The server's memory is taken up by other people's work. Try again later, or use "
                "a smaller file."
            )
        earlier = loader.size_left_unsaved
        if earlier and others + earlier + size > self.limits.memory_mb * MB:
            raise InputError(
                "The server's memory is taken up by your earlier studies. Forget some of them."
            )

    def tend(self) -> bool:
        """Save what has changed, and drop what has expired. Returns whether memory was freed."""
        count, now = len(self._visits), time.monotonic()
        for browser, visit in list(self._visits.items()):
            try:
                visit.save()
            except Exception:  # One visitor's fault must not end the saving of all.
                logging.getLogger(__name__).exception("Saving failed")
            patience = self.limits.keep_hours * 3600
            if visit.can_come_back:
                patience = min(patience, _SECONDS_ONCE_SAVED)
            if now - visit.seen > max(patience, _LEAST_SECONDS):
                self._drop(browser)
        self._drop_oldest(0)
        if now >= self._next_expiry:
            self._next_expiry = now + _SECONDS_BETWEEN_EXPIRIES
            self.store.expire()
        return len(self._visits) < count

    def _drop_oldest(self, wanted: int) -> None:
        """Of those who have left, while there are too many. What can come back goes first."""
        visits = sorted(
            self._visits.copy().items(), key=lambda v: (not v[1].can_come_back, v[1].seen)
        )
        size = wanted + sum(visit.size for _, visit in visits)
        for browser, visit in visits:
            freed = visit.size
            is_over = len(self._visits) > _MOST_VISITS or size > self.limits.memory_mb * MB
            if is_over and self._drop(browser):
                size -= freed

    def _drop(self, browser: str) -> bool:
        with self._lock:
            visit = self._visits.get(browser)
            if visit is None or time.monotonic() - visit.seen <= _LEAST_SECONDS:
                return False
            del self._visits[browser]
        visit.clear()
        return True
