"""What both jobs offer to the app and the command line."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import pandas as pd

from capacitas._util.errors import Finding, InputError, collect_warnings, faults_as_warnings
from capacitas._util.jobs import Work
from capacitas._util.progress import Progress, part
from capacitas._util.validation import Record
from capacitas._util.wording import quoted
from capacitas.capacity.capacity import Capacity
from capacitas.study.cure import Cure
from capacitas.study.matching import ReadsColumns, columns_known
from capacitas.study.section import Results
from capacitas.tables.reader import Table

_MOST_STEPS = 20


class ColumnView(NamedTuple):
    """A column as the user sees and edits it. ``reason`` says why a guess has left it out.

    ``order`` has its levels, from worst or least; it is empty if they are in none, and None if the
    column can have none.
    """

    name: str
    role: str
    direction: str | None
    order: tuple[str, ...] | None
    reason: str


class Description(Protocol):
    """A table and what the user has said about it. It never changes: an edit makes a new one."""

    @property
    def table(self) -> Table:
        """As it was read."""

    @property
    def roles_on_offer(self) -> Sequence[str]:
        """What a column can be."""

    @property
    def is_untouched(self) -> bool:
        """Whether the user has said nothing about the table."""

    @property
    def guesses(self) -> list[Finding]:
        """What was guessed about the rows and columns, each with any cure that undoes it."""

    def check(self) -> None:
        """Raise `InputError` unless the table can be fitted as described."""

    def column_views(self) -> list[ColumnView]:
        """The columns whose role can be chosen."""

    def with_column(self, name: str, **changes: Any) -> Self:
        """With a column's "role", "direction" or "levels" set; None leaves it to a guess."""

    def levels_of(self, name: str) -> tuple[str, ...]:
        """A text column's levels: in their order, or else in one to start from."""

    def moved_to(self, table: Table, renamed: Mapping[str, str]) -> tuple[Self, str]:
        """The same choices for a corrected table, and a note on any that could not be kept."""

    def change_since(self, earlier: Self) -> str | None:
        """What now differs in a way that bears on a fit, as a clause."""


Described = TypeVar("Described", bound=Description)
Settings = TypeVar("Settings", bound=Record)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Generic[Described, Settings]):
    """Models, what made them, and what was measured on them. A model file gives only the first."""

    source: str
    description: Described | None = None
    settings: Settings | None = None
    warnings: tuple[str, ...] = ()


Fitted = TypeVar("Fitted", bound=Fit[Any, Any])


