"""The study of a table of cases that rank labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self, TypeVar

import pandas as pd
from pydantic import model_validator

from capacitas._util.bounds import Seed
from capacitas._util.errors import Finding, InputError, blame, collect_warnings
from capacitas._util.jobs import Work
from capacitas._util.progress import Progress, part
from capacitas._util.validation import Record
from capacitas._util.wording import listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import (
    BASELINE,
    BASELINES,
    FEATURELESS,
    LEARNERS,
    make_learner,
    name_of,
    usable_unasked,
)
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.contract import Fit, Study
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.findings import comparison_finding, model_summary, privacy_note
from capacitas.study.labels.held_out import (
    LabelAccuracy,
    compare_learners,
    missing_label_experiment,
)
from capacitas.study.labels.predictions import Predictions, position_table, without_empty_rows
from capacitas.study.labels.tables import best_learner, sets_table
from capacitas.study.names import with_names
from capacitas.study.scoring import rows_to_score
from capacitas.tables.reader import Table
from capacitas.values.names import find

Value = TypeVar("Value")


class LabelSettings(Record):
    """The learners to set beside the baselines, by their name in the catalogue."""

    learners: tuple[str, ...] = ("choquet", "linear", "neighbors", "tree", "forest")
    seed: Seed = 0

    @model_validator(mode="after")
    def _are_known(self) -> Self:
        if unknown := set(self.learners) - set(LEARNERS):
            raise InputError(f"There is no learner {listed(unknown)}. Use {listed(LEARNERS)}.")
        return self


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelFit(Fit[LabelDescription, LabelSettings]):
    """Label rankers, their held-out ``comparison``, and the ``experiment`` with missing labels."""

    models: Mapping[str, LabelRanker]
    comparison: Mapping[str, LabelAccuracy] | None = None
    experiment: pd.DataFrame | None = None

    @property
    def data(self) -> tuple[pd.DataFrame, Preferences]:
        """The features and rankings that made it."""
        assert self.description is not None
        return self.description.problem.features, self.description.preferences

    @cached_property
    def _held_out(self) -> dict[str, Predictions]:
        return {}

    def predictions(self, learner: str) -> Predictions:
        """For the fitted rows, each held out. The first call may fit the learner's folds again."""
        assert self.description is not None and self.settings is not None
        if learner not in self._held_out:
            described, model = self.description, self.models[learner]
            self._held_out.clear()
            self._held_out[learner] = Predictions.held_out(
                model,
                described.problem,
                described.preferences,
                self.settings.seed,
                (self.comparison or {}).get(learner),
            )
        return self._held_out[learner]

    def find(self, kind: type[Value]) -> Value | None:
        """The model of one class, be it part of an automatic blend."""
        parts = (part for m in self.models.values() for _, part in getattr(m, "members", ()))
        models = [*self.models.values(), *parts]
        return next((model for model in models if isinstance(model, kind)), None)


