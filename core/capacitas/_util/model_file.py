"""The versioned JSON envelope around every saved model and analysis."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from capacitas._util.errors import InputError

FORMAT = "capacitas-model"
VERSION = 1
MOST_BYTES = 500_000_000
_CURE = "Use an unedited copy, or fit again and save that."


class Record(BaseModel):
    """A part of a model file. Unknown fields and non-finite numbers are damage."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


def wrap(kind: str, record: Record, form: str = FORMAT) -> bytes:
    """The bytes of a file. Floats keep their full precision."""
    envelope = {"format": form, "version": VERSION, "kind": kind, _noun(form): record.model_dump()}
    indent = 1 if form == FORMAT else None
    return (
        json.dumps(envelope, ensure_ascii=False, indent=indent, allow_nan=False) + "\n"
    ).encode()


def unwrap(content: bytes, form: str = FORMAT) -> tuple[str, Any]:
    """The kind of model or analysis in a file, and its plain data."""
    noun = _noun(form)
    try:
        envelope = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"This is no {noun} file, or it is damaged: it is not whole JSON ({error}). {_CURE}"
        ) from None
    if not isinstance(envelope, dict) or envelope.get("format") != form:
        raise InputError(f"This is not a Capacitas {noun}. Choose a file that Capacitas saved.")
    version = envelope.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"The {noun} was saved by a newer Capacitas (format version {version}; this one reads "
            f"up to {VERSION}). Upgrade Capacitas to open it."
        )
    if version != VERSION or not isinstance(envelope.get("kind"), str) or noun not in envelope:
        raise InputError(f"The file is damaged: it lacks its version, kind or {noun}. {_CURE}")
    return envelope["kind"], envelope[noun]


@contextmanager
def checked_for_damage(form: str = FORMAT) -> Iterator[None]:
    """Report a failure to rebuild what a file holds as damage."""
    damaged = f"The {_noun(form)} file is damaged"
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or _noun(form)
        raise InputError(f"{damaged} at {place}: {first['msg']}. {_CURE}") from None
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise InputError(f"{damaged}: {str(error).rstrip('.')}. {_CURE}") from None


def _noun(form: str) -> str:
    return form.removeprefix("capacitas-")
