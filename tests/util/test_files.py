import os
import subprocess
import sys
from pathlib import Path

import pytest

from capacitas import InputError
from capacitas._util.files import read_file, write_file


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    target = tmp_path / "model.json"
    target.write_bytes(b"old")

    def full(file):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_file(target, b"new")
    assert target.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere.*cannot be written"):
        write_file(tmp_path / "nowhere" / "model.json", b"")


@pytest.mark.skipif(sys.platform == "win32", reason="It takes POSIX signals.")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_command_that_is_ended_while_it_writes_leaves_the_old_file_whole(tmp_path, ending):
    target = tmp_path / "out.csv"
    target.write_bytes(b"old")
    (tmp_path / "c.csv").write_text("set,mobius\na,0.5\nb,0.5\n")
    code = f"""
import os, signal
from capacitas.cli.main import main
os.fsync = lambda file: signal.raise_signal(signal.{ending})
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""
    command = [sys.executable, "-c", code, "export", "c.csv", "--format", "csv", "-o", "out.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == {"SIGINT": 130, "SIGKILL": -9}[ending]
    assert "Traceback" not in done.stderr
    assert target.read_bytes() == b"old"


def test_a_file_that_another_program_holds_is_to_be_closed_there(tmp_path, monkeypatch):
    target = tmp_path / "scores.csv"
    target.write_bytes(b"old")

    def held(*arguments):
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", held)
        with pytest.raises(InputError, match=r"scores.csv cannot be written.*open in Excel"):
            write_file(target, b"new")
        patch.setattr(Path, "touch", held)
        with pytest.raises(InputError, match="a folder that exists and that you may write to"):
            write_file(target, b"new")
        patch.setattr(Path, "open", held)
        with pytest.raises(InputError, match=r"cannot be read.*open in Excel"):
            read_file(target, 100)
    assert (target.read_bytes(), list(tmp_path.iterdir())) == (b"old", [target])
