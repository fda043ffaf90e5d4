"""What is around the record in a saved file: its format's name and version, and its kind."""

import json
from typing import Any

from capacitas._util.validation import Record

VERSION = 3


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
