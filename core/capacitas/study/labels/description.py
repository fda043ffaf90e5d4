"""A table of cases with rankings, and what the user has said about it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

from capacitas._util.errors import Finding, InputError, collect_warnings, warn
from capacitas._util.wording import in_rows, listed, quoted
from capacitas.label_ranking.learners.catalogue import BASELINES
from capacitas.label_ranking.preferences import Preferences
from capacitas.roles.guess import AS_MISSING, Guess, Roles, codes_finding
from capacitas.roles.weights import is_called_weight
from capacitas.study.contract import ColumnView
from capacitas.study.corrections import without_gone_levels
from capacitas.study.cure import Cure
from capacitas.study.labels.answers import Answers
from capacitas.study.labels.classes import Classes
from capacitas.study.outliers import outliers_in
from capacitas.tables.rankings.answers import (
    CaseRole,
    RankingChoices,
    Rankings,
    choose,
    read_rankings,
    relabelled,
)
from capacitas.tables.rankings.problem import (
    FEATURE_ROLES,
    CaseRoles,
    RankingProblem,
    build_ranking_problem,
    case_roles,
)
from capacitas.tables.rankings.question import Layout, Question
from capacitas.tables.rankings.questions import find_questions, is_about_labels
from capacitas.tables.reader import Table
from capacitas.values.frames import distinct_levels, evident_order, find_level, holds_numbers
from capacitas.values.names import find
from capacitas.values.ticks import Ticks

_UNDOING = {
    code: Cure(label, {"role": "feature"})
    for code, label in (
        ("unit", "The rows are independent"),
        ("category", "Use them as amounts"),
        ("list", "Take each cell whole"),
        ("special_codes", "Use as amounts"),
    )
}


@dataclass(frozen=True, eq=False)
class LabelDescription:
    """It never changes: an edit makes a new one. Each step may raise `InputError`, or ask.

    ``settled`` rankings and roles come from a saved analysis, and stand in for the guesses.
    """

    table: Table
    choices: RankingChoices = field(default_factory=RankingChoices)
    settled: tuple[Rankings, CaseRoles] | None = None
    #: What a column that holds no ranking can be.
    roles_on_offer = get_args(CaseRole)

    @cached_property
    def questions(self) -> list[Question]:
        """The rankings that the table seems to hold."""
        return find_questions(self.table)

    @cached_property
    def rankings(self) -> Rankings:
        """The chosen one's answers."""
        if self.settled is not None:
            return self.settled[0]
        return relabelled(self.as_read, self.choices.labels)

    @cached_property
    def as_read(self) -> Rankings:
        """The same, with the labels as the file has them."""
        if self.settled is not None and not self.choices.labels:
            return self.settled[0]
        return read_rankings(self.table, self.questions, self.choices)

    @property
    def roles(self) -> dict[str, tuple[CaseRole, str]]:
        """What the other columns are for."""
        return self.case_roles.roles

    @cached_property
    def guesses(self) -> list[Finding]:
        """See `Description`."""
        (roles, marks, codes), said = self.case_roles, self.choices.roles
        guessed = {
            name: Guess("group" if role == "person" else role, reason)
            for name, (role, reason) in roles.items()
            if name not in said
        }
        findings = [*Roles(guessed, marks).findings(self.rankings.cases)]
        findings += [codes_finding(name, values, AS_MISSING) for name, values in codes.items()]
        kinds = {name: reason for name, (role, reason) in roles.items() if role == "feature"}
        findings += Ticks.among(self.rankings.cases, kinds).findings()
        return [Finding(one, one.code, one.columns, _UNDOING.get(one.code)) for one in findings]

    @cached_property
    def case_roles(self) -> CaseRoles:
        """With all else that was guessed about them."""
        if self.settled is not None:
            return self.settled[1]
        return case_roles(self.table, self.rankings, self.questions, self.choices)

    @cached_property
    def problem(self) -> RankingProblem:
        """Features, names and weights."""
        return build_ranking_problem(self.table, self.rankings, self.case_roles, self.choices)

    @property
    def preferences(self) -> Preferences:
        """The rankings as the learners take them."""
        return self._checked[0]

    @cached_property
    def answers(self) -> Answers:
        """The same, to be counted."""
        return Answers.of(self.problem, self.preferences)

    @cached_property
    def classes(self) -> Classes:
        """Those who rank alike. Finding them takes seconds."""
        return Classes.of(self.answers, self.problem)

    @property
    def warnings(self) -> list[str]:
        """What is odd about the rankings or the features, or cannot be settled by them."""
        return self._checked[1]

    @property
    def question(self) -> Question | None:
        """The ranking that is meant, as far as that is known."""
        with suppress(InputError):
            return self.rankings.question
        with suppress(InputError):
            return choose(self.table, self.questions, self.choices)
        return None

    @property
    def other_questions(self) -> list[Question]:
        """Those that were found, but are not in use."""
        used = self.question.columns if self.question else ()
        return [question for question in self.questions if question.columns != used]

    @property
    def is_evident(self) -> bool:
        """Whether the table is plainly one of rankings or label sets."""
        return any(is_about_labels(question, self.table) for question in self.questions)

    @cached_property
    def record_keeping(self) -> set[str]:
        """The columns that would be ignored if the user said nothing about them."""
        unsaid = replace(self.choices, roles={})
        guessed = case_roles(self.table, self.rankings, self.questions, unsaid).roles
        return {name for name, (role, _) in guessed.items() if role == "ignored"}

    @property
    def may_have_features(self) -> bool:
        """False once it is known that no column is a feature."""
        try:
            return any(role in FEATURE_ROLES for role, _ in self.roles.values())
        except InputError:
            return True

    @property
    def baselines(self) -> tuple[str, ...]:
        """The learners that every other is set beside."""
        has_relevance = self.rankings.are_sets and self.problem.features.shape[1]
        return BASELINES if has_relevance else BASELINES[:1]

    def check(self) -> None:
        """Raise `InputError` unless the table can be fitted as described."""
        _ = self._checked

    @cached_property
    def _checked(self) -> tuple[Preferences, list[str]]:
        rankings, unranked, weights = self.rankings, self.problem.unranked, self.problem.weights
        with collect_warnings() as warnings:
            if rankings.positions is None:
                stated = Preferences.from_statements(rankings.statements, None, unranked, weights)
            else:
                stated = Preferences.from_positions(rankings.positions, unranked, weights)
            stated = stated.answered_by(self.problem.people, self.problem.weighting)
            stated.usable().warn_of_gaps()
            for name in self.problem.features.columns:
                if weights is None and is_called_weight(name):
                    advice = "If it weighs the rows, give it that role."
                    warn(f"{quoted(name)} is a feature. {advice}", "may_be_weight", [name])
            for column, cells in self.problem.features.select_dtypes("number").items():
                if odd := outliers_in(cells.astype(float)):
                    warn(
                        f"{quoted(column)} has {odd.which} in {in_rows(odd.values.index)}, which "
                        f"is far from {odd.usual}. If that is a slip or no answer, correct or "
                        "empty it in the file: it distorts segments and drivers.",
                        "outlier",
                        [str(column)],
                    )
        return stated, [*rankings.warnings, *warnings]

    @property
    def name_column(self) -> str | None:
        """The column that names the rows."""
        named = {role: name for name, (role, _) in reversed(self.roles.items())}
        return named.get("name", named.get("person"))

    def column_views(self) -> list[ColumnView]:
        """The other columns, with those for record keeping last."""
        cases, views = self.rankings.cases, []
        for name, (role, reason) in self.roles.items():
            order = None
            if (role, reason) == ("feature", "") and (
                name in self.choices.levels or not holds_numbers(cases[name])
            ):
                order = tuple(self.choices.levels.get(name) or evident_order(cases[name]) or ())
            views.append(ColumnView(name, role, None, order, reason))
        return sorted(views, key=lambda view: view.name in self.record_keeping)

    def levels_of(self, name: str) -> tuple[str, ...]:
        """See `Description`. Any that are new come last."""
        cells = self.rankings.cases[name]
        known = self.choices.levels.get(name) or evident_order(cells) or ()
        return (*known, *(x for x in distinct_levels(cells) if find_level(x, known) is None))

    @property
    def is_untouched(self) -> bool:
        """See `Description`."""
        return self.choices == RankingChoices()

    @property
    def reading(self) -> dict[str, Any]:
        """How the answers were read, for a model's schema."""
        question, said = self.rankings.question, self.choices
        reading: dict[str, Any] = {"question": question.title, "columns": list(question.columns)}
        reading |= {"layout": question.layout, "labels": dict(said.labels)}
        return reading | {"zero": said.zero, "write_ins": said.write_ins}

    def edited(self, **changes: Any) -> "LabelDescription":
        """The same table, with some of the choices changed."""
        return LabelDescription(self.table, replace(self.choices, **changes))

    def asking(
        self, ranking: str | tuple[str, ...] | None, layout: Layout | None
    ) -> "LabelDescription":
        """For another question. What was said of the last one's answers does not carry over."""
        if self.question and ranking == self.question.columns:
            return self.edited(ranking=ranking, layout=layout, zero=None)
        return self.edited(ranking=ranking, layout=layout, zero=None, unranked=None, labels={})

    def pooling(self, pool: bool) -> "LabelDescription":
        """With write-ins as one label, or each as its own if they are not too many."""
        edited = self.edited(write_ins="pool" if pool else "keep")
        _ = edited.rankings
        return edited

    def relabelled(self, label: str, name: str) -> "LabelDescription":
        """With another name for a label as read: an empty one drops it, and a shared one merges."""
        labels = self.as_read.labels
        if (place := find(label, labels)) is None:
            raise InputError(
                f"There is no label {quoted(label)}. Choose from {listed(labels, most=12)}."
            )
        names = {old: self.choices.labels.get(old, old) for old in labels if old != labels[place]}
        others = list(names.values())
        name = name.strip() if (same := find(name, others)) is None else others[same]
        names[labels[place]] = name
        edited = self.edited(labels={old: new for old, new in names.items() if new != old})
        _ = edited.rankings
        return edited

    def with_column(self, name: str, **changes: Any) -> "LabelDescription":
        """See `Description`. A role that only one column can have moves from any other."""
        roles, levels = dict(self.choices.roles), dict(self.choices.levels)
        if "role" in changes:
            sole = changes["role"] if changes["role"] in ("name", "person", "weight") else None
            roles = {other: role for other, role in roles.items() if other != name and role != sole}
            roles |= {name: changes["role"]} if changes["role"] else {}
        if "levels" in changes:
            levels.pop(name, None)
            levels |= {name: tuple(changes["levels"])} if changes["levels"] else {}
        weighting = None if changes.get("role") == "weight" else self.choices.weighting
        return self.edited(roles=roles, levels=levels, weighting=weighting)

    def moved_to(self, table: Table, renamed: Mapping[str, str]) -> tuple["LabelDescription", str]:
        """See `Description`."""
        said, old, new = self.choices, self.table.frame, table.frame
        moved = LabelDescription(table, said).edited(
            roles={renamed[name]: role for name, role in said.roles.items() if name in renamed},
            levels={
                renamed[name]: without_gone_levels(levels, old[name], new[renamed[name]])
                for name, levels in said.levels.items()
                if name in renamed
            },
        )
        if isinstance(said.ranking, tuple) and renamed.keys() >= set(said.ranking):
            return moved.edited(ranking=tuple(renamed[name] for name in said.ranking)), ""
        if said.ranking is None or said.ranking in [question.title for question in moved.questions]:
            return moved, ""
        note = " The ranking that you chose is no longer there."
        return moved.edited(ranking=None, layout=None, zero=None), note

    def change_since(self, earlier: "LabelDescription") -> str | None:
        """See `Description`. Confirming a guess is no change."""

        def reading(described: LabelDescription) -> object:
            question, views = described.rankings.question, described.column_views()
            answers = (
                described.choices.zero,
                described.problem.unranked,
                described.problem.weighting,
                described.rankings.labels,
                described.choices.labels,
                described.case_roles[1:],
            )
            return question.layout, question.columns, answers, {view[:4] for view in views}

        with suppress(InputError):
            if self is earlier or reading(self) == reading(earlier):
                return None
        return "the reading of the table has changed"
