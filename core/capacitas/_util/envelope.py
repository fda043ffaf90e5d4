"""What is around the record in a saved file: its format's name and version, and its kind."""

import json
from contextlib import suppress
from typing import Any, TypeVar

from capacitas._util.files import MB
from capacitas._util.validation import Record

VERSION, MOST_BYTES = 3, 500 * MB
Kind = TypeVar("Kind", bound=Record)


def enveloped(noun: str, kind: str, record: Record, exclude: Any = None) -> dict[str, Any]:
    """A "model" or an "analysis" as plain data."""
    body = record.model_dump(by_alias=True, exclude=exclude)
    return {"format": f"capacitas-{noun}", "version": VERSION, "kind": kind, noun: body}


def as_json(envelope: dict[str, Any], indent: int | None = None) -> bytes:
    """In UTF-8, and with finite numbers only."""
    text = json.dumps(envelope, ensure_ascii=False, indent=indent, allow_nan=False)
    return f"{text}\n".encode()


def model_file(kind: str, record: Record) -> bytes:
    """A model's file."""
    return as_json(enveloped("model", kind, record), 1)


def current_record(content: bytes, kind: str, record: type[Kind]) -> Kind | None:
    """The inverse of `model_file`; None for any other file, or a damaged one."""
    with suppress(ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        file = json.loads(content)
        if (file["format"], file["version"], file["kind"]) == ("capacitas-model", VERSION, kind):
            return record.model_validate(file["model"])
    return None
