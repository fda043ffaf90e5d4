"""The study of a table of options."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, blame, collect_warnings
from capacitas._util.jobs import Work
from capacitas._util.progress import Progress, part
from capacitas._util.wording import counted, listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.fitted.decisions import AcceptancePolicy
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.sizes import check_size
from capacitas.choquet.scales.by_hand import set_by_hand
from capacitas.choquet.settings.arguments import FIXED_SCALINGS, Arguments
from capacitas.choquet.settings.hand_curves import HandCurve
from capacitas.choquet.settings.methods import AUTOMATIC, Method
from capacitas.choquet.settings.params import Params
from capacitas.choquet.settings.solvers import DEFAULT_SOLVER
from capacitas.roles.grade import is_called_grade
from capacitas.study.contract import Study
from capacitas.study.corrections import without_idle_corrections
from capacitas.study.cure import Cure
from capacitas.study.options import adopting
from capacitas.study.options.asked import Asked, Scenario
from capacitas.study.options.columns import Choice
from capacitas.study.options.comparison import compare, usual_max_k
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.fits import Compared, OptionFit, settings_summary
from capacitas.study.options.held_out import as_data, evaluate
from capacitas.study.options.judgements import JudgementReader, joined
from capacitas.study.options.letters import key_of, lettered, person_of, with_letters
from capacitas.study.options.results import OptionResults
from capacitas.study.options.roles import lacks_overall
from capacitas.study.options.scores import scores_of
from capacitas.study.options.sections import brief
from capacitas.study.options.shares import units_of
from capacitas.study.options.standings import mean_of_marks
from capacitas.study.section import ACCURACY, BRIEF
from capacitas.tables.reader import Table
from capacitas.values.corrections import Correction
from capacitas.values.judgements import Judgement
from capacitas.values.names import find, find_column

_REMEMBERED_FITS = 7

# On more rows, the classic model is measured only if it is the one chosen.
_MOST_ROWS_BESIDE_CLASSIC = 2_000


@dataclass(eq=False, kw_only=True)
class OptionStudy(Study[OptionDescription, Params, OptionFit]):
    """``given`` is a capacity opened from a file.

    ``earlier`` has the capacities of the fits before the last, newest first. ``splits`` and
    ``max_k`` are the settings for ``comparisons`` of methods.
    """

    settings: Params = field(default_factory=Params)
    given: Capacity | None = None
    earlier: tuple[tuple[str, Capacity], ...] = ()
    comparisons: tuple[Compared, ...] = ()
    splits: int = 10
    max_k: int | None = None
    asked: Asked = field(default_factory=Asked)
    _expects_grades: bool = True
    #: Whether a classic fit is measured beside the automatic one, as the reverse always is.
    offers_automatic: bool = False
    _put_aside: AcceptancePolicy | None = None
    #: The share to accept that was last asked for.
    last_share: float = 0.5

    @property
    def graded(self) -> bool:
        """Whether the options have grades; before there is a table, whether they are said to."""
        return self._expects_grades if self.description is None else self.description.graded

    def set_graded(self, graded: bool) -> None:
        """Say whether they have."""
        self._expects_grades = graded
        if self.description is not None and graded != self.graded:
            self.edit("what a row is", self.description.edited(graded=graded))

    def describe(self, description: OptionDescription) -> None:
        """A grade that cannot be cut into classes is no longer cut."""
        if self.description and self.settings.bins and not description.can_cut_grade:
            self.change_settings(bins=None)
        self.description = self._for_method(description)

    def change_settings(self, **changes: Any) -> None:
        """The columns are described anew for another method."""
        self.settings = self.settings.with_changes(**changes)
        if self.description is not None:
            self.description = self._for_method(self.description)

    @property
    def method(self) -> Method:
        """That of a fit now."""
        return self.settings.for_data(graded=self.graded).chosen_method

    @property
    def can_be_automatic(self) -> bool:
        """It takes grades, and the cutting planes."""
        return self.graded and self.settings.solving.takes_shapes

    def set_method(self, method: Method) -> None:
        """Choose between learned shapes and the paper's classic model: monotone, and min–max."""
        self.offers_automatic = True
        self.change_settings(scaling=method.scaling)

    def _for_method(self, description: OptionDescription) -> OptionDescription:
        method = self.settings.for_data(graded=description.graded).chosen_method
        return description.for_fit(automatic=method.learns_shapes)

    def use_table(self, table: Table, renamed: Mapping[str, str] | None = None) -> str:
        self.settings = adopting.following(self.settings, renamed or {})
        note = super().use_table(table, renamed)
        if (narrowed := without_idle_corrections(self.described.table)) is not self.described.table:
            self.describe(self.described.edited(table=narrowed))
        return note

    def cure(self, column: str, cure: Cure) -> None:
        with self.undoable(f"the change to {quoted(column) if column else 'the rows'}"):
            if cure.needs_shapes:
                self.set_method(AUTOMATIC)
            if cure.independent is not None:
                self.describe(self.described.edited(independent=cure.independent))
            elif cure.correction is not None:
                self.describe(self.described.corrected(cure.correction))
            else:
                self.describe(self.described.with_column(column, **cure.changes))

    def take_back_correction(self, correction: Correction) -> None:
        """Its values count again as the file has them."""
        table = self.described.table.without(correction)
        self.edit(f"the change to {quoted(correction.column)}", self.described.edited(table=table))

    def cut_grade(self, binning: str) -> None:
        """Cut the grade into classes in this way, at first five; with "", stop cutting."""
        bins = (self.settings.bins or 5) if binning else None
        self.change_settings(bins=bins, binning=binning or Arguments.binning)

    @property
    def criteria(self) -> list[str]:
        """Those of a fit now; without a table, those of the model."""
        if self.description is None:
            return self.fitted.model.inputs
        return list(self.description.problem.options.columns)

    def current(self, fit: OptionFit) -> OptionFit:
        """The fit with the themes and agreed weights as they are now, if they leave it as it is."""
        return adopting.read_with(fit, self.settings)

    def stale(self, fit: OptionFit) -> str | None:
        return super().stale(self.current(fit))

    def revise(self, what: str, **changes: Any) -> None:
        """`change_settings`, as a step that can be undone. A model alone cannot be fitted again."""
        if self.description is not None:
            with self.undoable(what):
                self.change_settings(**changes)
            return
        settings = self.settings.changed(**changes)
        params = adopting.read_with(self.fitted, settings).model.params
        if any(getattr(params, name) != getattr(settings, name) for name in changes):
            raise InputError("This model was fitted to obey that. Load its table to fit it again.")
        self.settings = settings

    def set_themes(self, themes: Mapping[str, Sequence[str]]) -> None:
        """Give these themes these criteria, which leave any other. One without any is gone."""
        for theme, members in themes.items():
            if not theme.strip() or (theme in self.criteria and {*members} - {theme}):
                raise InputError("A theme needs a name that no criterion has. Give it one.")
        moved = {name for members in themes.values() for name in members}
        others = {
            t: [n for n in m if n not in moved] for t, m in (self.settings.themes or {}).items()
        }
        merged = others | {theme.strip(): list(members) for theme, members in themes.items()}
        what = f"the change to {listed(themes, most=2)}"
        self.revise(what, themes={theme: members for theme, members in merged.items() if members})

    def set_agreed(self, weights: Mapping[str, float]) -> None:
        """Take these as the agreed weights. Without any, no margin holds."""
        if weights:
            self.settings.changed(agreed=weights).agreed_among(self.criteria)
        margin = self.settings.agreed_margin if weights else None
        self.revise("the change to the agreed weights", agreed=weights, agreed_margin=margin)

    def set_curve(self, criterion: str, more: Mapping[str, Any] | None) -> None:
        """Add to what is set of a curve, given as in `ChoquetRanker`; with None, take it back."""
        curves = dict(self.settings.curves or {})
        if more is None:
            curves.pop(criterion, None)
        else:
            model, options = self.fitted.model, self.described.problem.options
            if criterion not in model.inputs or criterion not in options:
                raise InputError(f"{quoted(criterion)} is not in the model. Fit it again first.")
            scale = model.scales[model.inputs.index(criterion)]
            curve = curves.get(criterion, HandCurve()).joined(HandCurve.read(criterion, more))
            # What no curve can keep is refused now, and not by the next fit.
            line = scale.changed(direction="free", utilities=np.linspace(0, 1, len(scale.knots)))
            with collect_warnings(), blame(f"The curve of {quoted(criterion)}"):
                set_by_hand(line, curve, options[criterion], self.effective.missing)
            curves[criterion] = curve
        self.revise(f"the change to the curve of {quoted(criterion)}", curves=curves)

    def weighing(self) -> Work[OptionFit]:
        """What the agreed weights would decide, and how accurate they are, beside the last fit."""
        fit = self.current(self.fitted)
        return Work(
            lambda progress, _: adopting.weighed(fit, progress), partial(setattr, self, "fit")
        )

    def state(self, statements: str | bytes | Iterable[Judgement]) -> None:
        """Add judgements: as typed, as the content of a file, or by position."""
        described = self.described
        if isinstance(statements, str | bytes):
            reader = JudgementReader(described.labels)
            statements = (
                reader.from_text(statements)
                if isinstance(statements, str)
                else reader.from_file(statements)
            )
        stated = joined(described.judgements, statements)
        if added := len(stated) - len(described.judgements):
            self.edit(f"adding {counted(added, 'statement')}", described.judged(stated))

    def take_back(self, judgements: Collection[Judgement]) -> None:
        """Remove these judgements."""
        kept = (j for j in self.described.judgements if j not in judgements)
        what = f"taking back {counted(len(judgements), 'statement')}"
        self.edit(what, self.described.judged(kept))

    def know(self, sentence: str) -> None:
        """Add to the knowledge."""
        self.settings.changed(knowledge=[sentence], agreed_margin=None).claims(self.criteria)
        with self.undoable(f"adding {quoted(sentence)}"):
            known = dict.fromkeys([*(self.settings.knowledge or ()), sentence])
            self.change_settings(knowledge=list(known))

    def forget(self, sentence: str) -> None:
        """Take a sentence out of the knowledge."""
        with self.undoable(f"removing {quoted(sentence)}"):
            known = self.settings.knowledge or ()
            self.change_settings(knowledge=[other for other in known if other != sentence])

    def describe_for_given(self) -> None:
        """Take the table as ungraded, with the opened capacity's criteria, if it can be."""
        assert self.given is not None
        with suppress(InputError):
            self.describe(self.described.for_capacity(self.given))

    def applying_given(self) -> Work[OptionFit]:
        """Narrow the criteria to the opened capacity's, and learn only their scales."""
        assert self.given is not None
        self.describe(self.described.for_capacity(self.given))
        self.change_settings(solver=DEFAULT_SOLVER, scaling=self.given_scaling)
        return self.fitting()

    @property
    def given_scaling(self) -> str:
        """The scaling that is set, unless it needs grades."""
        scaling = self.settings.scaling
        return scaling if scaling in FIXED_SCALINGS else FIXED_SCALINGS[0]

    @property
    def effective(self) -> Params:
        """Classic where shapes cannot be learned. A solver that stays near a capacity gets one."""
        settings = self.settings.for_data(graded=self.graded)
        return settings.changed(
            reference=self.given if settings.bears_on_fit("reference") else None
        )

    def check_size(self) -> None:
        """Raise `InputError` if the k that is set is beyond the limits."""
        check_size(
            *self.described.problem.options.shape,
            1 if self.settings.k == "auto" or self.method.learns_shapes else self.settings.k,
        )

    def adopt(self, fit: OptionFit) -> None:
        """A new fit of the same grades keeps the last one's policy, with cut-offs of its own."""
        last, policy = self.fit, self.policy
        if last is not None:
            self.earlier = ((last.title, last.model.capacity), *self.earlier)[:_REMEMBERED_FITS]
        self.fit = fit
        if last is None or policy is None or fit.description is None:
            return
        if _grades_of(last.model) == _grades_of(fit.model):
            self.set_policy(policy)
        else:
            lost = (
                "The grades have changed, so the rule for accepting options is gone. Set it again."
            )
            self.fit = replace(fit, warnings=(*fit.warnings, lost))
            self._put_aside = policy.changed(least_good=max(len(fit.model.classes) // 2, 1))

    def drop_results(self) -> None:
        self.fit, self.earlier, self.comparisons, self._put_aside = None, (), (), None

    @property
    def holds_work(self) -> bool:
        has_more = any([self.given, self.comparisons, self.asked.scenarios, not self.graded])
        return super().holds_work or has_more

    @property
    def policy(self) -> AcceptancePolicy | None:
        """What the model's decisions follow, if it makes any."""
        decision = self.fit and self.fit.model.decision
        return decision.policy if decision else None

    def last_policy(self, **changes: Any) -> AcceptancePolicy:
        """The policy in force or last put aside, or else a first one, with these changes."""
        grades = len(self.model.classes)
        last = self.policy or self._put_aside or AcceptancePolicy(least_good=grades // 2)
        if last.least_good >= grades:
            last = last.changed(least_good=grades // 2)
        return last.changed(**changes)

    def set_policy(self, policy: AcceptancePolicy | None) -> None:
        """Give the model the cut-offs that follow from it on the fitted table, or none."""
        fit, self._put_aside = self.fitted, self.policy or self._put_aside
        if self._put_aside and self._put_aside.share:
            self.last_share = self._put_aside.share
        options = fit.description and fit.description.problem.options
        self.fit = replace(fit, model=fit.model.deciding(policy, options))

    def resampling(
        self, refits: int = 200, seed: int | None = None, n_jobs: int = -1
    ) -> Work[OptionFit]:
        """The last fit's bootstrap, by default with its own seed."""
        fit = self.fitted
        return Work(
            lambda progress, _: fit.resampled(refits, seed, n_jobs, progress),
            partial(setattr, self, "fit"),
            all_cores=True,
        )

    @property
    def largest_k(self) -> int:
        """The largest k that a comparison on this table would list."""
        n = len(self.described.problem.criteria)
        return min(usual_max_k(n), 4) if self.max_k is None else min(self.max_k, n)

    def comparing(self, n_jobs: int | None = None) -> Work[Compared]:
        """The methods on this table. It replaces an earlier result on the same values."""
        description, settings = self.described, self.effective
        splits, max_k = self.splits, self.largest_k

        def compute(progress: Progress, preview: object) -> Compared:
            with collect_warnings() as warnings:
                params = description.params(settings.changed(n_jobs=n_jobs))
                results = compare(
                    *description.judged(()).unguessed(params), splits, max_k, progress
                )
            table, columns = description.table, description.columns
            return Compared(table.title, table.fingerprint, results, columns, settings, warnings)

        def keep(run: Compared) -> None:
            self.comparisons = tuple({c.fingerprint: c for c in (*self.comparisons, run)}.values())

        return Work(compute, keep)

    @property
    def compared(self) -> Compared | None:
        """The comparison on the table at hand, if there is one."""
        return next(
            (c for c in self.comparisons if c.fingerprint == self.described.table.fingerprint), None
        )

    def is_current(self, run: Compared) -> bool:
        """Whether comparing again would repeat it. It tries every k, so k may differ."""
        return (
            run.columns == self.described.columns
            and run.settings.learning_freely()
            == self.effective.changed(k=run.settings.k).learning_freely()
            and run.comparison.by_k.shape == (self.splits, self.largest_k)
        )

    def drop_comparison(self, run: Compared) -> None:
        """Take one data set out of the comparisons."""
        self.comparisons = tuple(other for other in self.comparisons if other is not run)

    def note_on(self, fit: OptionFit) -> str | None:
        if (described := fit.description) is None or described.automatic:
            return None
        ways = [
            f"{quoted(column.name)} as a {column.direction}"
            for column in described.problem.criteria
            if described.choices.get(column.name, Choice()).direction in ("peak", "free")
        ]
        told = f"This model is monotone, so it takes {listed(ways, quote=False)}."
        return f"{told} The automatic one follows a peak or a free curve." if ways else None

    def model_of(self, fit: OptionFit) -> ChoquetModel:
        return self.current(fit).model

    def summary_of(self, fit: OptionFit) -> str:
        return settings_summary(fit.model)

    def results(self, fit: OptionFit, later: Table | None = None) -> OptionResults:
        """With the themes, the agreed weights and what is asked, as they are now."""
        fit = self.current(fit)
        if self.asked.letters:
            described, person = (
                fit.description,
                fit.model.table_schema and fit.model.table_schema.person,
            )
            names, fit = list(later.frame.columns) if later else [], fit.lettered
            if later and person and (place := find(person, names)) is not None:
                known = key_of(described.table, person) if described else None
                later = with_letters(later, names[place], known=known)
        return OptionResults(fit, later, self.asked)

    def ask(self, **changes: Any) -> None:
        """Change what is `asked` of the results."""
        self.asked = self.asked.changed(**changes)

    def set_money(self, criterion: str) -> None:
        """Have worth told in this criterion."""
        units = units_of(self.model)
        if (name := self.model.inputs[find_column(criterion, self.model.inputs)]) not in units:
            raise InputError(
                f"Worth is told in a number that matters. Choose from {listed(units) or 'none'}."
            )
        self.ask(money=name)

    def set_scenario(self, name: str, scenario: Scenario | None) -> None:
        """Keep one under this name, or with None, remove it."""
        scenarios = {**self.asked.scenarios, name: scenario}
        self.ask(scenarios={name: one for name, one in scenarios.items() if one is not None})

    def for_sharing(self) -> Self:
        if not self.asked.letters:
            return self
        fit = self.fit and self.fit.lettered
        is_same = fit and self.fitted.description is self.description
        described = (
            fit.description
            if fit and is_same
            else lettered(self.description, person_of(fit.description if fit else None))
        )
        return replace(
            self, description=described, fit=fit, asked=self.asked.changed(letters=False)
        )

    def findings(self, fit: OptionFit) -> list[str]:
        results = self.results(fit)
        sections = [
            *results.at(BRIEF)[:-1],
            *results.at("judges"),
            *(part for section in results.at("simulator") for part in section.parts),
            *results.at(ACCURACY),
            *results.at("rule"),
            *results.chosen(["themes", "agreed", "curves_by_hand"]),
        ]
        return list(dict.fromkeys(told for section in sections for told in section.sentences))

    def figures(self, fit: OptionFit) -> dict[str, Any]:
        held_out = {} if fit.evaluation is None else as_data(fit.evaluation)
        return {"rows": fit.model.training.rows, **fit.model.outcome.counts, "held_out": held_out}

    def cautions(self, fit: OptionFit) -> list[str]:
        return list(brief.cautions(self.results(fit)).cautions)

    def score(
        self,
        table: Table,
        name: str | None = None,
        *,
        probabilities: bool = False,
        reasons: int = 0,
    ) -> pd.DataFrame:
        """If asked, with each grade's probability, and so many of each row's largest reasons."""
        return scores_of(self.model, table, name, self.asked.top, probabilities, reasons)

    def capacity(self, label: str | None = None) -> Capacity:
        if label is not None:
            raise InputError("This model ranks options, so it has no labels. Drop --label.")
        return self.fitted.model.capacity

    def _with_model(self, fit: OptionFit, model: ChoquetModel) -> OptionFit:
        return replace(fit, model=model, standings=None)

    def _start_afresh(self, table: Table) -> None:
        graded = self.graded or any(map(is_called_grade, table.frame.columns))
        if self.description and self.description.is_panel:  # That it had no grades was a guess.
            graded = True
        graded, self.asked = graded and not lacks_overall(table), Asked()
        # Data sets are compared under one scaling.
        scaling = self.settings.scaling if self.comparisons else "shapes"
        self.description, self.offers_automatic = None, True
        self.settings = Params(scaling=scaling)
        self.describe(OptionDescription(table, graded=graded))

    def _fitter(self, n_jobs: int | None) -> Callable[[Progress], OptionFit]:
        """With nothing to learn from, an opened capacity is taken as it is."""
        description, settings = self.described, self.effective
        learns = description.has_evidence or settings.reference is not None
        given = None if learns else self.given
        if description.is_panel and not learns and given is None:
            given = mean_of_marks(description.problem.options, description.weights)

        def fit_all(progress: Progress) -> OptionFit:
            share = 0.5 if settings.agreed else 1
            fit = OptionFit.of(description, settings, given, n_jobs, part(progress, 0, share))
            return adopting.weighed(fit, part(progress, share, 1)) if settings.agreed else fit

        return fit_all

    def _measured(self, fit: OptionFit, progress: Progress, n_jobs: int | None) -> OptionFit:
        if fit.model.is_given or fit.description is None:
            return fit
        described, params, rival = fit.description, (model := fit.model).params, None
        other = OptionStudy(description=described, settings=params)
        is_quick = described.automatic and model.training.rows <= _MOST_ROWS_BESIDE_CLASSIC
        if is_quick or (
            not described.automatic and self.offers_automatic and other.can_be_automatic
        ):
            other.set_method(other.method.other)
            with suppress(InputError), collect_warnings():
                other.check_size()
                rival = other.described.unguessed(other.described.params(other.effective))
        otherwise = None
        with suppress(InputError), collect_warnings():
            if changed := described.otherwise():
                otherwise = changed.unguessed(changed.params(params))
        held_out, share = described.unguessed(params), 0.8 if params.agreed or params.curves else 1
        evaluation = evaluate(*held_out, part(progress, 0, share), rival, otherwise)
        evaluation = adopting.with_costs(evaluation, *held_out, part(progress, share, 1))
        return replace(fit, evaluation=evaluation)


def _grades_of(model: ChoquetModel) -> object:
    return model.outcome.column, model.classes.tolist()
