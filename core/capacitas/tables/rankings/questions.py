"""Finding a table's questions by what their cells hold. Titles only break ties."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile

import numpy as np
import pandas as pd

from capacitas._util.wording import listed
from capacitas.roles.columns import is_identifier, is_ordered
from capacitas.roles.grade import is_called_grade
from capacitas.roles.names import words_of
from capacitas.roles.sets import holds_choices
from capacitas.tables.rankings.best_worst import find_best_worst
from capacitas.tables.rankings.cells import NO_VOTE, holds_statements, no_votes_among
from capacitas.tables.rankings.headers import by_question, is_titled, places_of, stem_of
from capacitas.tables.rankings.lists import Lists
from capacitas.tables.rankings.places import (
    are_mere_codes,
    are_points,
    could_be_places,
    is_ballot_mark,
    likeness,
    rankings_along,
    shares_in_order,
)
from capacitas.tables.rankings.question import Claim, Layout, Question, Sample
from capacitas.tables.rankings.sets import is_tick_box
from capacitas.tables.rankings.tasks import find_rows_by_label, joined_tasks
from capacitas.tables.reader import Table
from capacitas.values.frames import holds_numbers
from capacitas.values.names import folded
from capacitas.values.statements import MOST_LABELS, ORDER_SIGN, states_order
from capacitas.values.vocabulary import TITLES


def no_answers(table: Table) -> dict[str, str]:
    """The columns that record how the survey ran, with what each is."""
    kinds = {"shown": "a display order", "timing": "a timing"}
    titled = {n: what for kind, what in kinds.items() for n in table.frame if is_titled(kind, n)}
    return {str(name): what for name, what in titled.items()} | table.records


def find_questions(table: Table) -> list[Question]:
    """Every ranking, tick-all and best-worst question, the strongest claim first."""
    sample, records = Sample(table), no_answers(table)
    columns = list(table.frame.columns)
    answers = [n for n in columns if n not in records or records[n] == "a display order"]
    groups = by_question(answers, apart=records)
    questions: list[Question] = []

    def free(names: list[str]) -> list[str]:
        taken = {name for question in questions for name in (*question.columns, *question.extras)}
        return [name for name in names if name not in taken and name not in records]

    questions += joined_tasks(sample, list(find_best_worst(sample, free(columns), groups)))
    questions = questions or find_rows_by_label(table.frame[free(columns)])
    for title, names in groups.items():
        questions += _in_group(sample, title, free(names))
    questions += _ticked_by_name(sample, free(columns))
    has_ranking = any(question.claim <= Claim.RANKING for question in questions)
    for _, run in groupby(columns, set(free(columns)).__contains__):
        questions += _side_by_side(sample, free(list(run)), is_needed=not has_ranking)
    questions += [question for name in free(columns) if (question := _in_cells(sample, name))]
    if all(question.claim > Claim.PERHAPS_RANKING for question in questions):
        questions += _long(table.frame)
    last = list(takewhile(lambda name: is_tick_box(sample.cells[name]), free(columns)[::-1]))[::-1]
    if not questions and len(last := [n for n in last if sample.cells[n].nunique(False) > 1]) > 1:
        questions.append(Question("yes or no", "sets", tuple(last), claim=Claim.GUESS))
    seen = Counter[str]()
    for i, question in enumerate(questions):
        seen[title := question.title] += 1
        # Qualtrics' boxes to write in.
        stem = f"{title.partition(' - ')[0]} - "
        boxes = [name for name in columns if name.startswith(stem) and name.endswith(" - Text")]
        title = f"{title} ({seen[title]})" if seen[title] > 1 else title
        questions[i] = replace(question, title=title, extras=(*question.extras, *boxes))
    return sorted(questions, key=lambda question: question.claim)


def is_about_labels(question: Question, table: Table) -> bool:
    """Whether a table is evidently for this question. Options may have yes/no criteria too."""
    is_numbered = question.claim == Claim.PERHAPS_RANKING and question.layout != "points"
    if question.claim <= Claim.RANKING or is_numbered:
        return True
    is_plain = len(question.columns) == 1 or is_titled("sets", question.title)
    is_plain |= "?" in question.title or bool(table.records) or question.claim < Claim.TICKS
    others = table.frame.columns.drop(list(question.columns))
    return is_plain and not any(map(is_called_grade, others)) and not holds_choices(table.frame)


def question_in(table: Table, names: tuple[str, ...]) -> Question:
    """The question in columns that the user has named."""
    sample, columns = Sample(table), list(names)
    if len(names) == 1:
        lists_numbers = sample.texts(names[0]).dropna().str.fullmatch(r"[\d\s,;|]+").all()
        layout: Layout | None = None if lists_numbers else "cell"
        return _in_cells(sample, names[0]) or Question(names[0], layout, names)
    if all(is_tick_box(table.frame[name]) for name in names):
        return Question("ranking", "sets", names)
    if is_titled("best", names[0]) and is_titled("worst", names[1]):
        return Question("ranking", "best-worst", names)
    has_places = all(sample.places(name) is not None for name in names)
    return Question("ranking", _layout(sample, columns) if has_places else "orderings", names)


def may_be_points(cells: pd.DataFrame) -> bool:
    """Whether headers or captions hint that the highest number is the best."""
    captions = [x for _, c in cells.head(300).items() if not holds_numbers(c) for x in c.unique()]
    return any(TITLES["points"].search(str(x).replace("_", " ")) for x in [*cells, *captions])


def _layout(sample: Sample, names: list[str]) -> Layout | None:
    """Of columns that hold numbers, if it is evident."""
    if places_of(names):
        return "orderings" if is_titled("place", names[0]) else None
    if are_points(sample.grid(names)):
        return "points"
    return None if may_be_points(sample.frame[names]) else "positions"


def _in_group(sample: Sample, title: str, group: list[str]) -> list[Question]:
    """The questions among columns that share a title. An empty column is in none of them."""
    names = [name for name in group if sample.table.frame[name].notna().any()]
    if len(names) < 2:
        return []
    is_own_form = all(name.startswith("rank_") for name in group)
    questions = (
        _rankings(sample, title, names, len(group))
        or (None if is_own_form else _ticks(sample, title, names))
        or _scores(sample, title, names, len(group), is_own_form=is_own_form)
    )
    used = {name for question in questions for name in question.columns}
    extras = [name for name in group if name not in used]
    if questions and questions[0].layout == "sets" and title in sample.frame:
        extras.append(title)  # ODK and Kobo give such a question twice, also as one cell.
    return [
        replace(q, extras=tuple(extras), claim=Claim.OWN_FORM if is_own_form else q.claim)
        for q in questions
    ]


def _small(sample: Sample, names: list[str], most: int) -> list[str]:
    """The columns whose numbers could be places among so many labels."""
    return [n for n in names if (p := sample.places(n)) is not None and could_be_places(p, most)]


def _rankings(sample: Sample, title: str, names: list[str], most: int) -> list[Question]:
    """A column a place; or a column a label, for one ranking or several side by side."""
    is_coded = is_titled("place", names[0]) or any(sample.places(n) is None for n in names)
    titled = is_titled("ranking", names[0])
    if is_coded and places_of(names) and _are_orderings(sample, names, titled=titled):
        claim = Claim.RANKING if titled or len(names) > 2 else Claim.GUESS  # Reviewer 1, Reviewer 2
        return [Question(title, "orderings", tuple(names), claim=claim)]
    if len(small := _small(sample, names, most)) < 2:
        return []
    if likeness(sample.grid(small), titled=is_titled("ranking", title)):
        return [Question(title, _layout(sample, small), tuple(small))]
    runs = [small[run] for run in rankings_along(sample.grid(small))]
    if len(runs) < 2 or sum(map(len, runs)) < len(small):
        return []
    return [Question(stem_of(run) or title, _layout(sample, run), tuple(run)) for run in runs]


def _ticks(sample: Sample, title: str, names: list[str]) -> list[Question]:
    """Tick boxes, perhaps with a box or two to write in."""

    def is_tick(column: pd.Series) -> bool:
        # It may also be ticked by all, by none in the sample, or with its own code.
        is_one = column.nunique() <= 1 and (column.hasnans or not holds_numbers(column))
        return is_one or is_tick_box(column)

    if not any(is_tick(sample.cells[name]) for name in names[:2]):
        return []
    ticks = [name for name in names if is_tick(sample.cells[name])]
    rest = [sample.cells[name] for name in names if name not in ticks]
    if len(ticks) < 2 or len(rest) > 1 + len(ticks) // 4:
        return []
    is_varied = any(sample.cells[name].nunique(dropna=False) > 1 for name in ticks)
    if not is_varied or any(holds_numbers(column) or not column.hasnans for column in rest):
        return []
    titled = TITLES["sets"].match(title) or is_titled("ticking", title)
    claim = Claim.TITLED_TICKS if titled else Claim.TICKS
    return [Question(title, "sets", tuple(ticks), claim=claim)]


def _ticked_by_name(sample: Sample, names: list[str]) -> list[Question]:
    """Neighbouring columns that hold their own header where ticked, as Typeform's do."""

    def is_box(name: str) -> bool:
        values = sample.cells[name].dropna().unique()
        spellings = {folded(name), folded(re.sub(r" \(\d+\)$", "", name))}  # A header may recur.
        return len(values) <= 1 and all(folded(value) in spellings for value in values)

    questions = []
    for are_boxes, run in groupby(names, is_box):
        boxes = [name for name in run if are_boxes and sample.table.frame[name].notna().any()]
        if len(boxes) > 1:
            following = names[names.index(boxes[-1]) + 1 :][:1]
            extras = tuple(n for n in following if TITLES["write_in"].match(f"{n.lower()}: "))
            title = listed(boxes, quote=False, most=3)
            claim = Claim.TITLED_TICKS
            questions.append(Question(title, "sets", tuple(boxes), extras, claim=claim))
    return questions


