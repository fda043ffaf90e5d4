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
from capacitas.study.figures.style import distinctly_shortened
from capacitas.study.options import explanations, tables
from capacitas.study.options.decisions import rule_text
from capacitas.study.options.figures.explanations import (
    gap_waterfall,
    reason_waterfall,
    stacked_contributions,
)
from capacitas.study.options.reasons import reason_columns, reason_finding
from capacitas.study.options.scored import Option, Scored
from capacitas.study.options.sections.worked import Worked
from capacitas.study.options.uncertainty import ABOUT_RANGES, call_finding, with_rank_ranges
from capacitas.study.section import Section

RANKING_STYLES = dict.fromkeys(["score", "chance", "confidence"], ".3f")


def best_rows(results: Worked, most: int) -> pd.DataFrame:
    """The first rows of the ranking for print: with the main reason, and no criterion's value."""
    model, scored = results.model, results.scored
    given = scored.rows.filter([*model.outcome.keys, str(model.outcome.column)])
    table = tables.ranked_table(model, scored.results, given).head(most)
    main = reason_columns(model, scored.rows, 1, scored.rows.index.get_indexer(table.index))
    table = table.drop(columns="confidence", errors="ignore").rename_axis(None)
    return tables.with_columns(table, main.set_axis(["main reason"], axis=1))


def ranking(results: Worked, *, top: int | None = None, most: int | None = None) -> Section | None:
    """Every option with its values, or for print the first ``most``. ``top`` is how many places
    count as the top, if there are refits.
    """
    if results.table is None:
        return None
    model, scored, refits = results.model, results.scored, results.fit.refits
    if most is None:
        table = tables.ranked_table(model, scored.results, results.table.as_shown())
    else:
        table = best_rows(results, most)
    table, top = scored.with_sub_scores(table, results.groups), top or results.measure.top
    if refits is not None:
        table = with_rank_ranges(table, scored.rank_ranges(refits, top), top)
    rows = len(scored.rows)
    return Section(
        "ranking",
        "Ranking",
        scored.finding(results.source),
        f"These are the first {len(table):,} of {rows:,}." if len(table) < rows else "",
        f"{ABOUT_RANGES if refits else ''} {tables.class_ranges(model)}".strip(),
        table.rename_axis(None),
        styles=RANKING_STYLES | {f"chance of top {top}": ".0%"},
        more=results.on_rule,
    )


def _pair(results: Worked, a: Option | None, b: Option | None) -> tuple[Option, Option] | None:
    """With names that a sentence need not cut, and so cannot make alike."""
    if a is None or b is None:
        if (scored := _first_set(results)) is None:
            return None
        a, b = scored.option(0), scored.option(min(1, len(scored.order) - 1))
    names = distinctly_shortened([a.name, b.name], LONGEST_QUOTED)
    return replace(a, name=names[0]), replace(b, name=names[1])


def _first_set(results: Worked) -> Scored | None:
    if results.table is None or not len((scored := results.scored).order):
        return None
    return scored.of_set(scored.sets.numbers[scored.order[0]])


def reasons(
    results: Worked, *, scored: Scored | None = None, a: Option | None = None
) -> Section | None:
    """What sets a score apart from the outcome's yardstick."""
    if (scored := scored or _first_set(results)) is None:
        return None
    model, a = results.model, a or scored.option(0)
    table, whom = scored.reasons(a), model.outcome.yardstick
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
    if (pair := _pair(results, a, b)) is None or pair[0].position == pair[1].position:
        return None
    (a, b), refits = pair, results.fit.refits
    table = explanations.gap_table(results.model, a.row, b.row)
    return Section(
        "a_against_b",
        "One against the other",
        explanations.gap_finding(results.model, {a.name: a.row, b.name: b.row}),
        table=table,
        draw=partial(gap_waterfall, table, a.name, b.name),
        style="+z.3f",
        more=[call_finding(refits, a, b)] if refits else [],
    )


def what_it_takes(
    results: Worked, *, a: Option | None = None, b: Option | None = None
) -> Section | None:
    """The single improvements that would get A accepted or a better grade, or put one ahead."""
    if (pair := _pair(results, a, b)) is None:
        return None
    (a, b), model, parts = pair, results.model, []
    if a.grade is not None:
        title = f"{a.name}, predicted to be {explanations.value_text(a.grade)}"
        if model.decision and a.decision != "accept":
            needs = least_improvements(model, a.row, score=model.decision.accept_from)
            decided = f"Your rule's decision is to {a.decision} it."
            parts.append(replace(_needs("accepted", title, needs, "be accepted"), base=decided))
        elif a.grade == model.classes[-1]:
            parts.append(Section("grade", title, "That is the best grade."))
        else:
            parts.append(
                _needs("grade", title, least_improvements(model, a.row), "reach a better grade")
            )
    if a.position != b.position:
        behind, ahead = (b, a) if a.rank < b.rank else (a, b)
        needs, goal = least_improvements(model, behind.row, ahead.row), f"pass {quoted(ahead.name)}"
        parts.append(_needs("rival", f"{behind.name}, against {ahead.name}", needs, goal))
    note = "Each row changes one criterion alone, up to the best value that the model has seen."
    return Section("what_it_takes", "What it would take", note=note, parts=parts)


def _needs(name: str, title: str, needs: pd.DataFrame, goal: str) -> Section:
    table = explanations.needs_table(needs).set_index("criterion")
    return Section(name, title, explanations.needs_finding(needs, goal), table=table, style=".3f")


def top_of_the_list(
    results: Worked, *, scored: Scored | None = None, count: int = 10
) -> Section | None:
    """Stacked contributions in rank order."""
    if (scored := scored or _first_set(results)) is None:
        return None
    parts = scored.top_contributions(count)
    return Section(
        "top_of_the_list",
        "The top of the list",
        explanations.top_finding(parts),
        note="Each bar splits an option's whole score among the criteria.",
        table=parts,
        draw=partial(stacked_contributions, parts),
        style=".3f",
    )
