"""Label rankers, with what made them and what has been measured."""

from dataclasses import dataclass, field
from typing import Self, TypeVar

import pandas as pd

from capacitas._util.errors import InputError, collect_warnings, faults_as_warnings
from capacitas._util.progress import Progress, part
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import BASELINES, LEARNERS
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.findings import model_summary
from capacitas.study.labels.held_out import (
    LabelAccuracy,
    compare_learners,
    missing_label_experiment,
)
from capacitas.study.labels.tables import best_learner

Value = TypeVar("Value")


@dataclass(eq=False)
class LabelAnalysis:
    """Label rankers by their name in the catalogue, and what made them."""

    models: dict[str, LabelRanker]
    source: str
    description: LabelDescription | None = None
    learners: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)
    comparison: dict[str, LabelAccuracy] | None = None
    experiment: pd.DataFrame | None = None
    picked: str | None = None

    @classmethod
    def fit(
        cls,
        description: LabelDescription,
        learners: tuple[str, ...],
        progress: Progress,
        *,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> Self:
        """Fit the baselines and these learners to all rows.

        One learner's limit is only a warning, unless it stops them all.
        """
        names = list(dict.fromkeys([*description.baselines, *learners]))
        models, faults = {}, []
        with collect_warnings(list(description.warnings)) as warnings:
            for i, name in enumerate(names):
                activity = f"Fitting: {LEARNERS[name].title}"
                report = part(progress, i / len(names), (i + 1) / len(names), activity)
                try:
                    models[name] = description.fit(name, report, random_state=seed, n_jobs=n_jobs)
                except InputError as fault:
                    faults.append(str(fault))
        if faults and not models.keys() & set(learners or names):
            raise InputError(faults[-1])
        return cls(models, description.table.source, description, learners, warnings + faults)

    def measure(self, progress: Progress, *, seed: int = 0, n_jobs: int | None = None) -> None:
        """Compare the models on held-out rows. Where that cannot be done, a warning says why."""
        with collect_warnings(self.warnings), faults_as_warnings():
            self.comparison = compare_learners(
                self.models, *self._data, seed=seed, n_jobs=n_jobs, progress=progress
            )

    def run_experiment(self, progress: Progress) -> None:
        """Measure the models again with ever more training labels deleted."""
        titled = {LEARNERS[name].title: model for name, model in self.models.items()}
        self.experiment = missing_label_experiment(titled, *self._data, progress=progress)

    @property
    def _data(self) -> tuple[pd.DataFrame, Preferences]:
        assert self.description is not None
        return self.description.problem.features, self.description.preferences

    @property
    def name(self) -> str:
        """The learner in use: the user's pick, else the best, else the first but the baselines."""
        if self.picked is None and self.comparison is not None:
            return best_learner(self.comparison)
        others = [name for name in self.models if name not in BASELINES]
        return self.picked or next(iter(others), list(self.models)[-1])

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
