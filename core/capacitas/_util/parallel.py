"""Running independent pieces of work, with the same result on any number of workers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from numbers import Real
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from capacitas._util.errors import InputError
from capacitas._util.progress import Progress, part, silent

Task = TypeVar("Task")
Result = TypeVar("Result")


def check_jobs(n_jobs: object) -> None:
    """Refuse what is no number of workers."""
    if n_jobs is not None and not (isinstance(n_jobs, Real) and abs(float(n_jobs)) >= 1):
        raise InputError(
            f"n_jobs is {n_jobs!r}, which gives no worker. Use 1 or more, or -1 for every core."
        )


def run_each(
    work: Callable[[Task, Progress], Result],
    tasks: Sequence[Task],
    *,
    n_jobs: int | None,
    progress: Progress = silent,
) -> list[Result]:
    """``work(task, progress)`` for each task, in order, through joblib's active backend."""
    from joblib.parallel import Parallel, delayed, get_active_backend  # Scoring does without it.

    check_jobs(n_jobs)
    streams = get_active_backend()[0].supports_return_generator  # "multiprocessing" does not.
    parallel = Parallel(n_jobs=n_jobs, return_as="generator" if streams else "list")
    count = len(tasks)
    if parallel.n_jobs == 1:
        return [work(t, part(progress, i / count, (i + 1) / count)) for i, t in enumerate(tasks)]
    results = []
    for result in parallel(delayed(work)(task, silent) for task in tasks):
        results.append(result)
        progress(len(results) / count, f"{len(results)} of {count} done")
    return results


_lock = threading.Lock()
_limit = ExitStack()
_inside = 0
_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread, until the last of any overlapping callers leaves.

    The solvers' matrices are small: more threads only wait on each other, and change the rounding.
    """
    global _inside
    with _lock:
        if _inside == 0:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _inside += 1
    try:
        yield
    finally:
        with _lock:
            _inside -= 1
            if _inside == 0:
                _limit.close()
