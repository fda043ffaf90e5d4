"""One visitor's workspace. Nothing here is shared between visitors."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import streamlit as st

from capacitas.study.workspace import Workspace
from capacitas.tables.reader import Table
from pages.components.departures import on_departure

Value = TypeVar("Value")


@dataclass(eq=False)
class Visit(Workspace):
    """A workspace, and what its pages have worked out. ``edition`` counts the tables loaded."""

    edition: int = 0
    _cache: dict[str, tuple[tuple[object, ...], Any]] = field(default_factory=dict)

    def use_table(self, table: Table, *, afresh: bool = False) -> None:
        super().use_table(table, afresh=afresh)
        self.edition += 1

    def undo_load(self) -> None:
        """Go back to how things stood before the last table or file was loaded."""
        self.go_back()
        self.uploads.pop("data", None)
        self.edition += 1

    def close(self) -> None:
        """Cancel any work, and let go of all data."""
        self.stop()
        vars(self).update(vars(Visit()))

    def key(self, name: str) -> str:
        """A widget key that starts afresh with each table."""
        return f"{name}_{self.edition}"

    def cached(self, name: str, inputs: tuple[object, ...], compute: Callable[[], Value]) -> Value:
        """``compute()``, done again only when ``inputs`` change. One result is kept a name."""
        if name not in self._cache or self._cache[name][0] != inputs:
            self._cache[name] = inputs, compute()
        return cast(Value, self._cache[name][1])


def workspace() -> Visit:
    """This visitor's."""
    if "workspace" not in st.session_state:
        space = st.session_state["workspace"] = Visit()
        on_departure(space.close)
    return cast(Visit, st.session_state["workspace"])
