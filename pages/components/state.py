"""One visitor's data, settings and models. Nothing here is shared between visitors."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import streamlit as st

from capacitas import Capacity, InputError
from capacitas._util.jobs import Job
from capacitas._util.progress import Progress
from capacitas.study.labels.analysis import LabelAnalysis
from capacitas.study.labels.description import LabelDescription
from capacitas.study.options.analysis import Analysis, Compared
from capacitas.study.options.corrections import moved_to
from capacitas.study.options.description import Description
from capacitas.study.options.settings import Settings
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import Table
from capacitas.tables.roles import is_called_grade
from pages.components.departures import on_departure

Value = TypeVar("Value")


@dataclass
class Upload:
    """A file as it came, so that it can be read again with other answers.

    ``matched`` is its table with the columns and levels that a model knows.
    """

    name: str
    content: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    table: Table | None = None
    matched: Table | None = None
    fault: Exception | None = None


@dataclass
class Workspace:
    """The table is described both ways, and ``task`` says which is meant.

    ``edition`` counts the tables loaded; a table's widgets carry it in their key. ``given`` is the
    last capacity that was opened from a file. ``carried`` tells what a corrected table has kept.
    ``comparisons`` has, by file name, the table's edition and its comparison of methods.
    """

    uploads: dict[str, Upload] = field(default_factory=dict)
    task: str = "options"
    description: Description | None = None
    rankings: LabelDescription | None = None
    learners: tuple[str, ...] = ("choquet", "linear", "neighbors", "tree", "forest")
    label_fit: LabelAnalysis | None = None
    edition: int = 0
    settings: Settings = field(default_factory=Settings)
    groups: dict[str, str] = field(default_factory=dict)
    fit: Analysis | None = None
    carried: str | None = None
    given: Capacity | None = None
    capacities: dict[str, Capacity] = field(default_factory=dict)
    comparisons: dict[str, tuple[int, Compared]] = field(default_factory=dict)
    job: Job | None = None
    _said_graded: bool = True
    _kept: dict[str, tuple[tuple[object, ...], Any]] = field(default_factory=dict)

    @property
    def busy(self) -> bool:
        """Whether work is under way in the background."""
        return self.job is not None and self.job.running

    def change_since(self, fit: Analysis | LabelAnalysis) -> str | None:
        """What now differs from what made a model, if anything."""
        if fit.description is None or self.description is None or self.rankings is None:
            return None
        if fit.description.table is not self.description.table:
            return "other data has been loaded"
        if isinstance(fit, LabelAnalysis):
            has_choice = fit.model.n_features_in_ > 0
            changes = {
                "the reading of the table has": fit.description.choices != self.rankings.choices,
                "the choice of learners has": has_choice and fit.learners != self.learners,
            }
        else:
            changes = {
                "the column table has": fit.description.columns != self.description.columns,
                "the judgements have": fit.description.judgements != self.description.judgements,
                "the settings have": fit.settings != self.settings,
            }
        return next((f"{what} changed" for what, changed in changes.items() if changed), None)

    @property
    def compared(self) -> Compared | None:
        """The comparison that was made on the current table, if any."""
        return next((run for at, run in self.comparisons.values() if at == self.edition), None)

    def whole(self, fit: Analysis) -> Analysis:
        """A fit as it is exported: with the groups of criteria, and its table's comparison."""
        tables = [
            described and described.table for described in (fit.description, self.description)
        ]
        compared = self.compared if tables[0] is tables[1] else fit.compared
        return replace(fit, groups=dict(self.groups), compared=compared)

    def start(self, work: Callable[[Progress], None], *, all_cores: bool = False) -> None:
        """Do this in the background, in place of any other work."""
        self.stop()
        self.job = Job(work, all_cores=all_cores)

    def stop(self) -> None:
        """Cancel any work, and forget how the last went."""
        if self.job is not None:
            self.job.cancel()
        self.job = None

    def close(self) -> None:
        """Cancel any work, and let go of all data."""
        self.stop()
        vars(self).update(vars(Workspace()))

    @property
    def graded(self) -> bool:
        """Whether the options have grades; before there is a table, whether they are said to."""
        return self._said_graded if self.description is None else self.description.graded

    def choose_task(self, task: str) -> None:
        """Take rows as graded "options", as "ungraded" ones, or as cases that rank "labels"."""
        self.task = "labels" if task == "labels" else "options"
        self._said_graded = task != "ungraded"
        if self.description is not None and task != "labels" and self.graded != self._said_graded:
            self.description = self.description.edited(graded=self._said_graded)

    def use_table(self, table: Table) -> None:
        """Work on a new table, at the task it seems to be for. The last model stays, as stale.

        A table with the same columns is taken for a corrected one, and keeps what was said.
        """
        self.stop()
        before, said_so = self.description, self.task == "labels" and self.description is None
        self.rankings, self.carried = LabelDescription(table), None
        if before is not None and list(before.table.frame) == list(table.frame):
            self.description, self.carried = moved_to(before, table)
        else:
            graded = self.graded or any(map(is_called_grade, table.frame.columns))
            self.description = Description(table, graded=graded)
            self.settings, self.groups = Settings(), {}
            self.task = "labels" if said_so or self.rankings.is_evident else "options"
        self.edition += 1
        if self.given is not None and self.fit and self.fit.is_given:
            with suppress(InputError):  # A table without its criteria is not meant for it.
                self.task, self.description = "options", self.description.for_capacity(self.given)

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
        space = st.session_state["workspace"] = Workspace()
        on_departure(space.close)
    return cast(Workspace, st.session_state["workspace"])
