"""Saving and opening models and analyses: JSON in an envelope that names its format's version.

Opening a file runs no code. One of an older version is upgraded first. Its structure is checked,
but not whether its table would be accepted for a fit today.
"""

import gzip
import io
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import copy
from typing import Any, cast

import numpy as np
from pydantic import ValidationError

from capacitas._util.envelope import MOST_BYTES, VERSION, as_json, enveloped, model_file
from capacitas._util.errors import InputError, blame, collect_warnings
from capacitas._util.files import PathLike, read_file
from capacitas._util.wording import quoted
from capacitas.choquet.estimators.ranker import ChoquetRanker, ranker_holding
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.fit import apply_capacity
from capacitas.choquet.settings.params import Params
from capacitas.formats import v1, v2
from capacitas.formats.capacity_csv import NotACapacity, capacity_from_bytes
from capacitas.formats.v3.label_model import restored_ranker
from capacitas.formats.v3.label_study import SavedLabelStudy
from capacitas.formats.v3.option_study import SavedOptionStudy
from capacitas.label_ranking.calibrated import CalibratedLabelRanker, as_estimator
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import name_of
from capacitas.label_ranking.model_file import SavedLabelModel, label_model_bytes
from capacitas.study.labels.study import LabelFit, LabelStudy
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.study import OptionStudy
from capacitas.study.workspace import AnyStudy
from capacitas.tables.text import unpack, unpacked

_CURE = "Use an unedited copy, or fit again and save that."
_MODELS: dict[str, Any] = {"choquet_ranker": ChoquetModel, "label_ranker": SavedLabelModel}
_STUDIES: dict[str, Any] = {"options": SavedOptionStudy, "labels": SavedLabelStudy}
#: Each takes a file's body to the next version, from version 1 on.
_UPGRADES = v1.upgrade, v2.upgrade


class NewerFormat(InputError):
    """A file that a later release saved."""


def model_bytes(model: ChoquetModel | LabelRanker) -> bytes:
    """A model's file."""
    if isinstance(model, ChoquetModel):
        return model_file("choquet_ranker", model)
    return label_model_bytes(model)


def study_bytes(study: AnyStudy) -> bytes:
    """An analysis file. Its tables are typed and its guesses settled, so no reader alters them."""
    return gzip.compress(as_json(study_envelope(study)), 5, mtime=0)


def study_envelope(study: AnyStudy, without: Collection[str] = ()) -> dict[str, Any]:
    """What an analysis file holds, ``without`` these fields of its tables."""
    kind = "options" if isinstance(study, OptionStudy) else "labels"
    record = _STUDIES[kind].capture(copy(study))  # A fit that ends meanwhile is not half in it.
    return enveloped("analysis", kind, record, {"tables": {"__all__": set(without)}})


def study_from(envelope: object) -> AnyStudy:
    """The inverse of `study_envelope`. Its tables' frames may be DataFrames."""
    return cast(AnyStudy, _restore(envelope, "analysis", _STUDIES))


