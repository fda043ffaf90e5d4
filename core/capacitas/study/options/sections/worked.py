"""What several sections need, worked out once."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import Finding, blame, collect_warnings
from capacitas._util.wording import counted, listed
from capacitas.choquet.fitted.decisions import ACTIONS
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.study.capacities import importance_finding, interaction_finding
from capacitas.study.options.accuracy import HELPS, chance_caveat, interaction_verdict
from capacitas.study.options.asked import Asked, Scenario
from capacitas.study.options.choosers import Choosers
from capacitas.study.options.decisions import rule_text
from capacitas.study.options.evaluation import Accuracy
from capacitas.study.options.explanations import entanglement_warnings
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.measures import Measure, measure_of
from capacitas.study.options.reasons import difference_finding, importance_table
from capacitas.study.options.scenarios import EXAMPLE, example
from capacitas.study.options.scored import Scored
from capacitas.study.options.shares import units_of
from capacitas.study.options.standings import Standings
from capacitas.study.pairs import pairs_of, verdicts_finding, verdicts_of
from capacitas.study.section import Results
from capacitas.tables.reader import Table


@dataclass(frozen=True, eq=False)
class Worked(Results):
    """A fit. What is ranked is its table, or a ``later`` one."""

    fit: OptionFit
    later: Table | None = None
    asked: Asked = field(default_factory=Asked)

    @property
    def model(self) -> ChoquetModel:
        """The fit's."""
        return self.fit.model

    @property
    def groups(self) -> dict[str, str]:
        """The theme of each criterion that has one."""
        return {name: theme for theme, members in self.model.themes.items() for name in members}

    @property
    def measure(self) -> Measure:
        """That of its outcome."""
        return measure_of(self.model.outcome)

    @property
    def table(self) -> Table | None:
        """The one that is ranked. A model from a file has none of its own."""
        return self.later or (self.fit.description.table if self.fit.description else None)

    @property
    def source(self) -> str:
        return self.fit.source if self.table is None else self.table.title

    @property
    def held_out_grades(self) -> Accuracy | None:
        """The model's accuracy, if it has predicted the grades of rows that were held out."""
        evaluation = self.fit.evaluation
        return evaluation.model if evaluation and evaluation.model.folds else None

    @cached_property
    def scored(self) -> Scored:
        """Raises `InputError` if the table does not suit the model."""
        assert self.table is not None
        return Scored.of_table(self.model, self.table)

    @cached_property
    def standings(self) -> Standings | None:
        """Those of the table, if it is a panel's sheets."""
        if self.later is None:
            return self.fit.standings
        with collect_warnings(self.scored.warnings), blame(self.later.source):
            return Standings.of_table(self.model, self.later)

    @property
    def choosers(self) -> Choosers | None:
        """Those of a model that has tastes."""
        return self.fit.choosers

    @property
    def is_choice_study(self) -> bool:
        """Whether the fitted sets are people's answers, which no reader wants one by one."""
        tastes, described = self.model.tastes, self.fit.description
        if tastes is None or described is None or self.later is not None:
            return False
        return bool(tastes.tried or described.with_role("person", "group"))

    @property
    def money(self) -> str | None:
        """The number in which worth is told: as asked, or else the likeliest."""
        units = [] if self.model.tastes is None else units_of(self.model)
        return self.asked.money if self.asked.money in units else next(iter(units), None)

    @cached_property
    def scenarios(self) -> dict[str, Scenario]:
        """The user's, or else an example."""
        problem = self.fit.description.problem if self.fit.description else None
        return dict(self.asked.scenarios) or {EXAMPLE: example(self.model, problem)}

    @cached_property
    def weights(self) -> pd.DataFrame | None:
        """The `importance_table` on the fitted rows, if they are at hand."""
        described = self.fit.description
        return importance_table(self.model, described.problem.rows) if described else None

    @cached_property
    def refit_reasons(self) -> dict[tuple[Scored, int], Floats]:
        """Those that have been worked out so far, by table and row. Each takes seconds."""
        return {}

    @cached_property
    def pairs(self) -> pd.DataFrame | None:
        """See `pairs_of`."""
        return pairs_of(self.model, self.fit.refits)

    @cached_property
    def on_importance(self) -> list[Finding]:
        """What matters most; and why it is otherwise on these rows, if it is."""
        model, difference = self.model, difference_finding(self.model, self.weights)
        first = importance_finding(model.capacity, difference, verdicts_of(model))
        said = {"importance": first, "importance_on_rows": difference}
        if self.fit.standings and model.is_given:
            said["given_weights"] = (
                "These weights were not learned. Marks of one scale count by the point, so one "
                "that varies more matters more; marks of different scales count by their range."
            )
        return [Finding(text, code) for code, text in said.items() if text]

    @cached_property
    def on_pairs(self) -> Finding:
        """The strongest clear pairs, and the count of each verdict."""
        model, evaluation = self.model, self.fit.evaluation
        text = interaction_finding(model.capacity, self.pairs)
        if self.pairs is not None:
            cases = "rows" if model.outcome.has_merit else f"{model.outcome.case}s"
            text = f"{text} {verdicts_finding(self.pairs, cases)}".strip()
        elif model.capacity.k > 1 and evaluation and interaction_verdict(evaluation) != HELPS:
            text += " That may be noise."
        return Finding(text, "interactions")

    @cached_property
    def on_effects(self) -> list[Finding]:
        """The verdicts on the criteria whose effects are not clear."""
        model = self.model
        return model.certainty.findings(model.inputs, model.outcome.noun) if model.certainty else []

    @cached_property
    def on_rule(self) -> list[Finding]:
        """Any rule's cut-offs, and what they make of the table."""
        if (decision := self.model.decision) is None or self.table is None:
            return []
        counts = self.scored.results["decision"].value_counts()
        done = [f"{action}s {counts[action]:,}" for action in ACTIONS[::-1] if action in counts]
        options = counted(counts.sum(), "scored option")
        text = f"Of {options} in {self.source}, that {listed(done, quote=False)}."
        return [Finding(f"{rule_text(decision)} {text}", "rule")]

    @cached_property
    def may_be_noise(self) -> list[Finding]:
        """A warning, if it is not shown to beat chance."""
        caveat = chance_caveat(self.model, self.fit.evaluation)
        return [Finding(caveat, "may_be_noise")] if caveat else []

    @cached_property
    def doubts(self) -> list[str]:
        """What to know before reading anything into the capacity."""
        model, described = self.model, self.fit.description
        if described is None or model.is_given:
            return [*self.may_be_noise, *self.fit.warnings]
        with collect_warnings():
            entangled = entanglement_warnings(model, described.problem.options)
        against = (one for one in self.on_effects if one.code == "against_direction")
        surprises = self.measure.surprises(model, described.problem)
        return [*self.may_be_noise, *entangled, *against, *surprises]
