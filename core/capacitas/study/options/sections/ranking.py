"""The options of a table: their order, and why it is so.

An explanation is of the options ``a`` and ``b`` among those ``scored``: by default the best two of
the first set.
"""

from dataclasses import replace
from functools import partial

import pandas as pd

from capacitas._util.wording import LONGEST_QUOTED, quoted
from capacitas.choquet.analysis.explanations import least_improvements
from capacitas.choquet.fitted.reasons import NO_TYPICAL_OPTION
from capacitas.study.figures.marks import largest_first
from capacitas.study.figures.style import distinctly_shortened
from capacitas.study.options.decisions import rule_text
from capacitas.study.options.explanations import gap_finding, gap_table, needs_section, value_text
from capacitas.study.options.figures.explanations import (
    gap_waterfall,
    reason_waterfall,
    stacked_contributions,
)
from capacitas.study.options.reasons import reason_columns, reason_finding, reason_table
from capacitas.study.options.scored import Option, Scored, call_finding
from capacitas.study.options.sections.worked import Worked
from capacitas.study.options.tables import class_spans, with_columns
from capacitas.study.section import Section

RANKING_STYLES = dict.fromkeys(["score", "chance", "confidence"], ".3f")
_ABOUT_RANGES = (
    "The rank range and the chance of the top come from the same rankings: those of refits on "
    "resamples, spread to allow for the error that they share. A range holds 95% of them."
)


def best_rows(results: Worked, most: int) -> pd.DataFrame:
    """The first rows of the ranking for print: with the main reason, and no criterion's value."""
    model, scored = results.model, results.scored
    given = scored.rows.filter([*model.outcome.keys, str(model.outcome.column)])
    table = scored.ranked(given).head(most)
    main = reason_columns(model, scored.rows, 1, scored.rows.index.get_indexer(table.index))
    table = table.drop(columns="confidence", errors="ignore").rename_axis(None)
    return with_columns(table, main.set_axis(["main reason"], axis=1))


def ranking(
    results: Worked, *, top: int | None = None, most: int | None = None, on_page: bool = False
) -> Section | None:
    """Every option with its values, or for print the first ``most``. ``top`` is how many places
    count as the top, if there are refits. A choice study's tasks are in no report or workbook.
    """
    if results.table is None or results.standings or (results.is_choice_study and not on_page):
        return None
    model, scored, refits = results.model, results.scored, results.fit.refits
    table = scored.ranked(results.table.as_shown()) if most is None else best_rows(results, most)
    table, top = scored.with_sub_scores(table, results.groups), top or results.measure.top
    rows, notes = len(scored.rows), []
    if refits is not None:
        ranges = refits.ranks(scored.rows, top, sets=scored.sets.numbers)
        best, worst = (ranges[end].astype("str") for end in ("best", "worst"))
        span = best.where(best == worst, best + " to " + worst)
        columns = {"rank range": span, f"chance of top {top}": ranges["top"]}
        table = with_columns(table, pd.DataFrame(columns), after="score")
        notes.append(_ABOUT_RANGES)
    if spans := class_spans(model):
        classes = "; ".join(f"{number} is {covered}" for number, covered in spans.items())
        notes.append(f"Classes of {quoted(model.outcome.column)}: {classes}.")
    return Section(
        "ranking",
        "Ranking",
        scored.finding(results.source),
        f"These are the first {len(table):,} of {rows:,}." if len(table) < rows else "",
        " ".join(notes),
        table.rename_axis(None),
        styles=RANKING_STYLES | {f"chance of top {top}": ".0%"},
        more=results.on_rule,
    )


def named_pair(results: Worked, a: Option | None, b: Option | None) -> tuple[Option, Option] | None:
    """With names that a sentence need not cut, and so cannot make alike."""
    if a is None or b is None:
        if (scored := first_set(results)) is None:
            return None
        a, b = scored.option(0), scored.option(min(1, len(scored.order) - 1))
    names = distinctly_shortened([a.name, b.name], LONGEST_QUOTED)
    return replace(a, name=names[0]), replace(b, name=names[1])


def first_set(results: Worked) -> Scored | None:
    """None for a panel, whose best sheets need not be those of its best entries."""
    if results.table is None or results.standings or results.is_choice_study:
        return None
    if not len((scored := results.scored).order):
        return None
    return scored.of_set(scored.sets.numbers[scored.order[0]])


