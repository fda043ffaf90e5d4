from pathlib import Path

import pytest

from capacitas import InputError
from capacitas.base.files import write_file


def test_an_interrupted_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    target = tmp_path / "model.json"
    target.write_bytes(b"old")
    write_bytes = Path.write_bytes

    def half(path, content):
        write_bytes(path, content[:1])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(KeyboardInterrupt):
        write_file(target, b"new")
    assert target.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere.*cannot be written"):
        write_file(tmp_path / "nowhere" / "model.json", b"")
