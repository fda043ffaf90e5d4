"""What was guessed about a table of options, in words, each with the one step that undoes it."""

from collections.abc import Iterator, Mapping, Sequence

from capacitas._util.errors import Finding
from capacitas._util.wording import quoted
from capacitas.roles.guess import Guess, Roles, codes_finding
from capacitas.study.cure import Cure
from capacitas.study.options import cures
from capacitas.study.options.columns import Choice, Column, ticks_in
from capacitas.study.options.problem import Problem
from capacitas.tables.reader import Table
from capacitas.values.frames import holds_numbers
from capacitas.values.names import as_text

_AS_CRITERION = {"role": "criterion"}
_UNDOING = {
    "unit": Cure("The rows are independent", independent=True),
    "panel": Cure("They are no judges", {"role": "ignored"}),
    "category": Cure("Use them as amounts", _AS_CRITERION),
    "known_afterwards": Cure("It is known beforehand", _AS_CRITERION),
    "made_from_grade": Cure("Use it all the same", _AS_CRITERION),
}


def best_end(problem: Problem) -> Finding:
    """Which end of the grade is taken as the best."""
    grade, grades, merit = problem.grade, problem.grades, problem.merit
    assert grade is not None and grades is not None
    best, worst = (as_text(grades.iloc[int(end)]) for end in (merit.argmax(), merit.argmin()))
    text = f"In {quoted(grade.name)}, the best is {best} and the worst is {worst}."
    if best == worst:
        text = f"In {quoted(grade.name)}, {best} marks the best."
    return Finding(
        text, "best_end", [grade.name], cures.reversal(grade, f"No, {worst} is the best")
    )


def guesses(
    table: Table, columns: Sequence[Column], choices: Mapping[str, Choice]
) -> Iterator[Finding]:
    """Those about what a row is, and about columns that are left out, or hold codes or ticks."""
    frame = table.frame
    said = {name: choices.get(name, Choice()) for name in frame.columns}
    guessed = {c.name: Guess(c.role, c.reason) for c in columns if said[c.name].role is None}
    roles = Roles(guessed, tuple(column.name for column in columns if column.marks_unit))
    for guess in roles.findings(frame):
        cure = _UNDOING.get(guess.code)
        if guess.code == "time":
            is_number = holds_numbers(frame[guess.columns[0]])
            cure = Cure("It is a criterion", _AS_CRITERION) if is_number else cures.IGNORE
        elif guess.code == "category" and not holds_numbers(frame[guess.columns[0]]):
            continue
        yield cures.attached(guess, cure)
    for column in columns:
        if column.codes and said[column.name].codes is None:
            cure = Cure("Use as amounts", {"codes": ()})
            yield cures.attached(codes_finding(column.name, column.codes), cure)
    for guess in ticks_in(table, columns).findings():  # A tick box can mean nothing else.
        cure = Cure("Take each cell whole", _AS_CRITERION) if guess.code == "list" else None
        yield cures.attached(guess, cure)


def overruled(choices: Mapping[str, Choice], *, independent: bool) -> Iterator[Finding]:
    """The guesses that the user has turned off, each with the way back."""
    if independent:
        text = "The rows are taken as independent, as you said."
        yield Finding(text, "independent", cure=Cure("Look for units", independent=False))
    for name in (name for name, choice in choices.items() if choice.codes == ()):
        text = f"All numbers in {quoted(name)} count as amounts, as you said."
        yield Finding(text, "no_codes", [name], Cure("Look for codes", {"codes": None}))
