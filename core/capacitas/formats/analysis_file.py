"""A whole analysis as one file: gzipped JSON with the table as read, the choices and the models.

The table is stored typed, and with every guess settled, so a later reader cannot change it.
"""

import gzip

from capacitas._util import model_file
from capacitas._util.errors import InputError
from capacitas._util.wording import quoted
from capacitas.formats.analysis_record import AnalysisRecord
from capacitas.formats.label_analysis_record import LabelAnalysisRecord
from capacitas.study.labels.analysis import LabelAnalysis
from capacitas.study.options.analysis import Analysis
from capacitas.tables.text import unpack

FORMAT = "capacitas-analysis"


def analysis_bytes(analysis: Analysis | LabelAnalysis) -> bytes:
    """The file's content. It holds the whole table."""
    if isinstance(analysis, Analysis):
        content = model_file.wrap("options", AnalysisRecord.of(analysis), FORMAT)
    else:
        content = model_file.wrap("labels", LabelAnalysisRecord.of(analysis), FORMAT)
    return gzip.compress(content, 5, mtime=0)


def analysis_from_bytes(content: bytes) -> Analysis | LabelAnalysis:
    """The inverse of `analysis_bytes`. Opening a file runs no code."""
    kind, data = model_file.unwrap(unpack(content), FORMAT)
    with model_file.checked_for_damage(FORMAT):
        if kind == "options":
            return AnalysisRecord.model_validate(data).analysis()
        if kind == "labels":
            return LabelAnalysisRecord.model_validate(data).analysis()
    raise InputError(
        f"This Capacitas does not know analyses of the kind {quoted(kind)}. Upgrade it."
    )
