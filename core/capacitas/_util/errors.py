"""The errors and warnings that Capacitas gives on purpose."""

import inspect
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path


class InputError(ValueError):
    """A fault in the user's data or settings. The message names the cause and the cure."""


class Ambiguity(InputError):
    """Input with several readings, which one option settles.

    The app asks it as a question, and the command line names the flag.
    ``choices`` maps each value of the option to its meaning.
    """

    def __init__(self, cause: str, option: str, choices: Mapping[str, str]) -> None:
        super().__init__(cause, option, choices)
        self.cause, self.option, self.choices = cause, option, dict(choices)

    def __str__(self) -> str:
        return f"{self.cause} Pass {' or '.join(f'{self.option}={c!r}' for c in self.choices)}."


class SolverError(RuntimeError):
    """A numerical solver gave no usable answer."""


class DataWarning(UserWarning):
    """Something in the data was left out, clipped or guessed."""


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def warn(message: str, category: type[Warning] = DataWarning) -> None:
    """Give a warning to the enclosing `collect_warnings`, or else to Python."""
    collected = _collected.get()
    if collected is None:
        warnings.warn(message, category, stacklevel=_depth_of_caller())
    elif message not in collected:
        collected.append(message)


def warn_again(messages: Iterable[str]) -> None:
    """Pass on warnings that were collected."""
    for message in messages:
        warn(message)


def _depth_of_caller() -> int:
    """The stack level of the first frame outside this package, as seen from `warn`."""
    package = str(Path(__file__).parents[1])
    frame, depth = inspect.currentframe(), 0
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, depth = frame.f_back, depth + 1
    return depth


@contextmanager
def collect_warnings(into: list[str] | None = None) -> Iterator[list[str]]:
    """Gather the messages of `warn`. Unlike ``warnings.catch_warnings``, this is thread-safe."""
    messages = [] if into is None else into
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


@contextmanager
def blame(source: str) -> Iterator[None]:
    """Put a file's name before the message of any `InputError` raised inside."""
    try:
        yield
    except Ambiguity as error:
        raise Ambiguity(f"{source}: {error.cause}", error.option, error.choices) from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


@contextmanager
def faults_as_warnings() -> Iterator[None]:
    """For an optional step: an `InputError` inside ends the step, and is only a warning."""
    try:
        yield
    except InputError as error:
        warn(str(error))
