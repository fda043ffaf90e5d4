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
        return pd.read_csv(io.StringIO(self.out), float_precision="round_trip")


@pytest.fixture
def capacitas(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        return Outcome(run([str(argument) for argument in arguments]), *capsys.readouterr())

    return command
