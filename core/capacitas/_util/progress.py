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


def with_bar(progress: Progress | bool) -> Progress:
    """A user's callback; or for True, one that draws a bar on stderr until it is dropped."""
    if callable(progress):
        return progress
    if not progress:
        return silent
    from tqdm import tqdm

    bar = tqdm(
        total=1.0,
        leave=False,
        bar_format="{percentage:3.0f}%|{bar:24}| {elapsed} {desc}",
        miniters=0,
    )

    def draw(share: float, activity: str) -> None:
        bar.set_description_str(activity, refresh=False)
        bar.update(max(min(share, 1) - bar.n, 0))

    return draw
