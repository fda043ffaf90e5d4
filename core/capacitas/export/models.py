"""Opening a saved model of any kind."""

from typing import TypeAlias

from capacitas.base import model_file
from capacitas.base.errors import InputError, blame
from capacitas.base.files import PathLike, read_file
from capacitas.base.wording import quoted
from capacitas.choquet import record as choquet_record
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.label_ranking import record as label_record
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import learner_from_plain

Model: TypeAlias = ChoquetRanker | LabelRanker


def load_model(path: PathLike) -> Model:
    """The fitted model in a file that ``save``, the app or the command line wrote.

    The file is plain JSON: opening it runs no code.
    """
    with blame(str(path)):
        return model_from_bytes(read_file(path, model_file.MOST_BYTES))


def model_from_bytes(content: bytes) -> Model:
    """As `load_model`, from the file's content."""
    kind, data = model_file.unwrap(content)
    with model_file.checked_for_damage():
        if kind == choquet_record.KIND:
            return ChoquetRanker._from_plain(data)
        if kind == label_record.KIND:
            return learner_from_plain(data)
    raise InputError(f"This Capacitas does not know models of the kind {quoted(kind)}. Upgrade it.")


def model_to_bytes(model: Model) -> bytes:
    """What the model's ``save`` would write."""
    return model._to_bytes()
