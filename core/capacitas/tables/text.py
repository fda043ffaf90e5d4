"""From bytes to text: compression and character encodings."""

import codecs
import gzip
import io
import re
import zlib

from capacitas._util.errors import InputError, warn
from capacitas._util.files import check_size
from capacitas.tables import limits

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NOT_A_TABLE = "This is not a table: it holds binary data. Save it as CSV (UTF-8) or as xlsx."


def unpack(content: bytes) -> bytes:
    """The content of a gzip file; other bytes as they are."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        # Measuring first takes no memory, so a small file that unpacks to a huge one costs none.
        with gzip.open(io.BytesIO(content)) as file:
            while file.read(1 << 22):
                check_size(file.tell(), limits.MOST_UNPACKED_BYTES, "Unpacked, the file")
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Copy or pack it again.") from None


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    """Text in the given encoding, or else UTF-8, UTF-16, UTF-32 or Windows-1252."""
    encoding = encoding or _marked_encoding(content)
    try:
        text = content.decode(encoding) if encoding else _decode_unmarked(content, notes)
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise InputError(
            f"The file is not whole {encoding or 'UTF-8 or Windows-1252'} text. Save it as CSV "
            "(UTF-8), or name its encoding."
        ) from None
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    if "\x00" in text or _CONTROL.search(text, 0, 10_000):
        raise InputError(_NOT_A_TABLE)
    return text


def _marked_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    head = content[:2000]
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if zeros.count(0) > len(head) / 4:
            return encoding
    return None


def _decode_unmarked(content: bytes, notes: list[str]) -> str:
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError:
        patched = content.decode("utf-8", errors="replace")
    broken = patched.count("\ufffd")
    whole = len(patched) - len(patched.encode("ascii", errors="ignore")) - broken
    if whole > broken:
        warn(f"The file is UTF-8, but {broken} of its characters are broken and show as �.")
        return patched
    notes.append("Read the text as Windows-1252, since it is not UTF-8.")
    return content.decode("cp1252")