@dataclass(eq=False, kw_only=True)
class Study(ABC, Generic[Described, Settings, Fitted]):
    """A user's work at one job: the ``description`` and ``settings`` now, and the last ``fit``.

    An edit that raises `InputError` changes nothing. Long work is handed out as `Work`, which acts
    on the study as it was at that moment.
    """

    settings: Settings
    description: Described | None = None
    fit: Fitted | None = None
    _history: tuple[tuple[str, Described, dict[str, Any]], ...] = ()

    @property
    def described(self) -> Described:
        """The description, of which there must be one."""
        if self.description is None:
            raise InputError("There is no table yet. Load one first.")
        return self.description

    @property
    def fitted(self) -> Fitted:
        """The last fit, of which there must be one."""
        if self.fit is None:
            raise InputError("This analysis has no model yet. Open it in the app, and fit one.")
        return self.fit

    @property
    def model(self) -> Any:
        """The last fit's model."""
        return self.model_of(self.fitted)

    @property
    def columns(self) -> ReadsColumns:
        """What that model knows of its columns."""
        return columns_known(self.model)

    def use_table(self, table: Table, renamed: Mapping[str, str] | None = None) -> str:
        """Work on a new table; or given its kept columns, on a corrected one. Gives a note."""
        self._history = ()
        if renamed is None:
            self._start_afresh(table)
            return ""
        moved, note = self.described.moved_to(table, renamed)
        self.describe(moved)
        return note

    def describe(self, description: Described) -> None:
        """Take this as the table and all that is said about it."""
        self.description = description

    def edit_column(self, name: str, **changes: Any) -> None:
        """As `Description.with_column`."""
        what = "order" if "levels" in changes else next(iter(changes))
        self.edit(f"the {what} of {quoted(name)}", self.described.with_column(name, **changes))

    def cure(self, column: str, cure: Cure) -> None:
        """Do what a finding about this column offers."""
        self.edit_column(column, **cure.changes)

    def edit(self, what: str, description: Described) -> None:
        """`describe`, as a step that can be undone."""
        with self.undoable(what):
            self.describe(description)

    @contextmanager
    def undoable(self, what: str) -> Iterator[None]:
        """All that is done inside is one step, with any settings that it changes."""
        history, description, settings = self._history, self.described, self.settings
        yield
        changed = {name: old for name, old in settings if getattr(self.settings, name) != old}
        if changed or self.description is not description:
            self._history = (*history, (what, description, changed))[-_MOST_STEPS:]

    @property
    def last_edit(self) -> str | None:
        """What `undo` would take back."""
        return self._history[-1][0] if self._history else None

    def undo(self) -> None:
        """Take back the last edit to the columns or the judgements, if there is one."""
        if self._history:
            *history, (_, description, settings) = self._history
            self.settings, self._history = self.settings.changed(**settings), tuple(history)
            self.describe(description)

    def change_settings(self, **changes: Any) -> None:
        """Set some of the settings."""
        self.settings = self.settings.changed(**changes)

    def fitting(self, *, measure: bool = True, n_jobs: int | None = None) -> Work[Fitted]:
        """A fit to all rows, and then its held-out accuracy. The fit alone is the preview."""
        fit_all = self._fitter(n_jobs)

        def compute(progress: Progress, preview: Callable[[Fitted], None]) -> Fitted:
            fit = fit_all(part(progress, 0, 0.2 if measure else 1))
            if not measure:
                return fit
            progress(0.2, "Measuring accuracy on held-out rows")
            preview(fit)
            with collect_warnings(list(fit.warnings)) as warnings, faults_as_warnings():
                fit = self._measured(fit, part(progress, 0.2, 1), n_jobs)
            return replace(fit, warnings=tuple(warnings))

        return Work(compute, self.adopt, has_preview=measure)

    def adopt(self, fit: Fitted) -> None:
        """Make this the last fit."""
        self.fit = fit

    def renew(self, model: Any, source: str) -> None:
        """Go on with the model in use, whose chances have been renewed on this file."""
        fit = self.fitted
        note = f"The chances were renewed on {source}, and are no longer the fit's."
        warnings = (*fit.warnings, Finding(note, "renewed"))
        self.fit = replace(self._with_model(fit, model), warnings=warnings)

    def drop_results(self) -> None:
        """Keep only the table and what the user has chosen."""
        self.fit = None

    @property
    def holds_work(self) -> bool:
        """Whether it has anything that a new study of its table would not."""
        is_described = self.description is not None and not self.description.is_untouched
        return self.fit is not None or is_described or self.settings != type(self.settings)()

    def stale(self, fit: Fitted) -> str | None:
        """What has changed since this fit, as a clause; None if fitting again would repeat it."""
        if fit.description is None or self.description is None:
            return None
        then, now = fit.description.table, self.description.table
        if then is not now and then.fingerprint != now.fingerprint:
            is_as_read = then.as_read().fingerprint == now.as_read().fingerprint
            return "values have been corrected" if is_as_read else "other data has been loaded"
        change = self.description.change_since(fit.description)
        return change or (None if fit.settings == self.effective else "the settings have changed")

    def for_sharing(self) -> Self:
        """As an analysis file is to hold it."""
        return self

    def note_on(self, fit: Fitted) -> str | None:
        """Why the model in use is not the one that the user asked for, if it is not."""
        return None

    @property
    def effective(self) -> Settings:
        """The settings as a fit would use them now."""
        return self.settings

    @abstractmethod
    def model_of(self, fit: Fitted) -> Any:
        """The model in use."""

    @abstractmethod
    def summary_of(self, fit: Fitted) -> str:
        """What that model is, in a line."""

    @abstractmethod
    def results(self, fit: Fitted) -> Results:
        """All that can be said of a fit."""

    @abstractmethod
    def findings(self, fit: Fitted) -> list[str]:
        """What a fit has found, in brief."""

    @abstractmethod
    def figures(self, fit: Fitted) -> dict[str, Any]:
        """For programs: the "rows" and "sets" that were learned from, and what was "held_out"."""

    @abstractmethod
    def cautions(self, fit: Fitted) -> list[str]:
        """What to know before relying on a fit or sharing it, beside its own warnings."""

    @abstractmethod
    def score(self, table: Table, name: str | None = None) -> pd.DataFrame:
        """The model's results for each row of another table, after any names of the rows."""

    @abstractmethod
    def capacity(self, label: str | None = None) -> Capacity:
        """The model's capacity, or a label's."""

    @abstractmethod
    def _with_model(self, fit: Fitted, model: Any) -> Fitted: ...

    @abstractmethod
    def _start_afresh(self, table: Table) -> None: ...

    @abstractmethod
    def _fitter(self, n_jobs: int | None) -> Callable[[Progress], Fitted]: ...

    @abstractmethod
    def _measured(self, fit: Fitted, progress: Progress, n_jobs: int | None) -> Fitted: ...
