"""From bytes to text."""

import gzip
import io
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, cast

import chardet

from capacitas._util.errors import InputError
from capacitas._util.files import MB, check_size
from capacitas.tables import limits

# With more code pages to choose from, a Western table with few accents is taken for one of them.
_ENCODINGS = {
    "ascii": "ASCII",
    "cp1252": "Windows-1252",
    **dict.fromkeys(["utf-8", "utf-8-sig"], "UTF-8"),
    **dict.fromkeys(["utf-16", "utf-16-le", "utf-16-be"], "UTF-16"),
    **dict.fromkeys(["utf-32", "utf-32-le", "utf-32-be"], "UTF-32"),
}
_OTHERS = "name its encoding (--encoding), such as cp1250, cp1251, cp932 or gb18030"
_ENOUGH_ASCII = 200_000


@contextmanager
def unpacked(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """The content of a gzip file; any other file as it is."""
    is_packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    try:
        with gzip.open(file) if is_packed else nullcontext(file) as content:
            yield cast(IO[bytes], content)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Copy or pack it again.") from None


def unpack(content: bytes) -> bytes:
    """`unpacked`, for bytes. Measuring first takes no memory, however much they unpack to."""
    with unpacked(io.BytesIO(content)) as file:
        while file.read(4 * MB):
            check_size(file.tell(), limits.MOST_UNPACKED_BYTES, "Unpacked, the file")
        file.seek(0)
        return file.read()


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    """Text in the given encoding, or else in Unicode or Windows-1252."""
    telling = _ENOUGH_ASCII if content.isascii() else len(content) + 1
    detected = chardet.detect(
        content, max_bytes=telling, compat_names=False, include_encodings=_ENCODINGS
    )
    if (taken := encoding or detected["encoding"]) is None:
        raise InputError("This is not a table: it holds binary data. Save it as CSV or as xlsx.")
    name = _ENCODINGS.get(taken, taken)
    try:
        text = content.decode(taken)
    except LookupError:
        raise InputError(f"There is no encoding {taken!r}. Try utf-8 or cp1252.") from None
    except ValueError:
        raise InputError(
            f"The file is not {name} text. Save it as CSV (UTF-8), or {_OTHERS}."
        ) from None
    if not encoding and taken != "ascii":
        doubt = f" If letters look wrong, {_OTHERS}." if taken == "cp1252" else ""
        notes.append(f"Read the text as {name}.{doubt}")
    return unicodedata.normalize("NFC", text.lstrip("\ufeff").rstrip("\x00\x1a"))
