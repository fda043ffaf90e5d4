"""The report on a survey: counts, worths, segments, classes, and what any model adds."""

from pathlib import PurePath
from typing import Any

import pandas as pd

from capacitas._util.errors import collect_warnings
from capacitas.formats.reports.page import HALF, WIDTH, embedded, rendered
from capacitas.study.labels import sections
from capacitas.study.labels.handover import Handover
from capacitas.study.labels.sections import Section
from capacitas.study.options.figures.shapes import shape_plot

_MOST_SHAPES, _MOST_HEADLINES = 24, 6


def report_bytes(results: Handover) -> bytes:
    """A split that shows no difference gets a line here, and its table in the workbook."""
    described, classes = results.description, results.classes
    roles = [(name, *role) for name, role in described.roles.items()]
    with collect_warnings():  # Those of the reading and the fit are in the report.
        marked = [split for split in results.splits if split.marks.any(axis=None)]
        splits = list(map(sections.by_segment, marked))
        shapes = [shape for drivers in results.drivers for shape in drivers.shapes]
        has_classes = classes is not None and len(classes.shares) > 1
        return rendered(
            "labels.html",
            results=results,
            source=PurePath(described.table.source).name,
            question=described.rankings.question.title,
            overview=[_shown(section) for section in results.overview],
            splits=[_shown(section, i) for i, section in enumerate(splits)],
            headlines=[
                split.headline
                for split in sorted(marked, key=lambda s: s.p_values.min().min())[:_MOST_HEADLINES]
            ],
            classes=classes and has_classes and _shown(sections.class_worths(classes)),
            accuracy=results.accuracy and _shown(results.accuracy),
            shapes=[
                (view.name, embedded(shape_plot(view), f"shape{i}", HALF), finding)
                for i, (view, finding) in enumerate(shapes[:_MOST_SHAPES])
            ],
            columns=pd.DataFrame(roles, columns=["column", "role", "why"]),
        )


def _shown(section: Section, number: int = 0) -> dict[str, Any]:
    """A figure that is too wide for the page gives way to its table."""
    figure = section.draw()
    fits = (figure.layout.meta or {}).get("least_width", 0) <= WIDTH * 1.1
    table = section.printed()
    if section.name == "by_segment" and not fits and table.shape[1] > len(table):
        table = table.T.rename_axis("label")
    if section.name == "pairwise_wins" and not fits:  # Whole per cents, under the rows' numbers.
        numbers = [str(i + 1) for i in range(len(table))]
        table = table.replace("%", "", regex=True).set_axis(numbers, axis=1)
        table.index = pd.Index(
            [f"{i}. {name}" for i, name in zip(numbers, table.index, strict=True)], name="label"
        )
    return vars(section) | {
        "figure": embedded(figure, f"{section.name}{number}") if fits else "",
        "table": table.reset_index(allow_duplicates=True) if section.is_shown or not fits else None,
    }
