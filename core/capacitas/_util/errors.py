"""The errors and warnings that Capacitas gives on purpose."""

import inspect
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Self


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
    """Something in the data was left out, clipped or guessed. Its ``code`` says what."""

    @property
    def code(self) -> str:
        """That of its finding."""
        return Finding.of(self.args[0]).code


class Finding(str):
    """A sentence about the data. Programs go by its ``code``, and never by its words.

    ``columns`` are those that it is about, and a ``cure`` is a step that the app can take.
    """

    code: str
    columns: tuple[str, ...]
    cure: Any

    def __new__(cls, text: str, code: str, columns: Iterable[Any] = (), cure: Any = None) -> Self:
        finding = super().__new__(cls, text)
        finding.code, finding.columns, finding.cure = code, tuple(map(str, columns)), cure
        return finding

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return str(self), self.code

    @classmethod
    def of(cls, message: str, code: str = "note") -> "Finding":
        """The message itself if it is one, or else with this code."""
        return message if isinstance(message, Finding) else cls(message, code)

    @property
    def column(self) -> str | None:
        """The first of the ``columns``."""
        return next(iter(self.columns), None)

    def reworded(self, text: str) -> "Finding":
        """The same finding in other words."""
        return Finding(text, self.code, self.columns, self.cure)

    def as_data(self) -> dict[str, Any]:
        """As JSON holds it."""
        return {"code": self.code, "columns": list(self.columns), "text": str(self)}


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def warn(
    text: str,
    code: str,
    columns: Iterable[Any] = (),
    category: type[Warning] = DataWarning,
) -> None:
    """Give a `Finding` to the enclosing `collect_warnings`, or else to Python."""
    warn_again([Finding(text, code, columns)], category)


def warn_again(messages: Iterable[str], category: type[Warning] = DataWarning) -> None:
    """Pass on warnings that were collected."""
    collected = _collected.get()
    for message in messages:
        if collected is None:
            warnings.warn(category(message), stacklevel=_depth_of_caller())
        elif message not in collected:
            collected.append(message)


def _depth_of_caller() -> int:
    """The stack level of the first frame outside this package, as seen from `warn_again`."""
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
        warn(str(error), "step_failed")
