"""The study of a table of cases that rank labels."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from capacitas._util.errors import Finding, InputError, blame, collect_warnings
from capacitas._util.jobs import Work
from capacitas._util.progress import Progress, part
from capacitas._util.wording import listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.label_ranking.learned import model_of, record_schema
from capacitas.label_ranking.learners.base import LabelRanker, fit_checked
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
from capacitas.study.contract import Study
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.findings import best_learner, model_summary
from capacitas.study.labels.fits import LabelFit, LabelSettings
from capacitas.study.labels.held_out import compare_learners, missing_label_experiment
from capacitas.study.labels.predictions import position_table, without_empty_rows
from capacitas.study.labels.results import LabelResults
from capacitas.study.names import with_names
from capacitas.study.scoring import rows_to_score
from capacitas.study.section import ACCURACY
from capacitas.tables.reader import Table
from capacitas.values.names import find

__all__ = ["LabelFit", "LabelSettings", "LabelStudy"]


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
            taus = missing_label_experiment(titled, *fit.data, seed=seed, progress=progress)
            return replace(fit, experiment=taus)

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

    def results(self, fit: LabelFit | None = None) -> LabelResults:
        """Of this fit; or of the answers as read now, with the last fit if it was made of them."""
        if fit is not None:
            return LabelResults(fit.description, fit, self.learner_of(fit))
        now, then = self.described, None if self.fit is None else self.fit.description
        if then and then.table.fingerprint == now.table.fingerprint and not now.change_since(then):
            return LabelResults(now, self.fitted, self.learner_of(self.fitted))
        return LabelResults(now)

    def findings(self, fit: LabelFit) -> list[str]:
        said = []
        for section in self.results(fit).at(ACCURACY):
            said += section.sentences
            if section.shows_table:
                said.append(Finding(section.printed().to_string(), "accuracy"))
        return said

    def figures(self, fit: LabelFit) -> dict[str, Any]:
        held_out = {}
        if fit.comparison is not None:
            taus = {name: float(one.taus.mean()) for name, one in fit.comparison.items()}
            held_out = {"tau": taus[name_of(self.model_of(fit))], "baseline_tau": taus[BASELINE]}
        return {"rows": model_of(self.model_of(fit)).rows, "sets": None, "held_out": held_out}

    def cautions(self, fit: LabelFit) -> list[str]:
        return list(self.results(fit).at("model")[0].cautions)

    def score(self, table: Table, name: str | None = None) -> pd.DataFrame:
        with blame(table.source):
            rows, names = rows_to_score(model_of(self.model), table, name)
            positions = position_table(self.model.predict(rows), self.model.labels_, rows.index)
            return with_names(without_empty_rows(positions, self.model, rows), names)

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
        comparison = compare_learners(
            fit.models, *fit.data, seed=fit.settings.seed, n_jobs=n_jobs, progress=progress
        )
        return replace(fit, comparison=comparison)


def _fit_learners(
    description: LabelDescription, settings: LabelSettings, n_jobs: int | None, progress: Progress
) -> LabelFit:
    """One learner's limit is only a warning, unless it stops them all."""
    names = list(dict.fromkeys([*description.baselines, *settings.learners]))
    problem, name_column = description.problem, description.name_column
    rows, models, faults = (problem.features, description.preferences), {}, []
    with collect_warnings(list(description.warnings)) as warnings:
        for i, name in enumerate(names):
            activity = f"Fitting: {LEARNERS[name].title}"
            report = part(progress, i / len(names), (i + 1) / len(names), activity)
            learner = make_learner(
                name, unranked=problem.unranked, random_state=settings.seed, n_jobs=n_jobs
            )
            try:
                fit_checked(learner, *rows, report, name_column, codes=description.case_roles.codes)
                written, reading = description.table.written, description.reading
                record_schema(learner, *rows, written, ticks=problem.ticks, answers=reading)
            except InputError as fault:
                faults.append(str(fault))
            else:
                models[name] = learner
    if faults and not models.keys() & set(settings.learners or names):
        raise InputError(faults[-1])
    return LabelFit(
        models=models,
        source=description.table.title,
        description=description,
        settings=settings,
        warnings=(*warnings, *faults),
    )