def _scores(
    sample: Sample, title: str, names: list[str], most: int, *, is_own_form: bool
) -> list[Question]:
    """Numbers that are no permutations: points, or what only its title calls a ranking."""
    is_called_so = title.lower().startswith("rank")
    names = [name for name in names if sample.places(name) is not None]
    if is_called_so:
        records = (n for n in names if is_identifier(sample.cells[n]) or is_titled("duration", n))
        unfit = {name for name in records if not _small(sample, [name], most)}
        names = [name for name in names if name not in unfit]
    if len(names) < 2 or not (is_own_form or any(sample.cells[n].nunique() > 1 for n in names)):
        return []
    if are_points(sample.grid(names)):
        is_hinted = is_called_so or may_be_points(sample.frame[names])
        claim = Claim.PERHAPS_RANKING if is_hinted else Claim.GUESS
        return [Question(title, "points", tuple(names), claim=claim)]
    if not is_called_so:
        return []
    are_places = is_own_form or shares_in_order(sample.grid(names))[1] >= 0.5
    layout = _layout(sample, names) if are_places else None
    claim = Claim.PERHAPS_RANKING if _small(sample, names, max(most, 10)) else Claim.GUESS
    return [Question(title, layout, tuple(names), claim=claim)]


def _are_orderings(sample: Sample, names: list[str], *, titled: bool) -> bool:
    """Whether the same labels turn up in several columns, but seldom twice in a row."""
    labels = sample.labels(names)
    for mark in no_votes_among(set(labels.ravel())):
        # Voters skip later places. A phrase that often comes first is a label.
        is_certain = mark in NO_VOTE or is_ballot_mark(mark)
        if is_certain or np.mean(labels[:, 0] == mark) < np.mean(labels == mark) / 2:
            labels[labels == mark] = ""
    labels[np.isin(labels, ["0", "-99"])] = ""
    codes = np.where(labels == "", np.nan, pd.factorize(labels.ravel())[0].reshape(labels.shape))
    distinct = len(set(labels.ravel()) - {""})

    def repeats(rows: np.ndarray) -> float:
        return float((np.diff(np.sort(rows, axis=1), axis=1) == 0).any(axis=1).mean())

    is_shared = sum(len(set(column) - {""}) for column in labels.T) > distinct
    is_varied = len(np.unique(np.nan_to_num(codes, nan=-1), axis=0)) > 1 or len(codes) == 1
    by_chance = repeats(np.column_stack([np.roll(c, 3 * i) for i, c in enumerate(codes.T)]))
    tolerated = max(0.1, by_chance / 3) if len(codes) >= 20 else 0.1
    is_rare = repeats(codes) < (0.5 if titled else tolerated)
    is_few = distinct <= MOST_LABELS or (titled and 2 * distinct < np.isfinite(codes).sum())
    has_words = any(not holds_numbers(sample.cells[name]) for name in names)
    are_labels = is_shared or (titled and has_words)
    return distinct > 1 and is_varied and is_few and is_rare and are_labels


