"""Sample tables, each with its settings ready."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from capacitas.choquet.settings.methods import AUTOMATIC, CLASSIC
from capacitas.choquet.settings.params import Params
from capacitas.study.options.columns import Choice
from capacitas.study.options.description import OptionDescription
from capacitas.study.workspace import Workspace
from capacitas.tables.reader import table_from_bytes


@dataclass(frozen=True)
class Sample:
    """An entry of samples.toml. Columns that are not among any ``costs`` are benefits.

    Without ``costs`` it opens as an upload does, and is fitted automatically. It may open on a
    ``page`` of its own.
    """

    title: str
    about: str
    file: Path
    task: str = "options"
    costs: list[str] | None = None
    levels: dict[str, list[str]] = field(default_factory=dict)
    judgements: str = ""
    page: str = ""
    settings: dict[str, Any] = field(default_factory=dict)

    def open(self, space: Workspace) -> None:
        """Load the sample and, unless it is one to add judgements to, start fitting it."""
        table, study = table_from_bytes(self.file.read_bytes(), self.file.name), space.options
        space.use_table(table, afresh=True)
        space.task = self.task
        if self.task == "labels":
            space.labels.choose(**self.settings)
        elif self.costs is not None:
            choices = {name: self._choice(name) for name in table.frame.columns}
            study.settings = Params.of(**{"scaling": CLASSIC.scaling} | self.settings)
            study.describe(OptionDescription(table, choices, graded=not self.judgements))
        else:
            study.set_method(AUTOMATIC)
            study.change_settings(missing="learned")
            study.set_graded(True)
        if self.judgements:
            study.state(self.judgements)
        else:
            space.start(space.study.fitting())

    def _choice(self, name: str) -> Choice:
        levels = tuple(self.levels.get(name, ())) or None
        return Choice(None, "cost" if name in (self.costs or ()) else "benefit", levels)


@cache
def samples(folder: Path) -> list[Sample]:
    """Those in the folder's samples.toml, in its order."""
    listing = tomllib.loads((folder / "samples.toml").read_text(encoding="utf-8"))
    return [Sample(**entry | {"file": folder / entry["file"]}) for entry in listing["sample"]]
