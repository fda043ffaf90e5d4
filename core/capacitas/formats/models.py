"""Opening a saved model of any kind."""

from sklearn.base import clone

from capacitas._util import model_file
from capacitas._util.errors import InputError, blame
from capacitas._util.files import PathLike, read_file
from capacitas._util.wording import quoted
from capacitas.choquet import record as choquet_record
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.label_ranking import record as label_record
from capacitas.label_ranking.calibrated import CalibratedLabelRanker
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import learner_from_plain
from capacitas.study.scoring import Model


def load_model(path: PathLike) -> Model | CalibratedLabelRanker:
    """The fitted model in a file that ``save``, the app or the command line wrote.

    The file is plain JSON: opening it runs no code.
    """
    with blame(str(path)):
        content = read_file(path, model_file.MOST_BYTES)
        if content.startswith(b"\x1f\x8b"):
            raise InputError(
                "This is packed, as a whole analysis is. Take its model out with capacitas export "
                "--format model."
            )
        model = model_from_bytes(content)
    if isinstance(model, LabelRanker) and has_split(model.labels_):
        return CalibratedLabelRanker(clone(model))._adopt(model)
    return model


def model_from_bytes(content: bytes) -> Model:
    """As `load_model`, but a model of label sets stays the label ranker that it is."""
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
