"""All that a study of labels has to hand over, for the report and the workbook alike."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

from capacitas._util.wording import listed
from capacitas.label_ranking.learners.catalogue import BASELINE, LEARNERS
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.significance import LEVEL
from capacitas.study.labels import findings, sections, tables
from capacitas.study.labels.classes import Classes
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.drivers import Drivers, accuracy_caveat, real_labels
from capacitas.study.labels.figures import comparison_bars
from capacitas.study.labels.segments import Segments
from capacitas.study.labels.study import LabelFit, LabelStudy
from capacitas.study.section import Section

_MOST_SPLITS = 40


@dataclass(frozen=True, eq=False)
class Handover:
    """The answers as they are read now, with a ``fit`` only if that was made from them."""

    description: LabelDescription
    fit: LabelFit | None

    @classmethod
    def of(cls, study: LabelStudy) -> Self:
        """Of a study with a table."""
        described, fit = study.described, study.fit
        then = None if fit is None else fit.description
        if then is None or then.table.fingerprint != described.table.fingerprint:
            return cls(described, None)
        return cls(described, None if described.change_since(then) else fit)

    @property
    def notes(self) -> list[str]:
        """How the file was read, and what was odd in it or in the fit."""
        described, table = self.description, self.description.table
        said = [*table.notes, *described.rankings.notes, *table.warnings, *described.warnings]
        return list(dict.fromkeys([*said, *(self.fit.warnings if self.fit else ())]))

    @cached_property
    def overview(self) -> list[Section]:
        """Of all answers."""
        return sections.overview(self.description.answers)

    @cached_property
    def splits(self) -> list[Segments]:
        """By each feature that makes two segments, in the file's order."""
        features, answers = self.description.problem.features, self.description.answers
        found = (Segments.of(answers, features[name]) for name in features.columns[:_MOST_SPLITS])
        return [split for split in found if (split.sizes > 0).sum() > 1]

    @property
    def splits_finding(self) -> str:
        """Which columns matter, and how far the number of tables weakens that."""
        marked = [s.of_rows.name for s in self.splits if s.marks.any(axis=None)]
        level = [s.of_rows.name for s in self.splits if not s.marks.any(axis=None)]
        features = self.description.problem.features.shape[1]
        said = [f"The answers differ by {listed(marked, most=12)}."] * bool(marked)
        if level:
            said.append(
                f"No difference by {listed(level, most=12)} is more than chance could make."
            )
        if features > _MOST_SPLITS:
            said.append(f"Only the first {_MOST_SPLITS} of {features} columns were tried.")
        if marked and len(self.splits) > 1:
            said.append(
                f"{len(self.splits)} columns were tried, and about one in {1 / LEVEL:.0f} that do "
                "not matter would still show a difference."
            )
        return " ".join(said)

    @property
    def classes(self) -> Classes | None:
        """Ticks have none."""
        return None if self.description.rankings.are_sets else self.description.classes

    @cached_property
    def drivers(self) -> list[Drivers]:
        """Each label's, the best label first, if a Choquet model was fitted."""
        if self.fit is None or (model := self.fit.find(ChoquetPlackettLuce)) is None:
            return []
        labels = [x for x in self.description.answers.table.index if x in real_labels(model)]
        return [Drivers(model, label, self.fit.data) for label in labels]

    @property
    def drivers_caveat(self) -> str | None:
        """See `accuracy_caveat`."""
        return accuracy_caveat(self.fit.comparison or {}) if self.fit else None

    @cached_property
    def accuracy(self) -> Section | None:
        """How well the other columns predict an answer, if that was measured."""
        if self.fit is None or self.fit.comparison is None:
            return None
        table = tables.comparison_table(self.fit.comparison)
        return Section(
            "accuracy",
            "How well an answer can be predicted",
            findings.comparison_finding(self.fit.comparison),
            self.description.answers.base(comparing=True),
            findings.TAU_NOTE,
            table,
            partial(comparison_bars, table, LEARNERS[BASELINE].title),
            ".3f",
        )
