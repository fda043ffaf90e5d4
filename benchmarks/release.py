"""What users wait for, beside a checkout of the first release. Needs the test extra."""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import label_ranking, shapes
from benchmarks.app import simulated_file, to_heatmap
from benchmarks.browser import chromium, served
from benchmarks.measure import ONE_THREAD, Check, arguments, report, simulated_rankings

NOW = Path(__file__).resolve().parents[1]
_MOST_SECONDS = 300


def _environment(checkout: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(checkout / "core")}


def _fit(checkout: Path, job: str, split: object) -> dict[str, float]:
    """One that runs out of time counts as taking that time, and has no accuracy."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "split")).write_bytes(pickle.dumps(split))
        script = NOW / "benchmarks" / "either_release.py"
        try:
            output = subprocess.check_output(
                [sys.executable, "-P", "-W", "ignore", script, job, file],
                env=_environment(checkout) | ONE_THREAD,
                timeout=_MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return {"s": _MOST_SECONDS, "accuracy": np.nan}
    return dict(json.loads(output))


def _side_by_side(earlier: Path, job: str, splits: Mapping[str, object]) -> pd.DataFrame:
    checkouts = {"then": earlier, "now": NOW}
    cases = [(name, when) for name in splits for when in checkouts]
    found = Parallel(-1, prefer="threads")(
        delayed(_fit)(checkouts[when], job, splits[name]) for name, when in cases
    )
    table = pd.DataFrame(index=list(splits))
    for (name, when), figures in zip(cases, found, strict=True):
        for what, value in figures.items():
            table.loc[name, f"{what} {when}"] = value
    print(table.round(4), flush=True)
    return table


def _kept(what: str, table: pd.DataFrame) -> Check:
    then, now = (float(table.dropna()[f"accuracy {when}"].mean()) for when in ("then", "now"))
    return what, f"{now:.4f} against {then:.4f}", "no loss beyond .001", now >= then - 0.001


def _share(what: str, now: float, then: float, most: float) -> Check:
    return what, f"{now / then:.2f} ({now:.1f} s of {then:.1f})", f"≤ {most}", now / then <= most


def search(folder: Path, earlier: Path) -> list[Check]:
    """k and scaling on auto, on half of each mixed table's numeric columns. Gaps are the median."""
    splits = {}
    for name in shapes.EBM.index:
        X = shapes.mixed_table(folder, name)
        y, X = X.pop("grade"), X.select_dtypes("number")
        splits[name] = shapes.splits_of(X.fillna(X.median()), y)[0]
    table = _side_by_side(earlier, "options", splits)
    slow = table[table["s then"] > 10]
    return [
        *(_share(f"Time, {name}", s["s now"], s["s then"], 0.2) for name, s in slow.iterrows()),
        _kept("Mean C-index", table),
    ]


def _halves(X: pd.DataFrame, Y: np.ndarray) -> tuple[object, ...]:
    known, new = np.split(np.random.default_rng(0).permutation(len(X)), [len(X) // 2])
    return X.iloc[known], Y[known], X.iloc[new], Y[new]


def labels(folder: Path, earlier: Path) -> list[Check]:
    """`AutoLabelRanker` on half of each standard set, and on 1,000 simulated rows of 100 labels."""
    X, places = simulated_rankings(2_000, 100)
    groups = {
        "13 sets": {n: _halves(*label_ranking.load(folder, n)) for n in label_ranking.SETS},
        "100 labels": {"simulated": _halves(pd.DataFrame(X).add_prefix("x"), places)},
    }
    checks = []
    for title, splits in groups.items():
        table = _side_by_side(earlier, "labels", splits)
        checks += [
            _share(f"Time, {title}", table["s now"].sum(), table["s then"].sum(), 0.5),
            _kept(f"Mean τ, {title}", table),
        ]
    return checks


def heatmap(folder: Path, earlier: Path) -> list[Check]:
    """Seconds on the clock from an upload of 100,000 × 10, as the median of three."""
    command = sys.executable, "-m", "streamlit", "run", "app.py"
    times = []
    for checkout in (NOW, earlier):
        with TemporaryDirectory() as kept, chromium() as browser:
            file = simulated_file(100_000, Path(kept))
            env = _environment(checkout) | {"CAPACITAS_FOLDER": str(Path(kept, "studies"))}
            with served(command, cwd=checkout, env=env) as (address, _):
                once = partial(to_heatmap, browser, address, file, is_on_fit_page=checkout is NOW)
                rounds = [once() for _ in range(4)][1:]  # The first warms it.
        times.append(float(np.median(rounds)))
    return [_share("Upload to heatmap", times[0], times[1], 0.25)]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (search, labels, heatmap)}
    parser = arguments(__doc__)
    parser.add_argument("--earlier", type=Path, required=True, help="a checkout of commit 5045a95")
    parser.add_argument("--only", choices=parts)
    given = parser.parse_args()
    chosen = [parts[given.only]] if given.only else parts.values()
    report([check for part in chosen for check in part(given.data, given.earlier.resolve())])