def reasons(
    results: Worked, *, scored: Scored | None = None, a: Option | None = None
) -> Section | None:
    """What sets a score apart from the outcome's yardstick."""
    if (scored := scored or first_set(results)) is None:
        return None
    model, a = results.model, a or scored.option(0)
    table, whom = reason_table(model, scored.rows, a.position), model.outcome.yardstick
    typical = a.score - table["reason"].sum()
    sets = f"In the set {scored.sets.names()[0]}." if scored.sets.keys.shape[1] else ""
    decided = model.decision and f"The decision is to {a.decision} it. {rule_text(model.decision)}"
    return Section(
        "reasons",
        "Why it scores as it does",
        reason_finding(a.name, table, typical, whom, a.decision),
        sets or "A typical option takes each criterion from a random row of the fitted table.",
        "A reason tells of the model, not of cause and effect.",
        table,
        partial(reason_waterfall, table, a.name, typical, whom),
        "+z.3f",
        more=[decided] if decided else [],
        cautions=[NO_TYPICAL_OPTION] if model.spreads is None else [],
    )


def a_against_b(
    results: Worked, *, a: Option | None = None, b: Option | None = None
) -> Section | None:
    """Why one is ahead, and with refits whether that is sure."""
    if (pair := named_pair(results, a, b)) is None or pair[0].position == pair[1].position:
        return None
    (a, b), refits = pair, results.fit.refits
    table = gap_table(results.model, a.row, b.row)
    return Section(
        "a_against_b",
        "One against the other",
        gap_finding(results.model, {a.name: a.row, b.name: b.row}),
        table=table,
        draw=partial(gap_waterfall, table, a.name, b.name),
        style="+z.3f",
        more=[call_finding(refits, a, b)] if refits else [],
    )


def what_it_takes(
    results: Worked, *, a: Option | None = None, b: Option | None = None
) -> Section | None:
    """The single improvements that would get A accepted or a better grade, or put one ahead."""
    if (pair := named_pair(results, a, b)) is None:
        return None
    (a, b), model, parts = pair, results.model, []
    if a.grade is not None:
        title = f"{a.name}, predicted to be {value_text(a.grade)}"
        if model.decision and a.decision != "accept":
            needs = least_improvements(model, a.row, score=model.decision.accept_from)
            decided = f"Your rule's decision is to {a.decision} it."
            parts.append(
                replace(needs_section("accepted", title, needs, "be accepted"), base=decided)
            )
        elif a.grade == model.classes[-1]:
            parts.append(Section("grade", title, "That is the best grade."))
        else:
            needs = least_improvements(model, a.row)
            parts.append(needs_section("grade", title, needs, "reach a better grade"))
    if a.position != b.position:
        behind, ahead = (b, a) if a.rank < b.rank else (a, b)
        needs, goal = least_improvements(model, behind.row, ahead.row), f"pass {quoted(ahead.name)}"
        parts.append(needs_section("rival", f"{behind.name}, against {ahead.name}", needs, goal))
    note = "Each row changes one criterion alone, up to the best value that the model has seen."
    return Section("what_it_takes", "What it would take", note=note, parts=parts)


def top_of_the_list(
    results: Worked, *, scored: Scored | None = None, count: int = 10
) -> Section | None:
    """Stacked contributions in rank order."""
    if (scored := scored or first_set(results)) is None:
        return None
    capacity, best = results.model.capacity, scored.order[:count]
    parts = capacity.contributions(results.model.utilities(scored.rows.iloc[best]))
    parts = parts[largest_first(capacity.shapley()).index]
    parts.index = scored.labels[best].rename("(option)")
    spread = parts.max() - parts.min()
    finding = f"Among these {len(parts)}, the share of {quoted(spread.idxmax())} differs most."
    if len(parts) == 1:
        finding = "There is only one option, so there is nothing to compare."
    elif spread.max() < 0.0005:
        finding = "These options owe their scores to the same things."
    return Section(
        "top_of_the_list",
        "The top of the list",
        finding,
        note="Each bar splits an option's whole score among the criteria.",
        table=parts,
        draw=partial(stacked_contributions, parts),
        style=".3f",
    )
