"""Reading and writing whole files, with errors a user can act on."""

import io
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from capacitas._util.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
#: As Streamlit's uploader, nginx and Windows count it.
MB = 2**20
_IF_OPEN = "If it is open in Excel or another program, close it there and try again"


@contextmanager
def opened(path: PathLike, most_bytes: int) -> Iterator[IO[bytes]]:
    """A file that can be read more than once; one beyond the limit is refused before it is read."""
    try:
        with Path(path).open("rb") as file:
            # A pipe or a device has no size to check beforehand.
            stream = file if Path(path).is_file() else io.BytesIO(file.read(most_bytes + 1))
            check_size(stream.seek(0, os.SEEK_END), most_bytes)
            stream.seek(0)
            yield stream
    except PermissionError as error:
        raise InputError(
            f"The file cannot be read ({error.strerror}). {_IF_OPEN}; or choose a file that you "
            "may read."
        ) from None
    except OSError as error:
        raise InputError(f"The file cannot be read ({error.strerror}). Check the path.") from None


def read_file(path: PathLike, most_bytes: int) -> bytes:
    """The bytes of an `opened` file."""
    with opened(path, most_bytes) as file:
        return file.read()


def check_size(size: int, most_bytes: int, what: str = "The file") -> None:
    """Refuse a size beyond the limit."""
    if size > most_bytes:
        raise InputError(
            f"{what} is larger than the limit of {most_bytes / MB:,.0f} MB. "
            "Keep only the rows and columns you need."
        )


def write_file(path: PathLike, content: bytes, *, private: bool = False) -> None:
    """Write all or nothing: an interruption leaves the old file whole.

    A ``private`` file can be read by its owner alone.
    """
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # A pipe or a device cannot be replaced.
            target.write_bytes(content)
            return
        target = target.resolve()
        draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            draft.touch(0o600 if private else 0o666)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # Or a power cut could leave the new name on no data.
            if target.exists() and not private:
                draft.chmod(target.stat().st_mode)
            _replace(target, draft)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Choose a file in a folder that exists "
            "and that you may write to."
        ) from None


def _replace(target: Path, draft: Path) -> None:
    """The folder took the draft, so a refusal is the file's: Windows locks one that is open."""
    try:
        draft.replace(target)
    except PermissionError as error:
        raise InputError(
            f"{target} cannot be written ({error.strerror}). {_IF_OPEN}; or choose another name."
        ) from None
