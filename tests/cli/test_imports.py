import subprocess
import sys

from capacitas import ChoquetRanker
from tests.helpers import mixed_options

SCORE = """import sys
from capacitas.cli.main import run
assert run(["score", "m.json", "t.csv", "--reasons", "1", "--probabilities"]) == 0
assert not sys.modules.keys() & {"sklearn", "scipy.stats", "sqlglot", "cvxpy", "streamlit"}
"""


def test_scoring_loads_no_slow_library(tmp_path):
    X, y = mixed_options(0)
    ChoquetRanker().fit(X, y).save(tmp_path / "m.json")
    X.to_csv(tmp_path / "t.csv", index=False)
    subprocess.run([sys.executable, "-c", SCORE], cwd=tmp_path, check=True)
