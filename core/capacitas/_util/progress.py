"""Progress reports from long work. A callback cancels the work by raising."""

from collections.abc import Callable
from typing import TypeAlias

#: Called with the share of the work that is done, from 0 to 1, and what is being done now.
Progress: TypeAlias = Callable[[float, str], None]


def silent(share: float, activity: str) -> None:
    """The callback that reports nothing."""


def part(progress: Progress, start: float, end: float, activity: str | None = None) -> Progress:
    """A callback for the part of the work from ``start`` to ``end``, optionally renamed."""
    return lambda share, inner: progress(start + share * (end - start), activity or inner)
