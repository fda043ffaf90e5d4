"""The study at hand: its table as each job describes it, its uploads, and the work under way."""

import operator
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, TypeAlias, cast
from uuid import uuid4

from capacitas._util.jobs import Job, Work
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.study.contract import Fitted, Study
from capacitas.study.corrections import changed_guesses, correction_note, kept_columns
from capacitas.study.labels.study import LabelFit, LabelStudy
from capacitas.study.matching import absent_columns
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.study import OptionStudy
from capacitas.study.uploads import DATA, WAITING, Upload
from capacitas.tables.rankings.question import Claim
from capacitas.tables.rankings.questions import find_questions
from capacitas.tables.reader import Table
from capacitas.values.names import find

AnyStudy: TypeAlias = OptionStudy | LabelStudy


@dataclass(eq=False)
class LastSave:
    """What the disk has of a study. The study and its copies share it.

    The ``revision`` tells one writing from any other. ``size`` is the bytes that each change writes
    again: all but the rows.
    """

    state: tuple[object, ...] = ()
    revision: object = None
    size: int = 0


@dataclass(eq=False)
class Workspace:
    """The table is described both ways, and ``task`` says which is meant.

    An ``identity`` goes with one table's rows, or with one opened file. The next study may take
    over its choices, as ``carried`` then tells, but never its rows, results or uploads.
    ``previous`` is the study that was left for this one. It is no part of this one.
    """

    options: OptionStudy = field(default_factory=OptionStudy)
    labels: LabelStudy = field(default_factory=LabelStudy)
    task: str = "options"
    uploads: dict[str, Upload] = field(default_factory=dict)
    carried: str | None = None
    job: Job | None = None
    previous: "Workspace | None" = None
    identity: str = field(default_factory=lambda: uuid4().hex)
    last_save: LastSave = field(default_factory=LastSave)

    @staticmethod
    def holding(studies: Sequence[AnyStudy], task: str) -> "Workspace":
        """With a study of one table or model for either job, or for both."""
        work = Workspace()
        if studies[0].description is not None:
            work.use_table(studies[0].description.table)
        for study in studies:
            setattr(work, "labels" if isinstance(study, LabelStudy) else "options", study)
        work.task = "labels" if task == "labels" else "options"
        return work

    @property
    def state(self) -> tuple[object, ...]:
        """All that is kept of it. While nothing changes, these are the very same objects."""
        studies = *vars(self.options).values(), *vars(self.labels).values()
        uploads = self.later_uploads.values()
        files = (part for one in uploads for part in (one.content, one.options, one.answers))
        return self.task, *studies, *files

    @property
    def is_saved(self) -> bool:
        """Whether nothing has changed since it was last written or read."""
        now, saved = self.state, self.last_save.state
        return len(now) == len(saved) and all(map(operator.is_, now, saved))

    @property
    def later_uploads(self) -> dict[str, Upload]:
        """The files that were given to its model."""
        return {slot: one for slot, one in self.uploads.items() if one.is_later and one.content}

    @property
    def title(self) -> str | None:
        """Its table's, or else its model's file; None while it has neither."""
        if self.table is not None:
            return self.table.title
        fit = self.options.fit or self.labels.fit
        return None if fit is None else fit.source

    @property
    def tables(self) -> set[Table]:
        """Those at hand, and those that were fitted."""
        return {*tables_of(self.options), *tables_of(self.labels)}

    @property
    def study(self) -> AnyStudy:
        """That of the task at hand."""
        return self.labels if self.task == "labels" else self.options

    @property
    def table(self) -> Table | None:
        """The table at hand."""
        return self.study.description.table if self.study.description else None

    @property
    def rows(self) -> int | None:
        """How many it has; None for a model alone."""
        return None if self.table is None else len(self.table.frame)

    @property
    def row_kind(self) -> str:
        """Whether rows are graded "options", "ungraded" ones, or cases that rank "labels"."""
        return "ungraded" if self.task == "options" and not self.options.graded else self.task

    def choose_row_kind(self, kind: str) -> None:
        """Set `row_kind`."""
        self.task = "labels" if kind == "labels" else "options"
        if kind != "labels":
            self.options.set_graded(kind == "options")

    def use_table(self, table: Table, *, afresh: bool = False) -> None:
        """Work on this table. Unless ``afresh``, rows that are known lead back to their study.

        Other rows begin another. It takes over the choices of this study, or else of the previous
        one, if it has most of their columns; if not, it is put to the task it seems to be for.
        """
        if not afresh and self._is_capacity_for(table):
            self._apply_capacity_to(table)
            return
        earlier = [] if afresh else [work for work in (self, self.previous) if work is not None]
        if known := next((work for work in earlier if _same_rows(work.table, table)), None):
            if known is not self:
                self.go_back()
            self._take(table, self)
            return
        source = next((work for work in earlier if kept_columns(work.table, table)), None)
        is_said_beforehand = self.title is None and self.task == "labels"
        self._leave()
        self._take(table, source)
        self.options.drop_results()
        self.labels.drop_results()
        if source is None:
            self.options.given = None
        if is_said_beforehand:
            self.task = "labels"

    def use_upload(self, upload: Upload) -> None:
        """Work on a file's table. An earlier reading of it that has led nowhere is not kept."""
        table, before, options = upload.table, self.table, self.options
        assert table is not None
        is_read_again = upload.is_in_use and before and before.options.sheet == table.options.sheet
        has_results = options.fit or self.labels.fit or options.comparisons
        if is_read_again and not (has_results or options.described.judgements):
            self.stop()
            self._take(table, self)
        else:
            self.use_table(table)
        self.uploads.pop(WAITING, None)
        self.uploads[DATA], upload.is_in_use = upload, True

    def start_afresh(self) -> None:
        """Drop the choices that were taken over, and guess anew."""
        assert self.table is not None
        self.stop()
        self._take(self.table.as_read(), None)

    def _is_capacity_for(self, table: Table) -> bool:
        """Whether the study is an opened capacity alone, and this table has its criteria."""
        given, fit, columns = self.options.given, self.options.fit, list(table.frame.columns)
        if self.table is not None or given is None or fit is None or not fit.model.is_given:
            return False
        return all(find(name, columns) is not None for name in given.criteria)

    def _apply_capacity_to(self, table: Table) -> None:
        options = self.options
        fit, given, themes = options.fit, options.given, options.settings.themes
        self._take(table, self.previous)
        options.drop_results()
        self.labels.drop_results()
        options.fit, options.given = fit, given
        options.change_settings(themes=themes or options.settings.themes)
        options.describe_for_given()
        self.task = "options"

    def _take(self, table: Table, source: "Workspace | None") -> None:
        """Describe a table: as the ``source`` describes its own, if most columns are the same."""
        renamed = None if source is None else kept_columns(source.table, table)
        self.carried = None
        if source is None or renamed is None:
            self.options.use_table(table)
            self.labels.use_table(table)
            self.task = "labels" if self.labels.described.is_evident else "options"
            return
        self._become(source)
        before = self.study.described
        notes = {each: each.use_table(table, renamed) for each in (self.options, self.labels)}
        changes = notes[self.study] + changed_guesses(before, self.study.described)
        self.carried = correction_note(before.table, table, renamed) + changes

    def _become(self, other: "Workspace") -> None:
        """In place, as a page's controls are bound to the study of each job."""
        self.task = other.task
        vars(self.options).update(vars(other.options))
        vars(self.labels).update(vars(other.labels))

    def _leave(self) -> None:
        """Make this study the previous one, and take a new identity."""
        self.stop()
        self.previous = self.copy() or self.previous
        self.identity, self.last_save = uuid4().hex, LastSave()
        self.uploads, self.carried = {}, None

    def _enter(self, other: "Workspace") -> None:
        """Leave this study for that one."""
        self._leave()
        self._become(other)
        self.identity, self.last_save = other.identity, other.last_save
        self.uploads = other.later_uploads

    def is_for_scoring(self, table: Table) -> bool:
        """Whether a table has all that the model in use needs, and nothing to learn from."""
        if self.study.fit is None:
            return False
        model, columns = self.study.columns, list(table.frame.columns)
        if not (model.named and model.inputs) or absent_columns(model, table)[0]:
            return False
        if not isinstance(model, ChoquetModel):
            return not any(q.claim <= Claim.RANKING for q in find_questions(table))
        if (outcome := model.outcome.column) is None:
            return False
        place = find(outcome, columns)
        return place is None or not table.frame[columns[place]].count()

    def go_back(self) -> None:
        """Change places with `previous`."""
        if (previous := self.previous) is not None:
            self.previous = None
            self._enter(previous)

    def copy(self) -> "Workspace | None":
        """The study as it is now, unless it is empty."""
        if self.title is None:
            return None
        studies = copy(self.options), copy(self.labels)
        uploads = {slot: copy(upload) for slot, upload in self.later_uploads.items()}
        return Workspace(
            *studies, self.task, uploads, identity=self.identity, last_save=self.last_save
        )

    def open(self, saved: AnyStudy) -> None:
        """Carry on with what a file holds, as a study of its own."""
        task = "labels" if isinstance(saved, LabelStudy) else "options"
        self._enter(Workspace.holding([saved], task))

    def shown(self, study: Study[Any, Any, Fitted]) -> Fitted | None:
        """The fit to show: one that is still being measured, or else the study's last."""
        preview = self.job and self.job.preview
        kind = LabelFit if isinstance(study, LabelStudy) else OptionFit
        return cast(Fitted, preview) if isinstance(preview, kind) else study.fit

    @property
    def busy(self) -> bool:
        """Whether work is under way in the background."""
        return self.job is not None and self.job.running

    @property
    def is_fitting(self) -> bool:
        """Whether that work would replace a model."""
        return self.job is not None and self.job.running and self.job.work.has_preview

    def start(self, work: Work[Any]) -> None:
        """Do this in the background, in place of any other work."""
        self.stop()
        self.job = Job(work)

    def forget_outcome(self) -> None:
        """Forget that the last work failed or was cancelled."""
        if not self.busy:
            self.job = None

    def stop(self) -> None:
        """Cancel any work, and forget how the last went."""
        if self.job is not None:
            self.job.cancel()
        self.job = None


def tables_of(study: AnyStudy) -> list[Table]:
    """The table at hand, and the one that was fitted if that is another."""
    described = study.description, study.fit and study.fit.description
    return list(dict.fromkeys(description.table for description in described if description))


def _same_rows(first: Table | None, second: Table) -> bool:
    if first is None or first.frame.shape != second.frame.shape:
        return False
    return first.as_read().fingerprint == second.as_read().fingerprint
