"""The versioned JSON envelope around every saved model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from capacitas.base.errors import InputError

FORMAT = "capacitas-model"
VERSION = 1
MOST_BYTES = 500_000_000
_CURE = "Use an unedited copy, or fit the model and save it again."


class Record(BaseModel):
    """A part of a model file. Unknown fields and non-finite numbers are damage."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


def wrap(kind: str, record: Record) -> bytes:
    """The bytes of a model file. Floats keep their full precision."""
    envelope = {"format": FORMAT, "version": VERSION, "kind": kind, "model": record.model_dump()}
    return (json.dumps(envelope, ensure_ascii=False, indent=1, allow_nan=False) + "\n").encode()


def unwrap(content: bytes) -> tuple[str, Any]:
    """The kind of model in a file, and its plain data."""
    try:
        envelope = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"This is not a model file, or it is damaged: it is not whole JSON ({error}). {_CURE}"
        ) from None
    if not isinstance(envelope, dict) or envelope.get("format") != FORMAT:
        raise InputError("This is not a Capacitas model. Choose a file that Capacitas saved.")
    version = envelope.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"The model was saved by a newer Capacitas (format version {version}; this one reads "
            f"up to {VERSION}). Upgrade Capacitas to open it."
        )
    if version != VERSION or not isinstance(envelope.get("kind"), str) or "model" not in envelope:
        raise InputError(f"The model file is damaged: it lacks its version, kind or model. {_CURE}")
    return envelope["kind"], envelope["model"]


@contextmanager
def checked_for_damage() -> Iterator[None]:
    """Report a `ValueError` from rebuilding a model as a damaged file."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "model"
        raise InputError(f"The model file is damaged at {place}: {first['msg']}. {_CURE}") from None
    except ValueError as error:
        raise InputError(f"The model file is damaged: {str(error).rstrip('.')}. {_CURE}") from None
