"""The report on a survey: counts, worths, segments, classes, and what any model adds."""

from pathlib import PurePath

import pandas as pd

from capacitas._util.errors import collect_warnings
from capacitas.formats.reports.page import HALF, embedded, rendered, shown
from capacitas.study.labels import sections
from capacitas.study.labels.handover import Handover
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
            overview=[shown(section) for section in results.overview],
            splits=[shown(section, i) for i, section in enumerate(splits)],
            headlines=[
                split.headline
                for split in sorted(marked, key=lambda s: s.p_values.min().min())[:_MOST_HEADLINES]
            ],
            classes=classes and has_classes and shown(sections.class_worths(classes)),
            accuracy=results.accuracy and shown(results.accuracy),
            shapes=[
                (view.name, embedded(shape_plot(view), f"shape{i}", HALF), finding)
                for i, (view, finding) in enumerate(shapes[:_MOST_SHAPES])
            ],
            columns=pd.DataFrame(roles, columns=["column", "role", "why"]),
        )
