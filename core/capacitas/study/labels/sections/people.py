"""Who prefers what: segments by the other columns, and classes in the answers themselves."""

from dataclasses import replace
from functools import partial

import pandas as pd

from capacitas._util.wording import counted, listed
from capacitas.label_ranking.significance import LEVEL
from capacitas.study.labels import figures
from capacitas.study.labels.sections.worked import MOST_SPLITS, Worked
from capacitas.study.labels.segments import Segments
from capacitas.study.section import Section


def segments(results: Worked, *, by: str | None = None, in_full: bool = False) -> Section | None:
    """The split ``by`` one feature; or each that shows a difference, or ``in_full`` each."""
    if by is not None:
        return _split(results.split(by))
    if not (splits := results.splits):
        return None
    parts = [_split(split) for split in splits if in_full or split.has_marks]
    return Section("segments", "Who prefers what", splits_finding(results), parts=parts)


def splits_finding(results: Worked) -> str:
    """Which columns matter, and how far the number of tables weakens that."""
    splits, features = results.splits, results.described.problem.features.shape[1]
    marked = [split.of_rows.name for split in splits if split.has_marks]
    level = [split.of_rows.name for split in splits if not split.has_marks]
    said = [f"The answers differ by {listed(marked, most=12)}."] if marked else []
    if level:
        said.append(f"No difference by {listed(level, most=12)} is more than chance could make.")
    if features > MOST_SPLITS:
        said.append(f"Only the first {MOST_SPLITS} of {features} columns were tried.")
    if marked and len(splits) > 1:
        said.append(
            f"{len(splits)} columns were tried, and about one in {1 / LEVEL:.0f} that do not "
            "matter would still show a difference."
        )
    return " ".join(said)


def _split(split: Segments) -> Section:
    """The measure of each label in each segment, under that of all."""
    answers, (measure, style, sign) = split.answers, split.answers.measure
    sizes = {"(all)": answers.count(answers.given), **split.sizes}
    means = pd.concat([answers.table[[measure]].T, split.means])
    means = means.set_axis(pd.Index(sizes, name="segment")).rename_axis(columns=None)
    marks = split.marks.reindex(means.index, fill_value=0)
    note = (
        f"▲ does better and ▼ does worse than in the other segments together, by more than chance, "
        f"allowing for the {counted(int(split.p_values.count().sum()), 'comparison')}. "
        "In brackets is how many answered."
    )
    named = means.set_axis([f"{name} ({size:,})" for name, size in sizes.items()])
    return Section(
        "by_segment",
        f"{measure.capitalize()} by {split.of_rows.name}",
        split.finding,
        answers.base(),
        note,
        pd.concat([means, pd.Series(sizes, name="(base)")], axis=1).rename_axis("segment"),
        partial(figures.segment_heatmap, named, marks, style, sign),
        style,
        {"(base)": ",.0f"},
        marks,
    )


def classes(results: Worked, *, in_full: bool = False) -> Section | None:
    """Each class's share and worths, and who is in it."""
    if (classes := results.classes) is None:
        return None
    title, base = "Classes with different tastes", results.model_base
    section = Section("classes", title, classes.finding, base, cautions=classes.warnings)
    if len(classes.shares) == 1:
        return section
    names = [f"{name} ({share:.0%})" for name, share in classes.shares.items()]
    return replace(
        classes.described(section, in_full=in_full),
        note="Each row holds one class's worths, which sum to 100%. The number of classes has the "
        "lowest BIC. Classes summarise tastes that differ; they need not be separate groups.",
        table=pd.concat([classes.worths, classes.shares.rename("(share)")], axis=1),
        draw=partial(figures.class_heatmap, classes.worths.set_axis(names)),
        style=".1%",
    )


def memberships(results: Worked, *, most: int | None = None) -> Section | None:
    """A row a person, or for print the first ``most``."""
    if (classes := results.classes) is None or len(classes.shares) == 1:
        return None
    table = classes.memberships
    is_cut = most is not None and len(table) > most
    return Section(
        "memberships",
        "Each person's class",
        note=f"The first {most:,} of {len(table):,}." if is_cut else "",
        table=table.iloc[:most],
        styles=dict.fromkeys(table.columns[2:], ".3f"),
    )