def _side_by_side(sample: Sample, names: list[str], *, is_needed: bool) -> Iterator[Question]:
    """Neighbouring columns with no title in common. Beside another ranking, the bar is higher."""

    def kind(name: str) -> str:
        if (places := sample.places(name)) is None:
            return "labels" if 1 < sample.cells[name].nunique() <= MOST_LABELS else ""
        return "places" if (places >= 1).any() and could_be_places(places, MOST_LABELS) else ""

    rows = len(sample.frame)
    for what, members in groupby(names, kind) if is_needed or rows >= 8 else ():
        run = list(members)
        for span in rankings_along(sample.grid(run)) if what == "places" else ():
            is_long = len(columns := run[span]) > 2 or (is_needed and rows > 5)
            if is_long and not are_mere_codes(sample.grid(columns)):
                yield Question("ranking", _layout(sample, columns), tuple(columns))
        for alike in _sharing_labels(sample, run) if what == "labels" and rows >= 8 else ():
            if len(alike) > 2 and _are_orderings(sample, alike, titled=False):
                yield Question("choices", "orderings", tuple(alike), claim=Claim.PERHAPS_RANKING)


def _sharing_labels(sample: Sample, names: list[str]) -> list[list[str]]:
    runs: list[list[str]] = []
    seen: set[str] = set()
    for name in names:
        if not seen & (labels := set(sample.texts(name).dropna())):
            runs, seen = [*runs, []], set()
        runs[-1].append(name)
        seen |= labels
    return runs