def is_saved(content: bytes) -> bool:
    """Whether a file starts as a saved model or analysis does."""
    with suppress(InputError), unpacked(io.BytesIO(content)) as file:
        return bool(re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"format":\s*"capacitas-', file.read(200)))
    return False


def load_model(path: PathLike) -> ChoquetRanker | LabelRanker | CalibratedLabelRanker:
    """The fitted model in a file that ``save``, the app or the command line wrote.

    Parameters
    ----------
    path : str or Path
        The file is plain JSON: opening it runs no code.

    Returns
    -------
    ChoquetRanker, LabelRanker or CalibratedLabelRanker

    Examples
    --------
    >>> from capacitas import ChoquetRanker, load_model
    >>> ChoquetRanker(k=1, C=10).fit([[1], [2], [3]], [1, 1, 2]).save("model.json")
    >>> load_model("model.json").decision_function([[2]]).tolist()
    [0.5]
    """
    with blame(str(path)):
        content = read_file(path, MOST_BYTES)
        if content.startswith(b"\x1f\x8b"):
            raise InputError(
                "This is packed, as a whole analysis is. Take its model out with capacitas export "
                "--format model."
            )
        model: ChoquetModel | LabelRanker = _unwrap(content, "model", _MODELS)
    return ranker_holding(model) if isinstance(model, ChoquetModel) else as_estimator(model)


def open_file(path: PathLike) -> AnyStudy:
    """`open_saved` for a file on disk."""
    with blame(str(path)):
        content = read_file(path, MOST_BYTES)
    return open_saved(content, str(path))


def open_saved(content: bytes, source: str) -> AnyStudy:
    """A saved analysis; or a study that holds only a saved model, or a capacity on utilities."""
    with blame(source):
        content = unpack(content)
        start = content[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
        if not start.startswith((b"{", b"[")):
            model = _capacity_model(content, warnings := list[str]())
        elif b"capacitas-analysis" in start:
            return cast(AnyStudy, _unwrap(content, "analysis", _STUDIES))
        else:
            model, warnings = _unwrap(content, "model", _MODELS), []
    if isinstance(model, LabelRanker):
        return LabelStudy(fit=LabelFit(models={name_of(model): model}, source=source))
    fit = OptionFit(model=model, source=source, warnings=tuple(warnings))
    given = model.capacity if model.is_given else model.params.reference
    settings = Params.of(themes=model.params.themes, agreed=model.params.agreed)
    return OptionStudy(fit=fit, given=given, settings=settings)


def _capacity_model(content: bytes, warnings: list[str]) -> Any:
    try:
        with collect_warnings(warnings):
            capacity = capacity_from_bytes(content)
    except NotACapacity as fault:
        raise InputError(
            f"This is no saved model or analysis. {fault} A table of options is uploaded or "
            "scored, not opened."
        ) from None
    corners = np.outer([0.0, 1.0], np.ones(len(capacity.criteria)))
    model = apply_capacity(Params(scaling="none"), capacity, corners)
    return model.model_copy(update={"spreads": None})


def _unwrap(content: bytes, noun: str, kinds: Mapping[str, Any]) -> Any:
    try:
        envelope = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"This is no {noun} file, or it is damaged: it is not whole JSON ({error}). {_CURE}"
        ) from None
    return _restore(envelope, noun, kinds)


def _restore(envelope: object, noun: str, kinds: Mapping[str, Any]) -> Any:
    if not isinstance(envelope, dict) or envelope.get("format") != f"capacitas-{noun}":
        raise InputError(f"This is not a Capacitas {noun}. Choose a file that Capacitas saved.")
    version, kind = envelope.get("version"), envelope.get("kind")
    if isinstance(version, int) and version > VERSION:
        raise NewerFormat(
            f"The {noun} was saved by a newer Capacitas (format version {version}; this one reads "
            f"up to {VERSION}). Upgrade Capacitas to open it."
        )
    is_known = isinstance(version, int) and version >= 1
    if not is_known or not isinstance(kind, str) or noun not in envelope:
        raise InputError(f"The file is damaged: it lacks its version, kind or {noun}. {_CURE}")
    if kind not in kinds:
        raise InputError(f"This Capacitas does not know the kind {quoted(kind)}. Upgrade it.")
    try:
        body = envelope[noun]
        for upgrade in _UPGRADES[envelope["version"] - 1 :]:
            body = upgrade(kind, body)
        record = kinds[kind].model_validate(body)
        if isinstance(record, SavedLabelModel):
            return restored_ranker(record)
        return record if isinstance(record, ChoquetModel) else record.restore()
    except ValidationError as error:
        first = error.errors()[0]
        fault = f" at {'.'.join(map(str, first['loc'])) or noun}: {first['msg']}"
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        fault = f": {error}"
    raise InputError(f"The {noun} file is damaged{fault.rstrip('.')}. {_CURE}")
