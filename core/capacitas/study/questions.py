"""What must be asked about a later table, and what the answers make of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from capacitas._util.errors import InputError
from capacitas._util.wording import in_rows, quoted
from capacitas.study.matching import Answers, ReadsColumns, absent_columns, matched
from capacitas.study.uploads import Answer
from capacitas.tables.reader import Table
from capacitas.values.fields import Mismatch
from capacitas.values.frames import as_texts, distinct_levels, find_level, place_between

_MOST_QUESTIONS = 12
_MISSING, _NO_SETS = "(treat as missing)", "(do without it)"


@dataclass(frozen=True)
class Question:
    """Its ``kind`` is "column", "level", or that of the ``doubt`` that it settles.

    A "unit" takes a factor, a "blank" a yes, and any other one of the ``options``.
    """

    kind: str
    column: str
    text: str = ""
    options: Sequence[str] = ()
    level: str = ""
    doubt: str | None = None
    answer: Answer = None

    @property
    def key(self) -> str:
        """Its name among an upload's answers."""
        return repr((self.kind, self.column, self.level))

    @property
    def choice(self) -> str | None:
        """The option that was chosen; None for the last, which is to do without."""
        return None if self.answer == self.options[-1] else str(self.answer)

    def answered(self, said: Mapping[str, Answer]) -> "Question":
        """With its answer, unless that was for another model and is no longer on offer."""
        answer = said.get(self.key)
        is_void = answer is False or (self.options and answer not in self.options)
        return replace(self, answer=None if is_void else answer)


@dataclass
class Matching:
    """The questions, in rounds that each follow from the last, and the ``table`` or its ``fault``.

    It has neither while an answer is awaited.
    """

    rounds: list[list[Question]] = field(default_factory=list)
    table: Table | None = None
    fault: str | None = None

    def ask(self, questions: Sequence[Question], said: Mapping[str, Answer]) -> list[Question]:
        """Add a round, unless it is too long to answer. Gives those that have an answer."""
        if not 0 < len(questions) <= _MOST_QUESTIONS:
            return []
        self.rounds.append([question.answered(said) for question in questions])
        return [question for question in self.rounds[-1] if question.answer is not None]


def match(model: ReadsColumns, table: Table, said: Mapping[str, Answer]) -> Matching:
    """A table in a model's terms, as far as what was ``said`` allows."""
    matching = Matching()
    try:
        matching.table = _matched(model, table, said, matching)
    except InputError as fault:
        matching.fault = str(fault)
    return matching


def _matched(
    model: ReadsColumns, table: Table, said: Mapping[str, Answer], matching: Matching
) -> Table | None:
    absent, spare = absent_columns(model, table)
    columns = [Question("column", name, _which(name), [*spare, _MISSING]) for name in absent]
    answers = Answers({one.column: one.choice for one in matching.ask(columns, said)})
    while True:
        try:
            read = matched(model, table, answers)
            break
        except Mismatch as doubt:
            name, options = doubt.column, [*spare, _NO_SETS] if doubt.kind == "set" else []
            question = Question(doubt.kind, name, _which(name), options, doubt=str(doubt))
        if not (settled := matching.ask([question], said)):
            return None
        answers = _with(answers, settled[0])
    levels = list(_unknown_levels(model, read))
    if placed := {(one.column, one.level): one.choice for one in matching.ask(levels, said)}:
        return matched(model, table, replace(answers, levels=placed))
    return read


def _unknown_levels(model: ReadsColumns, table: Table) -> Iterator[Question]:
    """One for every value of a `matched` table for which the model has no place."""
    corrected = {(c.column, old) for c in getattr(model, "corrections", ()) for old in c.old}
    for name, known in model.orders.items():
        if name not in table.frame:
            continue
        cells = as_texts(table.frame[name])
        for value in distinct_levels(cells)[:100]:
            is_known = find_level(value, known) is not None or (name, value) in corrected
            if not is_known and place_between(value, known) is None:
                rows = in_rows(cells.index[cells == value])
                text = f"{quoted(value)} in {quoted(name)} ({rows}) counts as"
                yield Question("level", name, text, [*known, _MISSING], value)


def _which(column: str) -> str:
    return f"Which column is {quoted(column)}?"


def _with(answers: Answers, settled: Question) -> Answers:
    name = settled.column
    if settled.kind == "unit":
        return replace(answers, factors={**answers.factors, name: float(settled.answer or 0)})
    source = settled.choice if settled.kind == "set" else answers.columns.get(name)
    return replace(answers, columns={**answers.columns, name: source})
