"""Results in pieces, which pages, reports, workbooks, the command line and notebooks all show."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import signature
from typing import Any, ClassVar, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from capacitas._util.display import Shown
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.wording import listed, plain, quoted
from capacitas.study.figures.style import MARKS
from capacitas.values.names import find

#: The place of the sections that open a report, and of those that say how good a fit is.
BRIEF, ACCURACY = "brief", "accuracy"


@dataclass(frozen=True, eq=False, repr=False)
class Section(Shown):
    """A ``finding`` with any ``more`` sentences and ``cautions``, a table and a figure.

    The ``base`` says what was counted, and the ``note`` how to read it. ``styles`` are formats by
    column, and ``style`` that of any other. ``marks`` are 1, −1 or 0 for the table's cells. A
    figure stands for its table, unless that ``is_shown`` too. ``parts`` are sections within it.
    One that ``is_small`` can stand beside another. Any ``code`` is shown as it is.
    """

    name: str
    title: str
    finding: str = ""
    base: str = ""
    note: str = ""
    table: pd.DataFrame | None = None
    draw: Callable[[], go.Figure] | None = None
    style: str = ""
    styles: Mapping[str, str] = field(default_factory=dict)
    marks: pd.DataFrame | None = None
    is_shown: bool = False
    more: Sequence[str] = ()
    cautions: Sequence[str] = ()
    parts: Sequence["Section"] = ()
    is_small: bool = False
    code: str = ""

    @property
    def figure(self) -> go.Figure | None:
        """Drawn anew."""
        return None if self.draw is None else self.draw()

    @property
    def shows_table(self) -> bool:
        """Whether a reader gets the table itself."""
        return self.table is not None and (self.is_shown or self.draw is None)

    @property
    def sentences(self) -> list[str]:
        """What it finds."""
        return [sentence for sentence in (self.finding, *self.more) if sentence]

    @property
    def footnote(self) -> str:
        """The base and the note."""
        return f"{self.base} {self.note}".strip()

    def printed(self) -> pd.DataFrame:
        """The table as text, rounded as the sentences and figures are."""
        assert self.table is not None
        table = self.table.astype(object)
        for name, cells in self.table.items():
            style = self.styles.get(str(name), self.style)
            table[name] = [_text(cell, style) for cell in cells.tolist()]
            if self.marks is not None and name in self.marks:
                table[name] += self.marks[name].map(MARKS)
        return table

    def _display(self) -> tuple[str, list[pd.DataFrame]]:
        parts = (f"{part.title}: {' '.join(part.sentences)}" for part in self.parts)
        lines = [self.title, *self.sentences, *self.cautions, *parts, *self.code.splitlines()]
        return "\n".join(lines), [] if self.table is None else [self.printed()]

    __repr__ = Shown.__str__


#: Takes the results, and any controls by keyword. Gives None where it has nothing to say.
Maker: TypeAlias = Callable[..., Section | None]


class Results(ABC):
    """All that can be said of a model and its data. It never changes.

    ``PLACES`` lists the sections in the order of a report, by where the app shows them. A section
    is called as its function is. The ``EXTRAS`` are in a report only on request.
    """

    TITLE: ClassVar[str]
    PLACES: ClassVar[Mapping[str, Sequence[Maker]]]
    EXTRAS: ClassVar[Collection[str]] = ()

    @property
    @abstractmethod
    def source(self) -> str:
        """The table's name."""

    @classmethod
    def names(cls) -> list[str]:
        """Of the sections that can follow the brief."""
        return list(cls._after_brief())

    @classmethod
    def usual_names(cls) -> list[str]:
        """Those of a report by default."""
        return [name for name in cls.names() if name not in cls.EXTRAS]

    def at(self, place: str, **controls: Any) -> list[Section]:
        """The sections of one place. Each takes those ``controls`` that it knows."""
        return list(filter(None, (self._made(make, controls) for make in self.PLACES[place])))

    def chosen(self, names: Sequence[str] | None = None, **controls: Any) -> list[Section]:
        """These sections, or the usual ones, in the order of `names`."""
        known, wanted = self.names(), set()
        for name in self.usual_names() if names is None else names:
            if (place := find(name, known)) is None:
                raise InputError(
                    f"There is no section {quoted(name)}. Choose from {listed(known, most=40)}."
                )
            wanted.add(known[place])
        makers = (make for name, make in self._after_brief().items() if name in wanted)
        return list(filter(None, (self._made(make, controls) for make in makers)))

    @classmethod
    def _after_brief(cls) -> dict[str, Maker]:
        places = (makers for place, makers in cls.PLACES.items() if place != BRIEF)
        return {make.__name__: make for makers in places for make in makers}

    @cached_property
    def _last(self) -> dict[Maker, tuple[dict[str, Any], Section | None]]:
        return {}

    def _made(self, make: Maker, controls: Mapping[str, Any]) -> Section | None:
        taken = {name: controls[name] for name in controls.keys() & signature(make).parameters}
        if make not in self._last or self._last[make][0] != taken:
            with collect_warnings():  # Those of the reading and the fit are among the results.
                self._last[make] = taken, make(self, **taken)
        return self._last[make][1]


def _text(cell: Any, style: str) -> str:
    if isinstance(cell, str) or pd.isna(cell):
        return cell if isinstance(cell, str) else ""
    return plain(cell, 7) if isinstance(cell, float) and not style else format(cell, style)
