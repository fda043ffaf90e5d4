"""Their results: held out, in full, or checked on later rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Data
from capacitas._util.errors import InputError, collect_warnings, faults_as_warnings, warn_again
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import seed_of
from capacitas.choquet.analysis.bootstrap import Bootstrap
from capacitas.choquet.fitting.by_hand import check_names
from capacitas.choquet.settings.params import Params
from capacitas.label_ranking.calibrated import as_preferences
from capacitas.label_ranking.label_sets import SET_PREFIX, has_split
from capacitas.label_ranking.learners.base import LabelRanker, fit_checked
from capacitas.label_ranking.learners.catalogue import BASELINE, make_learner, name_of
from capacitas.label_ranking.preferences import Preferences, in_label_order
from capacitas.study.checks.checked import Checked, is_fitted_table
from capacitas.study.checks.results import CheckResults
from capacitas.study.given.tables import SOURCE, Given
from capacitas.study.labels.held_out import LabelAccuracy, compare_learners
from capacitas.study.labels.results import LabelResults
from capacitas.study.labels.study import LabelFit, LabelSettings
from capacitas.study.options import evaluation, held_out
from capacitas.study.options.adopting import read_with, with_costs, with_sides
from capacitas.study.options.asked import Asked
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.scenarios import scenario_of
from capacitas.study.options.study import OptionStudy
from capacitas.study.section import Results
from capacitas.values.frames import as_frame, as_series


def option_accuracy(given: Given, params: Params, progress: Progress) -> evaluation.Evaluation:
    """Also with or without any columns that seem made from the grade."""
    with collect_warnings():
        other = given.guessed.disputed()
    otherwise = (params, other) if other else None
    check_names(params, list(given.guessed.criteria.columns), list(as_frame(given.X).columns))
    return held_out.evaluate(params, given.guessed.data, progress, otherwise=otherwise)


def label_accuracy(given: Given, others: Any, progress: Progress) -> dict[str, LabelAccuracy]:
    """Of the model, the consensus and these other learners, by name."""
    ranker, known, features = given.ranker, given.preferences(), given.labels().problem.features
    seed = seed_of(getattr(ranker, "random_state", 0))
    names = [BASELINE, *(others if features.shape[1] else ())]
    learners: dict[str, LabelRanker] = {
        name: make_learner(name, unranked=ranker.unranked, random_state=seed) for name in names
    }
    learners[name_of(ranker)] = ranker
    jobs = getattr(ranker, "n_jobs", None)
    return compare_learners(learners, features, known, seed=seed, n_jobs=jobs, progress=progress)


def results_of(
    given: Given,
    refits: Bootstrap | None,
    themes: Mapping[str, Sequence[str]],
    asked: Asked,
    scenarios: Mapping[str, Data],
    progress: Progress,
) -> Results:
    """With held-out accuracy. If the model is not fitted, a copy is."""
    if given.is_of_labels and (refits or themes):
        raise InputError(
            "refits and themes are for options, and this model ranks labels. Drop them."
        )
    with collect_warnings() as warnings:
        warn_again(given.guesses())
        fit: Any = (_label_fit if given.is_of_labels else _option_fit)(given, progress)
    warn_again(warnings)
    fit = replace(fit, warnings=tuple(warnings))
    if given.is_of_labels:
        return LabelResults(fit.description, fit, name_of(given.ranker))
    if themes:
        check_names(params := fit.model.params.changed(themes=themes), fit.model.inputs)
        if (fit := read_with(fit, params)).model.params != params:
            raise InputError("The model obeys themes of its own. Drop themes, or fit with these.")
    study = OptionStudy(settings=fit.model.params, asked=asked, fit=replace(fit, refits=refits))
    if asked.money is not None:
        study.set_money(asked.money)
    for name, products in scenarios.items():
        index = (rows := as_frame(products)).index
        named = None if index.dtype.kind in "iu" else index.to_series()
        study.set_scenario(name, scenario_of(fit.model, rows, named))
    return study.results(study.fitted)


def _option_fit(given: Given, progress: Progress) -> OptionFit:
    described, evaluation = given.options(), None
    model: Any = given.fitted or given.guessed.fit(part(progress, 0, 0.2))[0]
    if not model.is_given:
        with faults_as_warnings():
            evaluation = option_accuracy(given, model.params, part(progress, 0.2, 0.9))
            evaluation = with_costs(
                evaluation, model.params, given.guessed.data, part(progress, 0.9, 1)
            )
    model = model.model_copy(update={"named": True, "name_column": described.name_column})
    if keys := tuple(column.name for column in described.with_role("set")):
        model = model.changed(choice=model.choice.changed(columns=keys))
    fit = OptionFit(
        source=SOURCE,
        description=described,
        settings=model.params,
        model=model,
        evaluation=evaluation,
    )
    return with_sides(fit, given.guessed.data, silent) if model.params.agreed else fit


def _label_fit(given: Given, progress: Progress) -> LabelFit:
    described, ranker, accuracy = given.labels(), given.ranker, None
    if given.fitted is None:
        rows = described.problem.features, described.preferences
        ranker = fit_checked(clone(ranker), *rows, part(progress, 0, 0.2))
    with faults_as_warnings():
        accuracy = label_accuracy(given, (), part(progress, 0.2, 1))
    return LabelFit(
        source=SOURCE,
        description=described,
        settings=LabelSettings(seed=seed_of(getattr(ranker, "random_state", 0))),
        models={name_of(ranker): ranker},
        comparison=accuracy,
    )


def is_later(given: Given) -> bool:
    """Whether the model is fitted, and not on these rows."""
    if (known := given.fitted) is None or getattr(known, "is_given", False):
        return False
    with collect_warnings():
        return not is_fitted_table(known, known.columns_of(given.X, "the model"))


def check_of(given: Given, by: Data = None) -> CheckResults:
    """The fitted model as it is, also for each value of a column."""
    check_is_fitted(ranker := given.ranker)
    with collect_warnings() as warnings:
        checked = Checked(ranker if given.is_of_labels else given.fitted, as_frame(given.X))
        checked = (_with_rankings if given.is_of_labels else _with_grades)(checked, given)
        read = checked.known.columns_of(given.X)
        rows = checked.rows.assign(**{name: read[name] for name in read.columns})
        rows.attrs = read.attrs
        checked = replace(checked, rows=rows)
        split = checked.column(by, must=True) if isinstance(by, str) else _series(by, "group")
        _ = (checked := checked.split_by(split)).judged
    warn_again(warnings)
    return CheckResults(checked, warnings)


def _with_grades(checked: Checked, given: Given) -> Checked:
    model: Any = checked.model
    schema, truth = model.table_schema, _series(given.y, "grade")
    if truth is not None and schema and schema.target:
        truth = schema.target.read(truth, {})
    times = checked.column(schema and schema.time) if given.time is None else None
    return replace(
        checked,
        truth=truth,
        sets=model.outcome.given_sets(given.sets, checked.rows),
        weights=_series(given.sample_weight, "weight"),
        times=times if given.time is None or given.time is False else _series(given.time, "time"),
    )


def _with_rankings(checked: Checked, given: Given) -> Checked:
    model, y, weights = given.ranker, given.y, given.sample_weight
    if y is None:
        return checked
    if has_split(model.labels_):
        known = as_preferences(in_label_order(y, model.labels_[:-1], SET_PREFIX), weights)
    else:
        positions = in_label_order(y, model.labels_)
        known = Preferences.from_positions(positions, model.unranked, weights)
    if known.wins.shape[:2] != (len(checked.rows), len(model.labels_)):
        raise InputError("y must have a row for each row of X, and a column for each label.")
    return replace(checked, truth=replace(known, labels=tuple(model.labels_)))


def _series(values: Data, name: str) -> pd.Series | None:
    return None if values is None else as_series(values, name=name)
