"""What several sections of a survey need, worked out once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.study.labels.answers import Answers
from capacitas.study.labels.classes import Classes
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.drivers import Drivers, real_labels
from capacitas.study.labels.fits import LabelFit
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.labels.segments import Segments
from capacitas.study.section import Results

MOST_SPLITS = 40


@dataclass(frozen=True, eq=False)
class Worked(Results):
    """A survey, any ``fit`` to it, and the ``learner`` in use. A model file has no survey."""

    description: LabelDescription | None
    fit: LabelFit | None = None
    learner: str = ""

    @property
    def described(self) -> LabelDescription:
        """The survey, of which there must be one."""
        assert self.description is not None
        return self.description

    @property
    def source(self) -> str:
        return PurePath(self.described.table.source).name

    @property
    def comparison(self) -> Mapping[str, LabelAccuracy]:
        """Each learner's held-out accuracy, if that was measured."""
        return {} if self.fit is None or self.fit.comparison is None else self.fit.comparison

    @property
    def model_base(self) -> str:
        """Whom the models count."""
        return "" if self.description is None else self.description.answers.base(comparing=True)

    @cached_property
    def _splits(self) -> dict[str, Segments]:
        return {}

    def split(self, by: str) -> Segments:
        """The answers by one feature."""
        if by not in self._splits:
            column = self.described.problem.features[by]
            self._splits[by] = Segments.of(self.described.answers, column)
        return self._splits[by]

    @property
    def splits(self) -> list[Segments]:
        """By each feature that makes two segments, in the file's order."""
        tried = map(self.split, self.described.problem.features.columns[:MOST_SPLITS])
        return [split for split in tried if (split.sizes > 0).sum() > 1]

    def answers(self, segment: tuple[str, str] | None = None) -> Answers:
        """All of them, or those of a ``segment``: a feature and one of its values."""
        if segment is None:
            return self.described.answers
        by, value = segment
        return self.described.answers.take((self.split(by).of_rows == value).to_numpy())

    @property
    def classes(self) -> Classes | None:
        """Ticks have none."""
        return None if self.described.rankings.are_sets else self.described.classes

    @cached_property
    def drivers(self) -> dict[str, Drivers]:
        """By label, if a Choquet model was fitted."""
        if self.fit is None or (model := self.fit.find(ChoquetPlackettLuce)) is None:
            return {}
        rows = None if self.fit.description is None else self.fit.data
        return {label: Drivers(model, label, rows) for label in real_labels(model)}
