"""Opening a saved model of any kind."""

from capacitas.base import model_file
from capacitas.base.errors import InputError, blame
from capacitas.base.files import PathLike, read_file
from capacitas.base.wording import quoted
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.record import KIND


def load_model(path: PathLike) -> ChoquetRanker:
    """The fitted model in a file that ``save``, the app or the command line wrote.

    The file is plain JSON: opening it runs no code.
    """
    with blame(str(path)):
        return model_from_bytes(read_file(path, model_file.MOST_BYTES))


def model_from_bytes(content: bytes) -> ChoquetRanker:
    """As `load_model`, from the file's content."""
    kind, data = model_file.unwrap(content)
    if kind != KIND:
        raise InputError(
            f"This Capacitas does not know models of the kind {quoted(kind)}. Upgrade Capacitas."
        )
    with model_file.checked_for_damage():
        return ChoquetRanker._from_plain(data)


def model_to_bytes(model: ChoquetRanker) -> bytes:
    """What the model's ``save`` would write."""
    return model._to_bytes()
