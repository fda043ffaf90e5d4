"""The automatic label ranker's time and memory on 10,000 simulated rows of 100 labels."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.contestants import own_peak_megabytes
from benchmarks.measure import ONE_THREAD, seconds, simulated_rankings
from capacitas.label_ranking import AutoLabelRanker

_HERE = Path(__file__).resolve().parents[1]
_ROWS, _NEW_ROWS, _LABELS = 10_000, 500, 100


def print_fit() -> None:
    """One fit by whichever Capacitas is on the path, and its τ on new rows."""
    X, Y = simulated_rankings(_ROWS + _NEW_ROWS, _LABELS)
    model = AutoLabelRanker()
    time, peak = seconds(lambda: model.fit(X[:_ROWS], Y[:_ROWS])), own_peak_megabytes()
    print(json.dumps([time, peak, model.score(X[_ROWS:], Y[_ROWS:])]))


def measured(checkout: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a fresh process with this checkout's package."""
    path = os.pathsep.join([str(checkout.resolve() / "core"), str(_HERE)])
    code = "from benchmarks.many_labels import print_fit; print_fit()"
    output = subprocess.check_output(
        [sys.executable, "-P", "-c", code], env=os.environ | ONE_THREAD | {"PYTHONPATH": path}
    )
    time, peak, tau = json.loads(output)
    print(f"{checkout}: {time:.1f} s, {peak:.0f} MB, τ {tau:.4f}", flush=True)
    return time, peak


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="another checkout, to measure in the same run")
    beside = parser.parse_args().beside
    if beside and not (beside / "core" / "capacitas").is_dir():
        parser.error(f"{beside} is no checkout of Capacitas.")
    time, peak = measured(_HERE)
    if beside:
        its_time, its_peak = measured(beside)
        print(f"Ratios: {time / its_time:.2f} of the time, {peak / its_peak:.2f} of the memory")
