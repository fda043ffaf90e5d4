"""Long work in a thread, so that clicks neither discard nor repeat it."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack

from capacitas._util.errors import InputError, SolverError
from capacitas._util.progress import Progress

# Shared by all visitors; further jobs wait their turn.
WORKERS = 3
_PLACES = threading.BoundedSemaphore(WORKERS)
# Held for the sole use of joblib's worker processes, which cancelling a job shuts down.
_PROCESSES = threading.BoundedSemaphore(1)


class _Cancelled(Exception):
    pass


class Job:
    """Runs ``work(progress)`` in its turn. After `cancel`, its next report of progress ends it."""

    def __init__(self, work: Callable[[Progress], None], *, all_cores: bool = False) -> None:
        self._needs = [_PROCESSES, _PLACES] if all_cores else [_PLACES]
        self.share, self.activity = 0.0, "Waiting for other work to finish"
        self.error: str | None = None
        self.cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        """Whether a result may still come."""
        return self._thread.is_alive() and not self.cancelled

    def cancel(self) -> None:
        """Ask the work to stop."""
        self.cancelled = True

    def wait(self, seconds: float) -> None:
        """Return when the work has ended, or after this long."""
        self._thread.join(seconds)

    def _report(self, share: float, activity: str) -> None:
        if self.cancelled:
            raise _Cancelled
        self.share, self.activity = min(1.0, max(self.share, share)), activity

    def _run(self, work: Callable[[Progress], None]) -> None:
        try:
            with ExitStack() as held:
                for need in self._needs:
                    while not need.acquire(timeout=0.2):
                        self._report(0, self.activity)
                    held.callback(need.release)
                self._report(0, "Starting")
                work(self._report)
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
