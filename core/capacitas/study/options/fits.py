"""What the work on options leaves: fits, comparisons of methods, and what statements settle."""

from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from capacitas._util.arrays import Bools
from capacitas._util.errors import InputError, SolverError, collect_warnings, warn
from capacitas._util.progress import silent
from capacitas._util.wording import counted
from capacitas.capacity.conflicts import possible_ks
from capacitas.capacity.knowledge import read_knowledge
from capacitas.choquet.analysis.bootstrap import Bootstrap
from capacitas.choquet.analysis.robust import MOST_OPTIONS, RobustAnalysis, analyse
from capacitas.choquet.data.statements import MOST_NAMED
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.broken import are_broken, broken_in_words, leads_under
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.fitting.sizes import ks_to_try
from capacitas.choquet.fitting.tuning import takes_as_noise
from capacitas.choquet.settings.arguments import FIXED_SCALINGS, SCALINGS
from capacitas.choquet.settings.methods import CLASSIC
from capacitas.choquet.settings.params import Params
from capacitas.choquet.settings.solvers import DEFAULT_SOLVER
from capacitas.study.contract import Fit
from capacitas.study.options.broken import LISTED_IN_FULL
from capacitas.study.options.columns import Column
from capacitas.study.options.comparison import Comparison
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.evaluation import Evaluation

_WITH_GRADES = (
    "Setting aside holds only for the analysis below. A fit also learns from the grades, so it may "
    "break other statements, and names them."
)
_ON_OTHER_SCALES = (
    "Setting aside holds only for the analysis below. A fit has other scales, so it may set aside "
    "other statements, and names them."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class OptionFit(Fit[OptionDescription, Params]):
    """A Choquet model, its held-out accuracy and its bootstrap."""

    model: ChoquetModel
    evaluation: Evaluation | None = None
    refits: Bootstrap | None = None

    @property
    def title(self) -> str:
        """Its data and settings, in a line."""
        return f"{self.source}: {settings_summary(self.model)}"

    @property
    def can_resample(self) -> bool:
        """Whether a bootstrap is lacking, and can be had."""
        return self.refits is None and self.description is not None and self.model.outcome.has_merit


@dataclass(frozen=True, eq=False)
class Compared:
    """The methods compared on the table with this ``fingerprint``, under these choices."""

    title: str
    fingerprint: str
    comparison: Comparison
    columns: list[Column]
    settings: Params
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class Settlement:
    """A robust analysis; or a ``conflict`` in the knowledge, or else the ``refusal`` of one."""

    analysis: RobustAnalysis | None = None
    conflict: str | None = None
    refusal: str | None = None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, description: OptionDescription, settings: Params) -> Self:
        """What the judgements and the knowledge settle. Grades only set any shapes."""
        options, k = description.problem.options, settings.k
        try:
            if knowledge := read_knowledge(settings.knowledge, names := list(options.columns)):
                ks = ks_to_try(1, len(names), k if k == "auto" else min(k, len(names)))
                possible_ks(knowledge, len(names), ks)
        except InputError as fault:
            return cls(conflict=str(fault))
        if not description.outcome.takes_statements:
            return cls(refusal="This analysis is of statements, which choice sets do not take.")
        try:
            with collect_warnings() as warnings:
                stated = description.statements
                params, shapes = description.params(settings), None
                if params.method.learns_shapes and len(options) <= MOST_OPTIONS:
                    with collect_warnings():  # A fit tells of these.
                        data = description.judged(()).dataset(params)
                        shapes = fit_model(params, data.unlinked, silent).scales
                is_noise = not description.graded and takes_as_noise(params, stated)
                analysis = analyse(
                    params,
                    options,
                    stated,
                    shapes=shapes,
                    labels=description.labels,
                    given_up=partial(_broken_by_fit, description, params) if is_noise else None,
                )
                if analysis.set_aside and description.graded:
                    warn(_WITH_GRADES, "statements_set_aside")
                elif analysis.set_aside and not is_noise and params.scaling not in FIXED_SCALINGS:
                    warn(_ON_OTHER_SCALES, "statements_set_aside")
                _ = analysis.necessary, analysis.shapley
        except (InputError, SolverError) as fault:
            return cls(refusal=str(fault))
        return cls(analysis, warnings=warnings)


def _broken_by_fit(description: OptionDescription, params: Params) -> Bools:
    """The statements that a fit would break, so that the analysis does without the same ones."""
    options, stated = description.problem.options, description.statements
    try:
        model = fit_model(params, description.dataset(params), silent)
    except InputError as fault:
        warn(str(fault), "no_model")
        return np.zeros(len(stated), dtype=bool)
    broken = are_broken(stated, leads := leads_under(model, options, stated))
    if broken.any():
        warn(
            "The analysis below sets aside what the fit breaks, which is "
            f"{broken_in_words(stated, leads, options.index)}."
            + f" {LISTED_IN_FULL}"
            * int(broken.sum() > MOST_NAMED),
            "statements_set_aside",
        )
    return broken


def settings_summary(model: ChoquetModel) -> str:
    """The settings that made a model, in a line."""
    training, params, solver = model.training, model.params, model.params.solving
    how, what = [f"k = {training.k}"], [counted(len(model.scales), "criterion", "criteria")]
    if training.scaling != CLASSIC.scaling:
        how.append(SCALINGS[training.scaling])
    if model.is_given:
        how.append("a given capacity")
    else:
        what.insert(0, counted(training.rows, "row"))
        if training.solver != DEFAULT_SOLVER:
            how.append(solver.title)
        if (name := solver.trade_off) and (model.method == CLASSIC or params.C != "auto"):
            how.append(f"{solver.symbol} = {getattr(training, name):,.12g}")
    what += model.outcome.summary
    if training.statements:
        what.append(counted(training.statements, "statement"))
    if params.knowledge:
        what.append(counted(len(params.knowledge), "piece of knowledge", "pieces of knowledge"))
    return f"{', '.join(how)}; {', '.join(what)}"
