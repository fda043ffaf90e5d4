"""What the work on options leaves: fits, and comparisons of methods."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from capacitas._util.errors import collect_warnings
from capacitas._util.progress import Progress, part
from capacitas._util.validation import seed_of
from capacitas._util.wording import counted
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.analysis.bootstrap import Bootstrap
from capacitas.choquet.analysis.refits import resample
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.fit import apply_capacity, fit_model
from capacitas.choquet.fitting.tastes import with_tastes
from capacitas.choquet.settings.arguments import SCALINGS
from capacitas.choquet.settings.methods import CLASSIC
from capacitas.choquet.settings.params import Params
from capacitas.choquet.settings.solvers import DEFAULT_SOLVER
from capacitas.study.contract import Fit
from capacitas.study.options.broken import warn_of_broken
from capacitas.study.options.choosers import Choosers
from capacitas.study.options.columns import Column
from capacitas.study.options.comparison import Comparison
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.evaluation import Evaluation
from capacitas.study.options.letters import lettered
from capacitas.study.options.standings import Standings


@dataclass(frozen=True, eq=False, kw_only=True)
class OptionFit(Fit[OptionDescription, Params]):
    """A Choquet model, its held-out accuracy and its bootstrap.

    ``sides`` has the models of "learned" and of "agreed" weights, where they are not this one.
    """

    model: ChoquetModel
    evaluation: Evaluation | None = None
    refits: Bootstrap | None = None
    sides: Mapping[str, ChoquetModel] = field(default_factory=dict)
    #: Of a panel. They follow from the model and the table, and are not saved.
    standings: Standings | None = None
    #: Of a model of choices, likewise.
    choosers: Choosers | None = None

    def __post_init__(self) -> None:
        if self.choosers is None and self.model.tastes is not None:
            object.__setattr__(self, "choosers", Choosers(self.model, self.description))
        has_entries = self.model.table_schema and self.model.table_schema.entry
        if (
            self.standings is None
            and has_entries
            and self.description
            and self.description.is_panel
        ):
            object.__setattr__(
                self, "standings", Standings.of(self.model, self.description.problem)
            )

    @classmethod
    def of(
        cls,
        description: OptionDescription,
        settings: Params,
        given: Capacity | None,
        n_jobs: int | None,
        progress: Progress,
    ) -> Self:
        """A fit to all rows. For a ``given`` capacity, only the scales are learned."""
        params, data = description.params(settings.changed(n_jobs=n_jobs)), None
        personal = None
        with collect_warnings() as warnings:
            if given is None:
                data = description.dataset(params)
                model = fit_model(params, data, part(progress, 0, 0.8), is_final=True)
                model, personal = with_tastes(model, data, part(progress, 0.8, 1))
            else:
                model = apply_capacity(params, given, description.problem.options)
            warn_of_broken(model, description)
        fit = cls(
            model=(model := description.completed(model, data)),
            choosers=Choosers(model, description, personal) if personal else None,
            source=description.table.title,
            description=description,
            settings=settings,
            warnings=tuple(warnings),
        )
        if fit.standings is not None:
            progress(1, "Allowing for the judges")
            _ = fit.standings.panel.crossed
        return fit

    @cached_property
    def lettered(self) -> Self:
        """With letters in place of the judges' names."""
        return replace(self, description=lettered(self.description), standings=None)

    @property
    def title(self) -> str:
        """Its data and settings, in a line."""
        return f"{self.source}: {settings_summary(self.model)}"

    @property
    def can_resample(self) -> bool:
        """Whether a bootstrap is lacking, and can be had."""
        return self.refits is None and self.description is not None and self.model.outcome.has_merit

    def resampled(self, refits: int, seed: int | None, n_jobs: int, progress: Progress) -> Self:
        """With a bootstrap, by default from the model's seed."""
        model = self.model
        assert self.description is not None
        with collect_warnings():  # The fit has told of the data's faults.
            data = self.description.dataset(model.params)
        with collect_warnings(list(self.warnings)) as warnings:
            seed = seed_of(model.params.random_state if seed is None else seed)
            bootstrap = Bootstrap(model, resample(model, data, refits, seed, n_jobs, progress))
        return replace(self, refits=bootstrap, warnings=tuple(warnings))


@dataclass(frozen=True, eq=False)
class Compared:
    """The methods compared on the table with this ``fingerprint``, under these choices."""

    title: str
    fingerprint: str
    comparison: Comparison
    columns: list[Column]
    settings: Params
    warnings: list[str]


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
    if params.curves:
        what.append(f"{counted(len(params.curves), 'curve')} set by hand")
    if (margin := params.agreed_margin) is not None:
        how.append(
            f"within {100 * margin:g} points of agreed weights" if margin else "agreed weights"
        )
    return f"{', '.join(how)}; {', '.join(what)}"
