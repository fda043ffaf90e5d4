"""One user's studies of the table at hand, one a job, and the work under way on them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, cast
from uuid import uuid4

from capacitas._util.jobs import Job, Work
from capacitas.choquet.model import ChoquetModel
from capacitas.study.contract import Fitted, Study
from capacitas.study.corrections import changed_guesses, correction_note, kept_columns
from capacitas.study.labels.study import LabelFit, LabelStudy
from capacitas.study.matching import absent_columns
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.study import OptionStudy
from capacitas.study.uploads import Upload
from capacitas.tables.rankings.question import Claim
from capacitas.tables.rankings.questions import find_questions
from capacitas.tables.reader import Table
from capacitas.values.names import find

AnyStudy: TypeAlias = OptionStudy | LabelStudy


@dataclass(eq=False)
class Workspace:
    """The table is described both ways, and ``task`` says which is meant.

    ``carried`` tells what a corrected table has kept. ``previous`` is how things stood before the
    last table or file was loaded. The ``identity`` stays through corrections of the same file.
    """

    options: OptionStudy = field(default_factory=OptionStudy)
    labels: LabelStudy = field(default_factory=LabelStudy)
    task: str = "options"
    uploads: dict[str, Upload] = field(default_factory=dict)
    carried: str | None = None
    job: Job | None = None
    previous: "Workspace | None" = None
    identity: str = field(default_factory=lambda: uuid4().hex)

    @staticmethod
    def holding(studies: Sequence[AnyStudy], task: str) -> "Workspace":
        """With a study of one table for either job, or for both."""
        work = Workspace()
        work.use_table(studies[0].described.table)
        for study in studies:
            setattr(work, "labels" if isinstance(study, LabelStudy) else "options", study)
        work.task = "labels" if task == "labels" else "options"
        return work

    @property
    def state(self) -> tuple[object, ...]:
        """All that the studies hold. While nothing changes, these are the very same objects."""
        return self.task, *vars(self.options).values(), *vars(self.labels).values()

    @property
    def tables(self) -> set[Table]:
        """Those at hand, and those that were fitted."""
        studies: tuple[AnyStudy, ...] = self.options, self.labels
        described = (d for s in studies for d in (s.description, s.fit and s.fit.description))
        return {description.table for description in described if description}

    @property
    def study(self) -> AnyStudy:
        """That of the task at hand."""
        return self.labels if self.task == "labels" else self.options

    @property
    def table(self) -> Table | None:
        """The table at hand."""
        return self.study.description.table if self.study.description else None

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
        """Work on another table.

        One with most of the columns of this table, or else of the previous one, is taken for a
        correction of it: what was said stays, and so do the last models, as stale. Any other is put
        to the task it seems to be for, and the models go to `previous` with the rows they hold.
        """
        previous, renamed = self.copy(), None if afresh else kept_columns(self.table, table)
        if not (afresh or renamed) and self.previous:
            renamed = kept_columns(self.previous.table, table)
            if renamed:
                self.go_back()
        self.stop()
        before, study = self.study.description, self.study
        self.carried, self.previous = None, previous
        notes = {each: each.use_table(table, renamed) for each in (self.options, self.labels)}
        if before and renamed:
            changes = notes[study] + changed_guesses(before, study.described)
            self.carried = correction_note(before.table, table, renamed) + changes
        if not (renamed and previous and self._loses_nothing_of(previous)):
            self.identity = uuid4().hex
        is_said_beforehand = not before and self.task == "labels"
        if not (renamed or is_said_beforehand):
            self.task = "labels" if self.labels.described.is_evident else "options"
        if is_taken := self.options.take_for_given(is_correction=bool(renamed)):
            self.task = "options"
        for each in () if renamed or is_taken else (self.options, self.labels):
            if each.fit and each.fit.description and each.fit.description.table is not table:
                each.drop_fit()

    def is_for_scoring(self, table: Table) -> bool:
        """Whether a table has all that the model in use needs, and nothing to learn from."""
        if self.study.fit is None:
            return False
        model, columns = self.study.columns, list(table.frame.columns)
        if not (model.named and model.inputs) or absent_columns(model, table)[0]:
            return False
        if not isinstance(model, ChoquetModel):
            return not any(q.claim <= Claim.RANKING for q in find_questions(table))
        if (outcome := model.grades or model.choice) is None:
            return False
        place = find(outcome.name, columns)
        return place is None or not table.frame[columns[place]].count()

    def _loses_nothing_of(self, earlier: "Workspace") -> bool:
        """A table with the same columns may be next quarter's, which must not replace this one."""
        then, now = earlier.options.described, self.options.described
        return then.table.title == now.table.title and len(then.judgements) <= len(now.judgements)

    def go_back(self) -> None:
        """Change places with `previous`. Comparisons of methods span tables, so they stay."""
        if (previous := self.previous) is not None:
            self.stop()
            self.previous, self.carried, self.task = self.copy(), None, previous.task
            self.identity = previous.identity
            shared = {
                name: getattr(self.options, name) for name in ("comparisons", "splits", "max_k")
            }
            self.options, self.labels = replace(previous.options, **shared), previous.labels

    def copy(self) -> "Workspace | None":
        """The studies as they are now, if there is a table."""
        studies = copy(self.options), copy(self.labels)
        return Workspace(*studies, self.task, identity=self.identity) if self.table else None

    def open(self, saved: AnyStudy) -> None:
        """Carry on with a saved study. Of one without a table, only the model is taken."""
        self.stop()
        if saved.description is None:
            self.previous = self.copy()
        else:
            self.uploads.pop("data", None)
            self.use_table(saved.description.table, afresh=True)
        if isinstance(saved, LabelStudy):
            self.task, self.labels = "labels", self.labels.succeeded_by(saved)
        else:
            self.task, self.options = "options", self.options.succeeded_by(saved)

    def shown(self, study: Study[Any, Any, Fitted]) -> Fitted | None:
        """The fit to show: one that is still being measured, or else the study's last."""
        preview = self.job and self.job.preview
        is_own = isinstance(preview, LabelFit if isinstance(study, LabelStudy) else OptionFit)
        return cast(Fitted, preview) if is_own else study.fit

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
