"""Reading and writing whole files, with errors a user can act on."""

import os
import secrets
from pathlib import Path
from typing import TypeAlias

from capacitas._util.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def read_file(path: PathLike, most_bytes: int) -> bytes:
    """A file's bytes; a file beyond the limit is refused before it is read."""
    try:
        check_size(Path(path).stat().st_size, most_bytes)
        with Path(path).open("rb") as file:
            content = file.read(most_bytes + 1)  # A pipe has no size to check beforehand.
    except OSError as error:
        raise InputError(f"The file cannot be read ({error.strerror}). Check the path.") from None
    check_size(len(content), most_bytes)
    return content


def check_size(size: int, most_bytes: int, what: str = "The file") -> None:
    """Refuse a size beyond the limit."""
    if size > most_bytes:
        raise InputError(
            f"{what} is larger than the limit of {most_bytes / 1e6:,.0f} MB. "
            "Keep only the rows and columns you need."
        )


def write_file(path: PathLike, content: bytes) -> None:
    """Write all or nothing: an interruption leaves the old file whole."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # A pipe or a device cannot be replaced.
            target.write_bytes(content)
            return
        target = target.resolve()
        draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # Or a power cut could leave the new name on no data.
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Choose a file in a folder that exists "
            "and that you may write to."
        ) from None
