"""A Choquet ranker, with what made it and what has been measured."""

from dataclasses import dataclass, field, replace
from typing import Self

from capacitas._util.errors import InputError, collect_warnings, faults_as_warnings
from capacitas._util.progress import Progress
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.bootstrap import Bootstrap, bootstrap
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.study.options.columns import Column
from capacitas.study.options.comparison import Comparison, compare
from capacitas.study.options.description import Description
from capacitas.study.options.findings import settings_summary
from capacitas.study.options.held_out import Evaluation
from capacitas.study.options.settings import Settings


@dataclass(frozen=True, eq=False)
class Compared:
    """The methods compared on one table, under these columns and settings."""

    comparison: Comparison
    columns: list[Column]
    settings: Settings
    warnings: list[str]

    @classmethod
    def run(
        cls,
        description: Description,
        settings: Settings,
        progress: Progress,
        *,
        splits: int,
        max_k: int | None,
        n_jobs: int | None = None,
    ) -> Self:
        """Fit every method on each of the splits."""
        ranker = description.ranker(settings, n_jobs)
        with collect_warnings() as warnings:
            found = compare(
                ranker, description.problem, splits=splits, max_k=max_k, progress=progress
            )
        return cls(found, description.columns, settings, warnings)

    def is_for(self, columns: list[Column], settings: Settings) -> bool:
        """Whether these are its columns and settings. It tries every k, so k may differ."""
        return (self.columns, replace(self.settings, k=settings.k)) == (columns, settings)


@dataclass(eq=False)
class Analysis:
    """A model file alone gives only the ``model``. ``groups`` names a group for some criteria."""

    model: ChoquetRanker
    source: str
    description: Description | None = None
    settings: Settings | None = None
    warnings: list[str] = field(default_factory=list)
    evaluation: Evaluation | None = None
    groups: dict[str, str] = field(default_factory=dict)
    refits: Bootstrap | None = None
    compared: Compared | None = None

    @classmethod
    def fit(
        cls,
        description: Description,
        settings: Settings,
        progress: Progress,
        *,
        given: Capacity | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Fit a ranker to all rows; or learn just the scales for a ``given`` capacity."""
        ranker = description.ranker(settings, n_jobs)
        with collect_warnings() as warnings:
            if given is None:
                description.fit(ranker, progress)
            else:
                ranker.use_capacity(given, description.options.options)
        return cls(ranker, description.table.source, description, settings, warnings)

    @property
    def summary(self) -> str:
        """The settings that made it."""
        return settings_summary(self.model)

    @property
    def is_given(self) -> bool:
        """Whether the capacity was given, not fitted."""
        return self.model._record.training.is_given

    def measure(self, progress: Progress) -> None:
        """Measure held-out accuracy. Where that cannot be had, a warning says why."""
        assert self.description is not None
        if not self.is_given:
            with collect_warnings(self.warnings), faults_as_warnings():
                self.evaluation = self.description.evaluate(self.model, progress)

    def resample(
        self, progress: Progress, refits: int = 200, seed: int | None = None, n_jobs: int = -1
    ) -> None:
        """Measure the uncertainty, by default with the model's own seed."""
        assert self.description is not None
        if not self.description.graded:
            raise InputError("The bootstrap resamples graded rows, and this table has no grades.")
        problem = self.description.problem
        with collect_warnings(self.warnings):
            self.refits = bootstrap(
                self.model,
                problem.options,
                problem.grades,
                refits=refits,
                groups=problem.groups,
                **self.description.statements.as_arguments(),
                random_state=self.model.random_state if seed is None else seed,
                n_jobs=n_jobs,
                progress=progress,
            )
