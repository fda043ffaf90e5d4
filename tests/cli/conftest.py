import io
from typing import NamedTuple

import pandas as pd
import pytest

from capacitas.cli.main import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        exactly = {"score": lambda text: float(text or "nan")}
        return pd.read_csv(io.StringIO(self.out), converters=exactly)


@pytest.fixture
def capacitas(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        return Outcome(run([str(argument) for argument in arguments]), *capsys.readouterr())

    return command