def _in_cells(sample: Sample, name: str) -> Question | None:
    """Statements, a ranking or ticks in one column."""
    if is_ordered(sample.cells[name]) or not len(texts := sample.texts(name).dropna()):
        return None
    titled, is_varied = is_titled("ordering", name), texts.nunique() > 1
    if texts.str.contains(ORDER_SIGN.pattern).mean() >= 0.5 and holds_statements(texts):
        is_called_so = is_titled("ranking", name)
        is_answer = texts.map(states_order).mean() >= 0.5 and (is_varied or is_called_so)
        # In a path such as "Home > Kitchen", each part keeps its depth.
        parts = {(i, part.strip()) for text in texts for i, part in enumerate(text.split(">"))}
        is_path = texts.str.contains(">").all() and len(parts) == len({part for _, part in parts})
        claim = Claim.GUESS if is_path and not is_called_so else Claim.RANKING
        return Question(name, "cell", (name,), claim=claim) if is_answer else None
    lists = Lists.of(texts)
    is_ticking = is_titled("ticking", name) and not titled
    is_list = lists.recurrence >= 1.5 and max(map(len, lists.cells)) > 1 and is_varied
    if lists.is_reordered:
        is_ranking = (lists.is_full or is_titled("ranking", name)) and not is_ticking
    else:  # A few rankings may agree by chance.
        is_ranking = titled and len(texts) < 8
    if is_list and is_ranking:
        are_codes = all(label.isdecimal() for label in lists.totals)
        are_places = are_codes and all(max(map(int, c), default=0) <= len(c) for c in lists.cells)
        return Question(name, None if are_places else "cell", (name,))
    ticks = lists.as_ticks()
    if ticks.could_be_ticks and (len(ticks.totals) < MOST_LABELS or is_ticking):
        return Question(name, "sets", (name,), claim=Claim.TICKS)
    return None


def _long(frame: pd.DataFrame) -> list[Question]:
    """A row for each case and label; all other columns must describe the case alone."""
    ranks = [
        n for n in frame.columns if re.fullmatch("rank(ing)?|position|place|order", words_of(n))
    ]
    if len(ranks) != 1 or not holds_numbers(frame[ranks[0]]):
        return []
    others = frame.drop(columns=ranks).head(3_000)
    identifiers = [name for name in others.columns if is_identifier(others[name])]
    for case in dict.fromkeys([*identifiers, *others.columns[:20]]):
        varying = others.columns.drop(case)[others.groupby(case).nunique().max() > 1]
        if len(varying) == 1 and others[case].nunique() > 1:
            label = varying[0]
            if not others.duplicated([case, label]).any() and others[label].duplicated().any():
                return [Question(str(ranks[0]), "long", (case, label, str(ranks[0])))]
    return []
