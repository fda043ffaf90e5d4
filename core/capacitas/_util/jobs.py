"""Long work that takes effect in one step or not at all, and a thread to do it in."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from capacitas._util.errors import InputError, SolverError
from capacitas._util.progress import Progress, silent

# Shared by all visitors; further jobs wait their turn.
WORKERS = 3
_PLACES = threading.BoundedSemaphore(WORKERS)
# Held for the sole use of joblib's worker processes, which cancelling a job shuts down.
_PROCESSES = threading.BoundedSemaphore(1)
# Seconds in which a page can draw a preview, before the work takes the interpreter again.
_TIME_TO_DRAW = 0.6
Result = TypeVar("Result")


@dataclass(frozen=True)
class Work(Generic[Result]):
    """``compute(progress, preview)`` changes nothing; ``keep`` then takes its result.

    Work that ``has_preview`` first passes ``preview`` a result that is usable, though not whole.
    """

    compute: Callable[[Progress, Callable[[Result], None]], Result]
    keep: Callable[[Result], None]
    all_cores: bool = False
    has_preview: bool = False

    def run(
        self, progress: Progress = silent, preview: Callable[[Result], None] = lambda _: None
    ) -> Result:
        """Do it here and now."""
        self.keep(result := self.compute(progress, preview))
        return result


class _Cancelled(Exception):
    pass


class Job:
    """Does the work in its turn. It ends once: "kept", "failed" (see ``error``) or "cancelled"."""

    def __init__(self, work: Work[Any]) -> None:
        self.share, self.activity = 0.0, "Waiting for other work to finish"
        self.outcome: Literal["kept", "failed", "cancelled"] | None = None
        self.error: str | None = None
        self.work, self._preview, self._ending = work, None, threading.Lock()
        self._is_awaited = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        """Whether a result may still come."""
        return self.outcome is None

    @property
    def preview(self) -> Any:
        """While it runs, the result so far, if there is one."""
        return self._preview if self.running else None

    def cancel(self) -> None:
        """Keep nothing, unless it has ended. The work stops at its next report of progress."""
        self._end("cancelled")

    def keep_preview(self) -> None:
        """Stop, and settle for the result so far."""
        if (preview := self.preview) is not None:
            self._end("kept", preview)

    def wait(self, seconds: float) -> None:
        """Return when the work has ended, or after this long. It then pauses for no preview."""
        self._is_awaited.set()
        self._thread.join(seconds)

    def _end(self, outcome: Literal["kept", "failed", "cancelled"], result: Any = None) -> None:
        with self._ending:
            if self.running:
                if outcome == "kept":
                    self.work.keep(result)
                self.outcome, self._preview = outcome, None

    def _report(self, share: float, activity: str) -> None:
        if not self.running:
            raise _Cancelled
        self.share, self.activity = min(1.0, max(self.share, share)), activity

    def _show(self, preview: Any) -> None:
        self._preview = preview
        self._is_awaited.wait(_TIME_TO_DRAW)

    def _run(self) -> None:
        try:
            with ExitStack() as held:
                for need in [_PROCESSES, _PLACES] if self.work.all_cores else [_PLACES]:
                    while not need.acquire(timeout=0.2):
                        self._report(0, self.activity)
                    held.callback(need.release)
                self._report(0, "Starting")
                self._end("kept", self.work.compute(self._report, self._show))
        except _Cancelled:
            pass
        except (InputError, SolverError) as error:
            self.error = str(error)
        except MemoryError:
            self.error = "The machine ran out of memory. Use a smaller k, or fewer rows."
        except Exception as error:
            logging.getLogger(__name__).exception("Background work failed")
            self.error = (
                f"The work failed unexpectedly ({type(error).__name__}). Try other settings; the "
                "server's log has the details."
            )
        self._end("failed")