@dataclass(eq=False, kw_only=True)
class LabelStudy(Study[LabelDescription, LabelSettings, LabelFit]):
    """``picked`` is the learner that the user wants to predict with. It outlasts a fit."""

    settings: LabelSettings = field(default_factory=LabelSettings)
    picked: str | None = None

    def choose(self, **changes: Any) -> None:
        """Say where the ranking is, or how to read it, by the fields of `RankingChoices`."""
        self.edit("how the ranking is read", self.described.edited(**changes))

    def pick(self, learner: str) -> None:
        """Predict with this learner."""
        self.picked = learner

    def learner_of(self, fit: LabelFit) -> str:
        """The learner in use: the user's pick, else the best, else the first but the baselines."""
        if self.picked in fit.models:
            return str(self.picked)
        if fit.comparison is not None:
            return best_learner(fit.comparison)
        names = usable_unasked(fit.models)
        return next((name for name in names if name not in BASELINES), names[-1])

    def note_on(self, fit: LabelFit) -> str | None:
        if self.picked is None or self.picked in fit.models or fit.description is None:
            return None
        picked, used = (
            quoted(LEARNERS[name].title) for name in (self.picked, self.learner_of(fit))
        )
        return f"You picked {picked}, which is not in this fit, so {used} is in use."

    def experimenting(self) -> Work[LabelFit]:
        """Measuring the last fit's models again, with ever more training labels deleted."""
        fit = self.fitted
        titled = {LEARNERS[name].title: model for name, model in fit.models.items()}

        def compute(progress: Progress, preview: object) -> LabelFit:
            assert fit.settings is not None
            seed = fit.settings.seed
            found = missing_label_experiment(titled, *fit.data, seed=seed, progress=progress)
            return replace(fit, experiment=found)

        return Work(compute, self.adopt)

    @property
    def effective(self) -> LabelSettings:
        """Without features, the learners that need some are left out."""
        usable = LEARNERS if self.described.may_have_features else FEATURELESS
        return self.settings.changed(
            learners=tuple(n for n in usable if n in self.settings.learners)
        )

    def model_of(self, fit: LabelFit) -> LabelRanker:
        return fit.models[self.learner_of(fit)]

    def summary_of(self, fit: LabelFit) -> str:
        return model_summary(self.model_of(fit))

    def findings(self, fit: LabelFit) -> list[str]:
        if fit.comparison is None:
            return []
        are_sets = fit.comparison[BASELINE].sets is not None
        sets = [sets_table(fit.comparison).round(3).to_string()] if are_sets else []
        return [Finding(text, "accuracy") for text in (comparison_finding(fit.comparison), *sets)]

    def figures(self, fit: LabelFit) -> dict[str, Any]:
        held_out = {}
        if fit.comparison is not None:
            taus = {name: float(one.taus.mean()) for name, one in fit.comparison.items()}
            held_out = {"tau": taus[name_of(self.model_of(fit))], "baseline_tau": taus[BASELINE]}
        return {"rows": self.model_of(fit).fitted.rows, "sets": None, "held_out": held_out}

    def cautions(self, fit: LabelFit) -> list[str]:
        model = self.model_of(fit)
        return [Finding(privacy_note(model), "holds_data")] if model.training_data() else []

    def score(self, table: Table, name: str | None = None) -> pd.DataFrame:
        with blame(table.source):
            rows, names = rows_to_score(self.model.fitted, table, name)
            found = position_table(self.model.predict(rows), self.model.labels_, rows.index)
            return with_names(without_empty_rows(found, self.model, rows), names)

    def capacity(self, label: str | None = None) -> Capacity:
        if (model := self.fitted.find(ChoquetPlackettLuce)) is None:
            raise InputError("This label ranker has no capacities. Fit one with --learner choquet.")
        if label is None or (position := find(label, model.labels_)) is None:
            labels = listed(model.labels_, most=12)
            raise InputError(f"Each label has its own capacity. Add --label with one of {labels}.")
        if (capacity := model.capacities_[model.labels_[position]]) is None:
            raise InputError(
                f"{quoted(label)} does not depend on the features. Choose another label."
            )
        return capacity

    def _with_model(self, fit: LabelFit, model: LabelRanker) -> LabelFit:
        return replace(fit, models={**fit.models, self.learner_of(fit): model})

    def _start_afresh(self, table: Table) -> None:
        self.description, self.picked = LabelDescription(table), None

    def _fitter(self, n_jobs: int | None) -> Callable[[Progress], LabelFit]:
        return partial(_fit_learners, self.described, self.effective, n_jobs)

    def _measured(self, fit: LabelFit, progress: Progress, n_jobs: int | None) -> LabelFit:
        assert fit.settings is not None
        found = compare_learners(
            fit.models, *fit.data, seed=fit.settings.seed, n_jobs=n_jobs, progress=progress
        )
        return replace(fit, comparison=found)


def _fit_learners(
    description: LabelDescription, settings: LabelSettings, n_jobs: int | None, progress: Progress
) -> LabelFit:
    """One learner's limit is only a warning, unless it stops them all."""
    names, problem = (
        list(dict.fromkeys([*description.baselines, *settings.learners])),
        description.problem,
    )
    models, faults = {}, []
    with collect_warnings(list(description.warnings)) as warnings:
        for i, name in enumerate(names):
            report = part(
                progress, i / len(names), (i + 1) / len(names), f"Fitting: {LEARNERS[name].title}"
            )
            learner = make_learner(
                name, unranked=problem.unranked, random_state=settings.seed, n_jobs=n_jobs
            )
            try:
                models[name] = learner.fit_checked(
                    problem.features,
                    description.preferences,
                    report,
                    description.name_column,
                    codes=description.case_roles.codes,
                ).keep_schema(
                    problem.features,
                    description.preferences,
                    description.table.written,
                    ticks=problem.ticks,
                    answers=description.reading,
                )
            except InputError as fault:
                faults.append(str(fault))
    if faults and not models.keys() & set(settings.learners or names):
        raise InputError(faults[-1])
    return LabelFit(
        models=models,
        source=description.table.title,
        description=description,
        settings=settings,
        warnings=(*warnings, *faults),
    )
