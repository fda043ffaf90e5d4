"""One visitor's data, settings and models. Nothing here is shared between visitors."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import pandas as pd
import streamlit as st

from capacitas import Capacity, ChoquetRanker
from capacitas.base.progress import Progress
from capacitas.data.columns import Column
from capacitas.data.grid import ReadOptions
from capacitas.data.reader import Table
from capacitas.evaluation.comparison import Comparison
from capacitas.evaluation.held_out import Evaluation
from capacitas.evaluation.label_comparison import LabelAccuracy
from capacitas.export.analysis import Description, Settings
from capacitas.export.findings import settings_summary
from capacitas.export.label_analysis import LabelDescription
from capacitas.export.label_results import best_learner, model_summary
from capacitas.label_ranking.learners.base import LabelRanker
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

    @property
    def summary(self) -> str:
        """The settings that made it."""
        return settings_summary(self.model)

    def change_since(self, space: "Workspace") -> str | None:
        """What now differs from what made the model, if anything."""
        if self.description is None or space.description is None:
            return None
        if self.description.table is not space.description.table:
            return "other data has been loaded"
        if self.description.columns != space.description.columns:
            return "the column table has changed"
        return "the settings have changed" if self.settings != space.settings else None


@dataclass(eq=False)
class LabelFit:
    """Label rankers by their name in the catalogue, and what made them."""

    models: dict[str, LabelRanker]
    source: str
    description: LabelDescription | None = None
    learners: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)
    comparison: dict[str, LabelAccuracy] | None = None
    experiment: pd.DataFrame | None = None
    picked: str | None = None

    @property
    def name(self) -> str:
        """The learner in use: the user's pick, else the best, else the first after the baseline."""
        if self.picked is None and self.comparison is not None:
            return best_learner(self.comparison)
        return self.picked or list(self.models)[:2][-1]

    @property
    def model(self) -> LabelRanker:
        """That learner's model."""
        return self.models[self.name]

    @property
    def summary(self) -> str:
        """What the model in use is."""
        return model_summary(self.model)

    def find(self, kind: type[Value]) -> Value | None:
        """The model of one class, be it the one that an automatic choice made."""
        models = (getattr(model, "best_", model) for model in self.models.values())
        return next((model for model in models if isinstance(model, kind)), None)

    def change_since(self, space: "Workspace") -> str | None:
        """What now differs from what made the models, if anything."""
        if self.description is None or space.rankings is None:
            return None
        if self.description.table is not space.rankings.table:
            return "other data has been loaded"
        if self.description.choices != space.rankings.choices:
            return "the reading of the table has changed"
        return "the choice of learners has changed" if self.learners != space.learners else None


@dataclass(frozen=True, eq=False)
class ComparisonRun:
    """A comparison, with just enough of what made it to tell whether it is stale."""

    comparison: Comparison
    edition: int
    columns: list[Column]
    settings: Settings
    warnings: list[str]

    def is_stale(self, space: "Workspace") -> bool:
        """Whether the table, its columns or a setting other than k has changed."""
        same_data = space.description and (self.edition, self.columns) == (
            space.edition,
            space.description.columns,
        )
        return not same_data or replace(self.settings, k=space.settings.k) != space.settings


@dataclass
class Workspace:
    """The table is described both ways, and ``task`` says which is meant.

    ``edition`` counts the tables loaded; a table's widgets carry it in their key.
    """

    uploads: dict[str, Upload] = field(default_factory=dict)
    task: str = "options"
    description: Description | None = None
    rankings: LabelDescription | None = None
    learners: tuple[str, ...] = ("choquet", "linear", "neighbors", "tree", "forest")
    label_fit: LabelFit | None = None
    edition: int = 0
    settings: Settings = field(default_factory=Settings)
    groups: dict[str, str] = field(default_factory=dict)
    fit: Fit | None = None
    capacities: dict[str, Capacity] = field(default_factory=dict)
    comparisons: dict[str, ComparisonRun] = field(default_factory=dict)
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

    def use_table(self, table: Table) -> None:
        """Work on a new table, at the task it seems to be for. The last model stays, as stale."""
        self.stop()
        said_so = self.task == "labels" and self.description is None
        self.description, self.rankings = Description(table), LabelDescription(table)
        self.settings, self.groups = Settings(), {}
        self.task = "labels" if said_so or self.rankings.questions else "options"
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
