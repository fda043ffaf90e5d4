"""The samples in sample_data/, each with its settings ready."""

import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from capacitas.study.labels.description import LabelDescription
from capacitas.study.options.columns import Choice
from capacitas.study.options.description import Description
from capacitas.study.options.judgements import JudgementReader
from capacitas.study.options.settings import Settings
from capacitas.tables.ranking_problem import RankingChoices
from capacitas.tables.reader import table_from_bytes
from pages.components.fitting import start_fit, start_label_fit
from pages.components.state import Workspace

_FOLDER = Path(__file__).resolve().parents[2] / "sample_data"


@dataclass(frozen=True)
class Sample:
    """An entry of samples.toml. Columns that are not among the ``costs`` are benefits."""

    title: str
    about: str
    file: str
    task: str = "options"
    costs: list[str] = field(default_factory=list)
    levels: dict[str, list[str]] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)
    judgements: str = ""
    settings: dict[str, Any] = field(default_factory=dict)

    def open(self, space: Workspace) -> None:
        """Load the sample and, unless it is one to add judgements to, start fitting it."""
        table = table_from_bytes((_FOLDER / self.file).read_bytes(), self.file)
        space.uploads.pop("data", None)
        space.use_table(table)
        space.task, space.carried = self.task, None
        if self.task == "labels":
            space.rankings = LabelDescription(table, RankingChoices(**self.settings))
            start_label_fit(space)
            return
        choices = {
            name: Choice(
                direction="cost" if name in self.costs else "benefit",
                levels=tuple(self.levels.get(name, ())) or None,
            )
            for name in table.frame.columns
        }
        space.description = description = Description(table, choices, graded=not self.judgements)
        settings = Settings(**self.settings)
        space.settings = replace(settings, knowledge=tuple(settings.knowledge))
        space.groups = dict(self.groups)
        if self.judgements:
            stated = JudgementReader(description.labels).from_text(self.judgements)
            space.description = description.judged(stated)
        else:
            start_fit(space)


@cache
def samples() -> list[Sample]:
    """All samples, in the order in which they are offered."""
    listing = tomllib.loads((_FOLDER / "samples.toml").read_text(encoding="utf-8"))
    return [Sample(**entry) for entry in listing["sample"]]
