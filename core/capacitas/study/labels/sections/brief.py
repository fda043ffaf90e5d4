"""What a client reads first: what people prefer, who differs, and how sure; and what was read."""

from functools import partial

import pandas as pd

from capacitas._util.wording import counted
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels.findings import comparison_finding
from capacitas.study.labels.sections import answers, people
from capacitas.study.labels.sections.worked import Worked
from capacitas.study.section import Section

_MOST = 5


def leaders(results: Worked) -> Section:
    """The question, who answered it, and the first few labels by name."""
    counts, (measure, style, sign) = answers.counts(results), results.answers().measure
    duels, best = answers.head_to_head(results), results.answers().table[measure].dropna()[:_MOST]
    bars = partial(named_bars, best, measure.capitalize(), style)
    return Section(
        "leaders",
        "What the answers say",
        counts.finding,
        f"Question: “{results.described.rankings.question.title}”. {counts.base}",
        table=None if counts.table is None else counts.table[:_MOST],
        draw=bars if sign > 0 else None,  # The longest bar would be the worst mean rank.
        style=counts.style,
        styles=counts.styles,
        more=[] if duels is None else [duels.finding],
    )


def who_differs(results: Worked) -> Section | None:
    """The clearest differences between segments, and any classes."""
    marked = [split for split in results.splits if split.has_marks]
    more = [s.headline for s in sorted(marked, key=lambda s: s.p_values.min().min())[:_MOST]]
    if results.classes is not None:
        more.append(results.classes.finding)
    section = Section("who_differs", "Who differs", people.splits_finding(results), more=more)
    return section if section.sentences else None


def sureness(results: Worked) -> Section | None:
    """How firm the first place is, and how well an answer can be predicted."""
    worths = answers.worths(results)
    more = [comparison_finding(results.comparison)] if results.comparison else []
    section = Section("sureness", "How sure this is", worths.finding if worths else "", more=more)
    return section if section.sentences else None


def cautions(results: Worked) -> Section:
    """What was odd in the file, in its answers or in the fit."""
    described, of_fit = results.described, results.fit.warnings if results.fit else ()
    return Section(
        "cautions",
        "What to beware of",
        "Intervals and marks allow for chance in a random sample. They cannot tell whether those "
        "who answered are like those who did not.",
        cautions=list(dict.fromkeys([*described.table.warnings, *described.warnings, *of_fit])),
    )


def data(results: Worked) -> Section:
    """How the file was read."""
    described = results.described
    roles = pd.DataFrame.from_dict(described.roles, orient="index", columns=["role", "why"])
    roles = roles if roles["why"].any() else roles[["role"]]
    return Section(
        "data",
        "Data",
        f"{results.source} has {counted(len(described.table.frame), 'row')}.",
        table=roles.rename_axis("column") if len(roles) else None,
        more=list(dict.fromkeys([*described.table.notes, *described.rankings.notes])),
    )
