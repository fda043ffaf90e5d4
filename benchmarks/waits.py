"""What surrounds a fit: its held-out accuracy, and the start of a command. All are CPU times."""

import resource
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measure import Check, run_parts, seconds
from benchmarks.simulated import graded
from capacitas import DataWarning, sample_path
from capacitas.study.options.study import OptionStudy
from capacitas.tables.reader import table_from_bytes


def simulated(rows: int, criteria: int) -> pd.DataFrame:
    """Five grades from curves of ever less weight, and one pair that is needed together."""
    random = np.random.default_rng(0)
    X = random.random((rows, criteria))
    merit = np.sqrt(X) @ (1 / np.arange(1, criteria + 1)) + X[:, :2].min(axis=1)
    table = pd.DataFrame(X.round(4)).add_prefix("x")
    return table.assign(grade=graded(random, merit, 0.5, 5))


def _ratio(what: str, part: float, whole: float, most: float) -> Check:
    measured = f"{whole / part:.1f} times ({whole:.2f} s against {part:.2f} s)"
    return what, measured, f"≤ {most}", whole <= most * part


def held_out(folder: Path) -> list[Check]:
    """One click on Fit, over the fit alone."""
    checks = []
    for rows, criteria in ((5_000, 10), (5_000, 60), (200_000, 10)):
        study, content = OptionStudy(), simulated(rows, criteria).to_csv(index=False).encode()
        study.use_table(table_from_bytes(content, "simulated.csv"))
        study.described.check()
        alone, whole = (seconds(study.fitting(measure=way, n_jobs=1).run) for way in (False, True))
        checks.append(_ratio(f"With held-out accuracy, {rows:,} × {criteria}", alone, whole, 5))
    return checks


def _command(*arguments: object, repeats: int = 5) -> float:
    """The least of some runs, each in a new Python."""
    times = []
    for _ in range(repeats):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return min(times)


def commands(folder: Path) -> list[Check]:
    """Scoring a small file, and inspecting a wide one."""
    capacitas, small = partial(_command, "-m", "capacitas"), sample_path("simulated_coffee.csv")
    with TemporaryDirectory() as place:
        model, wide = Path(place, "model.json"), Path(place, "wide.csv")
        capacitas("fit", small, "--target", "grade", "--no-evaluate", "-o", model, repeats=1)
        simulated(50, 999).to_csv(wide, index=False)
        score = _command("-c", "import pandas"), capacitas("score", model, small)
        inspect = (capacitas("inspect", file, repeats=2) for file in (small, wide))
        return [
            _ratio("score, over importing pandas", *score, 2.5),
            _ratio("inspect on 50 × 1,000, over a small file", next(inspect), next(inspect), 3),
        ]


if __name__ == "__main__":
    warnings.simplefilter("ignore", DataWarning)
    run_parts(__doc__, held_out, commands)
