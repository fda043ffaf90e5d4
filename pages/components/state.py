"""One visitor's data, settings and models. Nothing here is shared between visitors."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import streamlit as st

from capacitas import Capacity, ChoquetRanker
from capacitas.base.progress import Progress
from capacitas.data.grid import ReadOptions
from capacitas.data.reader import Table
from capacitas.evaluation.held_out import Evaluation
from capacitas.export.analysis import Description, Settings
from pages.components.jobs import Job

Value = TypeVar("Value")


@dataclass
class Upload:
    """A file as it came, so that it can be read again with other answers."""

    name: str
    content: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    table: Table | None = None
    fault: Exception | None = None


@dataclass(eq=False)
class Fit:
    """A model and what made it. One opened from a file has no description or settings."""

    model: ChoquetRanker
    source: str
    description: Description | None = None
    settings: Settings | None = None
    warnings: list[str] = field(default_factory=list)
    evaluation: Evaluation | None = None


@dataclass
class Workspace:
    """``edition`` counts the tables loaded; a table's widgets carry it in their key."""

    uploads: dict[str, Upload] = field(default_factory=dict)
    description: Description | None = None
    edition: int = 0
    settings: Settings = field(default_factory=Settings)
    groups: dict[str, str] = field(default_factory=dict)
    fit: Fit | None = None
    capacities: dict[str, Capacity] = field(default_factory=dict)
    job: Job | None = None
    _kept: dict[str, tuple[tuple[object, ...], Any]] = field(default_factory=dict)

    @property
    def busy(self) -> bool:
        """Whether work is under way in the background."""
        return self.job is not None and self.job.running

    def start(self, work: Callable[[Progress], None]) -> None:
        """Do this in the background, in place of any other work."""
        self.stop()
        self.job = Job(work)

    def stop(self) -> None:
        """Cancel any work, and forget how the last went."""
        if self.job is not None:
            self.job.cancel()
        self.job = None

    def use_table(self, description: Description, settings: Settings | None = None) -> None:
        """Work on a new table. The last model stays, marked as stale."""
        self.stop()
        self.description, self.settings = description, settings or Settings()
        self.edition += 1

    def key(self, name: str) -> str:
        """A widget key that starts afresh with each table."""
        return f"{name}_{self.edition}"

    def kept(self, name: str, inputs: tuple[object, ...], compute: Callable[[], Value]) -> Value:
        """``compute()``, done again only when ``inputs`` change. One result is kept a name."""
        if name not in self._kept or self._kept[name][0] != inputs:
            self._kept[name] = inputs, compute()
        return cast(Value, self._kept[name][1])


def workspace() -> Workspace:
    """This visitor's workspace."""
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    return cast(Workspace, st.session_state["workspace"])
